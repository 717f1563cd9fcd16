#pragma once

#include <QTest>

#include "engine/conformance/suite.h"
#include "engine/runtime/device.h"

namespace layerscope::conformance {

/// On the first OpenCL device. `layerscope-conformance opencl` runs every case.
inline void verify_on_device(const QString& kind, int cases) {
  if (installed_devices().empty()) QSKIP("No OpenCL driver is installed");
  const Tally tally = check_plugins({find_plugin("opencl")}, {.kind = kind.toStdString(), .cases = cases})[0].kinds[0];
  for (const std::string& failure : tally.failures) qWarning("%s", failure.c_str());
  QCOMPARE(tally.failed, 0);
  QCOMPARE(tally.run, kind.contains("recurrent") ? 0 : cases);
}

}  // namespace layerscope::conformance
