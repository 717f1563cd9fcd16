/* The interface between the engine and its kernels, in C.
 *
 * The engine describes a problem; a plugin accepts it or gives a reason; the engine has it prepare a kernel (weights
 * are packed once, here) and then runs ranges of that kernel's work on its own threads. `run` never allocates, starts
 * threads or throws. A problem's memory lives only during the call that it is passed to.
 *
 * Arithmetic. Every step is one IEEE fp32 operation, with no contraction, and rounding is to nearest, ties to even.
 * An input decodes as float(code - zero) * scale. A result v encodes as round(v * (1 / scale)) + zero, saturated, with
 * NaN giving the lowest code; only LS_CONVERT divides by the scale, as ONNX does. Layers with weights use
 * ls_product and ls_epilogue instead. Where a layer's inputs and weights are integers, every kernel gives the bits of
 * the reference plugin. Sums of floats may be taken in any order. */
#ifndef LAYERSCOPE_PLUGIN_H
#define LAYERSCOPE_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  LS_INTERFACE_VERSION = 2,
  LS_MAX_RANK = 8,
  LS_MAX_OUTPUTS = 8, /* of a custom operation */
  LS_ALIGNMENT = 64,  /* of every tensor and of scratch memory */
  LS_SLACK = 256      /* bytes after each of them that may be read, never written; they hold anything */
};

typedef enum {
  LS_F32,
  LS_BF16,
  LS_F16,
  LS_U8,
  LS_I16,
  /* Packed along the innermost axis in memory, lowest bit first, each row filled to whole 32-bit words with zeros.
   * A set bit is code 1, a clear bit is `lowest`: -1 (v >= 0 encodes as 1) or 0. The zero point is 0. */
  LS_BIT
} ls_element;

typedef enum {
  LS_PLAIN,        /* row-major */
  LS_CHANNELS_LAST /* row-major once axis 1 is moved to the end; only at rank 3 and above */
} ls_layout;

typedef struct {
  ls_element element;
  int32_t lowest, highest; /* this and the rest: only for LS_U8, LS_I16 and LS_BIT */
  int32_t axis;
  int32_t count; /* of scales and of zeros: 1, or the size of `axis` */
  const float* scale;
  const int32_t* zero; /* within what the element can store */
} ls_format;

typedef struct {
  int32_t rank; /* at least 1 */
  int64_t shape[LS_MAX_RANK];
  ls_layout layout;
  ls_format format;
} ls_tensor;

typedef enum {
  LS_IDENTITY,
  LS_CLAMP,
  LS_LEAKY_RELU,
  LS_HARD_SIGMOID,
  LS_HARD_SWISH,
  LS_SIGMOID,
  LS_TANH,
  LS_SILU,
  LS_GELU,
  LS_GELU_TANH,
  LS_ELU,
  LS_SOFTPLUS,
  LS_ERF,
  LS_EXP,
  LS_LOG,
  LS_SQRT,
  LS_RECIPROCAL,
  LS_ABS,
  LS_SIGN,
  LS_FLOOR,
  LS_CEIL,
  LS_ROUND,
  LS_NOT,
  LS_SNAP,
  LS_COARSE_SILU /* from a table, for results that are rounded to 8 bits or fewer, or to bf16 */
} ls_activation_kind;

/* layerscope/activations.h defines each kind to the bit. */
typedef struct {
  ls_activation_kind kind;
  float alpha, beta;
} ls_activation;

typedef enum {
  LS_WEIGHTS_F32,
  LS_WEIGHTS_BF16,
  LS_WEIGHTS_F16,
  LS_WEIGHTS_INTEGER, /* 2 to 16 bits, two's complement; the weight is code - zero[row] */
  LS_WEIGHTS_SIGN     /* 1 bit: set is +1, clear is -1 */
} ls_weight_encoding;

/* A matrix with a row for each output channel. A convolution's row runs over its group's input channels, then over
 * the taps. Codes form one stream, lowest bit first, which is followed by 4 readable bytes. */
typedef struct {
  ls_weight_encoding encoding;
  int32_t bits;
  int64_t rows, columns;
  const void* data;
  const int32_t* zero; /* for each row, or null */
} ls_weights;

/* The product of weights and inputs for output channel c.
 *   Integer weights, and an input with codes:
 *     v = float(sum((code - zero) * weight) + bias[c]) * multiplier[c] + offset[c]
 *   Float weights, and any input:
 *     v = sum(decoded input * weight) + offset[c]
 * The integer sum is exact, however large. The input's scales are already part of weights and multipliers. */
typedef struct {
  ls_weights weights;
  const int32_t* bias;     /* null with float weights */
  const float* multiplier; /* null with float weights */
  const float* offset;
  float zero_share; /* a guess at the share of inputs that are exactly zero, for choosing a kernel */
} ls_product;

