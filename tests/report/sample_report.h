#pragma once

#include <QJsonDocument>
#include <cmath>

#include "engine/report/report.h"
#include "engine/simulate/simulate.h"
#include "tests/support/sketch/sketch.h"

namespace layerscope::testing {

/// Two fused convolutions between conversions, then a reshape that costs nothing.
inline Plan fused_plan() {
  Sketch s;
  s.output(s.reshape(s.convolve(s.convolve(s.input({1, 2, 4, 4}), 3), 1), {1, 16}));
  return {.model = s.model(),
          .layers = {{.weight_bytes = 54, .step = 1}, {.weight_bytes = 27, .step = 1}, {}},
          .steps = {{.name = "in", .precision = "fp32 → int8"},
                    {.name = "block", .layers = {0, 1}, .kernel = "pair", .macs = 1296, .resident_bytes = 128},
                    {.name = "out", .next_layer = 3}}};
}

inline Timings fused_timings() { return {{7, 9, 20}, {{1, 2, 20}, {4, 5, 20}, {2, 3, 20}}}; }

inline Report fused_report() {
  const Plan plan = fused_plan();
  Report report = make_report(plan, fused_timings(), std::vector<double>{INFINITY, 31.25, NAN});
  report.top = {{3, "tabby", 0.75}};
  report.simulation = simulate(plan, {.design = CoreArray{.side = 8}});
  return report;
}

inline QJsonDocument parsed(const std::string& json) {
  return QJsonDocument::fromJson(QByteArray::fromStdString(json));
}

}  // namespace layerscope::testing
