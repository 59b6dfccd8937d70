#include "sweep/counters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "base/text.hpp"
#include "results/names.hpp"
#include "sweep/achieved.hpp"

namespace occ {
namespace {

using Values = std::vector<double>;
using Ranges = std::map<std::string, Values>;

bool has_metric(Gpu& device, const std::string& metric) {
  return std::ranges::count(device.metric_forms(metric.substr(0, metric.find('.'))), metric) != 0;
}

// These fit one pass. The first over the fourth, and the SM's maximum, is Nsight Compute's figure.
std::vector<std::string> occupancy_metrics(Gpu& device) {
  std::vector<std::string> metrics = {"sm__warps_active.avg",  "sm__ctas_active.avg",
                                      "sm__cycles_active.min", "sm__cycles_active.avg",
                                      "sm__cycles_active.max", "sm__ctas_launched.sum",
                                      "sm__ctas_launched.min", "sm__ctas_launched.max"};
  if (has_metric(device, "dram__bytes.sum")) metrics.emplace_back("dram__bytes.sum");
  return metrics;
}

// Nothing if the range is missing, holds no numbers, or saw fewer blocks than were launched.
std::optional<Observation> observation(const Ranges& ranges, const std::string& name, double blocks,
                                       int sm_count) {
  const auto range = ranges.find(name);
  if (range == ranges.end()) return std::nullopt;
  const Values& v = range->second;
  Observation seen{{v[0] * sm_count, v[1] * sm_count, v[2], v[3], v[4], v[5], v[6], v[7]}};
  const auto sound = [](double value) { return std::isfinite(value) && value >= 0; };
  if (!std::all_of(v.begin(), v.begin() + 8, sound) || v[0] == 0 || v[3] == 0 || v[5] < blocks) {
    return std::nullopt;
  }
  if (v.size() > 8 && sound(v[8])) seen.dram_bytes = v[8];
  return seen;
}

Ranges read_ranges(CounterSession& session) {
  Ranges ranges;
  for (CountedRange& range : session.read()) ranges[range.name] = std::move(range.values);
  return ranges;
}

// The canary is the first range of a session, which also takes up the session's own start-up.
void count_canary(Gpu& device, CounterSession& session) {
  session.count(device.spin_work(device.info().sm_count, 32, 1000), Cache::warm, "canary", {});
}

void check_canary(const Ranges& ranges, const DeviceInfo& device) {
  if (observation(ranges, "canary", device.sm_count, device.sm_count)) return;
  throw DeviceError(DeviceError::Kind::unavailable,
                    "the counters give no numbers for a known kernel",
                    "they do not work under MPS, confidential computing, or on MIG instances that "
                    "share a GPU instance");
}

// Some executions of one trial, each with a range or several.
struct Request {
  Trial* trial = nullptr;
  int executions = 1;
  std::vector<int> ordinals;
  std::string failure;

  int ranges() const { return executions * std::max(1, static_cast<int>(ordinals.size())); }
  std::string name(int execution) const { return fmt::format("{}-{}", trial->id, execution); }
};

void count_request(Visitor& visitor, CounterSession& session, Request& request) {
  const Cache cache = visitor.settings().cache;
  visitor.visit(*request.trial, "count", [&](Execution& execution) {
    execution.warm_up(cache);
    try {
      for (int i = 0; i < request.executions; ++i) {
        execution.prepare();
        session.count(execution.work(), cache, request.name(i), request.ordinals);
      }
    } catch (const DeviceError& error) {
      if (error.kind() != DeviceError::Kind::unavailable) throw;
      request.failure = error.what();
    }
  });
}

// Counts as many requests under one start of the profiler as it has ranges for.
void count_all(Visitor& visitor, CounterSession& session, std::span<Request> requests, bool canary,
               FunctionRef<void(const Request&, const Ranges&)> take) {
  while (!requests.empty()) {
    std::size_t size = 0;
    for (int used = 1; size < requests.size(); ++size) {
      used += requests[size].ranges();
      if (size > 0 && used > CounterSession::max_ranges) break;
    }
    session.begin();
    do {
      visitor.announce(Listener::profiler, "start the profiler");
      session.start();
      if (canary) count_canary(visitor.gpu(), session);
      for (Request& request : requests.first(size)) count_request(visitor, session, request);
      visitor.announce(Listener::profiler, "stop the profiler");
    } while (!session.stop());
    const Ranges ranges = read_ranges(session);
    if (std::exchange(canary, false)) check_canary(ranges, visitor.gpu().info());
    for (const Request& request : requests.first(size)) {
      if (request.trial->alive()) take(request, ranges);
    }
    requests = requests.subspan(size);
  }
}

struct Tally {
  Observations observations;
  int executions = 0;
  std::string failure;
};

void add_to_tally(Tally& tally, const Request& request, const Ranges& ranges, int sm_count) {
  const Trial& trial = *request.trial;
  const auto add = [&](std::size_t list, const std::string& name, double blocks) {
    if (const auto seen = observation(ranges, name, blocks, sm_count)) {
      tally.observations[list].push_back(*seen);
    }
  };
  tally.observations.resize(trial.counted.empty() ? 1 : trial.record.kernels.size());
  tally.executions += request.executions;
  if (!request.failure.empty()) tally.failure = request.failure;
  double all_blocks = 0;
  for (const Kernel& kernel : trial.record.kernels) {
    all_blocks += static_cast<double>(kernel.launches * volume(kernel.grid));
  }
  for (int i = 0; i < request.executions; ++i) {
    if (trial.counted.empty()) add(0, request.name(i), all_blocks);
    for (const CountedLaunch& launch : trial.counted) {
      add(launch.kernel, fmt::format("{}.{}", request.name(i), launch.ordinal),
          static_cast<double>(volume(trial.record.kernels[launch.kernel].grid)));
    }
  }
}

bool is_one_kernel(const Trial& trial) {
  return trial.call || (trial.counted.size() == 1 && trial.record.kernels[0].launches == 1);
}

// Units other than the SMs are active for as long as a range lasts.
bool depends_on_duration(const std::string& metric) {
  const auto has = [&](const char* part) { return metric.find(part) != std::string::npos; };
  return has("elapsed") || has("per_second") || has("__time_") ||
         (has("_active") && !metric.starts_with("sm"));
}

void record_metrics(const std::vector<std::string>& names, const Request& request,
                    const Ranges& ranges) {
  constexpr double long_enough_us = 3000;  // for a marked range's own time to be 2% at most
  Configuration& record = request.trial->record;
  const bool exact = is_one_kernel(*request.trial) || record.runtime_us > long_enough_us;
  const auto range = ranges.find(request.name(0));
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::optional<double>& value = record.metrics[names[i]];
    if (!request.failure.empty()) {
      record.metrics_reason = request.failure;
    } else if (range == ranges.end() || !std::isfinite(range->second[i])) {
      record.metrics_reason = "the profiler gave no number";
    } else if (!exact && depends_on_duration(names[i])) {
      record.metrics_reason = "a metric that depends on duration needs one kernel, or 3 ms of work";
    } else {
      value = range->second[i];
    }
  }
}

}  // namespace

