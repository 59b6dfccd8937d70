#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace occ {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Writes every byte or throws; `name` is what the error calls the destination.
void write_all(int fd, std::string_view bytes, const std::string& name);

// Reads to the end. More than `limit` bytes is refused.
std::string read_all(int fd, const std::string& name, std::size_t limit);
std::string read_file(const std::filesystem::path& path, std::size_t limit = std::size_t{1} << 30);

bool is_standard_output(const std::filesystem::path& path);

// Replaces `path` in one step, so that a reader or a crash sees the old contents or the new.
// A link is followed, and standard output, a device or a pipe is written to, never replaced.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();  // without commit(), `path` stays as it was

  void write(std::string_view bytes);
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // empty unless a file is replaced
  Descriptor file_;
};

void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace occ
