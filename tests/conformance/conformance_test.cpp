#include <unistd.h>

#include <csignal>
#include <set>

#include "engine/platform/machine.h"
#include "tests/conformance/cases.h"
#include "tests/conformance/compare.h"
#include "tests/conformance/harness.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {
namespace {

constexpr int kMostFailuresShown = 8;

std::vector<CaseKind> all_cases() {
  std::vector<CaseKind> kinds;
  for (const auto& group : {window_cases(), matrix_cases(), arithmetic_cases(), movement_cases()}) {
    kinds.insert(kinds.end(), group.begin(), group.end());
  }
  return kinds;
}

/// What is running, for when a kernel touches a guard page.
std::string running_case;

void report_crash(int signal) {
  std::ignore = write(STDERR_FILENO, running_case.data(), running_case.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Why the plugin's results are not the reference's; empty if they are.
std::string fault_in(const Plugin& plugin, Problem& problem, int seed) {
  try {
    const Outcome outcome = run_layers(plugin, problem, seed + 1);
    const ls_layer& last = problem.layers.back();
    for (int index = 0; index < last.output_count; ++index) {
      const std::string found = disagreement(problem, last.outputs[index], outcome.elements[last.outputs[index]]);
      if (!found.empty()) return outcome.kernels + ": output " + std::to_string(index) + ": " + found;
    }
    return {};
  } catch (const Error& error) {
    return plugin.label() + ": " + error.what();
  }
}

}  // namespace

class ConformanceTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(signal, report_crash);
  }

  void finds_a_build_for_every_instruction_set() { QCOMPARE(plugins_.size(), supported_instruction_sets().size() + 1); }

  void has_cases_for_every_operation() {
    std::set<ls_operation> covered;
    for (const CaseKind& kind : all_cases()) {
      Generator generator(0);
      kind.generate(generator);
      for (const ls_layer& layer : generator.problem.layers) covered.insert(layer.operation);
    }
    QCOMPARE(covered.size(), LS_RECURRENT + 1);
  }

  void agrees_data() {
    QTest::addColumn<int>("kind_index");
    int index = 0;
    for (const CaseKind& kind : all_cases()) QTest::newRow(kind.name) << index++;
  }

  /// LAYERSCOPE_SEED gives the first seed, and LAYERSCOPE_SEEDS how many to try: one, if only the first is given.
  void agrees() {
    QFETCH(int, kind_index);
    const CaseKind kind = all_cases()[kind_index];
    const int first = qEnvironmentVariableIntValue("LAYERSCOPE_SEED");
    int count = qEnvironmentVariableIntValue("LAYERSCOPE_SEEDS");
    if (count == 0) count = qEnvironmentVariableIsSet("LAYERSCOPE_SEED") ? 1 : kind.count;

    int failures = 0;
    int telling = 0;
    for (int seed = first; seed < first + count; ++seed) {
      const std::string command =
          "LAYERSCOPE_SEED=" + std::to_string(seed) + " test_conformance conformance_test agrees:" + kind.name;
      running_case = command + "  # crashed while the reference ran\n";
      Generator generator(seed);
      kind.generate(generator);
      Problem& problem = generator.problem;
      telling += is_telling(problem, problem.layers.back().outputs[0]) ? 1 : 0;
      const std::string reproducer = command + "  # " + describe(problem) + " | ";
      for (const Plugin& plugin : plugins_) {
        running_case = reproducer + plugin.label() + " crashed\n";
        const std::string fault = fault_in(plugin, problem, seed);
        if (!fault.empty() && ++failures <= kMostFailuresShown) qWarning("%s%s", reproducer.c_str(), fault.c_str());
      }
    }
    QCOMPARE(failures, 0);
    if (count >= kind.count) QVERIFY2(telling * 3 >= count * 2, "too many outputs are constant or saturated");
  }

 private:
  const std::vector<Plugin> plugins_ = installed_plugins();
};

LAYERSCOPE_TEST(ConformanceTest)

}  // namespace layerscope::conformance

#include "conformance_test.moc"
