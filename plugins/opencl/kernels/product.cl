// Convolutions and dense layers, as a matrix product whose left side is gathered from the input as it is needed.
//
// A work-group computes ROWS pixels × COLUMNS channels. It stages DEPTH words of both sides in local memory at a time,
// and a work item keeps ITEM_ROWS × 4 sums in registers. Where that leaves work items over, they take slices of the
// depth. The sums then pass through local memory, which adds the slices and puts channels on neighbouring work items.
//
// A word holds one float, one wide integer, four bytes or 32 bits: consecutive channels of one tap.
#define ITEM_ROWS (ROWS < 4 ? ROWS : 4)
#define QUADS (COLUMNS / 4)
#define SLICES (GROUP / (ROWS / ITEM_ROWS * QUADS))
#define DEPTH (SLICES * SLICE_DEPTH)
#define STAGED_ROWS (ROWS * DEPTH / GROUP)
#define STAGED_QUADS (QUADS * DEPTH / GROUP)
// Neighbouring work items stage neighbouring words of a pixel; this spreads those over the banks.
#define ROW_PITCH (ROWS < 4 ? ROWS : ROWS + 4)

// Each arithmetic says what a factor is, how it multiplies, and how one is made: of the word that lies `offset`
// elements into the input. `channel` is the word's first in its group.
#if defined(FLOATS)

#define WORD_SHIFT 0
typedef float Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
#pragma OPENCL FP_CONTRACT ON
  return factor * as_float4(weights) + sums;
}

uint assembled_word(MEMORY, constant Product* layer, int offset, int channel) {
  return as_uint(load(IN_MEMORY, &layer->input, offset));
}

Factor factor_of(constant Product* layer, uint word, int channel) { return as_float(word); }

#elif defined(WIDE)

#define WORD_SHIFT 0
typedef int Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) { return (long)factor * convert_long4(weights) + sums; }

uint assembled_word(MEMORY, constant Product* layer, int offset, int channel) {
  return as_uint(load_centred(IN_MEMORY, &layer->input, offset));
}

Factor factor_of(constant Product* layer, uint word, int channel) { return as_int(word); }

#elif defined(BYTES)

// Unsigned codes. The bias takes their zero points back, so padding reads as those.
#define WORD_SHIFT 2
typedef uint Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
  const uint4 words = as_uint4(weights);
#if defined(cl_khr_integer_dot_product) && defined(__opencl_c_integer_dot_product_input_4x8bit_packed) && \
    !defined(PLAIN)
  return sums + (int4)(dot_4x8packed_us_int(factor, words.s0), dot_4x8packed_us_int(factor, words.s1),
                       dot_4x8packed_us_int(factor, words.s2), dot_4x8packed_us_int(factor, words.s3));
#else
  return sums + (int)(factor & 255) * (as_int4(words << 24) >> 24) +
         (int)(factor >> 8 & 255) * (as_int4(words << 16) >> 24) +
         (int)(factor >> 16 & 255) * (as_int4(words << 8) >> 24) + (int)(factor >> 24) * (weights >> 24);
#endif
}

// Bytes past the group's channels repeat the last, and meet weights of zero. A bit's byte is its code plus one.
uint assembled_word(MEMORY, constant Product* layer, int offset, int channel) {
  const int4 at = offset + min((int4)(0, 1, 2, 3), (int4)(layer->group_inputs - 1 - channel));
  return as_uint(convert_uchar4(load_codes(IN_MEMORY, &layer->input, at) + (layer->input.element == LS_BIT)));
}

Factor factor_of(constant Product* layer, uint word, int channel) { return word; }

#elif defined(BITS)

// Signs, and which of them count. Codes of 0 and 1 are signs of +1 that count where the code is 1.
#define WORD_SHIFT 5
typedef uint2 Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
  return sums + (int)popcount(factor.s1) - 2 * as_int4(popcount((as_uint4(weights) ^ factor.s0) & factor.s1));
}

Factor factor_of(constant Product* layer, uint word, int channel) {
  const uint used = 0xFFFFFFFFU >> max(32 - (layer->group_inputs - channel), 0);
  return layer->input.lowest < 0 ? (uint2)(word, used) : (uint2)(0xFFFFFFFFU, word);
}

