#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sweep/device.hpp"

namespace occ {

struct ReleaseMemory {
  Device* device = nullptr;
  void operator()(void* memory) const { device->release(memory); }
};
using DeviceMemory = std::unique_ptr<void, ReleaseMemory>;
DeviceMemory allocate(Device& device, std::size_t bytes);

using OwnedObject = std::shared_ptr<void>;
inline OwnedObject adopt(detail::Owned owned) { return {owned.object, owned.destroy}; }

// Memory from state.random or state.zeros.
struct Buffer {
  DeviceMemory memory;
  std::size_t capacity = 0;
  std::size_t bytes = 0;
  detail::Fill fill = detail::Fill::zeros;
  bool real = false;  // it holds floating-point values
  std::uint64_t seed = 0;
  DeviceMemory saved;  // its first contents, where state.once made them other than the fill's
  std::uint64_t first_checksum = 0;

  void write_first_contents(Device& device, void* to) const;
  std::uint64_t checksum(Device& device) const { return device.checksum(memory.get(), bytes); }
};

// The buffers and state.once objects of one problem.
class Storage {
 public:
  explicit Storage(Device& device) : device_(&device) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  void begin_call();
  void* buffer(std::size_t bytes, detail::Fill fill, bool real);
  void* kept(const std::string& key, const char* type, bool for_effect,
             FunctionRef<detail::Owned()> make);

  // Whether state.once may have set something that other problems set too, such as a __constant__.
  bool has_effects() const { return has_effects_; }

  // The buffers that this call has asked for, itself or through state.once, in order.
  const std::vector<Buffer*>& in_use() const { return in_use_; }

 private:
  struct Kept {
    std::deque<Buffer> buffers;
    std::vector<Kept*> nested;
    OwnedObject object;
    std::uint64_t seed = 0;
    std::uint64_t last_call = 0;
  };

  void use(Kept& kept);

  Device* device_;
  std::uint64_t call_ = 0;
  std::deque<Buffer> buffers_;  // by the order in which a call asks for them
  std::size_t next_ = 0;
  std::map<std::pair<std::string, std::string>, Kept> kept_;
  std::vector<Kept*> made_;
  Kept* making_ = nullptr;
  bool has_effects_ = false;
  std::vector<Buffer*> in_use_;
};

}  // namespace occ
