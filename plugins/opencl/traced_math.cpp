#include "traced_math.h"

#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>

#include <string_view>

namespace layerscope::opencl {
namespace {

/// The kit takes a layer's parameters as floats. These, which none of its formulas has, stand for them.
constexpr float kAlpha = 0x1.234p100F;
constexpr float kBeta = 0x1.234p101F;
constexpr float kBias = 0x1.234p102F;

/// A variable of the source that is being written.
struct Term {
  int number = 0;
};

struct Trace {
  std::string tables;
  std::string code;
  int terms = 0;
};

thread_local Trace trace;

std::string name_of(Term term) { return 'v' + std::to_string(term.number); }

/// In `formula`, A, B and C stand for the operands.
[[gnu::noinline]] Term emit(std::string_view formula, Term a = {}, Term b = {}, Term c = {},
                            std::string_view type = "float") {
  const Term result{trace.terms++};
  trace.code += "  const " + std::string(type) + ' ' + name_of(result) + " = ";
  for (const char letter : formula) {
    trace.code += letter == 'A'   ? name_of(a)
                  : letter == 'B' ? name_of(b)
                  : letter == 'C' ? name_of(c)
                                  : std::string{letter};
  }
  trace.code += ";\n";
  return result;
}

Term operator+(Term a, Term b) { return emit("A + B", a, b); }
Term operator-(Term a, Term b) { return emit("A - B", a, b); }
Term operator*(Term a, Term b) { return emit("A * B", a, b); }
Term operator/(Term a, Term b) { return emit("divide(A, B)", a, b); }

std::string bits_text(float value) { return std::to_string(std::bit_cast<uint32_t>(value)) + 'u'; }

/// A policy of layerscope/elementary.h.
struct Tracing {
  using Value = Term;
  using Mask = Term;

  [[gnu::noinline]] static Value constant(float value) {
    if (value == kAlpha) return emit("alpha");
    if (std::abs(value) == kBeta) return emit(value > 0 ? "beta" : "-beta");
    return emit(value == kBias ? "bias" : "as_float(" + bits_text(value) + ')');
  }

  static Mask less(Value a, Value b) { return emit("A < B", a, b, {}, "bool"); }
  static Mask less_or_equal(Value a, Value b) { return emit("A <= B", a, b, {}, "bool"); }
  static Mask equal(Value a, Value b) { return emit("A == B", a, b, {}, "bool"); }
  static Value select(Mask mask, Value yes, Value no) { return emit("A ? B : C", mask, yes, no); }
  static Value min(Value a, Value b) { return emit("A < B ? A : B", a, b); }
  static Value max(Value a, Value b) { return emit("A > B ? A : B", a, b); }

  static Value abs(Value x) { return emit("fabs(A)", x); }
  static Value copy_sign(Value magnitude, Value sign) { return emit("copysign(A, B)", magnitude, sign); }
  static Value sqrt(Value x) { return emit("square_root(A)", x); }
  static Value floor(Value x) { return emit("floor(A)", x); }
  static Value ceil(Value x) { return emit("ceil(A)", x); }
  static Value multiply_add(Value a, Value b, Value c) { return emit("fma(A, B, C)", a, b, c); }
  static Value round(Value x) { return emit("rint(A)", x); }

  static Value bit_and(Value a, Value b) { return emit("as_float(as_uint(A) & as_uint(B))", a, b); }
  static Value bit_or(Value a, Value b) { return emit("as_float(as_uint(A) | as_uint(B))", a, b); }
  static Value shift_left_23(Value x) { return emit("as_float(as_uint(A) << 23)", x); }
  static Value shift_right_23(Value x) { return emit("as_float(as_uint(A) >> 23)", x); }

  static Term table_index(Value x) { return emit("as_uint(A) >> 21 & 15", x, {}, {}, "uint"); }
  [[gnu::noinline]] static Value look_up(const kit::Table& table, Term index) {
    const std::string name = "table" + std::to_string(trace.terms);
    trace.tables += "constant uint " + name + "[] = {";
    for (const float entry : table) trace.tables += bits_text(entry) + ", ";
    trace.tables += "};\n";
    return emit("as_float(" + name + "[A])", index);
  }
};

/// `opening` ends where a block may follow.
template <typename Formula>
void trace_block(const std::string& opening, const Formula& formula) {
  trace.code += opening + " {\n";
  const Term result = formula();
  trace.code += "  return " + name_of(result) + ";\n}\n";
}

void trace_activations() {
  trace.code += "float activate(int kind, float alpha, float beta, float x) {\nswitch (kind) {\n";
  for (int kind = LS_CLAMP; kind <= LS_COARSE_SILU; ++kind) {
    trace_block("case " + std::to_string(kind) + ':', [&] {
      return kit::activate<Tracing>({static_cast<ls_activation_kind>(kind), kAlpha, kBeta}, emit("x"));
    });
  }
  trace.code += "}\nreturn x;\n}\n";
}

void trace_combinations() {
  trace.code += "float combine(int kind, float a, float b) {\nswitch (kind) {\n";
  for (int kind = LS_ADD; kind <= LS_LESS_OR_EQUAL; ++kind) {
    trace_block("case " + std::to_string(kind) + ':', [&] {
      return kit::with_combiner<Tracing>(static_cast<ls_elementwise_kind>(kind),
                                         [](auto combine) { return combine(emit("a"), emit("b")); });
    });
  }
  trace.code += "}\nreturn a;\n}\n";
}

/// Its `alpha` is already divided by the size.
void trace_local_response() {
  trace.code += "float local_response(float alpha, float beta, float bias, float x, float squares) {\n";
  for (const float beta : {0.75F, kBeta}) {
    trace_block(beta == kBeta ? "else" : "if (beta == 0.75f)", [&] {
      return kit::local_response<Tracing>({1, kAlpha, beta, kBias}, emit("x"), emit("squares"));
    });
  }
  trace.code += "}\n";
}

}  // namespace

std::string traced_math() {
  trace = {};
  trace_activations();
  trace_combinations();
  trace_local_response();
  trace_block("float exponential(float x)", [] { return kit::Math<Tracing>::exp(emit("x")); });
  trace_block("float logarithm(float x)", [] { return kit::Math<Tracing>::log(emit("x")); });
  return trace.tables + trace.code;
}

}  // namespace layerscope::opencl