#endif

Factor padding_of(global const int* restrict data, constant Product* layer, int channel) {
#ifdef BYTES
  return data[layer->zero_words + (int)get_group_id(2) * ((layer->group_inputs + 3) / 4) + channel / 4];
#else
  return 0;
#endif
}

// The usual case has no branch between its loads, so they are under way together.
uint4 words_at(MEMORY, constant Product* layer, int4 offsets, int channel) {
#ifndef BITS
  if (!layer->reads_whole_words) {
    return (uint4)(assembled_word(IN_MEMORY, layer, offsets.s0, channel),
                   assembled_word(IN_MEMORY, layer, offsets.s1, channel),
                   assembled_word(IN_MEMORY, layer, offsets.s2, channel),
                   assembled_word(IN_MEMORY, layer, offsets.s3, channel));
  }
#endif
  global const uint* words = (global const uint*)(arena + places[layer->input.slot]);
  const int4 at = offsets >> WORD_SHIFT;
  return (uint4)(words[at.s0], words[at.s1], words[at.s2], words[at.s3]);
}

// The windows of the four pixels that a work item stages.
typedef struct {
  int4 z, y, x, sample;
  int4 offsets;  // of their origins, which may lie outside the input
} Windows;

int4 pixel_offsets(constant Product* layer, int4 sample, int4 z, int4 y, int4 x) {
  constant int* size = layer->window.size;
  return (((sample * size[0] + z) * size[1] + y) * size[2] + x) * layer->input_pitch;
}

Windows windows_of(constant Product* layer, int4 pixels) {
  Windows windows = {(int4)0, (int4)0, (int4)0, (int4)0, pixels * layer->input_pitch};
  if (layer->is_flat) return windows;
  const int4 a = window_origin(&layer->window, pixels.s0);
  const int4 b = window_origin(&layer->window, pixels.s1);
  const int4 c = window_origin(&layer->window, pixels.s2);
  const int4 d = window_origin(&layer->window, pixels.s3);
  windows.z = (int4)(a.s0, b.s0, c.s0, d.s0);
  windows.y = (int4)(a.s1, b.s1, c.s1, d.s1);
  windows.x = (int4)(a.s2, b.s2, c.s2, d.s2);
  windows.sample = (int4)(a.s3, b.s3, c.s3, d.s3);
  windows.offsets = pixel_offsets(layer, windows.sample, windows.z, windows.y, windows.x);
  return windows;
}

// Of the pixels that `tap`, a distance on each axis, reads; −1 in the padding.
int4 tap_offsets(constant Product* layer, Windows windows, int3 tap) {
  constant Window* window = &layer->window;
  if (layer->is_flat) return windows.offsets;
  const int4 z = source_positions(window, 0, windows.z + tap.s0);
  const int4 y = source_positions(window, 1, windows.y + tap.s1);
  const int4 x = source_positions(window, 2, windows.x + tap.s2);
  const int4 is_padding = (z | y | x) >> 31;
  if (window->is_plain) return (windows.offsets + pixel_offsets(layer, 0, tap.s0, tap.s1, tap.s2)) | is_padding;
  return pixel_offsets(layer, windows.sample, z, y, x) | is_padding;
}

typedef union {
  struct {
    int4 weights[DEPTH][QUADS];
    Factor factors[DEPTH][ROW_PITCH];
  } staged;
  Sum4 quads[SLICES][ROWS][QUADS];
  Sum sums[SLICES][ROWS][COLUMNS];
} Shared;

