#include "report/run_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/fastest.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

using Figure = std::optional<double>;
using Figures = std::map<std::string, Figure>;

// For figures of any size: whole counts in full, others to four digits.
Cell general_cell(Figure value) {
  if (!value) return missing_cell();
  const double size = std::abs(*value);
  if (size < 1e9 && (size >= 1000 || *value == std::trunc(*value))) return number_cell(value);
  return {fmt::format("{:.4g}", *value), value};
}

Cell gap_cell(const Configuration& c) {
  if (!c.theoretical_occupancy || !c.achieved_occupancy) return missing_cell();
  // Subtraction leaves digits that mean nothing, and CSV would show them.
  return percent_cell(std::round((*c.theoretical_occupancy - *c.achieved_occupancy) * 1e6) / 1e6);
}

Cell runtime_cell(const Configuration& c) {
  const Figure bound = runtime_bound_us(c);
  return bound ? bound_cell(*bound) : duration_cell(c.runtime_us);
}

Cell noise_cell(const Configuration& c) {
  if (!c.runtime_us || !c.timing || !std::isfinite(c.timing->stddev_us)) return missing_cell();
  const double noise = std::round(c.timing->stddev_us / *c.runtime_us * 1e6) / 1e6;
  return {fmt::format("{:.2f}%", noise * 100), noise};
}

template <class Make>
auto of_main_kernel(Make make) {
  return [make](const Configuration& c) {
    const Kernel* kernel = main_kernel(c);
    return kernel == nullptr ? missing_cell() : make(*kernel);
  };
}

// Every kernel has a warp, so a kernel with none comes from a file with only the fixed fields.
Figure if_recorded(const Kernel& kernel, auto value) {
  return kernel.warps_per_sm > 0 ? Figure(static_cast<double>(value)) : std::nullopt;
}

std::vector<RunColumn> figure_columns(const Rows& rows, Figures Configuration::* figures) {
  std::vector<RunColumn> columns;
  std::set<std::string_view> seen;
  for (const Configuration* row : rows) {
    for (const auto& entry : row->*figures) {
      const std::string& name = entry.first;
      if (!seen.insert(name).second) continue;
      columns.push_back({name, name, true, [name, figures](const Configuration& c) {
                           const auto found = (c.*figures).find(name);
                           return general_cell(found == (c.*figures).end() ? Figure()
                                                                           : found->second);
                         }});
    }
  }
  return columns;
}

}  // namespace

std::vector<RunColumn> occupancy_columns() {
  return {{"theoretical", "theoretical_occupancy", true,
           [](const auto& c) { return percent_cell(c.theoretical_occupancy); }},
          {"achieved", "achieved_occupancy", true,
           [](const auto& c) { return percent_cell(c.achieved_occupancy); }},
          {"gap", "gap", true, gap_cell},
          {"limiter", "limiters", false,
           of_main_kernel([](const Kernel& k) { return limiters_cell(k.limiters); })}};
}

std::vector<RunColumn> runtime_columns() {
  return {
      {"runtime", "runtime_us", true, runtime_cell},
      {"in kernels", "kernels_us", true,
       [](const auto& c) { return duration_cell(c.timing ? c.timing->kernels_us : Figure()); }},
      {"noise", "noise", true, noise_cell},
      {"GB/s", "gb_per_s", true, [](const auto& c) { return general_cell(c.gb_per_s); }},
      {"GFLOP/s", "gflop_per_s", true, [](const auto& c) { return general_cell(c.gflop_per_s); }},
      {"items/s", "items_per_s", true, [](const auto& c) { return general_cell(c.items_per_s); }}};
}

std::vector<RunColumn> resource_columns() {
  const auto shared = [](const Kernel& k) {
    return number_cell(if_recorded(k, k.static_smem + k.dynamic_smem));
  };
  return {{"blocks/SM", "blocks_per_sm", true,
           of_main_kernel([](const Kernel& k) { return number_cell(k.blocks_per_sm); })},
          {"registers", "registers", true,
           of_main_kernel([](const Kernel& k) { return number_cell(k.registers); })},
          {"shared B", "smem_bytes", true, of_main_kernel(shared)},
          {"waves", "waves", true,
           of_main_kernel([](const Kernel& k) { return number_cell(if_recorded(k, k.waves), 2); })},
          {"grid ceiling", "grid_ceiling", true, of_main_kernel([](const Kernel& k) {
             return percent_cell(if_recorded(k, k.grid_ceiling));
           })}};
}