/* What follows the product, in this order. Every array has an entry for each output channel.
 *   v += r * residual_multiplier[c], where r is input 1 as float(code - zero) or as a float; if there is an input 1
 *   v = activation(v), which is never LS_CLAMP
 *   v *= output_multiplier[c], unless that is null
 *   v = min(max(v, low[c]), high[c]); the bounds cover clamping activations and saturation
 * A float output stores v, NaN included. Any other stores round(v) + zero, or for codes -1 and 1, v >= 0. */
typedef struct {
  const float* residual_multiplier;
  ls_activation activation;
  const float* output_multiplier;
  const float* low;
  const float* high;
} ls_epilogue;

/* Always three spatial axes; a tensor with fewer has leading ones of size 1. */
typedef struct {
  int32_t kernel[3], stride[3], dilation[3], pad_begin[3], pad_end[3];
} ls_window;

typedef enum { LS_PAD_ZERO, LS_PAD_EDGE, LS_PAD_REFLECT } ls_padding;

typedef struct {
  ls_product product;
  ls_epilogue epilogue;
  ls_window window;
  int32_t groups;
  ls_padding padding;
  int32_t transposed;
} ls_convolution;

typedef struct {
  ls_product product;
  ls_epilogue epilogue;
} ls_dense;

typedef enum { LS_POOL_MAX, LS_POOL_AVERAGE, LS_POOL_SUM } ls_pool_kind;

typedef struct {
  ls_pool_kind kind;
  ls_window window;
  int32_t count_padding;
} ls_pool;

typedef enum {
  LS_ADD,
  LS_SUBTRACT,
  LS_MULTIPLY,
  LS_DIVIDE,
  LS_MIN,
  LS_MAX,
  LS_POWER,
  LS_PRELU,
  LS_AND,
  LS_OR,
  LS_XOR,
  LS_EQUAL,
  LS_LESS,
  LS_LESS_OR_EQUAL
} ls_elementwise_kind;

/* Both inputs have the output's rank. */
typedef struct {
  ls_elementwise_kind kind;
  ls_activation activation;
} ls_elementwise;

typedef struct {
  int32_t axis;
  int32_t count; /* 1, or the size of `axis` */
  const float* scale;
  const float* shift;
  ls_activation activation;
} ls_scale_shift;

typedef struct {
  int32_t source[LS_MAX_RANK];
  const int32_t* indices[LS_MAX_RANK]; /* -1 gives `fill` */
  float fill;
} ls_remap;

typedef struct {
  const float* positions[3]; /* one array for each spatial axis that the tensor has, from its first */
} ls_interpolate;

typedef enum {
  LS_REDUCE_SUM,
  LS_REDUCE_MEAN,
  LS_REDUCE_MAX,
  LS_REDUCE_MIN,
  LS_REDUCE_PRODUCT,
  LS_REDUCE_ARG_MAX, /* the first such position */
  LS_REDUCE_ARG_MIN
} ls_reduce_kind;

typedef struct {
  int32_t first, last;
} ls_axes;

typedef struct {
  ls_reduce_kind kind;
  ls_axes axes;
} ls_reduce;

typedef struct {
  ls_axes axes;
  int32_t logarithm;
} ls_softmax;

typedef struct {
  ls_axes axes;
  float epsilon;
  const float* gain; /* both null, or neither */
  const float* bias;
} ls_layer_norm;

typedef struct {
  int32_t size;
  float alpha, beta, bias;
} ls_lrn;

typedef enum { LS_CELL_SIMPLE, LS_CELL_LSTM, LS_CELL_GRU } ls_cell;

/* Gates are (input product) + (hidden product). States are kept in fp32; what enters the hidden product is first
 * encoded in `hidden_format`, which has one scale. */
typedef struct {
  ls_cell cell;
  ls_product input, hidden;
  ls_format hidden_format;
  ls_activation gate, candidate, output;
  int32_t backward, reset_after_product;
} ls_recurrent;

typedef enum { LS_INTEGER, LS_REAL, LS_INTEGERS, LS_REALS, LS_TEXT } ls_attribute_type;

typedef struct {
  const char* name;
  ls_attribute_type type;
  int32_t count; /* of numbers: 1 for LS_INTEGER and LS_REAL, 0 for LS_TEXT */
  const double* numbers;
  const char* text; /* null unless LS_TEXT */
} ls_attribute;

/* One use of an ls_definition. It has all of that one's attributes, in the same order. Weights are constant inputs. */
typedef struct {
  const char* name;
  int32_t attribute_count;
  const ls_attribute* attributes;
} ls_custom;

