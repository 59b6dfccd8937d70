#include "analysis/best.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/fastest.hpp"
#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "results/names.hpp"
#include "stats/estimate.hpp"

namespace occ {
namespace {

std::vector<Param> params_of(const Configuration& configuration, bool tuned) {
  std::vector<Param> params = configuration.params;
  std::erase_if(params, [&](const Param& param) { return param.tuned != tuned; });
  return params;
}

Runtime pooled(const std::vector<Runtime>& runtimes) {
  std::vector<double> values;
  std::vector<double> widths;
  for (const Runtime& runtime : runtimes) {
    values.push_back(runtime.us);
    widths.push_back(runtime.half_width_us);
  }
  const auto runs = static_cast<double>(runtimes.size());
  const double spread = std::max(median(widths), 2 * robust_deviation(values));
  return {median(values), spread / std::sqrt(runs),
          2 * std::ranges::count(runtimes, true, &Runtime::upper_bound) > std::ssize(runtimes)};
}

template <class Predicate>
Baseline baseline(const std::vector<Candidate>& ranked, std::optional<int> threads, Predicate is) {
  const auto found = std::ranges::find_if(ranked, is);
  if (found == ranked.end()) return {threads};
  const Runtime& best = ranked.front().runtime;
  Baseline baseline{found->threads, *found, !clearly_slower(found->runtime, best)};
  if (!best.upper_bound && !found->runtime.upper_bound) {
    baseline.slower_by = found->runtime.us / best.us - 1;
  }
  return baseline;
}

Choice decided(Choice choice, std::vector<Candidate> ranked) {
  std::ranges::stable_sort(ranked, {}, [](const Candidate& one) { return one.runtime.us; });
  choice.candidates = static_cast<int>(ranked.size());
  choice.best = ranked.front();
  for (std::size_t i = 1; i < ranked.size(); ++i) {
    if (!clearly_slower(ranked[i].runtime, choice.best.runtime)) choice.tied.push_back(ranked[i]);
  }
  std::set<int> sizes;
  for (const Candidate& one : ranked) {
    if (one.threads) sizes.insert(*one.threads);
  }
  if (sizes.size() < 2) return choice;

  // The suggestion depends on the kernel, which a tuned value may pick.
  choice.suggested = baseline(ranked, choice.best.suggested_threads, [](const Candidate& one) {
    return one.threads && one.threads == one.suggested_threads;
  });
  const auto habit = [&](int threads) {
    return baseline(ranked, threads, [&](const Candidate& one) { return one.threads == threads; });
  };
  choice.with_128 = habit(128);
  choice.with_256 = habit(256);
  return choice;
}

}  // namespace

void Tuning::enter(Build& build, const Configuration& c) {
  const auto [place, fresh] = build.places.emplace(identity(c), build.entrants.size());
  if (fresh) build.entrants.push_back({{.tuned = params_of(c, true)}});
  Entrant& entrant = build.entrants[place->second];
  entrant.faulty = entrant.faulty || is_fault(c);
  const std::optional<Runtime> runtime = runtime_of(c);
  if (!runtime) return;
  entrant.runtimes.push_back(*runtime);
  entrant.candidate.theoretical_occupancy = c.theoretical_occupancy;
  const Kernel* kernel = main_kernel(c);
  if (kernel == nullptr || kernel->warps_per_sm == 0) return;  // no launch was recorded
  if (kernel->launches_children) return;  // the work is done in blocks of another size
  entrant.candidate.threads = static_cast<int>(volume(kernel->block));
  if (kernel->suggested_block > 0) entrant.candidate.suggested_threads = kernel->suggested_block;
}

void Tuning::add(const Result& result, const std::string& source) {
  const RunInfo& run = result.run;
  const DeviceInfo& device = result.device;
  if (run.predicted) {
    notes_.push_back(fmt::format("{} is a prediction, which has no runtimes.", source));
    return;
  }
  if (result.configurations.empty()) return;
  if (!run.complete) {
    notes_.push_back(fmt::format("{} is incomplete, so faster values may be missing.", source));
  }
  const Place place{run.program, device.name, device.sm_count};
  const auto& [cache, first] = caches_.try_emplace(place, run.settings.cache, source).first->second;
  if (cache != run.settings.cache) {
    throw Error(mixed_caches(first, cache, source),
                "give only those that are like your application");
  }
  for (const Configuration& c : result.configurations) {
    if (std::ranges::none_of(c.params, &Param::tuned)) {
      untuned_ = true;
      continue;
    }
    const auto [entry, fresh] = places_.try_emplace({place, problem_identity(c)}, races_.size());
    if (fresh) {
      races_.push_back({{.program = run.program,
                         .benchmark = c.benchmark,
                         .name = problem_name(c),
                         .problem = params_of(c, false),
                         .gpu = device.name,
                         .sm_count = device.sm_count,
                         .compute_capability = compute_capability(device.architecture)}});
    }
    Build& build = races_[entry->second].builds[run.commit.value_or("") + ' ' + run.executable];
    build.started = std::max(build.started, run.started);
    enter(build, c);
  }
}

Choices Tuning::choose() const {
  Choices choices{.notes = notes_};
  std::int64_t rebuilt = 0;
  std::int64_t faulty = 0;
  std::vector<std::string> untimed;
  for (const Race& race : races_) {
    // Runtimes of other code say nothing about this code.
    const Build& newest = std::ranges::max_element(race.builds, {}, [](const auto& build) {
                            return build.second.started;
                          })->second;
    rebuilt += race.builds.size() > 1 ? 1 : 0;
    std::vector<Candidate> candidates;
    for (const Entrant& entrant : newest.entrants) {
      faulty += entrant.faulty ? 1 : 0;
      if (entrant.faulty || entrant.runtimes.empty()) continue;
      Candidate& candidate = candidates.emplace_back(entrant.candidate);
      candidate.runtime = pooled(entrant.runtimes);
      candidate.runs = static_cast<int>(entrant.runtimes.size());
    }
    if (candidates.empty()) {
      untimed.push_back(fmt::format("{} on {}", race.choice.name, race.choice.gpu));
    } else {
      choices.problems.push_back(decided(race.choice, std::move(candidates)));
    }
  }
  const auto note = [&](bool applies, const std::string& text) {
    if (applies) choices.notes.push_back(text);
  };
  note(rebuilt > 0, fmt::format("For {} that several builds ran, only the newest build counts.",
                                count_of(rebuilt, "problem")));
  note(faulty > 0,
       fmt::format("Left out {} that failed or timed out.", count_of(faulty, "configuration")));
  if (!untimed.empty()) {
    choices.notes.push_back(fmt::format("Left out {} with no runtime, such as {}.",
                                        count_of(std::ssize(untimed), "problem"), untimed.front()));
  }
  note(untuned_, "Benchmarks with no .tune() axis are left out.");
  return choices;
}

}  // namespace occ
