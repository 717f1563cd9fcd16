// Sixteen work items, its lanes, share a group of elements. Lane j takes every 16th from j on, which makes their sums
// the partial sums of an interleaved sum. Neighbouring work items have neighbouring groups, as channels lie in memory.
#define GROUPS_AT_ONCE (GROUP / kLanes)
#define LANE ((int)get_local_id(0) / GROUPS_AT_ONCE)
#define NEIGHBOUR ((int)get_local_id(0) % GROUPS_AT_ONCE)

int own_group(void) { return (int)get_group_id(0) * GROUPS_AT_ONCE + NEIGHBOUR; }

// Every work item must call it. `shared` has GROUP entries, and one use in a kernel.
float16 all_lanes(local float* shared, float own) {
  shared[NEIGHBOUR * kLanes + LANE] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  return vload16(NEIGHBOUR, shared);
}

float folded_sum(float16 sums) {
  const float8 eight = sums.lo + sums.hi;
  const float4 four = eight.lo + eight.hi;
  const float2 two = four.lo + four.hi;
  return two.lo + two.hi;
}

float folded_maximum(float16 values) {
  const float8 eight = fmax(values.lo, values.hi);
  const float4 four = fmax(eight.lo, eight.hi);
  const float2 two = fmax(four.lo, four.hi);
  return fmax(two.lo, two.hi);
}
