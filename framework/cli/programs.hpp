#pragma once

// Running users' benchmark programs, and putting their result files into a store.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace occ {

using ProgramLine = std::vector<std::string>;  // a program and its flags

// "./a --cache warm ./b" is two lines: a word begins a new one unless it is a flag, or follows a
// flag with no value in it (--cache, -n) and is not the path of an executable file.
std::vector<ProgramLine> split_programs(const std::vector<std::string>& words);

// The line that measures just these names again, or everything if they are too many for a filter.
ProgramLine only_for(ProgramLine line, const std::set<std::string>& names);

struct Measured {
  std::vector<std::filesystem::path> files;
  std::string trouble;  // why the sweep was not finished
};

// Runs programs in a hidden folder of the store, out of sight of other readers and writers. While
// it lives, a request to stop is passed on to the program, and no further one is started.
class Staging {
 public:
  explicit Staging(const std::filesystem::path& store);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();  // removes the folder unless a result file is left in it

  Measured run(ProgramLine line);
  bool stopped() const;

 private:
  std::filesystem::path folder_;
  int runs_ = 0;
};

// Moves the file into the folder, under another name if its own is taken. Returns its new path.
std::filesystem::path move_into(const std::filesystem::path& folder,
                                const std::filesystem::path& file);

}  // namespace occ
