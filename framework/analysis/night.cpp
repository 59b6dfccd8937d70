#include "analysis/night.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/causes.hpp"
#include "analysis/wording.hpp"

namespace occ {
namespace {

// With no baseline to fall from, failing is the one way to regress.
bool new_and_broken(const Compared& entry) {
  return entry.verdict == Verdict::added &&
         (entry.now->status == Status::failed || entry.now->status == Status::timeout);
}

bool is_troubling(const Compared& entry) {
  return entry.verdict == Verdict::regressed || entry.verdict == Verdict::inconclusive ||
         new_and_broken(entry);
}

// Repeats may also resolve a slowdown that one run of a noisy kernel cannot tell from noise.
bool is_suspect(const Compared& entry) {
  return is_troubling(entry) ||
         (entry.runtime && entry.runtime->p_value && entry.runtime->share > 0);
}

// The gate's runs, with repeats in place of the suspects' points.
RunSet with_repeats(const Gate& gate, const Comparison& first, const RunSet& repeats) {
  std::map<std::array<std::string_view, 2>, const Series*> repeated;
  for (const Series& series : repeats.series) repeated[{series.model, series.key}] = &series;
  RunSet now = gate.now;
  now.runs.insert(now.runs.end(), repeats.runs.begin(), repeats.runs.end());
  for (std::size_t i = 0; i < now.series.size(); ++i) {
    const auto found = repeated.find({now.series[i].model, now.series[i].key});
    if (!is_suspect(first.entries[i]) || found == repeated.end()) continue;
    std::vector<Point> points;
    for (const Point& point : found->second->points) {
      if (repeats.runs[point.run].device.uuid.value_or("") != gate.gpu) continue;
      points.emplace_back(point).run += gate.now.runs.size();
    }
    if (!points.empty()) now.series[i].points = std::move(points);
  }
  return now;
}

std::string first_impression(const Compared& entry) {
  if (!entry.findings.empty()) return entry.findings.front();
  if (!entry.runtime) return "no runtime";
  return signed_percent(entry.runtime->share);
}

Compared after_repeats(const Compared& first, Compared second) {
  const int count = second.now->runs;
  const std::string repeats = fmt::format("{} repeat{}", count, count == 1 ? "" : "s");
  if (is_troubling(second)) {
    second.findings.push_back("measured in " + repeats);
  } else if (is_troubling(first)) {
    second.findings.push_back(
        fmt::format("{} did not confirm the first run ({})", repeats, first_impression(first)));
    second.noteworthy = true;
  }
  return second;
}

// Gates have the same numbers for their runs, so a run is counted once however many use it.
SideSummary summarise(const std::vector<Gate>& gates, RunSet Gate::* side) {
  RunSet all;
  for (const Gate& gate : gates) {
    const RunSet& set = gate.*side;
    all.runs = set.runs;
    all.series.insert(all.series.end(), set.series.begin(), set.series.end());
  }
  return summarise(all);
}

}  // namespace

Night::Night(std::vector<Gate> gates, CompareOptions options)
    : gates_(std::move(gates)), options_(std::move(options)) {
  options_.base_may_be_empty = true;
  for (const Gate& gate : gates_) first_.push_back(compare(gate.base, gate.now, options_));
}

std::map<std::string, std::set<std::string>> Night::suspects() const {
  std::map<std::string, std::set<std::string>> names;
  for (std::size_t g = 0; g < gates_.size(); ++g) {
    const RunSet& now = gates_[g].now;
    for (std::size_t i = 0; i < now.series.size(); ++i) {
      if (!is_suspect(first_[g].entries[i])) continue;
      names[now.runs[now.series[i].points.back().run].file].insert(now.series[i].name);
    }
  }
  return names;
}

Comparison Night::decide(std::size_t g, const RunSet& repeats) const {
  const Gate& gate = gates_[g];
  Comparison decided = first_[g];
  if (std::ranges::none_of(decided.entries, is_suspect)) return decided;
  const RunSet now = with_repeats(gate, decided, repeats);
  const Comparison second = compare(gate.base, now, options_);
  for (std::size_t i = 0; i < now.series.size(); ++i) {
    Compared& entry = decided.entries[i];
    if (!is_suspect(entry)) continue;
    if (now.series[i].points.front().run >= gate.now.runs.size()) {
      entry = after_repeats(entry, second.entries[i]);
    } else if (is_troubling(entry)) {
      entry.findings.emplace_back("not measured again");
    }
    if (new_and_broken(entry)) entry.verdict = Verdict::regressed;
    const auto since = gate.alarmed_since.find(entry.key);
    if (entry.verdict == Verdict::regressed && since != gate.alarmed_since.end()) {
      entry.findings.insert(entry.findings.begin(), "since " + since->second);
    }
  }
  return decided;
}

Comparison Night::decide(const RunSet& repeats) const {
  Comparison all{.base = summarise(gates_, &Gate::base), .now = summarise(gates_, &Gate::now)};
  for (std::size_t g = 0; g < gates_.size(); ++g) {
    Comparison own = decide(g, repeats);
    for (Compared& entry : own.entries) {
      entry.gpu = gates_[g].gpu;
      all.entries.push_back(std::move(entry));
    }
    add_new(all.environment, own.environment);
    add_new(all.obstacles, own.obstacles);
    add_new(all.notes, own.notes);
    std::set<std::string_view> with_base;
    for (const Series& series : gates_[g].base.series) with_base.insert(series.program);
    for (const Series& series : gates_[g].now.series) {
      if (!with_base.insert(series.program).second) continue;
      add_new(all.notes,
              {fmt::format("The store has no baseline for {} on {}; this run begins one.",
                           series.program, series.model)});
    }
  }
  all.geometric_mean = geometric_mean(all.entries);
  return all;
}

std::vector<MarkChange> alarm_marks(const RunSet& tonight, const Comparison& comparison) {
  std::set<std::array<std::string, 3>> regressed;
  for (const Compared& entry : comparison.entries) {
    if (entry.verdict == Verdict::regressed) regressed.insert({entry.gpu, entry.model, entry.key});
  }
  std::vector<MarkChange> changes;
  for (std::size_t s = 0; s < tonight.series.size(); ++s) {
    const Series& series = tonight.series[s];
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const std::string gpu = tonight.runs[series.points[i].run].device.uuid.value_or("");
      if (regressed.contains({gpu, series.model, series.key})) {
        changes.push_back({s, i, Mark::regressed});
      }
    }
  }
  return changes;
}

}  // namespace occ
