// Reading and writing elements, as layerscope/tensor_layout.h defines it.

// Every program has one kernel, which starts like this. `places` has each tensor's offset in the arena.
#define KERNEL(Parameters)                                              \
  kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void run(   \
      global uchar* arena, constant uint* places, global const int* restrict data, constant Parameters* layer)
#define MEMORY global uchar *arena, constant uint *places, global const int *restrict data
#define IN_MEMORY arena, places, data

float float_at(global const int* restrict data, int index) { return as_float(data[index]); }

bool has_codes(constant Tensor* tensor) { return tensor->element >= LS_U8; }

int channel_at(constant Tensor* tensor, int offset) {
  if (tensor->channel_period == 0) return 0;
  const uint steps = tensor->channel_stride == 1 ? (uint)offset : (uint)offset / (uint)tensor->channel_stride;
  return steps % (uint)tensor->channel_period;
}

int load_code(MEMORY, constant Tensor* tensor, int offset) {
  global const uchar* bytes = arena + places[tensor->slot];
  if (tensor->element == LS_U8) return bytes[offset];
  if (tensor->element == LS_I16) return ((global const short*)bytes)[offset];
  return (bytes[offset >> 3] >> (offset & 7) & 1) != 0 ? 1 : tensor->lowest;
}

float load_float(MEMORY, constant Tensor* tensor, int offset) {
  global const uchar* bytes = arena + places[tensor->slot];
  if (tensor->element == LS_F32) return ((global const float*)bytes)[offset];
  if (tensor->element == LS_F16) return vload_half(offset, (global const half*)bytes);
  return as_float((uint)((global const ushort*)bytes)[offset] << 16);
}

// Code − zero.
int load_centred(MEMORY, constant Tensor* tensor, int offset) {
  return load_code(IN_MEMORY, tensor, offset) - data[tensor->zeros + channel_at(tensor, offset)];
}

float scale_at(global const int* restrict data, constant Tensor* tensor, int offset) {
  return float_at(data, tensor->scales + channel_at(tensor, offset));
}

float load(MEMORY, constant Tensor* tensor, int offset) {
  if (!has_codes(tensor)) return load_float(IN_MEMORY, tensor, offset);
  return (float)load_centred(IN_MEMORY, tensor, offset) * scale_at(data, tensor, offset);
}

void store_float(MEMORY, constant Tensor* tensor, int offset, float value) {
  global uchar* bytes = arena + places[tensor->slot];
  if (tensor->element == LS_F32) {
    ((global float*)bytes)[offset] = value;
  } else if (tensor->element == LS_F16) {
    vstore_half_rte(value, offset, (global half*)bytes);
  } else {
    const uint bits = as_uint(value);
    ((global ushort*)bytes)[offset] = isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  }
}

bool is_sign(constant Tensor* tensor) { return tensor->element == LS_BIT && tensor->lowest < 0; }

// `steps` is the value over the scale; of a sign's, only the sign counts.
void store_steps(MEMORY, constant Tensor* tensor, int offset, float steps, int zero) {
  global uchar* bytes = arena + places[tensor->slot];
  const float lowest = (float)(tensor->lowest - zero);
  const int code = (int)rint(steps > lowest ? fmin(steps, (float)(tensor->highest - zero)) : lowest) + zero;
  if (tensor->element == LS_I16) {
    ((global short*)bytes)[offset] = (short)code;
  } else {
    bytes[offset] = (uchar)(is_sign(tensor) ? steps >= 0 : code);
  }
}

void store_scaled(MEMORY, constant Tensor* tensor, int offset, float value, bool divides) {
  if (!has_codes(tensor)) {
    store_float(IN_MEMORY, tensor, offset, value);
    return;
  }
  const int channel = channel_at(tensor, offset);
  if (!is_sign(tensor)) {
    value = divides ? divide(value, float_at(data, tensor->scales + channel))
                    : value * float_at(data, tensor->reciprocals + channel);
  }
  store_steps(IN_MEMORY, tensor, offset, value, data[tensor->zeros + channel]);
}

void store(MEMORY, constant Tensor* tensor, int offset, float value) {
  store_scaled(IN_MEMORY, tensor, offset, value, false);
}

int8 locate(constant Walk* walk, uint position) {
  int8 cursors = 0;
  for (int axis = walk->rank - 1; axis > 0; --axis) {
    const uint size = walk->sizes[axis];
    const uint outer = position / size;
    cursors += (int)(position - outer * size) * vload8(0, walk->steps[axis]);
    position = outer;
  }
  return cursors + (int)position * vload8(0, walk->steps[0]);
}

// The input position that an axis of a window reads at `reach` = p × step − pad + k × dilation, or −1 for none.
int source_position(constant Window* window, int axis, int reach) {
  const int size = window->size[axis];
  if (window->is_plain) return (uint)reach < (uint)size ? reach : -1;
  const int spread = window->spread[axis];
  if (reach % spread != 0) return -1;
  reach /= spread;
  if ((uint)reach < (uint)size) return reach;
  if (window->padding == LS_PAD_ZERO) return -1;
  if (window->padding == LS_PAD_EDGE) return reach < 0 ? 0 : size - 1;
  return reach < 0 ? -reach : 2 * (size - 1) - reach;
}
