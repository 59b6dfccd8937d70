#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "analysis/history.hpp"
#include "base/error.hpp"
#include "evaluation/rates.hpp"
#include "stats/estimate.hpp"

namespace occ::test {
namespace {

constexpr std::size_t runs_after_step = 5;
constexpr double flat_series_wanted = 8000;  // for each row
constexpr std::size_t lone_among = 20;

// One configuration on one GPU: its mean, and how far each run lay from it.
struct Source {
  const Series* series;
  double us;
  std::vector<double> residuals;
};

std::vector<Source> sources_of(const RunSet& set) {
  std::vector<Source> sources;
  for (const Series& series : set.series) {
    std::map<std::optional<std::string>, std::vector<double>> by_gpu;
    for (const Point& point : series.points) {
      if (!point.runtime_us || point.upper_bound) continue;
      by_gpu[set.runs[point.run].device.uuid].push_back(*point.runtime_us);
    }
    Source source{&series};
    for (const auto& [gpu, times] : by_gpu) {
      if (times.size() < 2) continue;
      source.us = mean(times);
      const auto count = static_cast<double>(times.size());
      for (const double us : times) {
        source.residuals.push_back((us - source.us) * std::sqrt(count / (count - 1)));
      }
    }
    if (source.residuals.size() >= 5) sources.push_back(std::move(source));
  }
  if (sources.empty()) throw Error("no configuration has five repeated runs to draw noise from");
  return sources;
}

// Each night takes the residuals of one run with a random sign, so shared shifts stay shared. With
// `correlation`, part of a night's noise carries over to the next, and its variance stays the same.
RunSet seeded_nights(const RunSet& like, const std::vector<Source>& sources, std::size_t nights,
                     double correlation, bool with_steps, std::mt19937_64& random) {
  constexpr std::size_t warm_up = 20;
  std::vector<std::uint64_t> picks(warm_up + nights);
  std::ranges::generate(picks, std::ref(random));
  RunSet set{.runs = std::vector(nights, like.runs.front())};
  for (const Source& source : sources) {
    Series& series = set.series.emplace_back(*source.series);
    Point point{.circumstances = series.points.front().circumstances};
    series.points.clear();
    const DurationClass* kind = with_steps ? duration_class(source.us) : nullptr;
    double noise = 0;
    for (std::size_t i = 0; i < picks.size(); ++i) {
      const double residual = source.residuals[picks[i] / 2 % source.residuals.size()];
      noise = correlation * noise +
              std::sqrt(1 - correlation * correlation) * (picks[i] % 2 == 0 ? residual : -residual);
      if (i < warm_up) continue;
      point.run = i - warm_up;
      const bool stepped = kind != nullptr && point.run >= nights - runs_after_step;
      point.runtime_us = std::max(source.us * (stepped ? 1 + kind->step : 1) + noise, 1e-3);
      series.points.push_back(point);
    }
  }
  return set;
}

// A step has more witnesses when others step with it. So here only one series in `lone_among` keeps
// its step, beginning with `first`.
RunSet with_lone_steps(RunSet flat, const RunSet& stepped, std::size_t first) {
  for (std::size_t s = first; s < flat.series.size(); s += lone_among) {
    flat.series[s] = stepped.series[s];
  }
  return flat;
}

struct Tally {
  double flat = 0;
  double false_steps = 0;
  double false_drifts = 0;
  using Kind = std::pair<const DurationClass*, bool>;  // and whether the step is a lone one
  std::map<Kind, double> seeded;
  std::map<Kind, double> placed;

  void add_flat(const History& history) {
    for (const Track& track : history.tracks) {
      ++flat;
      false_steps += static_cast<double>(track.steps.size());
      false_drifts += track.drift ? 1 : 0;
    }
  }

  void add_stepped(const History& history, const std::vector<Source>& sources,
                   std::optional<std::size_t> first_lone) {
    const std::size_t at = history.set.runs.size() - runs_after_step;
    const auto near = [&](const Step& step) {
      return step.worse && step.run + 1 >= at && step.run <= at + 1;
    };
    for (const Track& track : history.tracks) {
      if (first_lone && track.series % lone_among != *first_lone) continue;
      const Kind kind(duration_class(sources[track.series].us), first_lone.has_value());
      ++seeded[kind];
      placed[kind] += std::ranges::any_of(track.steps, near) ? 1 : 0;
    }
  }

  std::vector<Cell> row(const Cell& nights, const Cell& correlation) {
    std::vector<Cell> cells = {nights, correlation, number_cell(flat),
                               number_cell(1000 * false_steps / flat, 2),
                               number_cell(1000 * false_drifts / flat, 2)};
    for (const DurationClass& kind : duration_classes) {
      for (const bool lone : {false, true}) {
        cells.push_back(share_cell(placed[{&kind, lone}], seeded[{&kind, lone}]));
      }
    }
    return cells;
  }
};

}  // namespace

Table step_rates(const RunSet& same, std::uint64_t seed) {
  Table table{.title = "History on seeded series with the runs' own noise",
              .columns = {{"nights", true},
                          {"correlation", true},
                          {"flat series", true},
                          {"false steps per 1000", true},
                          {"false drifts per 1000", true}},
              .notes = {"A step has five runs after it, and is placed if found within one run.",
                        "All series step at once, or one in twenty for the columns 'alone'."}};
  for (const DurationClass& kind : duration_classes) {
    table.columns.push_back({fmt::format("% placed: {}% {}", 100 * kind.step, kind.name), true});
    table.columns.push_back({"alone", true});
  }
  const std::vector<Source> sources = sources_of(same);
  std::mt19937_64 random(seed);
  Tally all;
  for (const std::size_t nights : {15, 30, 90}) {
    for (const double correlation : {0.0, 0.5, 0.8}) {
      const auto seeded = [&](bool with_steps, std::mt19937_64& draws) {
        return seeded_nights(same, sources, nights, correlation, with_steps, draws);
      };
      Tally own;
      for (std::size_t first = 0; own.flat < flat_series_wanted; first = (first + 1) % lone_among) {
        const History flat = find_history(seeded(false, random), {});
        std::mt19937_64 same_noise = random;
        const History stepped = find_history(seeded(true, random), {});
        const History lone =
            find_history(with_lone_steps(seeded(false, same_noise), stepped.set, first), {});
        for (Tally* tally : {&own, &all}) {
          tally->add_flat(flat);
          tally->add_stepped(stepped, sources, std::nullopt);
          tally->add_stepped(lone, sources, first);
        }
      }
      table.rows.push_back(own.row(number_cell(nights), number_cell(correlation, 1)));
    }
  }
  table.rows.push_back(all.row({"all"}, {"all"}));
  return table;
}

}  // namespace occ::test
