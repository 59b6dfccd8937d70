#include "sweep/storage.hpp"

#include <algorithm>
#include <ranges>

namespace occ {

DeviceMemory allocate(Device& device, std::size_t bytes) {
  return {device.allocate(std::max<std::size_t>(bytes, 1)), {&device}};
}

void Buffer::write_first_contents(Device& device, void* to) const {
  if (saved) {
    device.copy(to, saved.get(), bytes);
  } else {
    device.fill(to, bytes, fill, seed);
  }
}

Storage::~Storage() {
  // A later object may refer to an earlier one, and any of them to a buffer.
  for (Kept* kept : std::views::reverse(made_)) kept->object.reset();
}

void Storage::begin_call() {
  ++call_;
  next_ = 0;
  in_use_.clear();
}

void* Storage::buffer(std::size_t bytes, detail::Fill fill, bool real) {
  if (making_ == nullptr && next_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = making_ != nullptr ? making_->buffers.emplace_back() : buffers_[next_++];
  const bool same = buffer.memory && buffer.bytes == bytes && buffer.fill == fill;
  if (!buffer.memory || buffer.capacity < bytes) {
    buffer.memory.reset();
    buffer.memory = allocate(*device_, bytes);
    buffer.capacity = bytes;
  }
  buffer.bytes = bytes;
  buffer.fill = fill;
  buffer.real = real;
  buffer.seed = making_ != nullptr ? making_->seed + making_->buffers.size() : next_;
  buffer.write_first_contents(*device_, buffer.memory.get());
  if (!same) buffer.first_checksum = buffer.checksum(*device_);
  in_use_.push_back(&buffer);
  return buffer.memory.get();
}

void* Storage::kept(const std::string& key, const char* type, bool for_effect,
                    FunctionRef<detail::Owned()> make) {
  Kept& kept = kept_[{key, type}];
  if (making_ != nullptr) making_->nested.push_back(&kept);
  if (kept.object) {
    use(kept);
    return kept.object.get();
  }

  kept = {.seed = std::hash<std::string>{}(key), .last_call = call_};
  Kept* const outer = std::exchange(making_, &kept);
  try {
    OwnedObject object;
    const bool seen = device_->setting_up([&] { object = adopt(make()); });
    has_effects_ = has_effects_ || seen || for_effect;
    device_->settle();
    for (Buffer& buffer : kept.buffers) {
      const std::uint64_t left = buffer.checksum(*device_);
      if (std::exchange(buffer.first_checksum, left) == left) continue;
      buffer.saved = allocate(*device_, buffer.bytes);
      device_->copy(buffer.saved.get(), buffer.memory.get(), buffer.bytes);
    }
    kept.object = std::move(object);
  } catch (...) {
    making_ = outer;
    throw;
  }
  making_ = outer;
  made_.push_back(&kept);
  return kept.object.get();
}

void Storage::use(Kept& kept) {
  if (std::exchange(kept.last_call, call_) == call_) return;
  for (Kept* inner : kept.nested) use(*inner);
  for (Buffer& buffer : kept.buffers) {
    buffer.write_first_contents(*device_, buffer.memory.get());
    in_use_.push_back(&buffer);
  }
}

}  // namespace occ