RunColumn source_column() {
  return {"source", "achieved_source", false, [](const Configuration& c) {
            return c.achieved_source ? Cell{std::string(to_string(*c.achieved_source))}
                                     : missing_cell();
          }};
}

std::vector<RunColumn> param_columns(const Rows& rows) {
  std::vector<RunColumn> columns;
  std::set<std::string_view> seen;
  for (const Configuration* row : rows) {
    for (const Param& param : row->params) {
      if (!seen.insert(param.name).second) continue;
      columns.push_back({param.name, param.name, !std::holds_alternative<std::string>(param.value),
                         [name = param.name](const Configuration& c) {
                           const auto found = std::ranges::find(c.params, name, &Param::name);
                           return found == c.params.end() ? missing_cell()
                                                          : Cell{to_string(found->value)};
                         }});
    }
  }
  return columns;
}

std::vector<RunColumn> counter_columns(const Rows& rows) {
  return figure_columns(rows, &Configuration::counters);
}

std::vector<RunColumn> metric_columns(const Rows& rows) {
  return figure_columns(rows, &Configuration::metrics);
}

std::vector<std::string> notes_on(const Configuration& c) {
  if (c.status != Status::ok) {
    constexpr std::array labels = {"", "Skipped: ", "Failed: ", "Timed out: "};
    return {labels.at(static_cast<std::size_t>(c.status)) +
            (c.reason.empty() ? "no reason was recorded" : c.reason)};
  }
  const std::vector<std::pair<std::string, const std::string&>> missing = {
      {"theoretical occupancy", c.theoretical_reason},
      {"achieved occupancy", c.achieved_reason},
      {"runtime", c.runtime_reason},
      {"metrics", c.metrics_reason},
      {"timeline", c.timeline_reason},
      {"residency experiment", c.residency_reason}};
  std::vector<std::string> notes;
  std::set<std::string_view> said = {""};
  for (const auto& first : missing) {
    if (!said.insert(first.second).second) continue;
    std::vector<std::string> figures;
    for (const auto& [figure, reason] : missing) {
      if (reason == first.second) figures.push_back(figure);
    }
    notes.push_back(fmt::format("No {}: {}", join(figures, " or "), first.second));
  }
  if (!c.timing) return notes;
  const Timing& timing = *c.timing;
  if (timing.restored) notes.emplace_back("Inputs were restored before every sample, untimed.");
  if (timing.host_gaps) {
    notes.emplace_back("The work synchronises, so runtime includes gaps on the host.");
  }
  if (!timing.throttling.empty()) {
    notes.push_back(fmt::format("The GPU was throttled: {}.", join(timing.throttling, ", ")));
  } else if (timing.throttled_samples > 0) {
    notes.emplace_back("The GPU was throttled.");
  }
  if (timing.shared_gpu) notes.emplace_back("Another process was using the GPU.");
  return notes;
}

Cell limiters_cell(const std::vector<Limiter>& limiters) {
  return limiters.empty() ? missing_cell() : Cell{limiter_names(limiters, "+")};
}

std::string short_kernel_name(std::string_view name) {
  constexpr std::size_t short_enough = 40;
  if (name.size() <= short_enough) return std::string(name);
  if (name.starts_with("void ")) name.remove_prefix(5);
  std::string outline;
  int depth = 0;
  for (const char c : name) {
    if (c == '<' && depth == 0) outline += "<>";
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) outline += c;
    if ((c == '>' || c == ')') && depth > 0) --depth;
  }
  const std::size_t first = outline.find("::");
  if (first != std::string::npos) {  // the outermost namespace names the library
    outline.erase(first, outline.rfind("::") - first + (first == 0 ? 2 : 0));
  }
  return outline;
}

}  // namespace occ
