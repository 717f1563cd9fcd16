#include "tests/support/suite.h"

#include <filesystem>
#include <iostream>
#include <map>

namespace layerscope::testing {
namespace {

std::map<std::string, SuiteFactory>& suites() {
  static std::map<std::string, SuiteFactory> by_name;
  return by_name;
}

ApplicationFactory& application_factory() {
  static ApplicationFactory factory = [](int& argc, char** argv) {
    return std::make_unique<QCoreApplication>(argc, argv);
  };
  return factory;
}

}  // namespace

bool register_suite(const char* source_file, SuiteFactory factory) {
  return suites().emplace(std::filesystem::path(source_file).stem().string(), std::move(factory)).second;
}

bool use_application(ApplicationFactory factory) {
  application_factory() = std::move(factory);
  return true;
}

}  // namespace layerscope::testing

int main(int argc, char** argv) {
  using namespace layerscope::testing;
  if (!qEnvironmentVariableIsSet("RC_PARAMS")) qputenv("RC_PARAMS", "seed=1");
  const auto application = application_factory()(argc, argv);

  QStringList arguments = QCoreApplication::arguments();
  const std::string wanted = arguments.size() > 1 ? arguments.takeAt(1).toStdString() : "";
  if (!wanted.empty() && !suites().contains(wanted)) {
    std::cerr << "No suite is registered as " << wanted << '\n';
    return 2;
  }
  int failures = 0;
  for (const auto& [name, make_suite] : suites()) {
    if (wanted.empty() || name == wanted) failures += QTest::qExec(make_suite().get(), arguments);
  }
  return failures == 0 ? 0 : 1;
}
