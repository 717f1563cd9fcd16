// Element-wise layers, activations, scale and shift, and conversions.
KERNEL(Pointwise) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  float value = load(IN_MEMORY, &layer->map.input, at.s1);
  if (layer->combination >= 0) value = combine(layer->combination, value, load(IN_MEMORY, &layer->second, at.s2));
  if (layer->has_affine) value = value * float_at(data, layer->scales + at.s3) + float_at(data, layer->shifts + at.s3);
  value = activate(layer->activation.kind, layer->activation.alpha, layer->activation.beta, value);
  store_scaled(IN_MEMORY, &layer->map.output, at.s0, value, layer->divides);
}
