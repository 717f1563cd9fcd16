#include "tests/conformance/device_conformance.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {

/// As on a GPU that has small work-groups and does not round its divisions correctly. The setting is read when the
/// driver starts, so this suite needs a process of its own.
class OpenclPlainTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { qputenv("LAYERSCOPE_OPENCL_PLAIN", "1"); }

  void divides_and_takes_roots_to_the_bit() {
    for (const char* kind : {"elementwise", "activate", "convert"}) verify_on_device(kind, 400);
  }

  void shares_work_among_fewer_items() { verify_on_device("reduce", 60); }
};

LAYERSCOPE_TEST(OpenclPlainTest)

}  // namespace layerscope::conformance

#include "opencl_plain_test.moc"
