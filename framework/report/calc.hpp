#pragma once

// What `occbench calc` prints.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "occupancy/architectures.hpp"
#include "report/table.hpp"

namespace occ {

// One kernel on one architecture.
struct CalcCase {
  std::string name;
  std::string symbol;  // empty for a kernel given by numbers
  std::optional<Target> target;
  std::optional<GpuModel> gpu;
  Architecture architecture;
  BlockNeeds needs;
  int suggested_block = 0;
  bool block_given = true;     // otherwise needs.threads is the suggestion
  bool barriers_known = true;  // otherwise needs.barriers is the usual 1
  bool linked = true;
  bool clustered = false;
  std::optional<std::int64_t> local_bytes;
  std::optional<std::int64_t> spill_stores;
  std::optional<std::int64_t> spill_loads;
};

// A row for each case. With `details`, each case's limits, advice and curves instead; CSV has
// every figure but the curves either way.
std::string render_calc(const std::vector<CalcCase>& cases, Format format, bool details,
                        bool color);
std::string calc_json(const std::vector<CalcCase>& cases, bool details);
std::string calc_details(const CalcCase& one, Format format, bool color);

// The architectures and GPUs that have a name.
std::string render_known(Format format, bool color);

}  // namespace occ