void check_counters(Gpu& device) {
  const auto session = device.open_counters(occupancy_metrics(device), Ranging::marked);
  session->begin();
  do {
    session->start();
    count_canary(device, *session);
  } while (!session->stop());
  check_canary(read_ranges(*session), device.info());
}

void count_occupancy(Visitor& visitor, std::vector<Trial>& trials) {
  const DeviceInfo& info = visitor.gpu().info();
  visitor.announce(Listener::profiler, "open the profiler");
  const auto session =
      visitor.gpu().open_counters(occupancy_metrics(visitor.gpu()), Ranging::marked);
  std::map<const Trial*, Tally> tallies;
  for (bool first = true;; first = false) {
    std::vector<Request> requests;
    for (Trial& trial : trials) {
      if (!trial.alive()) continue;
      const Tally& tally = tallies[&trial];
      Request request{&trial};
      for (const CountedLaunch& launch : trial.counted) request.ordinals.push_back(launch.ordinal);
      request.executions =
          std::min(executions_wanted(trial, tally.observations, tally.executions, info),
                   (CounterSession::max_ranges - 1) / request.ranges());
      if (request.executions > 0) requests.push_back(std::move(request));
    }
    if (requests.empty()) break;
    count_all(visitor, *session, requests, first,
              [&](const Request& request, const Ranges& ranges) {
                add_to_tally(tallies[request.trial], request, ranges, info.sm_count);
              });
  }
  for (Trial& trial : trials) {
    if (!trial.alive()) continue;
    const Tally& tally = tallies[&trial];
    if (std::ranges::none_of(tally.observations, [](auto& list) { return list.empty(); })) {
      record_achieved(trial.record, tally.observations, AchievedSource::counters, info);
    } else if (!tally.failure.empty()) {
      trial.record.achieved_reason = tally.failure;
    } else {
      trial.record.achieved_reason = trial.record.kernels.empty()
                                         ? "the counters saw no kernel"
                                         : "the profiler's ranges do not match the launches";
    }
  }
  visitor.announce(Listener::profiler, "close the profiler");
}

void count_metrics(Visitor& visitor, std::vector<Trial>& trials) {
  const std::vector<std::string>& names = visitor.settings().metrics;
  for (const Ranging ranging : {Ranging::one_kernel, Ranging::marked}) {
    std::vector<Request> requests;
    for (Trial& trial : trials) {
      if (trial.alive() && is_one_kernel(trial) == (ranging == Ranging::one_kernel)) {
        requests.push_back({&trial});
      }
    }
    if (requests.empty()) continue;
    visitor.announce(Listener::profiler, "open the profiler");
    const auto session = visitor.gpu().open_counters(names, ranging);
    const std::size_t together = ranging == Ranging::marked ? requests.size() : 1;
    for (std::size_t i = 0; i < requests.size(); i += together) {
      count_all(visitor, *session, std::span(requests).subspan(i, together), false,
                [&](const Request& request, const Ranges& ranges) {
                  record_metrics(names, request, ranges);
                });
    }
    visitor.announce(Listener::profiler, "close the profiler");
  }
}

void check_metric_names(Gpu& device, const std::vector<std::string>& metrics) {
  for (const std::string& metric : metrics) {
    if (has_metric(device, metric)) continue;
    const std::string stem = metric.substr(0, metric.find('.'));
    std::vector<std::string> near = nearest(stem, device.metric_names());
    if (!near.empty() && near[0] == stem) {
      const std::vector<std::string> forms = device.metric_forms(stem);
      near = nearest(metric, forms, 4);
    } else {
      for (std::string& name : near) name += metric.substr(stem.size());
    }
    throw Error(fmt::format("{} has no metric '{}'", device.info().name, metric),
                near.empty() ? "`ncu --query-metrics` lists them"
                             : "did you mean " + join(near, " or ") + "?");
  }
}

}  // namespace occ
