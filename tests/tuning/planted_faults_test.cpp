#include "engine/load/load_model.h"
#include "engine/tune/diagnose.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

/// Each fault goes into every hidden layer of a random network and of a trained one.
class PlantedFaultsTest : public QObject {
  Q_OBJECT

  static constexpr float kGain = 1000;

  struct Filter {
    std::span<float> weights;
    float& bias;
  };

  /// Calls `change` on each filter of a convolution or dense layer.
  static void edit_filters(Layer& layer, const std::function<void(int64_t row, Filter)>& change) {
    const auto edit = [&](auto& product) {
      Tensor weights = *product.weights.tensor;
      const int64_t rows = weights.shape[0];
      const int64_t columns = std::ssize(weights.values) / rows;
      product.bias.resize(rows);
      for (int64_t row = 0; row < rows; ++row)
        change(row, {std::span(weights.values).subspan(row * columns, columns), product.bias[row]});
      product.weights.tensor = std::make_shared<const Tensor>(std::move(weights));
    };
    auto* convolution = std::get_if<op::Convolution>(&layer.operation);
    convolution != nullptr ? edit(*convolution) : edit(std::get<op::Dense>(layer.operation));
  }

  static std::vector<int> layers_with_weights(const Graph& graph) {
    std::vector<int> layers;
    for (int index = 0; index < std::ssize(graph.layers); ++index) {
      if (!weights_of(graph.layers[index].operation).empty()) layers.push_back(index);
    }
    return layers;
  }

  static void plant(const QString& fault, Filter filter, float reach) {
    for (float& weight : filter.weights) weight *= fault == "dead filter" ? 1e-7F : kGain;
    if (fault == "dead filter") filter.bias = 5 * reach;
    if (fault == "loud channel") filter.bias *= kGain;
    // It fires only on the strongest few responses.
    if (fault == "outlier") filter.bias = kGain * (filter.bias - 0.7F * reach);
  }

 private slots:
  void the_fault_comes_first_data() {
    QTest::addColumn<bool>("trained");
    QTest::addColumn<QString>("fault");
    QTest::addColumn<bool>("compensated");
    for (const bool trained : {false, true}) {
      for (const char* fault : {"none", "loud channel", "outlier", "dead filter"}) {
        for (const bool compensated : {false, true}) {
          if (compensated && fault == QString("none")) continue;
          QTest::addRow("%s, %s%s", trained ? "digits" : "random", fault, compensated ? ", compensated" : "")
              << trained << fault << compensated;
        }
      }
    }
  }

  void the_fault_comes_first() {
    QFETCH(bool, trained);
    QFETCH(QString, fault);
    QFETCH(bool, compensated);
    Subject subject;
    const Model sound = trained ? *load_model("digits") : *subject.model;
    SampleSet samples = trained ? gather_samples(sound, {}) : subject.samples(8);
    samples.samples.resize(8);
    const auto at_int8 = [&](const Model& model) {
      subject.model = std::make_shared<Model>(model);
      Setup setup = subject.at("int8", samples);
      setup.recipe.rounding = Rounding::Nearest;
      return setup;
    };
    const Setup before = at_int8(sound);
    if (fault == "none") {
      QVERIFY(!diagnose(before, samples.samples, 1).layers.at(0).model_fault);
      return;
    }

    const std::vector<int> layers = layers_with_weights(sound.graph);
    for (size_t place = 0; place + 1 < layers.size(); ++place) {
      const ValueId output = sound.graph.layers[layers[place]].outputs[0];
      const std::vector<float>& reach = before.recipe.calibration->tensors.at(tensor_keys(sound.graph)[output]).maximum;
      // The channel of middling range.
      std::vector<float> sorted = reach;
      std::ranges::sort(sorted);
      const int64_t channel = std::ranges::find(reach, sorted[sorted.size() / 2]) - reach.begin();

      Model model = sound;
      edit_filters(model.graph.layers[layers[place]], [&](int64_t row, Filter filter) {
        if (row == channel) plant(fault, filter, reach[channel]);
      });
      edit_filters(model.graph.layers[layers[place + 1]], [&](int64_t, Filter filter) {
        const size_t taps = filter.weights.size() / reach.size();
        for (float& weight : filter.weights.subspan(channel * taps, taps)) weight /= compensated ? kGain : 1;
      });
      const LayerDiagnosis first = diagnose(at_int8(model), samples.samples, 1).layers.at(0);
      QCOMPARE(first.layer, layers[place]);
      QCOMPARE(first.explanation.cause, fault == "dead filter" ? Cause::DeadChannel : Cause::OutlierRange);
      QCOMPARE(first.explanation.channel, channel);
    }
  }
};

LAYERSCOPE_TEST(PlantedFaultsTest)

}  // namespace layerscope::testing

#include "planted_faults_test.moc"
