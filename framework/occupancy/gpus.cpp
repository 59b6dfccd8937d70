#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "occupancy/architectures.hpp"

namespace occ {
namespace {

struct Row {
  const char* name;
  Target target;
  int sm_count;
  double l2_mib;
  int memory_gib;
  const char* short_names = "";  // separated by commas
};

// A bare name stands for the SXM part, and for the one with most memory.
constexpr Row rows[] = {
    {"Tesla K80", {3, 7}, 13, 1.5, 12},
    {"Tesla P100-SXM2-16GB", {6, 0}, 56, 4, 16, "P100"},
    {"Tesla P100-PCIE-16GB", {6, 0}, 56, 4, 16, "P100 PCIe"},
    {"Tesla P40", {6, 1}, 30, 3, 24},
    {"Tesla V100-SXM2-32GB", {7, 0}, 80, 6, 32, "V100,V100 SXM,V100 32GB"},
    {"Tesla V100-SXM2-16GB", {7, 0}, 80, 6, 16, "V100 16GB"},
    {"Tesla V100-PCIE-32GB", {7, 0}, 80, 6, 32, "V100 PCIe"},
    {"Tesla V100-PCIE-16GB", {7, 0}, 80, 6, 16},
    {"Tesla T4", {7, 5}, 40, 4, 16},
    {"NVIDIA A100-SXM4-80GB", {8, 0}, 108, 40, 80, "A100,A100 SXM,A100 80GB"},
    {"NVIDIA A100-SXM4-40GB", {8, 0}, 108, 40, 40, "A100 40GB"},
    {"NVIDIA A100 80GB PCIe", {8, 0}, 108, 40, 80, "A100 PCIe"},
    {"NVIDIA A100-PCIE-40GB", {8, 0}, 108, 40, 40},
    {"NVIDIA A30", {8, 0}, 56, 24, 24},
    {"NVIDIA A10", {8, 6}, 72, 6, 24},
    {"NVIDIA A10G", {8, 6}, 80, 6, 24},
    {"NVIDIA A40", {8, 6}, 84, 6, 48},
    {"NVIDIA L4", {8, 9}, 58, 48, 24},
    {"NVIDIA L40", {8, 9}, 142, 96, 48},
    {"NVIDIA L40S", {8, 9}, 142, 96, 48},
    {"NVIDIA H100 80GB HBM3", {9, 0}, 132, 50, 80, "H100,H100 SXM,H100 SXM5"},
    {"NVIDIA H100 PCIe", {9, 0}, 114, 50, 80},
    {"NVIDIA H100 NVL", {9, 0}, 132, 60, 94},
    {"NVIDIA H200", {9, 0}, 132, 60, 141, "H200 SXM"},
    {"NVIDIA GH200 480GB", {9, 0}, 132, 60, 96, "GH200"},
    {"NVIDIA B200", {10, 0}, 148, 126.5, 180},

    {"NVIDIA RTX A4000", {8, 6}, 48, 4, 16, "A4000"},
    {"NVIDIA RTX A5000", {8, 6}, 64, 6, 24, "A5000"},
    {"NVIDIA RTX A6000", {8, 6}, 84, 6, 48, "A6000"},
    {"NVIDIA RTX 6000 Ada Generation", {8, 9}, 142, 96, 48, "RTX 6000 Ada"},
    {"NVIDIA RTX PRO 6000 Blackwell Workstation Edition", {12, 0}, 188, 128, 96, "RTX PRO 6000"},
    {"NVIDIA RTX PRO 6000 Blackwell Server Edition", {12, 0}, 188, 128, 96},

    {"NVIDIA GeForce GTX 1080", {6, 1}, 20, 2, 8},
    {"NVIDIA GeForce GTX 1080 Ti", {6, 1}, 28, 2.75, 11},
    {"NVIDIA GeForce RTX 2080 Ti", {7, 5}, 68, 5.5, 11},
    {"NVIDIA GeForce RTX 3070", {8, 6}, 46, 4, 8},
    {"NVIDIA GeForce RTX 3080", {8, 6}, 68, 5, 10},
    {"NVIDIA GeForce RTX 3090", {8, 6}, 82, 6, 24},
    {"NVIDIA GeForce RTX 3090 Ti", {8, 6}, 84, 6, 24},
    {"NVIDIA GeForce RTX 4060", {8, 9}, 24, 24, 8},
    {"NVIDIA GeForce RTX 4070", {8, 9}, 46, 36, 12},
    {"NVIDIA GeForce RTX 4070 Ti SUPER", {8, 9}, 66, 48, 16},
    {"NVIDIA GeForce RTX 4080", {8, 9}, 76, 64, 16},
    {"NVIDIA GeForce RTX 4090", {8, 9}, 128, 72, 24},
    {"NVIDIA GeForce RTX 5070", {12, 0}, 48, 48, 12},
    {"NVIDIA GeForce RTX 5080", {12, 0}, 84, 64, 16},
    {"NVIDIA GeForce RTX 5090", {12, 0}, 170, 96, 32},
};

// Lower case, with no brand, space or dash.
std::string simplified(std::string_view name) {
  std::string key;
  for (const unsigned char letter : name) {
    if (letter != ' ' && letter != '-' && letter != '_') {
      key += static_cast<char>(std::tolower(letter));
    }
  }
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (key.starts_with(brand)) key.erase(0, brand.size());
  }
  return key;
}

std::vector<std::string> names_of(const Row& row) {
  std::vector<std::string> names;
  if (*row.short_names != 0) names = split(row.short_names, ',');
  names.emplace_back(row.name);
  return names;
}

GpuModel model_of(const Row& row) {
  return {.name = row.name,
          .architecture = architecture_of(row.target).value(),
          .sm_count = row.sm_count,
          .l2_bytes = static_cast<std::int64_t>(row.l2_mib * (1 << 20)),
          .memory_bytes = std::int64_t{row.memory_gib} << 30};
}

}  // namespace

GpuModel find_gpu(std::string_view name) {
  const std::string wanted = simplified(name);
  const std::optional<Target> target = parse_target(name);
  std::vector<std::string> keys;
  std::vector<std::string> shown;
  std::vector<std::string> near;  // those of an architecture or a number, if that was given
  for (const Row& row : rows) {
    const std::vector<std::string> names = names_of(row);
    for (const std::string& known : names) {
      keys.push_back(simplified(known));
      shown.push_back(known);
      if (keys.back() == wanted) return model_of(row);
    }
    const bool of_target =
        target && target->major == row.target.major && target->minor == row.target.minor;
    if (near.size() < 3 && (of_target || (wanted.size() > 2 && keys.back().ends_with(wanted)))) {
      near.push_back(names[0]);
    }
  }
  if (near.empty() && wanted.size() > 1 && !target) {
    for (const std::string& key : nearest(wanted, keys)) {
      near.push_back(shown[std::ranges::find(keys, key) - keys.begin()]);
    }
  }
  const std::string list = "`occbench calc --list` names every known GPU";
  throw Error(fmt::format("unknown GPU '{}'", name),
              near.empty() ? list : fmt::format("did you mean {}? {}", join(near, " or "), list));
}

std::vector<GpuModel> known_gpus() {
  std::vector<GpuModel> models;
  for (const Row& row : rows) models.push_back(model_of(row));
  return models;
}

}  // namespace occ
