#include <algorithm>
#include <set>

#include "engine/conformance/cases.h"
#include "engine/conformance/suite.h"
#include "engine/platform/machine.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {

class ConformanceTest : public QObject {
  Q_OBJECT

 private slots:
  void finds_a_build_for_every_instruction_set() {
    QCOMPARE(std::ranges::count(plugins_, "cpu", &Plugin::name), supported_instruction_sets().size());
  }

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
    QTest::addColumn<QString>("kind");
    for (const CaseKind& kind : all_cases()) QTest::newRow(kind.name) << kind.name;
  }

  /// A failure starts with the options that make layerscope-conformance repeat it.
  void agrees() {
    QFETCH(QString, kind);
    const std::vector<Verdict> verdicts = check_plugins(plugins_, {.kind = kind.toStdString()});
    for (const Verdict& verdict : verdicts) {
      for (const std::string& failure : verdict.kinds[0].failures) {
        qWarning("%s %s", verdict.plugin.c_str(), failure.c_str());
      }
    }
    QVERIFY(std::ranges::all_of(verdicts, &Verdict::passed));
    const Tally& tally = verdicts[0].kinds[0];
    QVERIFY2(tally.telling * 3 >= tally.offered * 2, "too many outputs are constant or saturated");
  }

 private:
  const std::vector<Plugin> plugins_ = installed_plugins();
};

LAYERSCOPE_TEST(ConformanceTest)

}  // namespace layerscope::conformance

#include "conformance_test.moc"
