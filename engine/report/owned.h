#pragma once

#include <memory>

namespace layerscope {

template <typename Object, auto kRelease>
struct Releaser {
  void operator()(Object* object) const { kRelease(object); }
};

/// Owns an object of a C library.
template <typename Object, auto kRelease>
using Owned = std::unique_ptr<Object, Releaser<Object, kRelease>>;

}  // namespace layerscope
