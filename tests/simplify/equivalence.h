#pragma once

#include <QString>
#include <QTest>

#include "tests/support/sketch/sketch.h"

namespace layerscope::testing {

/// Simplifies the sketch's graph in place and says what went wrong: other outputs than before, an order that cannot
/// run, something unused, or a lost name. Empty if nothing did.
QString simplify_and_check(Sketch& sketch);

/// The layers' names, with spaces between.
QString names_in(const Graph& graph);

template <typename Op>
const Op& operation_at(const Graph& graph, size_t layer) {
  return std::get<Op>(graph.layers.at(layer).operation);
}

inline const Format& output_format_at(const Graph& graph, size_t layer) {
  return graph.values[graph.layers.at(layer).outputs[0]].given_format;
}

}  // namespace layerscope::testing

/// Makes `result` an output; the graph must then simplify, without changing its meaning, to layers of these names.
#define VERIFY_SIMPLIFIES_TO(sketch, result, names)                     \
  do {                                                                  \
    (sketch).output(result);                                            \
    QCOMPARE(::layerscope::testing::simplify_and_check(sketch), "");    \
    QCOMPARE(::layerscope::testing::names_in((sketch).graph), (names)); \
  } while (false)
