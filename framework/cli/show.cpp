#include <unistd.h>

#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/judging.hpp"
#include "report/run.hpp"
#include "results/file.hpp"

namespace occ {
namespace {

struct ShowOptions {
  std::string file;
  std::string filter;
  Format format = Format::table;
};

int show(const ShowOptions& options) {
  Result result =
      read_result(options.file, options.format == Format::json ? Samples::keep : Samples::drop);
  keep_matching(options.filter, result, options.file);

  write_all(STDOUT_FILENO, render_run(result, options.format, stdout_has_color()),
            "standard output");
  warn_beside_csv(result, options.format);
  return has_finding(result) ? exit_finding : exit_fine;
}

}  // namespace

void add_show(CLI::App& app, int& status) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App& command = *app.add_subcommand("show", "Print the tables of a result file");
  add_result_argument(command, options->file);
  add_filter_option(command, options->filter);
  add_format_option(command, options->format);
  command.footer(
      "Exits with 1 if a configuration that is shown failed or timed out, or if the run is "
      "incomplete.\n\n"
      "Examples:\n"
      "  occbench show run.json\n"
      "  occbench show run.json --filter 'bias_relu/.*block:(128|256)$'\n"
      "  occbench show run.json --format csv > run.csv");
  command.callback([options, &status] { status = show(*options); });
}

}  // namespace occ
