#include "engine/conformance/cases.h"
#include "tests/conformance/device_conformance.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {

class OpenclTest : public QObject {
  Q_OBJECT

 private slots:
  void agrees_data() {
    QTest::addColumn<int>("cases");
    for (const CaseKind& kind : all_cases()) QTest::newRow(kind.name) << kind.count / 8 + 1;
  }

  void agrees() {
    QFETCH(int, cases);
    verify_on_device(QTest::currentDataTag(), cases);
  }
};

LAYERSCOPE_TEST(OpenclTest)

}  // namespace layerscope::conformance

#include "opencl_test.moc"
