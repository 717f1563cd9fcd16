#pragma once

#include <span>

#include "product/tile.h"

/// Lists of the inputs that are not zero. A group of neighbouring rows shares one list, which has an entry wherever any
/// of them needs it: neighbours are zero in much the same channels, and so the weights are read once for all of them.
namespace layerscope::cpu {

/// An entry's index is one byte, so a list covers at most this many columns of the weights.
inline constexpr int64_t kMostListedColumns = 256;

/// Channels that lie side by side in the pixel under one tap.
struct Piece {
  int64_t tap;
  int64_t channel;
  int64_t count;
};

/// The lists of consecutive groups, one after another. Each is filled up to whole words with zeros.
struct Lists {
  int32_t* starts;  ///< the first entry of each group, and the end
  uint8_t* indices;
  uint8_t* values;  ///< operands, for each row of a group `values_pitch` bytes further on
  int64_t values_pitch;
};

/// Places lists in scratch memory, with room for inputs that have no zeros.
class ListLayout {
 public:
  ListLayout() = default;
  ListLayout(int64_t groups, int group_rows, int64_t columns, ls_element operand);

  int64_t bytes() const { return bytes_; }
  Lists in(uint8_t* memory) const {
    return {reinterpret_cast<int32_t*>(memory), memory + indices_, memory + values_, values_pitch_};
  }

 private:
  int64_t indices_ = 0;
  int64_t values_ = 0;
  int64_t values_pitch_ = 0;
  int64_t bytes_ = 0;
};

/// Listing fetches the input of the row that is this many further on, so the table of pixels has so many spare entries.
inline constexpr int64_t kListedRowsAhead = 12;

struct ListJob {
  const uint8_t* const* pixels;  ///< [tap][row], where each row finds its input
  int64_t tap_pitch;
  int64_t groups;
  std::span<const Piece> pieces;
  Lists lists;
};

struct Lister {
  void (*list)(const ListJob& job) = nullptr;
  int64_t channels_at_once = 0;
};

/// Without a function if inputs of that element cannot become such operands, or groups cannot have that many rows.
Lister lister_for(ls_element input, ls_element operand, int group_rows);

}  // namespace layerscope::cpu
