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

#if defined(FLOATS)

typedef float Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
#pragma OPENCL FP_CONTRACT ON
  return factor * as_float4(weights) + sums;
}

Factor word_at(MEMORY, constant Product* layer, int offset, int channel) {
  return load(IN_MEMORY, &layer->input, offset);
}

#elif defined(WIDE)

typedef int Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) { return (long)factor * convert_long4(weights) + sums; }

Factor word_at(MEMORY, constant Product* layer, int offset, int channel) {
  return load_centred(IN_MEMORY, &layer->input, offset);
}

#elif defined(BYTES)

// Unsigned codes. The bias takes their zero points back, so padding reads as those.
typedef uint Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
#if defined(cl_khr_integer_dot_product) && defined(__opencl_c_integer_dot_product_input_4x8bit_packed) && !defined(PLAIN)
  const uint4 words = as_uint4(weights);
  return sums + (int4)(dot_4x8packed_us_int(factor, words.s0), dot_4x8packed_us_int(factor, words.s1),
                       dot_4x8packed_us_int(factor, words.s2), dot_4x8packed_us_int(factor, words.s3));
#else
  const uint4 words = as_uint4(weights);
  return sums + (int)(factor & 255) * (as_int4(words << 24) >> 24) +
         (int)(factor >> 8 & 255) * (as_int4(words << 16) >> 24) +
         (int)(factor >> 16 & 255) * (as_int4(words << 8) >> 24) + (int)(factor >> 24) * (weights >> 24);
#endif
}

Factor word_at(MEMORY, constant Product* layer, int offset, int channel) {
  constant Tensor* input = &layer->input;
  if (layer->reads_whole_words) return *(global const uint*)(arena + places[input->slot] + offset);
  uint word = 0;
  for (int index = min(4, layer->group_inputs - channel) - 1; index >= 0; --index) {
    word = word << 8 | (uint)(load_code(IN_MEMORY, input, offset + index) + (input->element == LS_BIT));
  }
  return word;
}

#elif defined(BITS)

// Signs, and which of them count. Codes of 0 and 1 are signs of +1 that count where the code is 1.
typedef uint2 Factor;

Sum4 multiply_add(Factor factor, int4 weights, Sum4 sums) {
  return sums + (int)popcount(factor.s1) - 2 * as_int4(popcount((as_uint4(weights) ^ factor.s0) & factor.s1));
}

Factor word_at(MEMORY, constant Product* layer, int offset, int channel) {
  const uint word = ((global const uint*)(arena + places[layer->input.slot]))[offset >> 5];
  const uint used = 0xFFFFFFFFU >> max(32 - (layer->group_inputs - channel), 0);
  return layer->input.lowest < 0 ? (uint2)(word, used) : (uint2)(0xFFFFFFFFU, word);
}

#endif

// `tap` has the distance from the window's origin on each axis, and last the word's first channel in its group.
Factor staged_word(MEMORY, constant Product* layer, int4 origin, int4 tap, int first_input) {
  constant Window* window = &layer->window;
  int pixel = origin.s2;
  if (!layer->is_flat) {
    const int z = source_position(window, 0, origin.s0 + tap.s0);
    const int y = source_position(window, 1, origin.s1 + tap.s1);
    const int x = source_position(window, 2, origin.s2 + tap.s2);
    if ((z | y | x) < 0) {
#ifdef BYTES
      return data[layer->zero_words + get_group_id(2) * ((layer->group_inputs + 3) / 4) + tap.s3 / 4];
#else
      return 0;
#endif
    }
    pixel = ((origin.s3 * window->size[0] + z) * window->size[1] + y) * window->size[2] + x;
  }
  return word_at(IN_MEMORY, layer, pixel * layer->input_pitch + first_input + tap.s3, tap.s3);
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
  int4 origins[STAGED_ROWS];
#pragma unroll
  for (int index = 0; index < STAGED_ROWS; ++index) {
    const int pixel = min(first_pixel + (index * GROUP + item) / DEPTH, layer->pixels - 1);
    origins[index] = layer->is_flat ? (int4)(0, 0, pixel, 0) : window_origin(&layer->window, pixel);
  }
  // Weights lie in panels of kPanelColumns channels, word by word.
  const int panel_quads = kPanelColumns / 4;
  const int panels = (layer->group_outputs + kPanelColumns - 1) / kPanelColumns;
  const int own_quad = item % QUADS;
  const int panel = group * panels + min(first_column / kPanelColumns + own_quad / panel_quads, panels - 1);
  global const int4* weights = (global const int4*)(data + layer->weights) + panel * words * panel_quads + own_quad % panel_quads;

  const int first_row = item / QUADS % (ROWS / ITEM_ROWS) * ITEM_ROWS;
  const int slice = item / QUADS / (ROWS / ITEM_ROWS);
  Sum4 sums[ITEM_ROWS];
#pragma unroll
  for (int row = 0; row < ITEM_ROWS; ++row) sums[row] = 0;

  for (int first_word = 0; first_word < words; first_word += DEPTH) {
    const int word = first_word + item % DEPTH;
    const int4 tap = ((global const int4*)(data + layer->taps))[min(word, words - 1)];
#pragma unroll
    for (int index = 0; index < STAGED_ROWS; ++index) {
      Factor factor = 0;
      if (word < words) factor = staged_word(IN_MEMORY, layer, origins[index], tap, group * layer->group_inputs);
      shared.staged.factors[item % DEPTH][(index * GROUP + item) / DEPTH] = factor;
    }
#pragma unroll
    for (int index = 0; index < STAGED_QUADS; ++index) {
      const int depth = (index * GROUP + item) / QUADS;
      int4 staged = 0;
      if (first_word + depth < words) staged = weights[(first_word + depth) * panel_quads];
      shared.staged.weights[depth][own_quad] = staged;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (int turn = 0; turn < SLICE_DEPTH; ++turn) {
      const int depth = turn * SLICES + slice;
      const int4 staged = shared.staged.weights[depth][own_quad];
#pragma unroll
      for (int row = 0; row < ITEM_ROWS; ++row) {
        sums[row] = multiply_add(shared.staged.factors[depth][first_row + row], staged, sums[row]);
      }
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
