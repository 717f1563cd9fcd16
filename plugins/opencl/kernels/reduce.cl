KERNEL(Groups) {
  local float shared[GROUP];
  local long integers[GROUP];
  constant Tensor* input = &layer->map.input;
  const bool is_idle = own_group() >= layer->map.count;
  const int8 at = locate(&layer->map.walk, is_idle ? 0 : own_group());
  const int kind = layer->kind;
  const bool sums = kind == LS_REDUCE_SUM || kind == LS_REDUCE_MEAN;
  const bool multiplies = kind == LS_REDUCE_PRODUCT;
  const float direction = kind == LS_REDUCE_MIN || kind == LS_REDUCE_ARG_MIN ? -1.0f : 1.0f;

  float own = sums ? 0.0f : (multiplies ? 1.0f : -INFINITY);
  long integer = sums ? 0 : min(LANE, layer->size - 1);  // the sum of codes, or where the extreme is
  // A product's order is fixed, so one lane takes all of it.
  const int end = is_idle || (multiplies && LANE > 0) ? 0 : layer->size;
  for (int member = LANE; member < end; member += multiplies ? 1 : kLanes) {
    const int offset = at.s1 + locate(&layer->members, member).s1;
    if (layer->sums_codes) {
      integer += load_centred(IN_MEMORY, input, offset);
      continue;
    }
    const float value = load(IN_MEMORY, input, offset);
    if (sums || multiplies) {
      own = sums ? own + value : own * value;
    } else if (value * direction > own) {
      own = value * direction;
      integer = member;
    }
  }
  integers[NEIGHBOUR * kLanes + LANE] = integer;
  const float16 lanes = all_lanes(shared, own);
  if (is_idle || LANE > 0) return;

  const float extreme = folded_maximum(lanes);
  long total = 0;
  long first_extreme = layer->size - 1;
  for (int lane = NEIGHBOUR * kLanes; lane < (NEIGHBOUR + 1) * kLanes; ++lane) {
    total += integers[lane];
    if (shared[lane] == extreme) first_extreme = min(first_extreme, integers[lane]);
  }
  float result = multiplies ? own : extreme * direction;
  if (sums) result = layer->sums_codes ? convert_float_rte(total) * scale_at(data, input, at.s1) : folded_sum(lanes);
  if (kind == LS_REDUCE_MEAN) result = divide(result, (float)layer->size);
  if (kind == LS_REDUCE_ARG_MAX || kind == LS_REDUCE_ARG_MIN) result = (float)(int)first_extreme;
  store(IN_MEMORY, &layer->map.output, at.s0, result);
}
