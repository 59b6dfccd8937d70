#include "cli/programs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "results/file.hpp"

namespace occ {
namespace {

namespace fs = std::filesystem;

constexpr std::array stop_signals{SIGINT, SIGTERM};
std::atomic<bool> stop_requested = false;
std::atomic<pid_t> running = 0;

void pass_on(int signal) {
  stop_requested = true;
  if (const pid_t child = running) ::kill(child, signal);
}

// A word without a slash would be looked up on PATH, whatever the working folder holds.
bool is_path_of_program(const std::string& word) {
  std::error_code ignored;
  return word.find('/') != std::string::npos && fs::is_regular_file(word, ignored) &&
         ::access(word.c_str(), X_OK) == 0;
}

Exit run_to_end(const ProgramLine& line) {
  // Standard output is for the verdicts.
  Process process({.arguments = line, .descriptors = {{STDERR_FILENO, STDOUT_FILENO}}});
  running = process.pid();
  if (stop_requested) process.send(SIGTERM);
  const Exit exit = process.wait();
  running = 0;
  return exit;
}

}  // namespace

std::vector<ProgramLine> split_programs(const std::vector<std::string>& words) {
  std::vector<ProgramLine> lines;
  bool value_may_follow = false;
  for (const std::string& word : words) {
    const bool flag = word.starts_with('-');
    if (flag && lines.empty()) {
      throw Error(fmt::format("{} comes before any program", word),
                  "put nightly's own options before the --");
    }
    if (word == "--out" || word.starts_with("--out=") || word == "--resume") {
      throw Error(fmt::format("a program cannot be given {}", word),
                  "nightly chooses where it writes");
    }
    if (!flag && (!value_may_follow || is_path_of_program(word))) lines.emplace_back();
    lines.back().push_back(word);
    value_may_follow =
        word.starts_with("--") ? word.find('=') == std::string::npos : flag && word.size() == 2;
  }
  return lines;
}

ProgramLine only_for(ProgramLine line, const std::set<std::string>& names) {
  constexpr std::size_t longest_filter = 16'000;  // longer ones are slow to compile
  std::string pattern;
  for (const std::string& name : names) {
    if (!pattern.empty()) pattern += '|';
    for (const char c : name) {
      if (std::string_view(R"(\^$.|?*+()[{)").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
  }
  // The report that the user asked for is of the whole sweep.
  if (std::ranges::any_of(line, [](auto& word) { return word.starts_with("--benchmark_out"); })) {
    line.emplace_back("--benchmark_out=/dev/null");
  }
  if (pattern.size() <= longest_filter) line.push_back("--benchmark_filter=^(" + pattern + ")$");
  return line;
}

Staging::Staging(const fs::path& store) {
  std::error_code failure;
  fs::create_directories(store, failure);
  if (failure) throw Error(fmt::format("cannot make {}: {}", store.string(), failure.message()));
  std::string name = fs::absolute(store) / ".running-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw system_error("cannot write in " + store.string());
  folder_ = name;
  // Others who share the store must be able to copy it.
  fs::permissions(folder_, fs::status(store).permissions(), failure);
  for (const int signal : stop_signals) std::signal(signal, pass_on);
}

Staging::~Staging() {
  for (const int signal : stop_signals) std::signal(signal, SIG_DFL);
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(folder_, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (entry->path().extension() == ".json") return;
  }
  if (!failure) fs::remove_all(folder_, failure);
}

Measured Staging::run(ProgramLine line) {
  const std::string program = line.front();
  if (stopped()) return {.trouble = program + " was not started, after a request to stop"};
  const fs::path out = folder_ / std::to_string(++runs_);
  line.insert(line.end(), {"--out", out.string() + '/'});
  Measured measured;
  try {
    fs::create_directory(out);
    const Exit exit = run_to_end(line);
    measured.files = result_files(out);
    if (exit.signal != 0 || exit.status > exit_finding) {
      measured.trouble = program + ' ' + exit.describe();
    } else if (measured.files.empty()) {
      measured.trouble = program + " wrote no result file";
    }
  } catch (const Error& error) {
    measured.trouble = error.what();
  }
  return measured;
}

bool Staging::stopped() const { return stop_requested; }

fs::path move_into(const fs::path& folder, const fs::path& file) {
  fs::create_directories(folder);
  for (int n = 1;; ++n) {
    fs::path target = folder / file.stem();
    target += n > 1 ? fmt::format("_{:04}.json", n) : ".json";
    // Unlike a rename, a link never replaces what another writer has just put there.
    std::error_code failure;
    fs::create_hard_link(file, target, failure);
    if (failure && fs::exists(fs::symlink_status(target))) continue;
    if (failure) fs::rename(file, target);  // a file system without links
    fs::remove(file);
    return target;
  }
}

}  // namespace occ
