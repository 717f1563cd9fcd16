// What kernels are told about a layer. The host compiles this file as C++ and the device as OpenCL C, so it holds only
// scalars and arrays of them. A field that names a table is its index among the words of the layer's data.
// NOLINTBEGIN(modernize-use-using, performance-enum-size)
#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace layerscope::opencl {
using Wide = int64_t;
#else
typedef long Wide;
#endif

enum { kCursors = 8, kMostAxes = 8, kMostParts = 64, kPanelColumns = 16, kStripPixels = 4, kLanes = 16 };

// Offsets count elements, and for bits their rows' filling too.
typedef struct {
  int slot;  // in `places`; bits are written to scratch memory, a byte each, and packed afterwards
  int element, lowest, highest;
  int channel_stride, channel_period;  // the period is 0 unless each channel has a scale
  int scales, reciprocals, zeros;      // tables
} Tensor;

// Numbers the positions in a box, last axis first, and gives each of them sums of index × step, called cursors.
typedef struct {
  int rank;
  int sizes[kMostAxes];
  int steps[kMostAxes][kCursors];
} Walk;

typedef struct {
  int kind;
  float alpha, beta;
} Activation;

// A layer that gives each of `count` results a work item. Cursor 0 is the output's offset and cursor 1 the input's.
typedef struct {
  int count;
  Tensor output, input;
  Walk walk;
} Map;

// Output position p and tap k read (p × step − pad + k × dilation) / spread. Only transposing spreads.
typedef struct {
  int size[3], results[3], kernel_size[3], step[3], dilation[3], pad[3], spread[3];
  int padding;
  int is_plain;  // nothing spreads, and the padding is zero
} Window;

typedef struct {
  Map map;  // cursor 2 is the offset in `second`, cursor 3 the entry of `scales` and `shifts`
  Tensor second;
  int combination;  // −1 without a second input
  int has_affine, scales, shifts;
  Activation activation;
  int divides;
} Pointwise;

typedef struct {
  Map map;  // cursors 2 to 4 are the position
  Window window;
  int strides[3];
  int kind, sums_codes;
  int divisors[3];  // tables, by position
} Pool;

typedef struct {
  Map map;  // cursors 2 to 4 are the position
  int axes;
  int size[3], strides[3];
  int positions[3];  // tables
} Interpolate;

typedef struct {
  Map map;  // cursor 2 is the channel
  int channels, stride, size;
  float factor, beta, bias;
} Lrn;

typedef struct {
  Map map;  // cursor 2 is the offset in `right`
  Tensor right;
  int length, left_stride, right_stride, is_exact;
} MatMul;

// Also reshapes, which have no positions.
typedef struct {
  Map map;  // cursor 1 is the result's row-major position
  Walk source;
  Tensor positions;
  Walk position_walk;
  int position_count, size, slice;
} Gather;

typedef struct {
  Map map;
  Walk coordinates;
  int rank;
  int offsets[kMostAxes];  // tables, by coordinate; −1 gives `fill`
  float fill;
} Remap;

typedef struct {
  Tensor tensor;
  Walk walk;
  int end, skipped;  // where it ends along the axis, and what the parts before it add to its walk's offsets
} Part;

typedef struct {
  Map map;  // cursor 1 is the position along the axis
  Part parts[kMostParts];
} Concat;

// Reductions and normalisations. The map numbers the groups, and `members` the elements of one.
typedef struct {
  Map map;
  Walk members;
  int size;
  int kind, sums_codes;
  int is_softmax, logarithm, has_gain, gains, biases;
  float epsilon;
} Groups;

typedef struct {
  int count, bytes_slot, bits_slot, row_words, row_length;
} PackBits;

// An output channel's share of ls_product and ls_epilogue.
typedef struct {
  Wide bias;
  float multiplier, offset, residual_multiplier, output_multiplier, low, high;
  int residual_zero, output_zero;
} Channel;

// Convolutions and dense layers. Tensors have their channels last, and a pitch is the distance between pixels.
typedef struct {
  Tensor output, input, residual;
  int output_pitch, input_pitch, residual_pitch;  // the last is 0 without a residual
  Window window;
  int is_flat;  // output pixel i reads input pixel i and no other
  int pixels, groups, group_inputs, group_outputs;
  int words;                                // that one result sums
  int reads_whole_words;                    // as they lie in the input
  int weights, taps, zero_words, channels;  // tables
  Activation activation;
} Product;

#ifdef __cplusplus
}  // namespace layerscope::opencl
#endif
// NOLINTEND(modernize-use-using, performance-enum-size)
