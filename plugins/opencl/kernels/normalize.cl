// Softmax and layer norm: a centre, then a factor, then each element from its distance to the centre.
KERNEL(Groups) {
  local float centres[GROUP];
  local float spreads[GROUP];
  constant Tensor* input = &layer->map.input;
  const bool is_idle = own_group() >= layer->map.count;
  const int8 at = locate(&layer->map.walk, is_idle ? 0 : own_group());
  const int end = is_idle ? 0 : layer->size;
  const bool is_softmax = layer->is_softmax;

  float own = is_softmax ? -INFINITY : 0.0f;
  for (int member = LANE; member < end; member += kLanes) {
    const float value = load(IN_MEMORY, input, at.s1 + locate(&layer->members, member).s1);
    own = is_softmax ? fmax(own, value) : own + value;
  }
  const float16 lanes = all_lanes(centres, own);
  const float centre = is_softmax ? folded_maximum(lanes) : divide(folded_sum(lanes), (float)layer->size);

  own = 0;
  for (int member = LANE; member < end; member += kLanes) {
    const float distance = load(IN_MEMORY, input, at.s1 + locate(&layer->members, member).s1) - centre;
    own += is_softmax ? exponential(distance) : distance * distance;
  }
  const float sum = folded_sum(all_lanes(spreads, own));
  const float divisor = is_softmax ? sum : square_root(divide(sum, (float)layer->size) + layer->epsilon);
  const float factor = layer->logarithm ? logarithm(sum) : divide(1.0f, divisor);

  for (int member = LANE; member < end; member += kLanes) {
    const int8 element = at + locate(&layer->members, member);
    const float distance = load(IN_MEMORY, input, element.s1) - centre;
    float value = layer->logarithm ? distance - factor : (is_softmax ? exponential(distance) : distance) * factor;
    if (layer->has_gain) value = value * float_at(data, layer->gains + member) + float_at(data, layer->biases + member);
    store(IN_MEMORY, &layer->map.output, element.s0, value);
  }
}
