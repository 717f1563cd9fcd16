#pragma once

#include <layerscope/plugin.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "base/simd.h"

namespace layerscope::cpu {

/// An array of zeros that is aligned like a tensor and, like one, followed by readable slack.
template <typename Value>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t size)
      : size_(size), values_(static_cast<Value*>(::operator new(bytes() + LS_SLACK, kAlignment))) {
    std::memset(static_cast<void*>(values_.get()), 0, bytes() + LS_SLACK);
  }
  Buffer(const Value* values, int64_t size) : Buffer(size) { std::uninitialized_copy_n(values, size, data()); }

  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * static_cast<int64_t>(sizeof(Value)); }
  bool empty() const { return size_ == 0; }
  Value* data() { return values_.get(); }
  const Value* data() const { return values_.get(); }
  Value& operator[](int64_t index) { return data()[index]; }
  const Value& operator[](int64_t index) const { return data()[index]; }

 private:
  static constexpr std::align_val_t kAlignment{LS_ALIGNMENT};
  struct Release {
    void operator()(Value* values) const { ::operator delete(values, kAlignment); }
  };

  int64_t size_ = 0;
  std::unique_ptr<Value, Release> values_;
};

/// An array's place in scratch memory, which a kernel reserves while it is prepared and finds again when it runs.
template <typename Value>
class Scratch {
 public:
  Scratch() = default;
  /// Grows `total_bytes`, a kernel's shared_scratch_bytes or thread_scratch_bytes.
  Scratch(int64_t& total_bytes, int64_t size) : offset_(total_bytes) {
    total_bytes += round_up(size * static_cast<int64_t>(sizeof(Value)), LS_ALIGNMENT);
  }

  Value* in(void* memory) const { return reinterpret_cast<Value*>(static_cast<uint8_t*>(memory) + offset_); }

 private:
  int64_t offset_ = 0;
};

}  // namespace layerscope::cpu
