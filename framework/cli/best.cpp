#include "report/best.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "cli/judging.hpp"
#include "report/run.hpp"
#include "results/folder.hpp"

namespace occ {
namespace {

struct BestOptions {
  std::vector<std::string> inputs;
  std::string filter;
  std::string header;
  std::string name_space = "occbench_tuned";
  Format format = Format::table;
};

int best(const BestOptions& options) {
  const NameFilter filter(options.filter);
  Tuning tuning;
  bool finding = false;
  bool matched = false;
  std::string example;
  read_results(input_files(options.inputs, options.header), Samples::drop, [&](LoadedFile& file) {
    if (!file.result) throw Error(file.error);
    if (!file.result->configurations.empty()) example = file.result->configurations[0].name;
    std::erase_if(file.result->configurations,
                  [&](const Configuration& c) { return !filter.matches(c.name); });
    matched = matched || !file.result->configurations.empty();
    finding = finding || has_finding(*file.result);
    tuning.add(*file.result, file.path);
  });
  if (!matched && !example.empty()) throw no_match(options.filter, example);
  const Choices choices = tuning.choose();
  if (choices.problems.empty()) {
    if (choices.notes.empty())
      throw Error("nothing to choose from", "the files have no configuration");
    throw Error("nothing to choose from. " + join(choices.notes, " "));
  }

  const bool header_alone = options.header == "-";
  const std::string header = options.header.empty() ? "" : best_header(choices, options.name_space);
  if (!options.header.empty() && !header_alone) write_atomically(options.header, header);
  write_all(STDOUT_FILENO,
            header_alone ? header : render_best(choices, options.format, stdout_has_color()),
            "standard output");
  if (header_alone || options.format == Format::csv) {  // these have no place for notes
    for (const std::string& note : choices.notes) fmt::print(stderr, "{}\n", printable(note));
  }
  return finding ? exit_finding : exit_fine;
}

}  // namespace

void add_best(CLI::App& app, int& status) {
  const auto options = std::make_shared<BestOptions>();
  CLI::App& command =
      *app.add_subcommand("best", "Give the fastest tuned values for each problem and GPU");
  command.add_option("FILE", options->inputs, "Result files, or folders of them")->required();
  add_filter_option(command, options->filter);
  CLI::Option* header =
      add_output_option(command, "--header", options->header,
                        "Also write a C++ header with a lookup; - prints it instead of the table");
  command
      .add_option("--namespace", options->name_space,
                  "The header's namespace (default: occbench_tuned)")
      ->type_name("NAME")
      ->needs(header);
  add_format_option(command, options->format);
  command.footer(
      "Exits with 1, after writing everything, if a configuration failed or timed out or a run is "
      "incomplete.\n\n"
      "Examples:\n"
      "  occbench best run.json\n"
      "  occbench best h100.json a100.json --format json > tuned.json\n"
      "  occbench best runs/ --header tuned.hpp --namespace my_app::tuned");
  command.callback([options, &status] { status = best(*options); });
}

}  // namespace occ
