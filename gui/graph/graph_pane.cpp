#include "gui/graph/graph_pane.h"

#include <QComboBox>
#include <QLabel>
#include <QToolButton>

#include "engine/report/rows.h"
#include "engine/report/text.h"
#include "engine/simulate/simulation.h"
#include "gui/charts/plot.h"
#include "gui/graph/graph_view.h"
#include "gui/state/workbench.h"
#include "gui/style/error_scale.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

enum class Colouring { Latency, Error, Precision, ArrayUse };

/// Text stays readable on fills up to this strength.
constexpr double kStrongestFill = 0.6;

class FigureMaker {
 public:
  FigureMaker(const Workbench& workbench, const std::vector<const Row*>& rows, QPalette palette)
      : workbench_(workbench), palette_(std::move(palette)) {
    for (const Row* row : rows) longest_ms_ = std::max(longest_ms_, row->latency.median_ms);
  }

  BoxFigure figure(const Row& row, Colouring colouring) const {
    const auto& simulation = workbench_.simulation();
    if (colouring == Colouring::Precision) return precision(row);
    if (colouring == Colouring::Latency && row.latency.runs > 0) return latency(row);
    if (colouring == Colouring::Error && row.sqnr_db) return error(row, *row.sqnr_db);
    if (colouring == Colouring::ArrayUse && simulation && simulation->layers[row.layer].cycles > 0) {
      const double use = simulation->layers[row.layer].utilization;
      return shaded(from_utf8(percent_text(use)), Tone::Simulated, use);
    }
    return shaded(colouring == Colouring::Latency && !row.timed_with.empty() ? "fused" : "", Tone::Measured, 0);
  }

  QString legend(Colouring colouring) const {
    if (colouring == Colouring::Latency) return "The deepest blue is " + from_utf8(milliseconds_text(longest_ms_));
    if (colouring == Colouring::Error)
      return QString("Red is below %1 dB, amber below %2 dB; the paler, the less error")
          .arg(kRuinedDb)
          .arg(kDoubtfulDb);
    if (colouring == Colouring::Precision) return "One colour each for 32, up to 16, up to 8, up to 4 bits and 1 bit";
    return "The deepest purple is an array that is always busy";
  }

 private:
  BoxFigure shaded(const QString& text, Tone tone, double share) const {
    return {text, tone_fill(tone, palette_, kStrongestFill * qBound(0.0, share, 1.0))};
  }

  BoxFigure latency(const Row& row) const {
    QString text = from_utf8(milliseconds_text(row.latency.median_ms));
    if (const auto before_ms = baseline_median_ms(workbench_.baseline(), row)) {
      text += ' ' + change_text(row.latency.median_ms, *before_ms);
    }
    return shaded(text, Tone::Measured, row.latency.median_ms / longest_ms_);
  }

  BoxFigure error(const Row& row, double sqnr_db) const {
    QString text = from_utf8(sqnr_text(sqnr_db));
    if (const auto& baseline = workbench_.baseline(); baseline && baseline->row_sqnr_db.contains(row.name)) {
      text += QString(", was %1").arg(baseline->row_sqnr_db.at(row.name), 0, 'f', 1);
    }
    return shaded(text, error_tone(sqnr_db), error_share(sqnr_db));
  }

  BoxFigure precision(const Row& row) const {
    const Precision& used = workbench_.snapshot().plan->layers[row.layer].precision;
    const int bits = std::min(used.weights.bits, used.activations.bits);
    QColor fill = series_colour((bits <= 16) + (bits <= 8) + (bits <= 4) + 2 * (bits == 1));
    fill.setAlphaF(bits > 16 ? 0.15F : 0.45F);
    return {from_utf8(row.precision), fill};
  }

  const Workbench& workbench_;
  QPalette palette_;
  double longest_ms_ = 0;
};

}  // namespace

GraphPane::GraphPane(Workbench& workbench)
    : workbench_(workbench),
      colouring_(named<QComboBox>("Colour by", "The stronger the colour, the larger the time, error or use.")),
      view_(new GraphView(workbench)),
      legend_(named<LineLabel>("Graph legend")) {
  colouring_->addItems({"Latency", "Error", "Precision", "Array use (simulated)"});
  legend_->setForegroundRole(QPalette::PlaceholderText);
  const auto button = [this](const QString& text, const QString& name, const std::function<void()>& run) {
    auto* made = named<QToolButton>(name, name + ". Ctrl+wheel zooms too, and dragging moves the graph.");
    made->setText(text);
    connect(made, &QToolButton::clicked, this, run);
    return made;
  };
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({plain_label("Colour by"), colouring_, nullptr,
                            button("−", "Zoom out", [this] { view_->zoom_by(1 / 1.3); }),
                            button("+", "Zoom in", [this] { view_->zoom_by(1.3); }),
                            button("Fit", "Show the whole network", [this] { view_->zoom_to_fit(); })}));
  column->addWidget(view_, 1);
  column->addWidget(legend_);
  connect(colouring_, &QComboBox::currentIndexChanged, this, &GraphPane::show_figures);
  connect(&workbench, &Workbench::figures_changed, this, &GraphPane::show_figures);
  connect(&workbench, &Workbench::baseline_changed, view_->viewport(), qOverload<>(&QWidget::update));
  connect(&workbench, &Workbench::simulation_changed, view_->viewport(), qOverload<>(&QWidget::update));
}

void GraphPane::showEvent(QShowEvent* /*event*/) { show_figures(); }

void GraphPane::show_figures() {
  const Snapshot& snapshot = workbench_.snapshot();
  if (!snapshot.plan || !isVisible()) return;
  const auto rows = workbench_.rows();
  std::vector<const Row*> of_layer;
  for (const Row& row : *rows) {
    if (row.layer >= 0) of_layer.push_back(&row);
  }
  const FigureMaker maker(workbench_, of_layer, palette());
  const auto colouring = static_cast<Colouring>(colouring_->currentIndex());
  legend_->show_text(maker.legend(colouring));
  view_->show_figures(
      [maker, rows, of_layer, colouring](int layer) { return maker.figure(*of_layer[layer], colouring); });
}

}  // namespace layerscope::gui
