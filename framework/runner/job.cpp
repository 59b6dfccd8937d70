#include "runner/job.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "runner/output.hpp"
#include "runner/presentation.hpp"
#include "runner/progress.hpp"
#include "sweep/supervisor.hpp"

namespace occ {
namespace {

int sweep_and_report(const GpuJob& job, ProgressLine& progress) {
  const Watcher watcher{[&](const std::string& text) { progress.say_once(text); },
                        [&](int position, const std::string& phase) {
                          if (!progress.wants_activity()) return;
                          const Planned planned = job.selected->at(position);
                          progress.activity(phase + ' ' + job.plan->describe(planned).name);
                        },
                        job.stop};
  Supervisor supervisor(*job.plan, *job.selected, job.run, job.worker, watcher);
  if (!supervisor.device()) throw Error("interrupted before anything was measured");
  Destination output(*job.options, {job.run, *supervisor.device()}, *job.plan, *job.selected);
  Journal& journal = output.journal();
  if (const auto& aside = output.set_aside()) {
    progress.say(
        fmt::format("starting afresh; to continue the unfinished run instead, interrupt "
                    "this one and give --out {} --resume",
                    aside->string()));
  }
  progress.start(supervisor.device()->name, journal.size());

  std::string trouble = "interrupted";
  try {
    supervisor.sweep(journal, [&] { progress.advance(journal.size()); });
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  const bool complete = journal.size() == job.selected->size();
  if (!complete) progress.say(trouble);
  if (journal.size() == 0 && !*job.stop) {
    journal.remove();
    return exit_cannot;
  }

  const std::string resume = output.path() ? "; add --resume to measure the rest" : "";
  std::optional<std::filesystem::path> written;
  try {
    written = output.write();
  } catch (const Error& error) {
    throw Error(error.what(), fmt::format("the journal keeps {} configurations, and --resume "
                                          "continues from it",
                                          journal.size()));
  }
  progress.clear();
  const bool finding = present(journal, *job.options, !output.is_standard_output());
  if (complete) output.clean_up();
  if (!complete) {
    progress.say(fmt::format("{} of {} configurations are done{}{}", journal.size(),
                             job.selected->size(), written ? " and in " + written->string() : "",
                             resume));
    return exit_cannot;
  }
  if (written) progress.say("wrote " + written->string());
  supervisor.wait_for_worker();
  return finding ? exit_finding : exit_fine;
}

}  // namespace

int run_job(const GpuJob& job) {
  ProgressLine progress(job.run.program + (job.label.empty() ? "" : " on " + job.label),
                        job.selected->size(), job.label.empty());
  try {
    return sweep_and_report(job, progress);
  } catch (const std::exception& error) {
    progress.say(error.what());
    return exit_cannot;
  }
}

}  // namespace occ
