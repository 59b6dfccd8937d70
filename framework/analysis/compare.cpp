#include "analysis/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "analysis/causes.hpp"
#include "analysis/verdict.hpp"
#include "analysis/work.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "stats/estimate.hpp"

namespace occ {
namespace {

// A pair for each series of NEW, then one for each series that only BASE has.
std::vector<SeriesPair> match(const RunSet& base, const RunSet& now, bool across_models) {
  const auto key_of = [&](const Series& series) {
    return across_models ? series.key : series.model + '\0' + series.key;
  };
  std::unordered_map<std::string, const Series*> unmatched(base.series.size());
  for (const Series& series : base.series) unmatched.emplace(key_of(series), &series);
  std::vector<SeriesPair> pairs;
  for (const Series& series : now.series) {
    const auto node = unmatched.extract(key_of(series));
    pairs.push_back({node ? node.mapped() : nullptr, &series});
  }
  for (const Series& series : base.series) {
    if (unmatched.contains(key_of(series))) pairs.push_back({&series, nullptr});
  }
  return pairs;
}

std::string describe(const RunSet& set) {
  std::vector<std::string> contents;
  for (const Run* run : runs_in_use(set)) {
    add_new(contents, {run->info.program + " on " + model_name(run->device)});
  }
  return contents.empty() ? "no configurations" : join(contents, ", ");
}

std::vector<std::string> obstacles(const RunSet& base, const RunSet& now,
                                   const std::vector<Compared>& entries, bool base_may_be_empty) {
  std::vector<std::string> found = base.damaged;
  add_new(found, now.damaged);
  for (const Run& run : now.runs) {
    if (!run.info.complete) found.push_back(run.file + " is incomplete: its sweep did not finish");
  }
  if (base_may_be_empty && base.series.empty() && !now.series.empty()) return found;
  const auto common = [](const Compared& entry) { return entry.base && entry.now; };
  const auto judged = [&](const Compared& entry) {
    return common(entry) &&
           (entry.verdict != Verdict::same || entry.runtime ||
            (entry.base->theoretical_occupancy && entry.now->theoretical_occupancy));
  };
  if (std::ranges::none_of(entries, common)) {
    found.push_back(fmt::format("no configuration is in common: the base has {}, the new side {}",
                                describe(base), describe(now)));
  } else if (std::ranges::none_of(entries, judged)) {
    found.emplace_back("no configuration has a runtime or a theoretical occupancy on both sides");
  }
  return found;
}

bool has_prediction(const RunSet& set) {
  return std::ranges::any_of(runs_in_use(set), [](const Run* run) { return run->info.predicted; });
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  return std::array{"regressed", "inconclusive", "improved", "missing", "added", "same"}.at(
      static_cast<std::size_t>(verdict));
}

int Comparison::count(Verdict verdict) const {
  return static_cast<int>(std::ranges::count(entries, verdict, &Compared::verdict));
}

Comparison compare(const RunSet& base, const RunSet& now, const CompareOptions& options) {
  require_one_cache_mode({&base, &now});
  Comparison comparison{.base = summarise(base), .now = summarise(now)};
  comparison.different_models = comparison.base.models.size() == 1 &&
                                comparison.now.models.size() == 1 &&
                                comparison.base.models != comparison.now.models;
  const Judging judging{.predicted = has_prediction(base) || has_prediction(now),
                        .half_predicted = has_prediction(base) != has_prediction(now),
                        .different_models = comparison.different_models,
                        .fail_on_achieved = options.fail_on_achieved};
  if (judging.predicted) {
    comparison.notes.emplace_back("A prediction is compared on theoretical occupancy alone.");
  }
  if (judging.different_models) {
    comparison.notes.emplace_back(
        "The sides ran on different GPU models, so a difference is inconclusive, and only a new "
        "failure is a regression. The mean is for equal declared work.");
  }

  const std::vector<SeriesPair> pairs = match(base, now, comparison.different_models);
  const auto runtimes = judge_runtimes(base, now, pairs, options.effects);
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string>> between_runs;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    Compared& entry = comparison.entries.emplace_back(judge(pairs[i], runtimes[i], judging));
    if (!entry.base || !entry.now) continue;
    const Point& was = pairs[i].base->points.back();
    const Point& is = pairs[i].now->points.back();
    if (comparison.different_models) {
      entry.work_ratio = work_ratio(was.circumstances->work, is.circumstances->work).value_or(1);
    }
    const std::pair runs(was.run, is.run);
    const auto [changes, fresh] = between_runs.try_emplace(runs);
    if (fresh) {
      changes->second = environment_changes(base.runs[runs.first], now.runs[runs.second]);
      add_new(comparison.environment, changes->second);
    }
    if (entry.verdict != Verdict::same) add_new(entry.causes, changes->second);
  }
  comparison.geometric_mean = geometric_mean(comparison.entries);
  comparison.obstacles = obstacles(base, now, comparison.entries, options.base_may_be_empty);
  return comparison;
}

SideSummary summarise(const RunSet& set) {
  SideSummary summary;
  for (const Run* run : runs_in_use(set)) {
    ++summary.runs;
    add_new(summary.models, {model_name(run->device)});
    add_new(summary.labels, {run_label(*run)});
  }
  return summary;
}

std::optional<double> geometric_mean(const std::vector<Compared>& entries) {
  std::vector<double> logarithms;
  for (const Compared& entry : entries) {
    if (entry.runtime && !entry.base->upper_bound && !entry.now->upper_bound) {
      logarithms.push_back(
          std::log(entry.runtime->new_us / entry.runtime->base_us / entry.work_ratio));
    }
  }
  if (logarithms.empty()) return std::nullopt;
  return std::exp(mean(logarithms));
}

int exit_status(const Comparison& comparison) {
  if (comparison.count(Verdict::regressed) > 0) return exit_finding;
  return comparison.obstacles.empty() ? exit_fine : exit_cannot;
}

}  // namespace occ
