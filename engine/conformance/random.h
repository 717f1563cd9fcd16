#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

namespace layerscope::conformance {

/// Seeded draws that are the same with every standard library, which its distributions are not.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  /// Both ends included.
  int between(int64_t low, int64_t high) {
    return static_cast<int>(low + static_cast<int64_t>(engine_() % (high - low + 1)));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  float real(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 40) * 0x1p-24F; }

  template <typename Value>
  Value pick(std::initializer_list<Value> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  std::vector<float> reals(int64_t count, float low, float high) {
    std::vector<float> values(count);
    for (float& value : values) value = real(low, high);
    return values;
  }

  template <typename Value>
  void shuffle(std::vector<Value>& values) {
    for (int64_t last = std::ssize(values) - 1; last > 0; --last) std::swap(values[last], values[between(0, last)]);
  }

  /// A size from 1 to `most`, usually at or beside the edge of a vector or tile.
  int size(int64_t most) {
    if (most < 8 || one_in(3)) return between(1, most);
    const int tile = most >= 32 ? pick({8, 16, 32}) : 4;
    const int edge = tile * between(1, most / tile);
    return edge + pick({-1, 0, 0, edge < most ? 1 : 0});
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace layerscope::conformance
