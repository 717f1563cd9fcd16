#include "gui/tuning/search_pane.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <cmath>
#include <map>

#include "engine/report/text.h"
#include "engine/simulate/target_file.h"
#include "gui/charts/xy_chart.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/tuning/refiner.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

/// An exact recipe has no SQNR to draw, so it stands at this.
constexpr double kHighestDrawnSqnr = 80;

QString point_text(const FrontPoint& point, const Objective& objective) {
  QString text = from_utf8(objective.text(point.cost) + ", " + sqnr_text(point.divergence.sqnr_db()));
  if (point.drop) text += QString(", about %1 points").arg(*point.drop, 0, 'f', 2);
  return text + (point.confirmed ? " (confirmed)" : " (predicted)");
}

}  // namespace

SearchPane::SearchPane(Workbench& workbench)
    : workbench_(workbench),
      job_(workbench.jobs()),
      budget_(named<QDoubleSpinBox>(
          "Budget", "Points of top-1 that a classifier may lose; for other models, the least SQNR of the outputs.")),
      objective_(named<QComboBox>("Objective", "Cycles are simulated on the target of the Accelerator layout.")),
      formats_(named<QLineEdit>("Formats", "The only precisions that layers may take, such as: int8, fp16")),
      memory_(named<QDoubleSpinBox>("Activation memory", "The most that activations may take at once.")),
      start_(named<QPushButton>("Tune",
                                "Searches on the samples that the ranges came from. Pinned layers stay as they are.")),
      chart_(new XyChart("Front")),
      summary_(named<LineLabel>("Search result")) {
  new Refiner(workbench, this);
  objective_->addItems({"Least latency", "Least size", "Fewest cycles"});
  formats_->setPlaceholderText("Any precision");
  memory_->setRange(0, 1e5);
  memory_->setSuffix(" MB");
  memory_->setSpecialValueText("Any memory");
  start_->setText("Tune");
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({budget_, objective_, nullptr, start_}));
  column->addLayout(row_of({formats_, memory_}));
  column->addWidget(chart_, 1);
  column->addWidget(summary_);

  // The first series has every point.
  chart_->on_click = [this](int series, int point) {
    const QPolygonF& all = chart_->series()[0].points;
    if (const qsizetype index = all.indexOf(chart_->series()[series].points[point]); index >= 0) apply_point(index);
  };
  connect(start_, &QPushButton::clicked, this, [this] { job_.running() ? job_.cancel() : start(); });
  connect(&job_, &Job::changed, this, [this] {
    start_->setText(job_.running() ? "Cancel" : "Tune");
    show_front();
  });
  connect(&workbench, &Workbench::model_changed, this, &SearchPane::follow_model);
  connect(&workbench, &Workbench::history_changed, this, &SearchPane::show_front);
  follow_model();
}

bool SearchPane::is_classifier() const {
  const auto& model = workbench_.snapshot().model;
  return !model || class_count(*model) > 0;
}

void SearchPane::follow_model() {
  const bool classifier = is_classifier();
  budget_->setPrefix(classifier ? "Drop ≤ " : "SQNR ≥ ");
  budget_->setSuffix(classifier ? " points" : " dB");
  budget_->setDecimals(1);
  budget_->setRange(0, 100);
  budget_->setSingleStep(classifier ? 0.5 : 1);
  budget_->setValue(classifier ? 1 : 30);
  result_.reset();
  samples_ = {};
  show_front();
}

TuneOptions SearchPane::options() const {
  TuneOptions options{.objective = {static_cast<Objective::Kind>(objective_->currentIndex())},
                      .most_activation_bytes = std::llround(memory_->value() * 1e6)};
  (is_classifier() ? options.max_drop : options.min_sqnr_db) = budget_->value();
  if (options.objective.kind == Objective::Kind::Cycles) {
    options.objective.target =
        open_target(workbench_.target().isEmpty() ? kDefaultTarget : workbench_.target().toStdString());
  }
  for (const QString& format : formats_->text().split(QRegularExpression(R"([\s,;]+)"), Qt::SkipEmptyParts)) {
    options.precisions.push_back(parse_precision(format.toStdString()));
  }
  return options;
}

void SearchPane::start() {
  workbench_.attempt([this] {
    const Setup setup = workbench_.settled_setup();
    const TuneOptions asked = options();
    const bool again = result_ && result_->front[0].recipe.calibration == setup.recipe.calibration;
    job_.start(
        "Tuning",
        [setup, asked, known = again ? samples_ : SampleSet(), engine = workbench_.engine()](const Progress& progress) {
          const SampleSet samples =
              known.samples.empty() ? samples_behind(*setup.model, setup.recipe, {}, progress) : known;
          return std::pair(samples, tune(setup, samples, asked, engine, progress));
        },
        [this, asked, preprocessing = setup.model->preprocessing](const std::pair<SampleSet, TuneResult>& found) {
          searched_ = asked;
          samples_ = found.first;
          result_ = found.second;
          preprocessing_ = preprocessing;
          apply_point(result_->chosen);
          show_front();
        });
  });
}

void SearchPane::apply_point(size_t index) {
  workbench_.attempt([&] {
    if (preprocessing_ != workbench_.history().current().preprocessing)
      refuse("The preprocessing has changed since this search. Tune again");
    workbench_.apply_recipe("tuning", result_->front[index].recipe);
  });
}

void SearchPane::show_front() {
  if (job_.running()) return chart_->show_hint("Searching: " + job_.status().activity.toLower() + "…");
  if (!result_) {
    summary_->show_text({});
    return chart_->show_hint("Calibrate on your own pictures, then tune. A click on a point of the front applies it.");
  }
  const Objective& objective = searched_.objective;
  const bool by_drop = searched_.max_drop.has_value();
  const double budget = by_drop ? *searched_.max_drop : *searched_.min_sqnr_db;
  const QColor colour =
      tone_colour(objective.kind == Objective::Kind::Cycles ? Tone::Simulated : Tone::Measured, palette());
  Series line{{}, Series::Style::Line, muted_colour(palette())};
  Series predicted{"Predicted", Series::Style::Points, muted_colour(palette())};
  Series confirmed{"Confirmed", Series::Style::Points, colour};
  std::map<Series*, QStringList> notes;
  for (const FrontPoint& point : result_->front) {
    Series& kind = point.confirmed ? confirmed : predicted;
    if (point.recipe.layers == workbench_.history().current().recipe.layers)
      kind.ringed.push_back(static_cast<int>(kind.points.size()));
    for (Series* series : {&line, &kind}) {
      series->points << QPointF(point.cost,
                                by_drop ? *point.drop : std::min(point.divergence.sqnr_db(), kHighestDrawnSqnr));
      notes[series] << point_text(point, objective);
    }
  }
  for (const auto& [series, texts] : notes) series->note = listed_notes(texts);
  Series limit{"Budget", Series::Style::Dashes, tone_colour(Tone::Warning, palette())};
  limit.points << QPointF(line.points.front().x(), budget) << QPointF(line.points.back().x(), budget);

  Axis cost{from_utf8(objective.name() + ", on " + samples_.source)};
  cost.format = [objective](double value) { return from_utf8(objective.text(value)); };
  const Axis accuracy{.title = by_drop ? "estimated drop, points" : "output SQNR, dB", .from_zero = by_drop};
  chart_->show_series(cost, accuracy, {line, predicted, confirmed, limit});
  summary_->show_text(from_utf8("Best " + objective.text(result_->front[result_->chosen].cost) + "; int8 " +
                                objective.text(result_->int8_cost) + "; as in the file " +
                                objective.text(result_->file_cost)));
}

}  // namespace layerscope::gui
