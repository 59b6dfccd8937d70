#include <fmt/core.h>

#include <map>

#include "analysis/wording.hpp"
#include "report/comparison.hpp"
#include "report/escape.hpp"

namespace occ {
namespace {

struct Suite {
  int tests = 0;
  std::map<std::string_view, int> outcomes;
  std::string cases;

  // `outcome` is "failure", "error", "skipped", or empty for a pass.
  void add(const std::string& group, const std::string& name, std::string_view outcome,
           const std::string& message) {
    ++tests;
    ++outcomes[outcome];
    cases +=
        fmt::format(R"(    <testcase classname="{}" name="{}">)", xml_text(group), xml_text(name));
    cases += outcome.empty()
                 ? fmt::format("<system-out>{}</system-out>", xml_text(message))
                 : fmt::format(R"(<{0} message="{1}">{1}</{0}>)", outcome, xml_text(message));
    cases += "</testcase>\n";
  }
};

std::string message_of(const Compared& entry) {
  std::string message(to_string(entry.verdict));
  if (const auto& change = entry.runtime) {
    message += fmt::format(": {} -> {}, {} ({} to {})", duration_cell(change->base_us).text,
                           duration_cell(change->new_us).text, signed_percent(change->share),
                           signed_percent(change->low), signed_percent(change->high));
  }
  const std::string why = explanation(entry);
  return why.empty() ? message : message + "; " + why;
}

std::string_view outcome_of(Verdict verdict) {
  if (verdict == Verdict::regressed) return "failure";
  return verdict == Verdict::inconclusive || verdict == Verdict::missing ? "skipped" : "";
}

}  // namespace

std::string comparison_junit(const Comparison& comparison) {
  std::map<std::string, Suite> suites;
  for (const Compared& entry : comparison.entries) {
    suites[entry.program + " on " + (entry.gpu.empty() ? entry.model : entry.gpu)].add(
        entry.program + '.' + entry.benchmark, entry.name, outcome_of(entry.verdict),
        message_of(entry));
  }
  for (const std::string& obstacle : comparison.obstacles) {
    suites["occbench"].add("occbench", obstacle, "error", obstacle);
  }
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"occbench\">\n";
  for (auto& [name, suite] : suites) {
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n"
        "{}  </testsuite>\n",
        xml_text(name), suite.tests, suite.outcomes["failure"], suite.outcomes["error"],
        suite.outcomes["skipped"], suite.cases);
  }
  return xml + "</testsuites>\n";
}

}  // namespace occ
