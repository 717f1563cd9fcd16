#include "gui/accelerator/sweep_pane.h"

#include <QComboBox>
#include <QLabel>
#include <cmath>

#include "engine/simulate/settings.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "gui/charts/xy_chart.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

SweepPane::SweepPane(Workbench& workbench)
    : SimulationPane(workbench),
      along_(named<QComboBox>("Sweep along", "The setting on the horizontal axis")),
      lines_(named<QComboBox>("Sweep lines", "The setting that differs from line to line")),
      chart_(new XyChart("Sweep")),
      job_(workbench.jobs()) {
  for (QComboBox* box : {along_, lines_}) {
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(box, &QComboBox::activated, this, &SweepPane::start_sweep);
  }
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({along_, plain_label("by"), lines_}));
  column->addWidget(chart_, 1);
}

void SweepPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  if (std::exchange(swept_, simulation) == simulation) return;
  offer_settings(simulation->target);
  start_sweep();
}

void SweepPane::show_nothing(const QString& why) {
  job_.cancel();
  swept_.reset();
  chart_->show_hint(why);
}

void SweepPane::offer_settings(Target target) {
  if (std::exchange(kind_, target.design.index()) == target.design.index()) return;
  along_->clear();
  lines_->clear();
  for (const Setting& setting : settings_of(target)) {
    if (setting.is_number()) along_->addItem(from_utf8(setting.label), from_utf8(setting.key));
    lines_->addItem(from_utf8(setting.label), from_utf8(setting.key));
  }
  constexpr std::array<std::pair<const char*, const char*>, 3> kFirstChoices{
      {{"side", "ddr_bytes_per_cycle"}, {"rows", "dataflow"}, {"luts", "brams"}}};
  along_->setCurrentIndex(along_->findData(kFirstChoices[kind_].first));
  lines_->setCurrentIndex(lines_->findData(kFirstChoices[kind_].second));
}

void SweepPane::start_sweep() {
  if (!swept_) return;
  if (along_->currentData() == lines_->currentData()) {
    job_.cancel();
    return chart_->show_hint("Choose two different settings.");
  }
  const std::vector axes{sweep_around(swept_->target, lines_->currentData().toString().toStdString(), 2),
                         sweep_around(swept_->target, along_->currentData().toString().toStdString(), 3)};
  job_.start(
      "Sweeping",
      [simulation = swept_, axes](const Progress& progress) {
        return sweep(workloads_of(*simulation), simulation->target, axes, progress);
      },
      [this, target = swept_->target, axes](const std::vector<SweepPoint>& points) {
        show_points(target, axes, points);
      });
}

void SweepPane::show_points(Target target, const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points) {
  const Setting of_lines = setting_of(target, axes[0].key);
  const Setting along = setting_of(target, axes[1].key);
  // Each line is followed by its dots.
  std::vector<Series> series;
  std::vector<std::vector<SweepPoint>> shown;
  for (const int64_t value : axes[0].values) {
    Series dots{.style = Series::Style::Points, .colour = series_colour(static_cast<int>(shown.size()))};
    shown.emplace_back();
    QStringList notes;
    for (const SweepPoint& point : points) {
      if (point.values[0] != value || !point.fits || point.cycles == 0) continue;
      if (value == of_lines.value() && point.values[1] == along.value())
        dots.ringed = {static_cast<int>(dots.points.size())};
      const auto place = std::ranges::find(axes[1].values, point.values[1]) - axes[1].values.begin();
      dots.points += QPointF(static_cast<double>(place), point.frames_per_second);
      notes += from_utf8(concatenate(along.label, ": ", along.text_of(point.values[1]), '\n', of_lines.label, ": ",
                                     of_lines.text_of(value), '\n', point.verdict, "\nClick to take this target"));
      shown.back().push_back(point);
    }
    dots.note = listed_notes(notes);
    series.push_back({from_utf8(of_lines.text_of(value)), Series::Style::Line, dots.colour, dots.points, dots.note});
    series.push_back(std::move(dots));
  }
  if (std::ranges::none_of(points, &SweepPoint::fits)) {
    return chart_->show_hint(from_utf8("The model fits none of these targets. " + points.back().verdict));
  }
  chart_->on_click = [this, target, axes, shown](int line, int point) {
    Target chosen = target;
    for (size_t axis = 0; axis < axes.size(); ++axis)
      setting_of(chosen, axes[axis].key).set(shown[line / 2][point].values[axis]);
    workbench().set_target(from_utf8(to_json(chosen)));
  };
  // The values double from one to the next, so their places make a logarithmic axis.
  QStringList labels;
  for (const int64_t value : axes[1].values) labels += from_utf8(along.text_of(value));
  const Axis x{.title = from_utf8(along.label),
               .low = -0.3,
               .high = static_cast<double>(labels.size()) - 0.7,
               .format = [labels](double place) {
                 return place == std::floor(place) ? labels.value(static_cast<int>(place)) : QString();
               }};
  const Axis y{.title = "Frames a second", .logarithmic = true, .format = plain_number};
  chart_->show_series(x, y, std::move(series));
}

}  // namespace layerscope::gui
