// What the two kernels of layers with weights share. A program has one arithmetic: FLOATS, BYTES, BITS or WIDE.
#if defined(FLOATS)
typedef float Sum;
typedef float4 Sum4;
#elif defined(WIDE)
typedef long Sum;
typedef long4 Sum4;
#else
typedef int Sum;
typedef int4 Sum4;
#endif

Channel channel_of(global const int* restrict data, constant Product* layer, int channel) {
  return ((global const Channel*)(data + layer->channels))[channel];
}

// ls_product and ls_epilogue, for one result.
void finish(MEMORY, constant Product* layer, const Channel* own, int pixel, int channel, Sum sum) {
#ifdef FLOATS
  float value = sum + own->offset;
#else
  float value = convert_float_rte(sum + (Sum)own->bias) * own->multiplier + own->offset;
#endif
  if (layer->residual_pitch > 0) {
    constant Tensor* residual = &layer->residual;
    const int offset = pixel * layer->residual_pitch + channel;
    const float term = has_codes(residual) ? (float)(load_code(IN_MEMORY, residual, offset) - own->residual_zero)
                                           : load_float(IN_MEMORY, residual, offset);
    value += term * own->residual_multiplier;
  }
  if (layer->activation.kind != LS_IDENTITY) {
    value = activate(layer->activation.kind, layer->activation.alpha, layer->activation.beta, value);
  }
  value *= own->output_multiplier;

  constant Tensor* output = &layer->output;
  const int offset = pixel * layer->output_pitch + channel;
  value = value < own->low ? own->low : value;
  value = value > own->high ? own->high : value;
  if (has_codes(output)) {
    store_steps(IN_MEMORY, output, offset, isnan(value) ? own->low : value, own->output_zero);
  } else {
    store_float(IN_MEMORY, output, offset, value);
  }
}

// Four at once. What most layers have comes first, and has no branch between its loads.
int4 source_positions(constant Window* window, int axis, int4 reaches) {
  if (window->is_plain) return reaches | (as_uint4(reaches) >= (uint)window->size[axis]);
  return (int4)(source_position(window, axis, reaches.s0), source_position(window, axis, reaches.s1),
                source_position(window, axis, reaches.s2), source_position(window, axis, reaches.s3));
}

int4 load_codes(MEMORY, constant Tensor* tensor, int4 at) {
  global const uchar* bytes = arena + places[tensor->slot];
  if (tensor->element == LS_U8) return convert_int4((uchar4)(bytes[at.s0], bytes[at.s1], bytes[at.s2], bytes[at.s3]));
  return (int4)(load_code(IN_MEMORY, tensor, at.s0), load_code(IN_MEMORY, tensor, at.s1),
                load_code(IN_MEMORY, tensor, at.s2), load_code(IN_MEMORY, tensor, at.s3));
}

// Where an output pixel's window starts on each axis, and last the number of its sample.
int4 window_origin(constant Window* window, uint pixel) {
  const uint row = pixel / (uint)window->results[2];
  const uint plane = row / (uint)window->results[1];
  const uint sample = plane / (uint)window->results[0];
  const int3 position = (int3)((int)(plane - sample * window->results[0]), (int)(row - plane * window->results[1]),
                               (int)(pixel - row * window->results[2]));
  return (int4)(position * vload3(0, window->step) - vload3(0, window->pad), (int)sample);
}
