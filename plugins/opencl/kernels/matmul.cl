KERNEL(MatMul) {
  if (get_global_id(0) >= layer->map.count) return;
  const int8 at = locate(&layer->map.walk, get_global_id(0));
  constant Tensor* left = &layer->map.input;
  constant Tensor* right = &layer->right;
  long codes = 0;
  float sum = 0;
  for (int index = 0; index < layer->length; ++index) {
    const int a = at.s1 + index * layer->left_stride;
    const int b = at.s2 + index * layer->right_stride;
    if (layer->is_exact) {
      codes += (long)load_centred(IN_MEMORY, left, a) * load_centred(IN_MEMORY, right, b);
    } else {
      sum += load(IN_MEMORY, left, a) * load(IN_MEMORY, right, b);
    }
  }
  if (layer->is_exact) sum = convert_float_rte(codes) * (scale_at(data, left, 0) * scale_at(data, right, 0));
  store(IN_MEMORY, &layer->map.output, at.s0, sum);
}
