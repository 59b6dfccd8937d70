#pragma once

// Figures as sentences have them.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/result.hpp"

namespace occ {

std::string in_decimals(double value, int decimals);                  // never "-0.0"
std::string signed_percent(double share);                             // "+2.1%"
std::string in_percent(double fraction);                              // "62.5%"
std::string in_time(double us);                                       // "4.21 us", "1.30 ms"
std::string count_of(std::int64_t count, std::string_view singular);  // "1 block", "3 blocks"
std::string listed(const std::vector<std::string>& items);            // "a, b and c"

// "block:256, tile:16"
std::string tuned_values(const std::vector<Param>& params);

// "registers, warps"
std::string limiter_names(const std::vector<Limiter>& limiters, std::string_view separator = ", ");

// "NVIDIA H200 (132 SMs)"; the profile is empty for a whole GPU.
std::string model_name(std::string_view name, int sm_count, std::string_view mig_profile);

// For two files whose cache modes differ; `cache` is that of the first.
std::string mixed_caches(const std::string& first, Cache cache, const std::string& second);

}  // namespace occ