/* docs/operations.md defines them. */
typedef enum {
  LS_CONVOLUTION,
  LS_DENSE,
  /* Inputs of the output's rank. If both have codes, each has one scale, and the result is
   * float(exact sum) * (scale 0 * scale 1). */
  LS_MATMUL,
  LS_POOL,
  LS_ELEMENTWISE,
  LS_ACTIVATE,
  LS_SCALE_SHIFT,
  LS_CONVERT, /* to the output's format and layout, which are both fixed */
  LS_RESHAPE, /* copies in row-major order; the engine asks only when it cannot share the memory */
  LS_REMAP,
  LS_CONCAT,
  LS_GATHER,
  LS_INTERPOLATE,
  LS_REDUCE,
  LS_SOFTMAX,
  LS_LAYER_NORM,
  LS_LRN,
  LS_RECURRENT,
  LS_CUSTOM /* defined by a plugin */
} ls_operation;

typedef struct {
  ls_operation operation;
  int32_t input_count, output_count;
  const int32_t* inputs; /* indices into the problem's tensors */
  const int32_t* outputs;
  union {
    ls_convolution convolution;
    ls_dense dense;
    ls_pool pool;
    ls_elementwise elementwise;
    ls_activation activate;
    ls_scale_shift scale_shift;
    ls_remap remap;
    int32_t axis; /* LS_CONCAT, LS_GATHER */
    ls_interpolate interpolate;
    ls_reduce reduce;
    ls_softmax softmax;
    ls_layer_norm layer_norm;
    ls_lrn lrn;
    ls_recurrent recurrent;
    ls_custom custom;
  } as;
} ls_layer;

/* A chain of layers, of which a plugin accepts a prefix. Each layer but the last has one output, which only the next
 * layer reads, so a kernel that takes several need not store what lies between them. It still rounds there. */
typedef struct {
  int32_t layer_count, tensor_count;
  const ls_layer* layers;
  ls_tensor* tensors;
  int32_t threads;
  /* 0 leaves the choice of kernel to the plugin; n asks for its nth alternative, and is declined past the last. */
  int32_t variant;
  int32_t device; /* only for a plugin that has `devices` */
} ls_problem;

typedef struct {
  const char* name;
  int32_t emulated; /* it computes in a wider type than the layer's, because the processor lacks that one */
  int64_t resident_bytes;
  int64_t shared_scratch_bytes; /* kept from phase to phase */
  int64_t thread_scratch_bytes; /* kept during one call of `run` */
  /* Phases run one after another; the items of one phase run in any order, on any thread. */
  int32_t phase_count;
  const int64_t* phase_items;
} ls_kernel_info;

typedef struct {
  void* const* tensors; /* as in the problem; null for those between and after the accepted layers */
  void* shared_scratch;
  void* thread_scratch;
} ls_buffers;

/* What a custom operation makes of its inputs, and the work of one run by the textbook algorithm. */
typedef struct {
  int32_t output_count;
  ls_tensor outputs[LS_MAX_OUTPUTS]; /* only rank and shape count */
  int64_t macs, other_operations;
} ls_outline;

/* A whole new operation. Its layers are offered to `accept` like any other, as LS_CUSTOM. */
typedef struct {
  const char* name;                   /* an ONNX domain, a dot and a type: "com.example.Shrink" */
  int32_t fewest_inputs, most_inputs; /* at least 1 */
  int32_t attribute_count;
  const ls_attribute* attributes; /* with their defaults */
  /* The shape rule and the cost. It fills in `outline`, which arrives zeroed, and returns null; or returns why inputs
   * of these shapes or these attributes will not do. What it lets pass, a kernel must run safely. */
  const char* (*outline)(const ls_custom* custom, int32_t input_count, const ls_tensor* inputs, ls_outline* outline);
  /* With 0, its tensors are all LS_F32, and the engine converts around it at other precisions. */
  int32_t any_format;
} ls_definition;

typedef struct ls_kernel ls_kernel;
typedef struct ls_devices ls_devices;

typedef struct {
  int32_t interface_version;
  const char* name;
  /* Returns how many layers one kernel takes, or 0 and a reason that stays valid. Inputs arrive in the layout that they
   * have, and outputs as LS_PLAIN; it sets the layouts that it needs, and the engine converts where it must. */
  int32_t (*accept)(ls_problem* problem, const char** reason);
  /* Takes the accepted layers alone, in the accepted layouts. `info` stays valid as long as the kernel. Null means that
   * memory ran out. */
  ls_kernel* (*prepare)(const ls_problem* problem, ls_kernel_info* info);
  void (*run)(const ls_kernel* kernel, const ls_buffers* buffers, int32_t phase, int64_t first_item, int64_t end_item);
  void (*release)(ls_kernel* kernel);
  int32_t definition_count;
  const ls_definition* definitions;
  const ls_devices* devices; /* null unless its kernels run elsewhere: see layerscope/device.h */
} ls_plugin;

#ifdef _WIN32
#define LS_EXPORT __declspec(dllexport)
#else
#define LS_EXPORT __attribute__((visibility("default")))
#endif

/* The one symbol that a plugin exports. Null declines to start. */
LS_EXPORT const ls_plugin* layerscope_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
