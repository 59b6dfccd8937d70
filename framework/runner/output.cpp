#include "runner/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "results/file.hpp"
#include "results/names.hpp"
#include "runner/run_info.hpp"

namespace occ {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view journal_suffix = ".journal";

fs::path journal_of(const fs::path& result) {
  return result.parent_path() / fmt::format(".{}{}", result.filename().string(), journal_suffix);
}

// PROGRAM-HOST-UUID-START.json. To resume, the latest that has a journal, or else the latest.
fs::path name_in_folder(const fs::path& folder, const Result& head, bool resume) {
  std::string gpu = head.device.uuid.value_or("predicted-" + head.device.name);
  std::ranges::replace(gpu, ' ', '_');
  const std::string prefix = fmt::format("{}-{}-{}-", head.run.program, head.run.host, gpu);
  if (resume) {
    std::pair<bool, std::string> latest;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::string name = entry.path().filename();
      const bool journal = name.starts_with('.') && name.ends_with(journal_suffix);
      if (journal) name = name.substr(1, name.size() - 1 - journal_suffix.size());
      if (name.starts_with(prefix) && name.ends_with(".json")) {
        latest = std::max(latest, {journal, name});
      }
    }
    if (!latest.second.empty()) return folder / latest.second;
  }
  std::string start = head.run.started;
  std::erase_if(start, [](char c) { return c == '-' || c == ':'; });
  for (int n = 1;; ++n) {
    fs::path path =
        folder / fmt::format("{}{}{}.json", prefix, start, n > 1 ? fmt::format("_{}", n) : "");
    if (!fs::exists(path) && !fs::exists(journal_of(path))) return path;
  }
}

bool holds_incomplete_run(const fs::path& path) {
  try {
    return fs::is_regular_file(path) && !read_result(path, Samples::drop).run.complete;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool names_folder(const std::string& out) { return out.ends_with('/') || fs::is_directory(out); }

void check_outputs(const Options& options) {
  const auto try_writing = [](const fs::path& path) {
    if (fs::is_other(path)) return;  // opening a pipe would already tell its reader
    if (fs::exists(path) && ::access(path.c_str(), W_OK) != 0) {
      throw system_error("cannot write " + path.string());
    }
    const AtomicFile never_committed(path);
  };
  if (names_folder(options.out)) {
    std::error_code failure;
    fs::create_directories(options.out, failure);
    if (failure) throw Error(fmt::format("cannot make {}: {}", options.out, failure.message()));
    if (::access(options.out.c_str(), W_OK) != 0)
      throw system_error("cannot write in " + options.out);
  } else if (!options.out.empty()) {
    try_writing(options.out);
  }
  if (options.google_out.empty()) return;
  try_writing(options.google_out);
  if (!options.out.empty() && fs::weakly_canonical(fs::absolute(options.out)) ==
                                  fs::weakly_canonical(fs::absolute(options.google_out))) {
    throw Error("--out and --benchmark_out name the same file");
  }
}

Destination::Destination(const Options& options, const Result& head, const Plan& plan,
                         const std::vector<Planned>& selected) {
  if (names_folder(options.out)) {
    path_ = name_in_folder(options.out, head, options.resume);
  } else if (!options.out.empty()) {
    path_ = options.out;
  }
  const bool on_disk = path_ && !fs::is_other(*path_) && !is_standard_output();
  journal_.emplace(on_disk ? std::optional(journal_of(*path_)) : std::nullopt);
  if (options.resume && journal_->begun()) {
    check_resumable(journal_->head(), head);
  } else if (options.resume && on_disk) {
    resume_from_file(head, plan, selected);
  } else {
    if (on_disk) set_unfinished_aside();
    journal_->begin(head.run, head.device);
  }
}

// In case --resume was only forgotten.
void Destination::set_unfinished_aside() {
  if (journal_->size() > 0) write();  // what a killed run had finished
  const fs::path earlier = holds_incomplete_run(beside()) ? beside() : *path_;
  const fs::path aside = beside(".earlier.json");
  if (!holds_incomplete_run(earlier)) return;
  const auto size = [](const fs::path& file) {
    return read_result(file, Samples::drop).configurations.size();
  };
  const bool taken =
      fs::exists(aside) && (!holds_incomplete_run(aside) || size(aside) > size(earlier));
  if (!taken) fs::rename(earlier, aside);
  if (holds_incomplete_run(aside)) set_aside_ = aside;
}

// The journal is gone if the earlier run completed, or if only its result was copied here.
void Destination::resume_from_file(const Result& head, const Plan& plan,
                                   const std::vector<Planned>& selected) {
  const fs::path source = fs::exists(beside()) ? beside() : *path_;
  if (!fs::exists(source)) return journal_->begin(head.run, head.device);
  Result earlier;
  try {
    earlier = read_result(source);
    check_resumable(earlier, head);
  } catch (const Error&) {
    journal_->remove();
    throw;
  }
  std::map<std::string, Configuration*> finished;
  for (Configuration& done : earlier.configurations) finished[identity(done)] = &done;
  std::vector<std::size_t> positions;
  std::vector<Configuration> kept;
  for (std::size_t position = 0; position < selected.size(); ++position) {
    const auto found = finished.find(identity(plan.describe(selected[position])));
    if (found == finished.end()) continue;
    positions.push_back(position);
    kept.push_back(std::move(*found->second));
  }
  journal_->begin(earlier.run, earlier.device, positions, std::move(kept));
}

bool Destination::is_standard_output() const { return path_ && occ::is_standard_output(*path_); }

fs::path Destination::beside(const char* ending) const {
  fs::path path = *path_;
  if (path.extension() == ".json") path.replace_extension();
  return path += ending;
}

std::optional<fs::path> Destination::write() {
  if (!path_) return std::nullopt;
  RunInfo run = journal_->head().run;
  run.complete = std::cmp_equal(journal_->size(), run.planned);
  const bool keep_what_is_there = !run.complete && fs::is_regular_file(*path_) &&
                                  !is_standard_output() && !holds_incomplete_run(*path_);
  fs::path target = keep_what_is_there ? beside() : *path_;
  AtomicFile file(target);
  ResultWriter writer([&](std::string_view bytes) { file.write(bytes); }, run,
                      journal_->head().device);
  journal_->for_each([&](const Configuration& configuration) { writer.add(configuration); });
  writer.finish();
  file.commit();
  return target;
}

void Destination::clean_up() {
  if (path_ && holds_incomplete_run(beside())) fs::remove(beside());
  if (set_aside_) fs::remove(*set_aside_);
  journal_->remove();
}

}  // namespace occ
