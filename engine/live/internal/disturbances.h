#pragma once

#include <atomic>
#include <cstdint>

namespace layerscope {

/// Tells the frame thread whether background work competed with a run for the cores.
class Disturbances {
 public:
  /// Marks background work for as long as it lives.
  class Scope {
   public:
    explicit Scope(Disturbances& owner) : owner_(owner) { ++owner_.begun_; }
    ~Scope() { ++owner_.ended_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Disturbances& owner_;
  };

  int64_t mark() const { return ended_; }
  bool any_since(int64_t mark) const { return begun_ != mark; }

 private:
  std::atomic<int64_t> begun_ = 0;
  std::atomic<int64_t> ended_ = 0;
};

}  // namespace layerscope
