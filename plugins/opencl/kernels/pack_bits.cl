// Each work item turns 32 bytes of 0 or 1 into a word. The bytes of a row's filling hold anything.
KERNEL(PackBits) {
  const int word = get_global_id(0);
  if (word >= layer->count) return;
  const uint8 bytes = ((global const uint8*)(arena + places[layer->bytes_slot]))[word] & 0x01010101U;
  const uint8 nibbles = (bytes * 0x10204080U >> 28) << (uint8)(0, 4, 8, 12, 16, 20, 24, 28);
  const uint4 four = nibbles.lo | nibbles.hi;
  const int used = min(layer->row_length - word % layer->row_words * 32, 32);
  ((global uint*)(arena + places[layer->bits_slot]))[word] =
      (four.s0 | four.s1 | four.s2 | four.s3) & (0xFFFFFFFFU >> (32 - used));
}
