#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace layerscope::document {

enum class Ink { Text, Faint, Line, Good, Bad, Warning, Measured, Simulated, Amber, Teal, Coral, Pink, Olive, Grey };

struct InkColours {
  uint32_t on_light;
  uint32_t on_dark;
};

/// In the order of Ink.
inline constexpr std::array<InkColours, 14> kInkColours{{{0x1c2430, 0xe4e9f0},
                                                         {0x5d6979, 0x9aa6b6},
                                                         {0xe1e6ed, 0x2f3845},
                                                         {0x17753a, 0x5fd68a},
                                                         {0xc02b2b, 0xff8080},
                                                         {0xa55200, 0xffb35c},
                                                         {0x2468d6, 0x5c9bff},
                                                         {0x8250df, 0xb48cff},
                                                         {0xe0a32e, 0xe8b445},
                                                         {0x0d8577, 0x2fc4b2},
                                                         {0xdc6446, 0xe87b60},
                                                         {0xc765a8, 0xd67cba},
                                                         {0x7d9a2e, 0x9dbb4c},
                                                         {0xa3adba, 0x667282}}};

/// Tells the series of a chart apart. The first has the colour of its section.
inline Ink series_ink(Ink accent, size_t index) {
  constexpr std::array kOthers{Ink::Amber, Ink::Teal, Ink::Coral, Ink::Pink, Ink::Olive, Ink::Warning};
  return index == 0 ? accent : kOthers[(index - 1) % kOthers.size()];
}

}  // namespace layerscope::document
