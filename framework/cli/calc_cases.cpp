#include "cli/calc_cases.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/catalog.hpp"
#include "binary/mapped_file.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

// One value of --arch.
struct Place {
  Architecture architecture;
  std::optional<GpuModel> gpu;
  char suffix = 0;
  bool named = true;  // not just one of "all"
};

std::vector<Place> places_of(const std::vector<std::string>& names) {
  std::vector<Place> places;
  for (const std::string& name : names) {
    if (name == "all" || name == "ALL") {
      for (const Architecture& known : known_architectures()) {
        places.push_back({.architecture = known, .named = false});
      }
    } else if (const std::optional<Target> target = parse_target(name)) {
      places.push_back({.architecture = find_architecture(name), .suffix = target->suffix});
    } else {
      places.push_back({find_architecture(name), find_gpu(name)});
    }
  }
  return places;
}

void warn(const std::string& text) { fmt::print(stderr, "occbench: {}\n", printable(text)); }

Catalog read_input(const std::string& file, std::optional<Target> assumed) {
  if (std::error_code ignored; parse_target(file) && !std::filesystem::exists(file, ignored)) {
    throw Error("there is no file " + file,
                "put commas between architectures, as in --arch 8.0,9.0");
  }
  const std::string name = file == "-" ? "standard input" : file;
  const MappedFile input = file == "-" ? MappedFile(STDIN_FILENO, name) : MappedFile(file);
  if (file == "-" && input.bytes().empty()) {
    throw Error("no kernel found: standard input is empty", "give a FILE, or --arch and --regs");
  }
  try {
    Catalog catalog = read_catalog(input.bytes(), assumed);
    for (std::string& warning : catalog.warnings) warning.insert(0, name + ": ");
    return catalog;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

std::vector<CompiledKernel> read_kernels(const CalcOptions& options,
                                         const std::vector<Place>& places) {
  std::optional<Target> assumed;
  if (places.size() == 1) {
    assumed = {places[0].architecture.major, places[0].architecture.minor, places[0].suffix};
  }
  std::vector<CompiledKernel> kernels;
  for (const std::string& file : options.files) {
    Catalog catalog = read_input(file, assumed);
    if (catalog.kernels.empty() && options.files.size() == 1) throw Error(catalog.warnings.at(0));
    for (const std::string& warning : catalog.warnings) warn(warning);
    std::ranges::move(catalog.kernels, back_inserter(kernels));
  }
  if (kernels.empty()) throw Error("no kernel found in any of the files");
  if (!options.kernel.empty()) {
    std::erase_if(kernels, [&](const CompiledKernel& kernel) {
      return kernel.symbol != options.kernel &&
             source_name(kernel.symbol).find(options.kernel) == std::string::npos;
    });
    if (kernels.empty()) throw Error(fmt::format("no kernel has '{}' in its name", options.kernel));
  }
  return options.files.size() > 1 ? merge_kernels(std::move(kernels)) : std::move(kernels);
}

// The options come first, so that a file's kernel can be tried with other numbers.
CalcCase make_case(const CalcOptions& options, const CompiledKernel& kernel, const Place& place) {
  const BlockNeeds own = block_needs(kernel);
  CalcCase one{.name = "kernel",
               .gpu = place.gpu,
               .architecture = place.architecture,
               .needs = options.launch};
  one.needs.registers = options.registers.value_or(own.registers);
  one.needs.static_smem = options.static_smem.value_or(own.static_smem);
  one.needs.barriers = options.barriers.value_or(own.barriers);
  one.needs.max_threads = own.max_threads;
  const int required = kernel.required_block ? own.max_threads.value_or(0) : 0;
  one.suggested_block = required > 0 ? required : suggest_block_size(one.architecture, one.needs);
  one.block_given = required > 0 || options.threads;
  // Where no size fits, one warp shows why.
  const int otherwise = one.suggested_block > 0 ? one.suggested_block : 32;
  one.needs.threads = required > 0 ? required : options.threads.value_or(otherwise);
  if (options.files.empty()) return one;

  one.name = source_name(kernel.symbol);
  one.symbol = kernel.symbol;
  if (kernel.target.major != 0) one.target = kernel.target;
  one.barriers_known = options.barriers || kernel.barriers;
  one.linked = kernel.linked;
  one.clustered = kernel.cluster.value_or(std::array{1, 1, 1}) != std::array{1, 1, 1};
  one.local_bytes = kernel.local_bytes;
  one.spill_stores = kernel.spill_stores;
  one.spill_loads = kernel.spill_loads;
  return one;
}

std::string target_names(const std::vector<CompiledKernel>& kernels) {
  std::set<Target> targets;
  for (const CompiledKernel& kernel : kernels) targets.insert(kernel.target);
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back(to_string(target));
  return join(names, ", ");
}

std::vector<CalcCase> on_own_targets(const CalcOptions& options,
                                     const std::vector<CompiledKernel>& kernels) {
  std::vector<CalcCase> cases;
  std::vector<CompiledKernel> unknown;
  for (const CompiledKernel& kernel : kernels) {
    if (kernel.target.major == 0) {
      throw Error(
          fmt::format("the log does not say what {} was built for", source_name(kernel.symbol)),
          "name it with --arch");
    }
    if (const std::optional<Architecture> architecture = architecture_of(kernel.target)) {
      cases.push_back(make_case(options, kernel, {*architecture}));
    } else {
      unknown.push_back(kernel);
    }
  }
  if (cases.empty()) throw Error("unknown architecture " + target_names(unknown));
  if (!unknown.empty()) warn("left out the unknown architecture " + target_names(unknown));
  return cases;
}

std::vector<CalcCase> on_places(const CalcOptions& options,
                                const std::vector<CompiledKernel>& kernels,
                                const std::vector<Place>& places) {
  std::vector<CalcCase> cases;
  for (const Place& place : places) {
    std::vector<const CompiledKernel*> chosen = kernels_for(kernels, place.architecture);
    if (chosen.empty() && place.named) {
      throw Error(fmt::format("no kernel runs on {}: the code is for {}",
                              compute_capability(place.architecture), target_names(kernels)),
                  "compile for it, since registers differ between architectures");
    }
    const auto other = [&](auto* kernel) { return kernel->target.suffix != place.suffix; };
    if (place.suffix != 0 && !std::ranges::all_of(chosen, other)) std::erase_if(chosen, other);
    for (const CompiledKernel* kernel : chosen) cases.push_back(make_case(options, *kernel, place));
  }
  if (cases.empty()) throw Error("unknown architecture " + target_names(kernels));
  return cases;
}

}  // namespace

std::vector<CalcCase> calc_cases(const CalcOptions& options) {
  const std::vector<Place> places = places_of(options.architectures);
  if (options.files.empty() && places.empty()) {
    throw Error("no architecture", "give --arch, such as 9.0, sm_90a, H100 or all");
  }
  const std::vector<CompiledKernel> kernels =
      options.files.empty() ? std::vector<CompiledKernel>(1) : read_kernels(options, places);
  return places.empty() ? on_own_targets(options, kernels) : on_places(options, kernels, places);
}

}  // namespace occ