KERNEL(Product) {
  local Shared shared;
  const int item = get_local_id(0);
  const int first_pixel = get_group_id(0) * ROWS;
  const int first_column = get_group_id(1) * COLUMNS;
  const int group = get_group_id(2);
  const int words = layer->words;

  // Rows and columns past the end repeat the last ones, and are not stored.
  const int4 staged_rows = ((int4)(0, 1, 2, 3) % STAGED_ROWS * GROUP + item) / DEPTH;
  const Windows windows = windows_of(layer, min(first_pixel + staged_rows, (int4)(layer->pixels - 1)));
  // A tap has the distance from a window's origin on each axis, and last the word's first channel in its group.
  global const int4* taps = (global const int4*)(data + layer->taps);
  // Weights lie in panels of kPanelColumns channels, word by word.
  const int panel_quads = kPanelColumns / 4;
  const int panels = (layer->group_outputs + kPanelColumns - 1) / kPanelColumns;
  const int own_quad = item % QUADS;
  const int panel = group * panels + min(first_column / kPanelColumns + own_quad / panel_quads, panels - 1);
  global const int4* weights =
      (global const int4*)(data + layer->weights) + panel * words * panel_quads + own_quad % panel_quads;

  const int first_row = item / QUADS % (ROWS / ITEM_ROWS) * ITEM_ROWS;
  const int slice = item / QUADS / (ROWS / ITEM_ROWS);
  Sum4 sums[ITEM_ROWS];
#pragma unroll
  for (int row = 0; row < ITEM_ROWS; ++row) sums[row] = 0;

  // Each turn starts the loads of one stretch of words, multiplies the stretch before it, and only then stages what
  // it has loaded. So there is one turn more than there are stretches, and memory works while the sums do.
  int4 next_tap = taps[min(item % DEPTH, words - 1)];
  for (int first_word = 0; first_word < words + DEPTH; first_word += DEPTH) {
    const int4 tap = next_tap;
    const int word = first_word + item % DEPTH;
    const int4 offsets = tap_offsets(layer, windows, tap.s012) | (word < words ? 0 : -1);
    const int first_channel = group * layer->group_inputs + tap.s3;
    const uint4 loaded = words_at(IN_MEMORY, layer, max(offsets, (int4)0) + first_channel, tap.s3);
    const Factor padding = padding_of(data, layer, tap.s3);
    next_tap = taps[min(word + DEPTH, words - 1)];
    int4 loaded_weights[STAGED_QUADS];
#pragma unroll
    for (int index = 0; index < STAGED_QUADS; ++index) {
      loaded_weights[index] = weights[min(first_word + (index * GROUP + item) / QUADS, words - 1) * panel_quads];
    }

    if (first_word > 0) {
#pragma unroll 4
      for (int turn = 0; turn < SLICE_DEPTH; ++turn) {
        const int depth = turn * SLICES + slice;
        const int4 staged = shared.staged.weights[depth][own_quad];
#pragma unroll
        for (int row = 0; row < ITEM_ROWS; ++row) {
          sums[row] = multiply_add(shared.staged.factors[depth][first_row + row], staged, sums[row]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    local Factor* factors = shared.staged.factors[item % DEPTH];
    factors[staged_rows.s0] = offsets.s0 < 0 ? padding : factor_of(layer, loaded.s0, tap.s3);
#if STAGED_ROWS == 4
    factors[staged_rows.s1] = offsets.s1 < 0 ? padding : factor_of(layer, loaded.s1, tap.s3);
    factors[staged_rows.s2] = offsets.s2 < 0 ? padding : factor_of(layer, loaded.s2, tap.s3);
    factors[staged_rows.s3] = offsets.s3 < 0 ? padding : factor_of(layer, loaded.s3, tap.s3);
#elif STAGED_ROWS != 1
#error A work item stages one row or four
#endif
#pragma unroll
    for (int index = 0; index < STAGED_QUADS; ++index) {
      const int depth = (index * GROUP + item) / QUADS;
      shared.staged.weights[depth][own_quad] = first_word + depth < words ? loaded_weights[index] : (int4)0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int row = 0; row < ITEM_ROWS; ++row) shared.quads[slice][first_row + row][own_quad] = sums[row];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int column = item % COLUMNS;
  if (first_column + column >= layer->group_outputs) return;
  const int channel = group * layer->group_outputs + first_column + column;
  const Channel own = channel_of(data, layer, channel);
  for (int row = item / COLUMNS; row < min(ROWS, layer->pixels - first_pixel); row += GROUP / COLUMNS) {
    Sum sum = 0;
    for (int part = 0; part < SLICES; ++part) sum += shared.sums[part][row][column];
    finish(IN_MEMORY, layer, &own, first_pixel + row, channel, sum);
  }
}
