#pragma once

#include <rapidcheck.h>

#include <QTest>
#include <functional>
#include <memory>
#include <string>

#include "engine/graph/error.h"

namespace layerscope::testing {

using SuiteFactory = std::function<std::unique_ptr<QObject>()>;
using ApplicationFactory = std::function<std::unique_ptr<QCoreApplication>(int&, char**)>;

bool register_suite(const char* source_file, SuiteFactory factory);

/// Replaces the QCoreApplication that a test program starts, for suites that need widgets.
bool use_application(ApplicationFactory factory);

/// The message with which `action` is refused; empty if it succeeds.
template <typename Action>
QString refusal_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return QString::fromStdString(error.what());
  }
  return {};
}

}  // namespace layerscope::testing

/// Registers a QtTest class under its file's stem: `test_graph shape_rules_test [QtTest options]` runs it.
#define LAYERSCOPE_TEST(Suite)           \
  static const bool registered_##Suite = \
      ::layerscope::testing::register_suite(__FILE__, [] { return std::make_unique<Suite>(); });

/// Fails unless the statement throws an Error whose message contains `cause`.
#define VERIFY_REFUSED(statement, cause)                                                            \
  do {                                                                                              \
    const QString refusal = ::layerscope::testing::refusal_of([&] { statement; });                  \
    QVERIFY2(refusal.contains(cause), qPrintable(refusal.isEmpty() ? "was not refused" : refusal)); \
  } while (false)
