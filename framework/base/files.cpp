#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

#include "base/error.hpp"

namespace occ {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

void write_all(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw system_error("cannot write " + name);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::string read_all(int fd, const std::string& name, std::size_t limit) {
  const auto refuse_above_limit = [&](std::size_t size) {
    if (size > limit) throw Error(fmt::format("{} is larger than {} MiB", name, limit >> 20));
  };
  std::string bytes;
  struct stat status{};
  if (::fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    refuse_above_limit(static_cast<std::size_t>(status.st_size));
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = ::read(fd, chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) throw system_error("cannot read " + name);
    if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
    refuse_above_limit(bytes.size());
  }
  return bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw system_error("cannot read " + path.string());
  return read_all(file.get(), path.string(), limit);
}

bool is_standard_output(const fs::path& path) {
  struct stat out{};
  struct stat own{};
  return ::fstat(STDOUT_FILENO, &out) == 0 && ::stat(path.c_str(), &own) == 0 &&
         out.st_dev == own.st_dev && out.st_ino == own.st_ino && path != "/dev/null";
}

AtomicFile::AtomicFile(const fs::path& path) : name_(path.string()) {
  if (is_standard_output(path)) {
    file_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (fs::exists(path) && !fs::is_regular_file(path)) {
    file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    target_ = fs::weakly_canonical(path);
    temporary_ =
        target_.parent_path() / fmt::format(".occbench-{:08x}.tmp", std::random_device{}());
    file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (!file_) throw system_error("cannot write " + name_);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) { write_all(file_.get(), bytes, name_); }

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (fs::exists(target_)) fs::permissions(temporary_, fs::status(target_).permissions());
  if (::fsync(file_.get()) != 0 || ::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw system_error("cannot write " + name_);
  }
  temporary_.clear();
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace occ
