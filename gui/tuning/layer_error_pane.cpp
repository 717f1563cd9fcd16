#include "gui/tuning/layer_error_pane.h"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>

#include "engine/quantize/activation_format.h"
#include "engine/report/text.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/tuning/difference_maps.h"
#include "gui/tuning/range_histogram.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

/// Over all channels.
ValueRange covered_range(const Format& format) {
  ValueRange covered;
  for (size_t channel = 0; channel < format.scales.size(); ++channel) {
    const ValueRange own = range_of(format, channel);
    covered = {std::min(covered.low, own.low), std::max(covered.high, own.high)};
  }
  return covered;
}

}  // namespace

LayerErrorPane::LayerErrorPane(Workbench& workbench)
    : workbench_(workbench),
      figures_(named<LineLabel>(
          "Layer error", "Of the layer's output on the latest compared frame, with the errors of earlier layers.")),
      range_text_(named<LineLabel>("Range")),
      histogram_(new RangeHistogram),
      method_(named<QComboBox>("Range method", "How the ranges of all tensors are chosen.")),
      forget_(named<QPushButton>("Reset range", "Forgets the range that was set by hand.")),
      worst_first_(named<QCheckBox>("Worst channels first")),
      maps_(new DifferenceMaps) {
  method_->addItems({"Least error", "Min and max", "Percentile"});
  forget_->setText("Reset range");
  worst_first_->setText("Worst first");
  worst_first_->setChecked(true);
  histogram_->setFixedHeight(130);
  QVBoxLayout* column = pane_column(this);
  column->addWidget(figures_);
  column->addWidget(range_text_);
  column->addWidget(histogram_);
  column->addLayout(row_of({method_, forget_, nullptr, worst_first_}));
  column->addWidget(maps_, 1);

  const auto change = [this](const QString& what, const std::function<void(Recipe&)>& edit) {
    Recipe recipe = workbench_.history().current().recipe;
    edit(recipe);
    workbench_.apply_recipe(what, std::move(recipe));
  };
  histogram_->on_range_set = [this, change](ValueRange range) {
    change("range", [&](Recipe& recipe) { recipe.ranges[tensor_key()] = range; });
  };
  connect(forget_, &QPushButton::clicked, this,
          [this, change] { change("range", [&](Recipe& recipe) { recipe.ranges.erase(tensor_key()); }); });
  connect(method_, &QComboBox::activated, this, [change](int index) {
    change("range method", [&](Recipe& recipe) { recipe.range_method = static_cast<RangeMethod>(index); });
  });
  connect(worst_first_, &QCheckBox::toggled, this, [this] {
    shown_.reset();
    show_comparison();
  });
  connect(&workbench, &Workbench::plan_changed, this, &LayerErrorPane::show_range);
  connect(&workbench, &Workbench::selection_changed, this, &LayerErrorPane::show_range);
  connect(&workbench, &Workbench::selection_changed, this, &LayerErrorPane::show_comparison);
  connect(&workbench, &Workbench::snapshot_changed, this, &LayerErrorPane::show_comparison);
}

void LayerErrorPane::showEvent(QShowEvent* /*event*/) {
  show_range();
  show_comparison();
}

std::string LayerErrorPane::tensor_key() const {
  const auto& plan = workbench_.snapshot().plan;
  const int layer = workbench_.shown_layer();
  if (!plan || layer < 0 || layer >= std::ssize(plan->layers)) return {};
  return tensor_keys(plan->model->graph)[plan->model->graph.layers[layer].outputs[0]];
}

void LayerErrorPane::show_range() {
  if (!isVisible()) return;
  const auto& plan = workbench_.snapshot().plan;
  const std::string key = tensor_key();
  method_->setEnabled(plan != nullptr);
  if (plan) method_->setCurrentIndex(static_cast<int>(plan->recipe.range_method));
  const bool by_hand = plan && plan->recipe.ranges.contains(key);
  forget_->setEnabled(by_hand);
  range_text_->show_text({});
  if (key.empty()) return histogram_->show_hint("Select a layer to see its values and their range.");
  const auto& calibration = plan->recipe.calibration;
  if (!calibration || !calibration->tensors.contains(key))
    return histogram_->show_hint("The histogram comes with the ranges.");

  const Format& format = plan->layers[workbench_.shown_layer()].output_format;
  const bool has_range = format.encoding == Encoding::Integer;
  histogram_->show_values(calibration->tensors.at(key),
                          has_range ? std::optional(covered_range(format)) : std::nullopt);
  QString text = "Output in " + from_utf8(to_string(format));
  if (has_range)
    text += by_hand ? ", with a range set by hand"
                    : (format.per_channel() ? ", with a scale for each channel" : ", with one scale");
  range_text_->show_text(text);
}

void LayerErrorPane::show_comparison() {
  if (!isVisible()) return;
  const Snapshot& snapshot = workbench_.snapshot();
  const int layer = workbench_.shown_layer();
  const auto& comparison = snapshot.comparison;
  if (layer < 0 || !comparison || comparison->exact.layer != layer) {
    shown_.reset();
    figures_->show_text({});
    return maps_->show_hint(layer < 0 ? "Its maps show here in fp32, quantised, and as their difference."
                                      : "Comparing with fp32…");
  }
  if (std::exchange(shown_, comparison) == comparison) return;
  figures_->show_text(QString("%1: SQNR %2, cosine %3, %4% clipped")
                          .arg(from_utf8(snapshot.model->graph.layers[layer].name),
                               from_utf8(sqnr_text(comparison->sqnr_db)), QString::number(comparison->cosine, 'f', 4),
                               QString::number(100 * comparison->clipped_share, 'f', 2)));
  maps_->show_comparison(comparison, worst_first_->isChecked());
}

}  // namespace layerscope::gui
