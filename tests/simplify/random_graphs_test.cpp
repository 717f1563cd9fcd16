#include <algorithm>
#include <array>
#include <cmath>

#include "tests/simplify/equivalence.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

/// Grows a graph of rank-4 values from random steps, with branches, dead ends and several outputs.
class GraphGrower {
  using enum op::Elementwise::Kind;

 public:
  /// With rounding in the graph a last bit can move a whole step, so it then uses only arithmetic that is exact.
  GraphGrower(Sketch& sketch, bool rounds) : s_(sketch), rounds_(rounds) {}

  void grow() {
    values_ = {s_.input({s_.between(1, 2), s_.between(1, 3), s_.between(2, 4), s_.between(2, 4)})};
    for (int steps = s_.between(2, 12); steps > 0; --steps) {
      const ValueId x = s_.between(0, 5) > 0 ? values_.back() : any_value();
      const int family = s_.between(0, 3);
      values_.push_back(family == 0   ? product(x)
                        : family == 1 ? movement(x)
                        : family == 2 ? arithmetic(x)
                                      : function(x));
      if (steps == 1 || s_.between(0, 11) == 0) s_.output(values_.back());
    }
  }

 private:
  ValueId any_value() { return values_[s_.between(0, static_cast<int>(values_.size()) - 1)]; }
  int64_t size(ValueId x, int axis) const { return s_.graph.shape(x)[axis]; }

  ValueId same_shape_as(ValueId x) {
    const auto matches = [&](ValueId other) { return other != x && s_.graph.shape(other) == s_.graph.shape(x); };
    const auto found = std::find_if(values_.rbegin(), values_.rend(), matches);
    return found == values_.rend() ? x : *found;
  }

  std::vector<float> powers_of_two(int64_t count, bool positive) {
    std::vector<float> factors(count);
    for (float& factor : factors)
      factor = std::ldexp(positive || s_.between(0, 3) > 0 ? 1.0F : -1.0F, s_.between(-1, 1));
    return factors;
  }

  ValueId product(ValueId x) {
    if (s_.between(0, 3) == 0) return s_.dense(x, size(x, 3));
    const int64_t kernel = 2 * s_.between(0, 1) + 1;
    op::Weights weights = s_.weights({size(x, 1), size(x, 1), kernel, kernel});
    if (rounds_ && s_.between(0, 1) == 0) weights.given_format = Format::integer(-8, 7, {0.5F}, {s_.between(0, 1)});
    return s_.convolve(x, weights, kernel / 2);
  }

  ValueId movement(ValueId x) {
    const std::vector<std::vector<int>> orders{{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 1, 3, 2}};
    const Shape shape = s_.graph.shape(x);
    switch (s_.between(0, 6)) {
      case 0:
        return s_.pad(x, s_.between(1, 3), s_.between(0, 1), s_.between(0, 1), s_.between(0, 3) == 0 ? 0.75F : 0);
      case 1:
        return s_.reshape(x, {shape[0], shape[1], shape[3], shape[2]});
      case 2:
        return s_.max_pool(x, std::min<int64_t>({2, shape[2], shape[3]}));
      case 3:
        return s_.layer("concat", op::Concat{s_.between(1, 3)}, {x, same_shape_as(x)});
      default:
        return s_.transpose(x, orders[s_.between(0, 2)]);
    }
  }

  ValueId arithmetic(ValueId x) {
    const int axis = s_.between(0, 2) > 0 ? 1 : 3;
    const int form = s_.between(0, 3);
    if (form == 0) return s_.batch_norm(x, powers_of_two(size(x, axis), false), axis);
    if (form == 1) return s_.combine(s_.between(0, 3) > 0 ? Add : Subtract, x, same_shape_as(x));
    Shape shape(4 - axis, 1);
    if (form == 2) shape[0] = size(x, axis);
    const ValueId constant = s_.graph.add_constant({shape, powers_of_two(shape[0], false)});
    const auto kind = std::array{Add, Subtract, Multiply, Divide, Min, Max, PRelu}[s_.between(0, 6)];
    return kind != Divide && s_.between(0, 2) == 0 ? s_.combine(kind, constant, x) : s_.combine(kind, x, constant);
  }

  ValueId function(ValueId x) {
    const int form = s_.between(0, 4);
    if (form == 0) return s_.activate(x, {Activation::Kind::Clamp, 0, static_cast<float>(s_.between(1, 2))});
    if (!rounds_) {
      const ValueId gate = s_.activate(x, form % 2 == 0 ? Activation{Activation::Kind::Sigmoid}
                                                        : Activation{Activation::Kind::HardSigmoid, 1.0F / 6, 0.5F});
      return form > 2 ? s_.combine(Multiply, x, gate) : gate;
    }
    if (form == 1) return s_.binarise(x);
    const int64_t count = form == 2 ? size(x, 1) : 1;
    return s_.convert(x, Format::integer(0, 15, powers_of_two(count, true), std::vector<int32_t>(count, 6), 1));
  }

  Sketch& s_;
  bool rounds_;
  std::vector<ValueId> values_;
};

class RandomGraphsTest : public QObject {
  Q_OBJECT

  static void check_random_graphs(bool rounds) {
    size_t before = 0;
    size_t after = 0;
    for (uint32_t seed = 0; seed < 3000; ++seed) {
      Sketch sketch(seed);
      GraphGrower(sketch, rounds).grow();
      const QString names = names_in(sketch.graph);
      before += sketch.graph.layers.size();
      const QString fault = simplify_and_check(sketch);
      after += sketch.graph.layers.size();
      QVERIFY2(fault.isEmpty(),
               qPrintable(QString("seed %1: %2: %3 became %4").arg(seed).arg(fault, names, names_in(sketch.graph))));
    }
    QVERIFY(after < before);
  }

 private slots:
  void float_graphs_keep_their_outputs() { check_random_graphs(false); }
  void quantised_graphs_keep_their_outputs() { check_random_graphs(true); }
};

LAYERSCOPE_TEST(RandomGraphsTest)

}  // namespace layerscope::testing

#include "random_graphs_test.moc"
