#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>

#include <cmath>
#include <numbers>

#include "engine/conformance/random.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {
namespace {

using kit::kInfinity;
using kit::kNan;

constexpr float kAlpha = 0.25F;
constexpr float kBeta = 0.5F;

float activated(int kind, float x) { return kit::activate({static_cast<ls_activation_kind>(kind), kAlpha, kBeta}, x); }

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// Each kind in double precision, from the C library.
double exact_activation(int kind, double x) {
  switch (kind) {
    case LS_CLAMP:
      return std::clamp<double>(x, kAlpha, kBeta);
    case LS_LEAKY_RELU:
      return x < 0 ? kAlpha * x : x;
    case LS_HARD_SIGMOID:
      return std::clamp(kAlpha * x + kBeta, 0.0, 1.0);
    case LS_HARD_SWISH:
      return x < -3 ? 0 : x * std::min(x / 6 + 0.5, 1.0);
    case LS_SIGMOID:
      return logistic(x);
    case LS_TANH:
      return std::tanh(x);
    case LS_SILU:
      return x < -1000 ? 0 : x * logistic(x);
    case LS_GELU:
      return x < -1000 ? 0 : x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case LS_GELU_TANH:
      return x < -1000 ? 0 : x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case LS_ELU:
      return x < 0 ? kAlpha * std::expm1(x) : x;
    case LS_SOFTPLUS:
      return x > 100 ? x : std::log1p(std::exp(x));
    case LS_ERF:
      return std::erf(x);
    case LS_EXP:
      return std::exp(x);
    case LS_LOG:
      return std::log(x);
    case LS_SQRT:
      return std::sqrt(x);
    case LS_RECIPROCAL:
      return 1 / x;
    case LS_ABS:
      return std::abs(x);
    case LS_SIGN:
      return x > 0 ? 1 : (x < 0 ? -1 : x);
    case LS_FLOOR:
      return std::floor(x);
    case LS_CEIL:
      return std::ceil(x);
    case LS_ROUND:
      return std::nearbyint(x);
    case LS_NOT:
      return x <= 0 ? 1 : 0;
    case LS_SNAP:
      return std::clamp<double>(std::nearbyint(x / kAlpha) * kAlpha, -kBeta, kBeta);
    default:
      return x;
  }
}

/// The errors that docs/operations.md states.
double allowed_error(int kind, double x, double exact) {
  constexpr double kFlushed = 1e-35;
  if (kind == LS_GELU || kind == LS_GELU_TANH) return 1e-6 * std::min(std::abs(x), std::max(x, 10.0)) + kFlushed;
  if (kind == LS_HARD_SIGMOID || kind == LS_HARD_SWISH) return 2e-7 * std::max(std::abs(exact), 1.0);
  const bool far_tail = (kind == LS_SIGMOID || kind == LS_SILU) && x < -5;
  return (far_tail ? 1e-5 : 1e-6) * std::abs(exact) + kFlushed;
}

bool is_close(float given, double exact, double allowed) {
  if (std::isnan(exact)) return std::isnan(given);
  if (std::isinf(static_cast<float>(exact))) return given == static_cast<float>(exact);
  return std::abs(given - exact) <= allowed;
}

/// Floats of every exponent, a fine grid where the functions bend, and the special values.
std::vector<float> probe_points() {
  std::vector<float> points{kInfinity, -kInfinity, kNan, 0.0F, -0.0F};
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 40009)
    points.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  for (int step = -100 * 512; step <= 100 * 512; ++step) points.push_back(static_cast<float>(step) / 512);
  return points;
}

}  // namespace

class ActivationsTest : public QObject {
  Q_OBJECT

 private slots:
  void follow_the_c_library() {
    const std::vector<float> points = probe_points();
    for (int kind = LS_IDENTITY; kind <= LS_SNAP; ++kind) {
      for (const float x : points) {
        const double exact = exact_activation(kind, x);
        const float given = activated(kind, x);
        if (!is_close(given, exact, allowed_error(kind, x, exact))) {
          QFAIL(qPrintable(QString::asprintf("kind %d at %.9g: %.9g for %.9g", kind, x, given, exact)));
        }
      }
    }
  }

  void tabulated_silu_keeps_to_its_bounds() {
    for (const float x : probe_points()) {
      const double exact = exact_activation(LS_SILU, x);
      const double rounding = 2e-7 * std::abs(exact);
      const float coarse = activated(LS_COARSE_SILU, x);
      const float fine = kit::tabulated_silu<4, kit::ScalarMath>(x);
      if (!is_close(coarse, exact, std::min(4e-4, 1e-3 * std::abs(x) + 1e-37) + rounding) ||
          !is_close(fine, exact, 6e-6 + rounding)) {
        QFAIL(qPrintable(QString::asprintf("at %.9g: %.9g and %.9g for %.9g", x, coarse, fine, exact)));
      }
    }
  }

  void hit_their_landmarks_exactly() {
    QVERIFY(activated(LS_SIGMOID, 0) == 0.5F);
    QVERIFY(activated(LS_SIGMOID, 30) == 1);
    QVERIFY(activated(LS_SIGMOID, -kInfinity) == 0);
    QVERIFY(activated(LS_SILU, 30) == 30);
    QVERIFY(activated(LS_GELU, -kInfinity) == 0);
    QVERIFY(activated(LS_HARD_SWISH, -3) == 0);
    QVERIFY(activated(LS_HARD_SWISH, 3) == 3);
    QVERIFY(activated(LS_TANH, -12) == -1);
    QVERIFY(activated(LS_EXP, 0) == 1);
    QVERIFY(activated(LS_EXP, -kInfinity) == 0);
    QVERIFY(activated(LS_LOG, 1) == 0);
  }

  void powers_follow_the_c_library() {
    Random random(1);
    for (int trial = 0; trial < 100000; ++trial) {
      const float x = random.one_in(8) ? random.pick({0.0F, 1.0F, -1.0F, kInfinity, kNan}) : random.real(-20, 20);
      const float y =
          random.pick({random.real(-5, 5), static_cast<float>(random.between(-10, 10)) / 2, kInfinity, kNan});
      const double exact = std::pow(double{x}, double{y});
      if (!is_close(kit::Math<kit::ScalarMath>::power(x, y), exact, 1e-5 * std::abs(exact))) {
        QFAIL(qPrintable(QString::asprintf("%.9g to the power of %.9g", x, y)));
      }
    }
    QVERIFY(kit::Math<kit::ScalarMath>::power(-7, 2) == 49);
    QVERIFY(kit::Math<kit::ScalarMath>::power(-7, 3) == -343);
  }

  void interleaved_sums_keep_their_order() {
    // 2^24 swallows a lone 1, but not two that have met first: terms 1 and 17, or 4 and 12.
    const auto sum_with_ones_at = [](int64_t first, int64_t second) {
      return kit::interleaved_sum(
          20, [=](int64_t index) { return index == 0 ? 0x1p24F : (index == first || index == second ? 1.0F : 0.0F); });
    };
    QVERIFY(sum_with_ones_at(1, 17) == 0x1p24F + 2);
    QVERIFY(sum_with_ones_at(4, 12) == 0x1p24F + 2);
    QVERIFY(sum_with_ones_at(1, 2) == 0x1p24F);
    QVERIFY(sum_with_ones_at(8, 16) == 0x1p24F);
  }
};

LAYERSCOPE_TEST(ActivationsTest)

}  // namespace layerscope::conformance

#include "activations_test.moc"
