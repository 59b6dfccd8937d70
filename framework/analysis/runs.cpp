#include "analysis/runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analysis/marks.hpp"
#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "results/folder.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

Circumstances take_circumstances(Configuration& configuration) {
  Circumstances kept{.reason = std::move(configuration.reason),
                     .kernels = std::move(configuration.kernels),
                     .work = work_of(configuration),
                     .achieved_source = configuration.achieved_source};
  for (Kernel& kernel : kept.kernels) {
    kernel.time_share = kernel.achieved_occupancy = std::nullopt;
    kernel.gap_causes.reset();
    kernel.activity.reset();
  }
  if (const auto& timing = configuration.timing) {
    kept.sm_clock_mhz = timing->sm_clock_mhz;
    kept.memory_clock_mhz = timing->memory_clock_mhz;
    kept.throttling = timing->throttling;
    kept.shared_gpu = timing->shared_gpu;
    kept.restored = timing->restored;
  }
  return kept;
}

Point point_of(const Configuration& configuration, std::size_t run) {
  Point point{.run = run, .status = configuration.status};
  if (configuration.status != Status::ok) return point;
  point.runtime_us = configuration.runtime_us;
  point.theoretical_occupancy = configuration.theoretical_occupancy;
  point.achieved_occupancy = configuration.achieved_occupancy;
  if (const auto& timing = configuration.timing) {
    const double error_us = (timing->high_us - timing->low_us) / (2 * 1.96);
    if (point.runtime_us && error_us > 0) point.error_us = error_us;
    point.upper_bound = !point.runtime_us && timing->high_us > 0;
    if (point.upper_bound) point.runtime_us = timing->high_us;
  }
  if (configuration.achieved && configuration.achieved->launches > 1) {
    point.achieved_range = configuration.achieved->max - configuration.achieved->min;
  }
  return point;
}

}  // namespace

void RunSetBuilder::add(Result result, std::string file) {
  const std::string model = model_name(result.device);
  const std::string model_key = model + '\0';
  for (Configuration& configuration : result.configurations) {
    std::string key = result.run.program + '\0' + identity(configuration);
    const auto [entry, fresh] = index_.try_emplace(model_key + key, set_.series.size());
    if (fresh) {
      set_.series.push_back({std::move(key), model, result.run.program, configuration.benchmark,
                             problem_identity(configuration), configuration.name});
    }
    std::vector<Point>& points = set_.series[entry->second].points;
    Point point = point_of(configuration, set_.runs.size());
    Circumstances circumstances = take_circumstances(configuration);
    point.circumstances = !fresh && *points.back().circumstances == circumstances
                              ? points.back().circumstances
                              : std::make_shared<const Circumstances>(std::move(circumstances));
    points.push_back(std::move(point));
  }
  set_.runs.push_back({std::move(file), std::move(result.run), std::move(result.device)});
}

RunSet RunSetBuilder::finish() && {
  std::vector<std::size_t> order(set_.runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::tuple(set_.runs[i].info.started, i); });
  std::vector<Run> sorted;
  std::vector<std::size_t> place(order.size());
  for (const std::size_t i : order) {
    place[i] = sorted.size();
    sorted.push_back(std::move(set_.runs[i]));
  }
  set_.runs = std::move(sorted);
  for (Series& series : set_.series) {
    for (Point& point : series.points) point.run = place[point.run];
    std::ranges::sort(series.points, {}, &Point::run);
  }
  return std::move(set_);
}

RunSet load_runs(const std::vector<std::filesystem::path>& files) {
  RunSetBuilder builder;
  std::vector<std::string> damaged;
  read_results(files, Samples::drop, [&](LoadedFile& file) {
    if (file.result) {
      builder.add(std::move(*file.result), file.path);
    } else {
      damaged.push_back(file.error);
    }
  });
  RunSet set = std::move(builder).finish();
  set.damaged = std::move(damaged);
  read_marks(set);
  return set;
}

Series with_points(const Series& series, std::vector<Point> points) {
  return {series.key,     series.model, series.program,   series.benchmark,
          series.problem, series.name,  std::move(points)};
}

RunSet select_points(const RunSet& set,
                     const std::function<bool(const Series&, const Point&)>& wanted) {
  RunSet selected{.runs = set.runs, .damaged = set.damaged};
  for (const Series& series : set.series) {
    std::vector<Point> points;
    for (const Point& point : series.points) {
      if (wanted(series, point)) points.push_back(point);
    }
    if (!points.empty()) selected.series.push_back(with_points(series, std::move(points)));
  }
  return selected;
}

void leave_out_new_runs(RunSet& base, const RunSet& now) {
  const auto place_of = [](const Run& run) {
    std::error_code failure;  // a pipe has no canonical path
    const std::filesystem::path path = std::filesystem::canonical(run.file, failure);
    return failure ? run.file : path.string();
  };
  std::set<std::string> new_files;
  for (const Run& run : now.runs) new_files.insert(place_of(run));
  std::set<std::size_t> shared;
  for (std::size_t run = 0; run < base.runs.size(); ++run) {
    if (new_files.contains(place_of(base.runs[run]))) shared.insert(run);
  }
  if (shared.empty() || shared.size() == base.runs.size()) return;
  base = select_points(base, [&](const Series& /*series*/, const Point& point) {
    return !shared.contains(point.run);
  });
}

std::vector<const Run*> runs_in_use(const RunSet& set) {
  std::vector<const Run*> used(set.runs.size());
  for (const Series& series : set.series) {
    for (const Point& point : series.points) used[point.run] = &set.runs[point.run];
  }
  std::erase(used, nullptr);
  return used;
}

std::string model_name(const DeviceInfo& device) {
  return model_name(device.name, device.sm_count, device.mig_profile.value_or(""));
}

std::string run_label(const Run& run) { return run.info.commit.value_or(run.info.started); }

void require_one_cache_mode(const std::vector<const RunSet*>& sets) {
  std::map<std::string, const Run*> first_of_program;
  for (const RunSet* set : sets) {
    for (const Run& run : set->runs) {
      if (run.info.predicted) continue;
      const Run& first = *first_of_program.try_emplace(run.info.program, &run).first->second;
      if (first.info.settings.cache == run.info.settings.cache) continue;
      throw Error(mixed_caches(first.file, first.info.settings.cache, run.file),
                  "their times cannot be compared, so keep each --cache mode in its own folder");
    }
  }
}

}  // namespace occ
