#pragma once

#include <cstdint>
#include <memory>

namespace layerscope::cpu {

/// Zeroed words for packed weights, aligned and followed by slack like a tensor. Layers that are prepared one after
/// another lie one after another, on huge pages that they share.
class WeightWords {
 public:
  WeightWords() = default;
  explicit WeightWords(int64_t size);

  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * int64_t{sizeof(uint32_t)}; }
  uint32_t& operator[](int64_t index) { return words_.get()[index]; }
  const uint32_t& operator[](int64_t index) const { return words_.get()[index]; }

 private:
  int64_t size_ = 0;
  std::shared_ptr<uint32_t> words_;
};

}  // namespace layerscope::cpu
