// Convolutions whose groups have few channels. A work item keeps one channel of a strip of pixels in registers, and
// neighbouring work items have neighbouring channels. Weights lie by tap, input of the group and output channel.
Sum factor_at(MEMORY, constant Product* layer, int row_offset, int reach, int zero) {
  const int x = source_position(&layer->window, 2, reach);
  if (x < 0) return 0;
  const int offset = row_offset + x * layer->input_pitch;
#ifdef FLOATS
  return load(IN_MEMORY, &layer->input, offset);
#else
  return load_code(IN_MEMORY, &layer->input, offset) - zero;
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
  const int4 reaches = origin.s2 + min((int4)(0, 1, 2, 3), (int)width - 1 - column) * window->step[2];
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
          const int4 reach = reaches + tap * window->dilation[2];
          const Sum4 factors = (Sum4)(factor_at(IN_MEMORY, layer, row_offset, reach.s0, zero),
                                      factor_at(IN_MEMORY, layer, row_offset, reach.s1, zero),
                                      factor_at(IN_MEMORY, layer, row_offset, reach.s2, zero),
                                      factor_at(IN_MEMORY, layer, row_offset, reach.s3, zero));
          const int weight = data[layer->weights + ((first_tap + tap) * layer->group_inputs + input) * channels + channel];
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
