#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <vector>

namespace layerscope {

/// Remembers what was made for a layer for as long as some plan still uses it.
template <typename Key, typename Made>
class WeakCache {
 public:
  template <typename Make>
  std::shared_ptr<const Made> find_or_make(int layer, Key key, Make make) {
    std::vector<Entry>& entries = entries_[layer];
    for (const Entry& entry : entries) {
      if (auto made = entry.made.lock(); made && entry.key == key) return made;
    }
    std::shared_ptr<const Made> made = make();
    entries.push_back({std::move(key), made});
    return made;
  }

  void forget_unused() {
    for (auto& [layer, entries] : entries_)
      std::erase_if(entries, [](const Entry& entry) { return entry.made.expired(); });
  }

 private:
  struct Entry {
    Key key;
    std::weak_ptr<const Made> made;
  };
  std::unordered_map<int, std::vector<Entry>> entries_;
};

}  // namespace layerscope
