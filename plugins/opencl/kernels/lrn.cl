KERNEL(Lrn) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  const int last = min(layer->size / 2, layer->channels - 1 - at.s2);
  float squares = 0;
  for (int distance = -min((layer->size - 1) / 2, at.s2); distance <= last; ++distance) {
    const float value = load(IN_MEMORY, &layer->map.input, at.s1 + distance * layer->stride);
    squares += value * value;
  }
  const float value = load(IN_MEMORY, &layer->map.input, at.s1);
  store(IN_MEMORY, &layer->map.output, at.s0, local_response(layer->factor, layer->beta, layer->bias, value, squares));
}
