#pragma once

#include <layerscope/plugin.h>

#include <cstddef>
#include <cstdint>

namespace layerscope::conformance {

/// Aligned memory between two pages that fault when touched, the second as close behind LS_SLACK as alignment allows.
/// It starts with every bit set, which is NaN in each float format.
class GuardedMemory {
 public:
  explicit GuardedMemory(int64_t size);
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  uint8_t* data() const { return data_; }
  void poison() const;
  /// Makes a write anywhere in it fault.
  void make_read_only() const;
  /// Whether the bytes before and after it are untouched.
  bool margins_are_intact() const;

 private:
  size_t size_;
  size_t page_;
  size_t open_size_;
  uint8_t* open_;
  uint8_t* data_;
};

}  // namespace layerscope::conformance
