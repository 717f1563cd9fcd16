KERNEL(Pool) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  constant Window* window = &layer->window;
  constant Tensor* input = &layer->map.input;
  const int3 origin = at.s234 * vload3(0, window->step) - vload3(0, window->pad);

  float result = layer->kind == LS_POOL_MAX ? -INFINITY : 0.0f;
  long codes = 0;
  for (int depth = 0; depth < window->kernel_size[0]; ++depth) {
    const int z = source_position(window, 0, origin.s0 + depth * window->dilation[0]);
    for (int row = 0; row < window->kernel_size[1] && z >= 0; ++row) {
      const int y = source_position(window, 1, origin.s1 + row * window->dilation[1]);
      for (int column = 0; column < window->kernel_size[2] && y >= 0; ++column) {
        const int x = source_position(window, 2, origin.s2 + column * window->dilation[2]);
        if (x < 0) continue;
        const int offset = at.s1 + z * layer->strides[0] + y * layer->strides[1] + x * layer->strides[2];
        if (layer->sums_codes) {
          codes += load_centred(IN_MEMORY, input, offset);
        } else {
          const float value = load(IN_MEMORY, input, offset);
          result = layer->kind == LS_POOL_MAX ? fmax(result, value) : result + value;
        }
      }
    }
  }
  if (layer->sums_codes) result = convert_float_rte(codes) * scale_at(data, input, at.s1);
  if (layer->kind == LS_POOL_AVERAGE) {
    const long taps = (long)data[layer->divisors[0] + at.s2] * data[layer->divisors[1] + at.s3] *
                      data[layer->divisors[2] + at.s4];
    result = divide(result, convert_float_rte(max(taps, 1L)));
  }
  store(IN_MEMORY, &layer->map.output, at.s0, result);
}
