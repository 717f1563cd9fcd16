typedef struct {
  int lower, upper;  // offsets
  float fraction;
} Neighbours;

Neighbours neighbours(global const int* restrict data, constant Interpolate* layer, int axis, int index) {
  const float position = float_at(data, layer->positions[axis] + index);
  const int whole = (int)floor(position);
  const Neighbours found = {whole * layer->strides[axis], min(whole + 1, layer->size[axis] - 1) * layer->strides[axis],
                            position - floor(position)};
  return found;
}

float blend(float lower, float upper, Neighbours along) { return lower + (upper - lower) * along.fraction; }

KERNEL(Interpolate) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  const Neighbours z = neighbours(data, layer, 0, at.s2);
  const Neighbours y = neighbours(data, layer, 1, at.s3);
  const Neighbours x = neighbours(data, layer, 2, at.s4);

  // Rows come in the order of their numbers' bits, so each odd one completes a blend of one axis further out.
  float value = 0;
  float lower_row = 0;
  float lower_plane = 0;
  for (int row = 0; row < 1 << (layer->axes - 1); ++row) {
    const int start = at.s1 + ((row & 2) != 0 ? z.upper : z.lower) + ((row & 1) != 0 ? y.upper : y.lower);
    value = blend(load(IN_MEMORY, &layer->map.input, start + x.lower),
                  load(IN_MEMORY, &layer->map.input, start + x.upper), x);
    if ((row & 1) == 0) {
      lower_row = value;
      continue;
    }
    value = blend(lower_row, value, y);
    if (row == 1) lower_plane = value;
    if (row == 3) value = blend(lower_plane, value, z);
  }
  store(IN_MEMORY, &layer->map.output, at.s0, value);
}
