#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/calc_cases.hpp"
#include "cli/commands.hpp"

namespace occ {
namespace {

// CLI11 by itself would read 064 as octal.
CLI::Validator decimal(int least, int most) {
  return {[=](std::string& text) -> std::string {
            int value = 0;
            const char* const last = text.data() + text.size();
            const auto [end, error] = std::from_chars(text.data(), last, value);
            if (error != std::errc{} || end != last || value < least || value > most) {
              return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
            }
            text = std::to_string(value);
            return {};
          },
          ""};
}

// In CUDA's documents a KB is 1024 bytes too.
CLI::Validator size_in_bytes() {
  return {[](std::string& text) -> std::string {
            static const std::map<std::string, int> shifts = {
                {"", 0}, {"b", 0}, {"k", 10}, {"kb", 10}, {"kib", 10}, {"mb", 20}, {"mib", 20}};
            std::uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.c_str(), &text[text.size()], value);
            const auto unit = shifts.find(CLI::ignore_case(CLI::ignore_space(end)));
            if (error != std::errc{} || unit == shifts.end() || value >> 40 != 0) {
              return fmt::format("'{}' is not a size such as 4096 or 4KiB", text);
            }
            text = std::to_string(value << unit->second);
            return {};
          },
          ""};
}

std::string calc(CalcOptions options) {
  if (options.list) return render_known(options.format, stdout_has_color());
  if (options.files.empty() && (!options.registers || !options.kernel.empty())) {
    if (::isatty(STDIN_FILENO) != 0) {
      throw Error("nothing to calculate", options.kernel.empty()
                                              ? "give a FILE, or --arch and --regs"
                                              : "--kernel needs a FILE");
    }
    options.files = {"-"};
  }
  const std::vector<CalcCase> cases = calc_cases(options);
  return render_calc(cases, options.format, options.details || cases.size() == 1,
                     stdout_has_color());
}

}  // namespace

void add_calc(CLI::App& app, int& status) {
  const auto options = std::make_shared<CalcOptions>();
  CLI::App& command = *app.add_subcommand(
      "calc", "Theoretical occupancy without a GPU, from numbers, a build log or a binary");
  command.add_option("FILE", options->files,
                     "Build logs, cubins, objects, libraries or programs; - is standard input");
  command
      .add_option("--arch", options->architectures,
                  "9.0, sm_90a, a GPU such as H100, a list of these, or all (default: the file's)")
      ->delimiter(',')
      ->transform([](const std::string& name) { return CLI::detail::trim_copy(name); })
      ->allow_extra_args(false);
  const auto count = [&](const char* name, auto& value, int least, const char* help) {
    command.add_option(name, value, help)->transform(decimal(least, 1 << 30))->type_name("N");
  };
  const auto bytes = [&](const char* name, auto& value, const char* help) {
    command.add_option(name, value, help)->transform(size_in_bytes())->type_name("BYTES");
  };
  count("--threads", options->threads, 1, "Threads per block (default: the suggested size)");
  count("--regs", options->registers, 0, "Registers per thread");
  bytes("--smem", options->static_smem, "Static shared memory per block, such as 4096 or 4KiB");
  bytes("--dynamic-smem", options->launch.dynamic_smem, "Dynamic shared memory per block");
  bytes("--smem-per-thread", options->launch.smem_per_thread,
        "More dynamic shared memory for each thread");
  count("--barriers", options->barriers, 0, "Named barriers per block (default: 1)");
  command
      .add_option("--carveout", options->launch.carveout,
                  "Preferred share for shared memory, 0 to 100 (default: all that blocks can use)")
      ->transform(decimal(-1, 100))
      ->transform(without_percent_sign)
      ->type_name("PERCENT");
  static const std::map<std::string, GlobalCaching> modes = {
      {"off", GlobalCaching::off}, {"on", GlobalCaching::on}, {"strict", GlobalCaching::strict}};
  command
      .add_option_function<std::string>(
          "--global-caching",
          [options](const std::string& mode) { options->launch.caching = modes.at(mode); },
          "Partitioned global caching on 5.2 to 6.2; strict forbids the driver to turn it off")
      ->check(CLI::IsMember(modes));
  command.add_option("--kernel", options->kernel, "Only kernels with this text in their name");
  command.add_flag("--details", options->details,
                   "Limits, advice and curves for every kernel, as for a single one");
  command.add_flag("--list", options->list, "List the known architectures and GPUs");
  add_format_option(command, options->format);
  command.footer(R"(Examples:
  occbench calc --arch H100 --threads 256 --regs 65 --smem 4KiB
  occbench calc --arch 8.0,sm_90a --regs 40 --smem-per-thread 64
  occbench calc build/app --threads 256 --kernel gemm
  nvcc -arch=sm_90 -Xptxas -v -c app.cu 2>&1 | occbench calc --format json)");
  command.callback([options, &status] {
    write_all(STDOUT_FILENO, calc(*options), "standard output");
    status = exit_fine;
  });
}

}  // namespace occ
