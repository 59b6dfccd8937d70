#include "sweep/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

std::string too_many(double count) {
  return fmt::format("{:.0f} configurations are more than the limit of {}; narrow the axes", count,
                     max_configurations);
}

// Whether the filter is after a benchmark whose grid cannot be listed. Its declared grid stands in.
bool is_wanted(const Definition& definition, const NameFilter& filter) {
  try {
    const Grid grid(definition, {});
    for (int index = 0; index < std::min(grid.size(), 1e4); ++index) {
      if (filter.matches(configuration_name(grid.name(), grid.params(index).params))) return true;
    }
    return false;
  } catch (const Error&) {
    return filter.matches(definition.name + '/') || filter.matches(definition.name);
  }
}

}  // namespace

Plan::Plan(const std::deque<Definition>& definitions, const Settings& settings)
    : definitions_(&definitions),
      filter_(settings.filter),
      overrides_(parse_overrides(settings.axes)),
      grids_(definitions.size()),
      faults_(definitions.size()) {
  std::set<std::pair<std::string, std::string>> names;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    const Definition& definition = definitions[i];
    try {
      if (!names.emplace(definition.name, definition.variant).second) {
        throw Error("it is registered twice", "give one of them another .name()");
      }
      Grid grid(definition, overrides_);
      if (grid.size() > max_configurations) throw Error(too_many(grid.size()));
      grids_[i] = std::move(grid);
    } catch (const Error& error) {
      faults_[i] = error.what();
    }
  }
}

std::vector<Planned> Plan::select() const {
  if (definitions_->empty()) throw Error("this program has no benchmark", "add one with OCCBENCH");
  const NameFilter filter(filter_);
  std::vector<Planned> selected;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < grids_.size(); ++i) {
    const Definition& definition = (*definitions_)[i];
    names.push_back(definition.name);
    try {
      if (!grids_[i] && is_wanted(definition, filter)) throw Error(faults_[i]);
      const int size = grids_[i] ? static_cast<int>(grids_[i]->size()) : 0;
      for (int index = 0; index < size; ++index) {
        const detail::ParamList params = grids_[i]->params(index);
        if ((filter_.empty() ||
             filter.matches(configuration_name(definition.name, params.params))) &&
            grids_[i]->allows(params)) {
          selected.push_back({static_cast<std::int32_t>(i), index});
        }
      }
    } catch (const std::exception& error) {
      throw Error(fmt::format("benchmark {}: {}", definition.name, error.what()));
    }
    if (std::ssize(selected) > max_configurations) {
      throw Error(too_many(static_cast<double>(selected.size())));
    }
  }
  if (selected.empty() && filter_.empty()) throw Error("the axes leave no configuration");
  if (selected.empty()) {
    const std::string hint = did_you_mean(filter_, names);
    throw Error(fmt::format("no configuration matches --benchmark_filter '{}'", filter_),
                hint.empty() ? "--benchmark_list_tests lists them" : hint);
  }
  check_overrides(selected);
  // The builds of one benchmark are ranked against each other, so they take turns.
  std::vector<std::ptrdiff_t> firsts;
  firsts.reserve(names.size());
  std::map<std::string_view, std::ptrdiff_t> first_of;
  for (const std::string& name : names) {
    firsts.push_back(first_of.try_emplace(name, std::ssize(firsts)).first->second);
  }
  if (first_of.size() < names.size()) {
    std::ranges::stable_sort(selected, {}, [&](const Planned& planned) {
      return std::pair(firsts[planned.benchmark], grid(planned).problem(planned.index));
    });
  }
  return selected;
}

void Plan::check_overrides(const std::vector<Planned>& selected) const {
  std::set<std::string> axes;
  std::int32_t last = -1;
  for (const Planned& planned : selected) {
    if (std::exchange(last, planned.benchmark) == planned.benchmark) continue;
    for (const Param& param : grid(planned).params(planned.index).params) axes.insert(param.name);
  }
  for (const Override& flag : overrides_) {
    if (axes.contains(flag.name)) continue;
    const std::vector<std::string> names(axes.begin(), axes.end());
    const std::string hint = did_you_mean(flag.name, names);
    throw Error(fmt::format("no selected benchmark has an axis '{}'", flag.name),
                hint.empty() && !names.empty() ? "they have " + join(names, ", ") : hint);
  }
}

const Grid& Plan::grid(Planned planned) const {
  return grids_.at(static_cast<std::size_t>(planned.benchmark)).value();
}

Configuration Plan::describe(Planned planned) const {
  const Grid& own = grid(planned);
  std::vector<Param> params = own.params(planned.index).params;
  return {configuration_name(own.name(), params), own.name(), std::move(params)};
}

}  // namespace occ
