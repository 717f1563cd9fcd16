KERNEL(Concat) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  constant Part* part = layer->parts;
  while (at.s1 >= part->end) ++part;
  const int offset = locate(&part->walk, get_global_id(0)).s0 - part->skipped;
  store(IN_MEMORY, &layer->map.output, at.s0, load(IN_MEMORY, &part->tensor, offset));
}
