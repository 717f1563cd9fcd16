#include <QTemporaryDir>
#include <random>

#include "tests/fuzz/parsers/parsers.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

/// A quick, seeded stand-in for `./run check fuzz`.
class MutationTest : public QObject {
  Q_OBJECT

  static std::string mutated(std::string bytes, std::mt19937& random) {
    const size_t place = random() % bytes.size();
    switch (random() % 4) {
      case 0:
        return bytes.substr(0, place);
      case 1:
        return bytes.erase(place, 1 + random() % 8);
      case 2:
        return bytes.replace(place, 1, 1, bytes[random() % bytes.size()]);
      default:
        return bytes.replace(place, 1, 1, static_cast<char>(random()));
    }
  }

 private slots:
  void damaged_files_are_read_or_refused_data() {
    QTest::addColumn<int>("index");
    int index = 0;
    for (const Parser& parser : parsers()) QTest::newRow(std::string(parser.name).c_str()) << index++;
  }

  void damaged_files_are_read_or_refused() {
    constexpr int kMutations = 300;
    QFETCH(int, index);
    const Parser& parser = parsers()[index];
    const QTemporaryDir directory;
    const std::filesystem::path folder = directory.path().toStdString();
    const std::vector<std::string> seeds = parser.seeds(folder / "seed");
    QVERIFY(!seeds.empty());
    for (const std::string& seed : seeds) QVERIFY2(parser.accepts(seed, folder), seed.c_str());

    std::mt19937 random(1);
    int refused = 0;
    for (int count = 0; count < kMutations; ++count) {
      const std::string& seed = seeds[random() % seeds.size()];
      refused += parser.accepts(mutated(seed, random), folder) ? 0 : 1;
    }
    QVERIFY(refused > 0);
  }
};

LAYERSCOPE_TEST(MutationTest)

}  // namespace layerscope::testing

#include "mutation_test.moc"
