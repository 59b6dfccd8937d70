#include "report/best.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

constexpr std::size_t most_ties_shown = 4;

// Beside the best, which names them, the values alone will do.
std::string tied_text(const Choice& choice) {
  std::vector<std::string> shown;
  for (const Candidate& candidate : choice.tied) {
    if (shown.size() == most_ties_shown) {
      return fmt::format("{} and {} more", join(shown, ", "), choice.tied.size() - shown.size());
    }
    std::vector<std::string> values;
    values.reserve(candidate.tuned.size());
    for (const Param& param : candidate.tuned) values.push_back(to_string(param.value));
    shown.push_back(join(values, "/"));
  }
  return join(shown, ", ");
}

Cell baseline_cell(const Baseline& baseline, const Choice& choice) {
  if (!baseline.candidate) return missing_cell();
  if (baseline.candidate->tuned == choice.best.tuned) return {.text = "best", .tone = Tone::good};
  if (baseline.tied) return {"tied"};
  return {baseline.slower_by ? signed_percent(*baseline.slower_by)
                             : in_time(baseline.candidate->runtime.us)};
}

std::vector<Cell> table_row(const Choice& choice) {
  const Runtime& runtime = choice.best.runtime;
  Cell suggested = baseline_cell(choice.suggested, choice);
  if (choice.suggested.threads) {
    suggested.text = fmt::format("{}: {}", *choice.suggested.threads,
                                 choice.suggested.candidate ? suggested.text : "not run");
  }
  return {{choice.name},
          {tuned_values(choice.best.tuned)},
          runtime.upper_bound ? bound_cell(runtime.us) : duration_cell(runtime.us),
          percent_cell(choice.best.theoretical_occupancy),
          suggested,
          baseline_cell(choice.with_128, choice),
          baseline_cell(choice.with_256, choice),
          {tied_text(choice)}};
}

std::string best_csv(const Choices& choices) {
  Table table;
  for (const char* title :
       {"program", "gpu", "sm_count", "problem", "best", "block_size", "runtime_us",
        "runtime_bound_us", "runs", "candidates", "tied", "suggested_block_size",
        "suggested_slower_by", "block_128_slower_by", "block_256_slower_by"}) {
    table.columns.push_back({title});
  }
  for (const Choice& choice : choices.problems) {
    std::vector<std::string> tied;
    tied.reserve(choice.tied.size());
    for (const Candidate& candidate : choice.tied) tied.push_back(tuned_values(candidate.tuned));
    const Runtime& runtime = choice.best.runtime;
    table.rows.push_back({{choice.program},
                          {choice.gpu},
                          number_cell(choice.sm_count),
                          {choice.name},
                          {tuned_values(choice.best.tuned)},
                          number_cell(choice.best.threads),
                          runtime.upper_bound ? Cell{} : number_cell(runtime.us),
                          runtime.upper_bound ? number_cell(runtime.us) : Cell{},
                          number_cell(choice.best.runs),
                          number_cell(choice.candidates),
                          {join(tied, " | ")},
                          number_cell(choice.suggested.threads),
                          number_cell(choice.suggested.slower_by),
                          number_cell(choice.with_128.slower_by),
                          number_cell(choice.with_256.slower_by)});
  }
  return render(table, Format::csv);
}

}  // namespace

std::vector<Table> best_tables(const Choices& choices) {
  std::vector<Table> tables;
  for (const Choice& choice : choices.problems) {
    const std::string title =
        fmt::format("{} on {} ({} SMs)", choice.program, choice.gpu, choice.sm_count);
    auto table = std::ranges::find(tables, title, &Table::title);
    if (table == tables.end()) {
      table = tables.insert(table, {title,
                                    {{"problem"},
                                     {"best"},
                                     {"runtime", true},
                                     {"theoretical", true},
                                     {"suggested", true},
                                     {"128", true},
                                     {"256", true},
                                     {"tied with"}}});
    }
    table->rows.push_back(table_row(choice));
  }
  tables.push_back(
      {.notes = {"Suggested (by the occupancy API), 128 and 256: the extra time of the "
                 "fastest choice with that block size."}});
  std::ranges::copy(choices.notes, back_inserter(tables.back().notes));
  return tables;
}

std::string render_best(const Choices& choices, Format format, bool color) {
  if (format == Format::json) return best_json(choices);
  if (format == Format::csv) return best_csv(choices);
  std::string out;
  for (const Table& table : best_tables(choices)) {
    out += (out.empty() ? "" : "\n") + render(table, format, color);
  }
  return out;
}

}  // namespace occ
