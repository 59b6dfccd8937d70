#include <fmt/core.h>

#include <exception>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/usage.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"

namespace occ {

void add_format_option(CLI::App& command, Format& format) {
  static const std::map<std::string, Format> formats = {{"table", Format::table},
                                                        {"json", Format::json},
                                                        {"csv", Format::csv},
                                                        {"markdown", Format::markdown}};
  command
      .add_option_function<std::string>(
          "--format", [&format](const std::string& name) { format = formats.at(name); },
          "How to print the result (default: table)")
      ->check(CLI::IsMember(formats));
}

void add_result_argument(CLI::App& command, std::string& file) {
  command
      .add_option_function<std::string>(
          "FILE", [&file](const std::string& name) { file = name == "-" ? "/dev/stdin" : name; },
          "A result file, as written by --out; - is standard input")
      ->required();
}

CLI::Option* add_output_option(CLI::App& command, const std::string& name, std::string& file,
                               const std::string& help) {
  return command.add_option(name, file, help)
      ->type_name("FILE")
      ->check([](const std::string& path) {
        return path.ends_with(".json")
                   ? path + " is the name of a result file, not of one to write here"
                   : "";
      });
}

namespace {

int run(int argc, char** argv) {
  CLI::App app("Reads, compares and explains the results of occbench programs.", "occbench");
  app.require_subcommand(1);
  int status = exit_fine;
  for (const auto add : {add_show, add_explain, add_best, add_calc, add_compare, add_history,
                         add_nightly, add_fleet, add_submit, add_report}) {
    add(app, status);
  }
  const std::string version_line = std::string("occbench ") + version();
  app.set_version_flag("--version", version_line);
  for (CLI::App* command : app.get_subcommands({})) {
    command->set_version_flag("--version", version_line);
  }
  app.footer(
      R"(A benchmark program, such as occbench-suite, measures; these commands read what it wrote.
Each has its own --help. Exit status: 0 fine, 1 a finding, 2 the job could not be done.

Examples:
  occbench-suite --out run.json && occbench explain run.json --fastest
  occbench nightly --store store -- ./my_bench
  occbench submit --partition gpu --out survey -- ./occbench-suite
  occbench calc --arch H100 --threads 256 --regs 65)");
  parse_command_line(app, argc, argv);
  return status;
}

}  // namespace
}  // namespace occ

int main(int argc, char** argv) {
  try {
    return occ::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "occbench: %s\n", occ::printable(error.what()).c_str());
    return occ::exit_cannot;
  }
}
