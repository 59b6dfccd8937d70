#pragma once

// The work that a benchmark declares. One that sizes itself to the GPU does another amount of it on
// each model, under the same name.

#include <array>
#include <optional>

#include "results/result.hpp"

namespace occ {

// Items, operations and bytes: the nearest to the task first, since a rewrite may move fewer bytes.
using WorkAmounts = std::array<std::optional<double>, 3>;

inline WorkAmounts work_of(const Configuration& c) { return {c.items, c.flops, c.bytes}; }

// `other` over `reference`, in the first amount that both declare. Nothing if there is none, or if
// they are within 0.5%.
inline std::optional<double> work_ratio(const WorkAmounts& reference, const WorkAmounts& other) {
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (!(reference.at(i) > 0 && other.at(i) > 0)) continue;
    const double ratio = *other.at(i) / *reference.at(i);
    return ratio < 0.995 || ratio > 1.005 ? std::optional(ratio) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace occ
