#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/simulate/target.h"

namespace layerscope {

/// One field of a target, as files, the command line, the editor and sweeps all see it. It points into the target.
struct Setting {
  std::string_view key;
  std::string_view label;
  std::string_view help;
  std::variant<int64_t*, bool*, Dataflow*> field;
  int64_t least = 0;
  int64_t most = 1;

  bool is_number() const { return std::holds_alternative<int64_t*>(field); }
  /// The names of the values 0, 1, …; empty for a number.
  std::span<const std::string_view> choices() const;
  int64_t value() const;
  bool counts_bytes() const { return key.ends_with("bytes"); }
  /// "16", "8 MiB" or "ws": what set() reads back to `value`.
  std::string text_of(int64_t value) const;
  /// Refuses a value outside least…most, by the setting's key.
  void set(int64_t value) const;
  /// Takes a choice's name in any letter case, or a whole number, which for bytes may end in KiB, MiB or GiB.
  void set(std::string_view text) const;
};

std::vector<Setting> settings_of(Target& target);

/// Refuses a key that the target does not have, listing those that it has.
Setting setting_of(Target& target, std::string_view key);

/// Applies "KEY=VALUE".
void assign_setting(Target& target, std::string_view assignment);

/// Applies "LAYER=2x4", "LAYER=2x4x2" (partition rows, columns and reducing) or "LAYER=16x3" (PE and SIMD).
void assign_pin(Target& target, std::string_view assignment);
void pin_layer(Target& target, const std::string& layer, std::span<const int64_t> counts);
void unpin(Target& target, const std::string& layer);

/// Refuses a target that cannot exist, naming the setting.
void check_target(Target target);

}  // namespace layerscope
