KERNEL(Remap) {
  if (get_global_id(0) >= layer->map.count) return;
  int8 coordinates = locate(&layer->coordinates, get_global_id(0));
  int offset = 0;
  bool is_filled = false;
  for (int axis = 0; axis < layer->rank; ++axis) {
    const int share = data[layer->offsets[axis] + coordinates.s0];
    coordinates = coordinates.s12345670;
    is_filled |= share < 0;
    offset += share;
  }
  const float value = is_filled ? layer->fill : load(IN_MEMORY, &layer->map.input, offset);
  store(IN_MEMORY, &layer->map.output, locate(&layer->map.walk, get_global_id(0)).s0, value);
}
