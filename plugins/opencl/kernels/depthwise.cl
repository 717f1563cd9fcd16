// Convolutions whose groups have few channels. A work item keeps one channel of a strip of pixels in registers, and
// neighbouring work items have neighbouring channels. Weights lie by tap, input of the group and output channel.
Sum4 factors_at(MEMORY, constant Tensor* input, int4 at, int4 is_padding, int zero) {
#ifdef FLOATS
  global const float* floats = (global const float*)(arena + places[input->slot]);
  if (input->element == LS_F32) {
    return select((float4)(floats[at.s0], floats[at.s1], floats[at.s2], floats[at.s3]), (float4)0, is_padding);
  }
  const float4 values = (float4)(load(IN_MEMORY, input, at.s0), load(IN_MEMORY, input, at.s1),
                                 load(IN_MEMORY, input, at.s2), load(IN_MEMORY, input, at.s3));
  return select(values, (float4)0, is_padding);
#else
  const int4 centred = (load_codes(IN_MEMORY, input, at) - zero) & ~is_padding;
  return (Sum4)((Sum)centred.s0, (Sum)centred.s1, (Sum)centred.s2, (Sum)centred.s3);
#endif
}

KERNEL(Product) {
  constant Window* window = &layer->window;
  const uint channels = layer->groups * layer->group_outputs;
  const uint width = window->results[2];
  const uint strips_in_row = (width + kStripPixels - 1) / kStripPixels;
  const uint strip = (uint)get_global_id(0) / channels;
  const int channel = (uint)get_global_id(0) - strip * channels;
  const uint row = strip / strips_in_row;
  const int column = (strip - row * strips_in_row) * kStripPixels;
  if (row * width >= (uint)layer->pixels) return;
  const int first_pixel = row * width + column;
  const int4 origin = window_origin(window, first_pixel);
  // Pixels past the row's end repeat its last one.
  const int4 reaches = origin.s2 + min((int4)(0, 1, 2, 3), (int4)((int)width - 1 - column)) * window->step[2];
  const int first_input = (layer->group_outputs == 1 ? channel : channel / layer->group_outputs) * layer->group_inputs;

  Sum4 sums = 0;
  for (int input = 0; input < layer->group_inputs; ++input) {
    const int zero = data[layer->input.zeros + (layer->input.channel_stride == 1 ? first_input + input : 0)];
    for (int depth = 0; depth < window->kernel_size[0]; ++depth) {
      const int z = source_position(window, 0, origin.s0 + depth * window->dilation[0]);
      for (int line = 0; line < window->kernel_size[1] && z >= 0; ++line) {
        const int y = source_position(window, 1, origin.s1 + line * window->dilation[1]);
        if (y < 0) continue;
        const int first_tap = (depth * window->kernel_size[1] + line) * window->kernel_size[2];
        const int row_offset =
            ((origin.s3 * window->size[0] + z) * window->size[1] + y) * window->size[2] * layer->input_pitch +
            first_input + input;
        for (int tap = 0; tap < window->kernel_size[2]; ++tap) {
          const int weight =
              data[layer->weights + ((first_tap + tap) * layer->group_inputs + input) * channels + channel];
          const int4 x = source_positions(window, 2, reaches + tap * window->dilation[2]);
          const Sum4 factors =
              factors_at(IN_MEMORY, &layer->input, row_offset + max(x, (int4)0) * layer->input_pitch, x < 0, zero);
#ifdef FLOATS
          sums += factors * as_float(weight);
#else
          sums += factors * (Sum)weight;
#endif
        }
      }
    }
  }

  const Channel own = channel_of(data, layer, channel);
  for (int pixel = 0; pixel < min((int)kStripPixels, (int)width - column); ++pixel) {
    finish(IN_MEMORY, layer, &own, first_pixel + pixel, channel, sums.s0);
    sums = sums.s1230;
  }
}
