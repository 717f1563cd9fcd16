KERNEL(Gather) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  int source = at.s1;
  if (layer->position_count > 0) {
    const int slices = source / layer->slice;
    const int chooser = locate(&layer->position_walk, slices % layer->position_count).s0;
    const long position = convert_long_sat_rte(fmax(load(IN_MEMORY, &layer->positions, chooser), -INFINITY));
    const bool is_inside = position >= -layer->size && position < layer->size;
    const int chosen = is_inside ? (int)position + (position < 0 ? layer->size : 0) : 0;
    source = (slices / layer->position_count * layer->size + chosen) * layer->slice + source % layer->slice;
    if (!is_inside) source = -1;
  }
  const float value = source < 0 ? NAN : load(IN_MEMORY, &layer->map.input, locate(&layer->source, source).s0);
  store(IN_MEMORY, &layer->map.output, at.s0, value);
}
