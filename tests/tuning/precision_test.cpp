#include "engine/quantize/recipe.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class PrecisionTest : public QObject {
  Q_OBJECT

 private slots:
  void reads_back_what_it_writes() {
    for (const char* text :
         {"fp32", "bf16", "fx16", "binary", "int24", "w4a6", "int4/fp16", "int8:pow2", "w8a6:winograd",
          "fx16:headroom=0", "fx16:wfrac=12:afrac=-1:shift=9:headroom=3", "int7:pow2:winograd"}) {
      QCOMPARE(to_string(parse_precision(text)), text);
    }
    QVERIFY(parse_precision(" W8 A8") == parse_precision("int8"));
  }

  void names_what_is_wrong() {
    for (const char* text : {"", "int0", "int33", "w4", "int8:", "int8:shift=x"})
      VERIFY_REFUSED(parse_precision(text), "is not a precision");
    VERIFY_REFUSED(parse_precision("fp16:pow2"), "floating-point");
    VERIFY_REFUSED(parse_precision("int8:headroom=2"), "headroom is for fx16");
    VERIFY_REFUSED(parse_precision("fx16:headroom=15"), "from 0 to 14");
    VERIFY_REFUSED(parse_precision("int12:winograd"), "up to 8 bits");
  }

  void keeps_both_ends_of_a_narrow_network_at_eight_bits() {
    const Subject subject;
    const auto plan = Planner(subject.model).plan(subject.at("int3").recipe);
    const auto used = [&](const char* layer) { return to_string(plan->layers[subject.index_of(layer)].precision); };
    QCOMPARE(used("first"), "int8");
    QCOMPARE(used("second"), "int3");
    QCOMPARE(used("third"), "int3");
    QCOMPARE(used("last"), "int8");
  }
};

LAYERSCOPE_TEST(PrecisionTest)

}  // namespace layerscope::testing

#include "precision_test.moc"
