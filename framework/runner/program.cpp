#include "runner/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "occbench/main.hpp"
#include "runner/doctor.hpp"
#include "runner/job.hpp"
#include "runner/output.hpp"
#include "runner/run_info.hpp"
#include "sweep/values.hpp"
#include "sweep/worker.hpp"

namespace occ {
namespace {

std::atomic<bool> stop_requested = false;

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto previous = std::signal(signal, [](int) { stop_requested = true; });
    if (previous == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);  // nohup
  }
  // A closed pipe or a full quota must end in an error, after the result file is safe.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// The UUIDs that --device names. An empty one leaves the choice to CUDA, and saves starting it
// here.
std::vector<std::string> chosen_gpus(const Options& options, const Platform& platform) {
  const std::string& choice = options.device;
  if (choice.empty() || choice == "0") return {""};
  std::vector<std::string> gpus = platform.visible_gpus();
  if (choice == "all") return gpus;
  const std::optional<std::int64_t> index = parse_integer(choice);
  std::vector<std::string> matches;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (index ? std::cmp_equal(*index, i)
              : gpus[i].starts_with(choice) || gpus[i].substr(4) == choice) {
      matches.push_back(gpus[i]);
    }
    listed.push_back(fmt::format("{} ({})", i, gpus[i]));
  }
  if (matches.size() == 1) return matches;
  throw Error(
      fmt::format("--device {} names {} GPU", choice, matches.empty() ? "no" : "more than one"),
      "visible are " + join(listed, ", "));
}

Command worker_command(const Options& options, const std::string& gpu) {
  Command command{.arguments = original_command_line(), .executable = "/proc/self/exe"};
  // A prediction hides every GPU, so that it is the same on any machine.
  if (!gpu.empty() || !options.predict.empty()) {
    command.environment = {"CUDA_VISIBLE_DEVICES=" + gpu};
  }
  return command;
}

int supervise(const Options& options, const Plan& plan, const Platform& platform) {
  const std::vector<Planned> selected = plan.select();
  if (options.list) {
    for (const Planned planned : selected)
      std::cout << printable(plan.describe(planned).name) << '\n';
    return exit_fine;
  }
  if (options.device == "all" && (!options.google_out.empty() || !options.format.empty() ||
                                  (!options.out.empty() && !names_folder(options.out)))) {
    throw Error("--device all writes a file for each GPU",
                "give --out DIR/, and no --benchmark_out or --benchmark_format");
  }
  check_outputs(options);
  const RunInfo run = describe_run(options, platform.commit, std::ssize(selected));
  const std::vector<std::string> gpus = chosen_gpus(options, platform);
  catch_signals();

  // One GPU's trouble does not stop the others.
  std::vector<std::future<int>> jobs;
  jobs.reserve(gpus.size());
  for (const std::string& gpu : gpus) {
    const GpuJob job{&options,
                     &plan,
                     &selected,
                     run,
                     worker_command(options, gpu),
                     gpus.size() > 1 ? gpu : "",
                     &stop_requested};
    jobs.push_back(
        std::async(options.serial || gpus.size() == 1 ? std::launch::deferred : std::launch::async,
                   run_job, job));
  }
  int status = exit_fine;
  for (std::future<int>& job : jobs) status = std::max(status, job.get());
  return status;
}

}  // namespace

int run_program(int argc, char** argv, const Platform& platform) {
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    if (!options) return exit_fine;
    const auto open = [&] { return platform.open(*options); };
    if (options->doctor && is_worker()) return run_doctor(open);
    if (options->doctor) {
      int status = exit_fine;
      for (const std::string& gpu : chosen_gpus(*options, platform)) {
        status = std::max(
            status, consult_doctor(worker_command(*options, gpu), options->settings.timeout_us));
      }
      return status;
    }
    const Plan plan(definitions(), options->settings);
    return is_worker() ? serve(plan, options->settings, open) : supervise(*options, plan, platform);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", program_name(), printable(error.what()));
    return exit_cannot;
  }
}

}  // namespace occ
