#include "engine/conformance/compare.h"

#include <cmath>

#include "engine/conformance/guarded_memory.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {

/// The conformance suite is only as good as its ability to fail.
class CompareTest : public QObject {
  Q_OBJECT

 private slots:
  void no_tolerance_means_the_same_bits() {
    Problem problem;
    const int tensor = problem.add_tensor({2}, {LS_F32}, {1, NAN});
    QCOMPARE(disagreement(problem, tensor, {1, NAN}), "");
    QVERIFY(disagreement(problem, tensor, {std::nextafter(1.0F, 2.0F), NAN})
                .starts_with("1 of 2 elements differ, first [0]"));
    problem.tolerances[tensor] = 0.1F;
    QCOMPARE(disagreement(problem, tensor, {1.05F, NAN}), "");
    QVERIFY(disagreement(problem, tensor, {NAN, 0}).starts_with("2 of 2"));
  }

  void few_codes_may_tip_over_by_one() {
    Problem problem;
    Elements codes(64, 10);
    const int tensor = problem.add_tensor({64}, problem.codes(LS_U8, 0, 255, {0.1F}, {0}), codes);
    problem.tolerances[tensor] = 1e-4F;
    codes[5] = 11;
    QCOMPARE(disagreement(problem, tensor, codes), "");
    codes[5] = 12;
    QVERIFY(disagreement(problem, tensor, codes).starts_with("1 of 64"));
    std::fill_n(codes.begin(), 32, 9);
    QVERIFY(disagreement(problem, tensor, codes).starts_with("32 of 64"));
  }

  void constant_and_saturated_results_tell_nothing() {
    Problem problem;
    const ls_format bytes = problem.codes(LS_U8, 0, 255, {1}, {0});
    QVERIFY(is_telling(problem, problem.add_tensor({5}, bytes, {0, 3, 255, 9, 3})));
    QVERIFY(!is_telling(problem, problem.add_tensor({5}, bytes, {0, 255, 255, 0, 3})));
    QVERIFY(!is_telling(problem, problem.add_tensor({5}, bytes, {3, 3, 3, 3, 3})));
  }

  void stray_writes_are_noticed() {
    for (const int offset : {-1, 100, 100 + LS_SLACK - 1}) {
      const GuardedMemory memory(100);
      QCOMPARE(reinterpret_cast<uintptr_t>(memory.data()) % LS_ALIGNMENT, 0U);
      std::fill_n(memory.data(), 100, 0);
      QVERIFY(memory.margins_are_intact());
      memory.data()[offset] = 0;
      QVERIFY(!memory.margins_are_intact());
    }
  }
};

LAYERSCOPE_TEST(CompareTest)

}  // namespace layerscope::conformance

#include "compare_test.moc"
