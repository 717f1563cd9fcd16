#include "gui/accelerator/cores_pane.h"

#include <QCheckBox>
#include <QLabel>

#include "engine/report/text.h"
#include "gui/accelerator/heat_map.h"
#include "gui/accelerator/target_choice.h"
#include "gui/charts/xy_chart.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {

CoresPane::CoresPane(Workbench& workbench)
    : SimulationPane(workbench),
      verdict_(plain_label()),
      whole_(named<QCheckBox>("Whole network", "Keeps the heat map on the whole network while a layer is selected")),
      caption_(new LineLabel),
      map_(new HeatMap),
      layers_(new XyChart("Utilisation by layer")) {
  name_widget(verdict_, "Verdict");
  verdict_->setFont(bold_font(font()));
  verdict_->setWordWrap(true);
  verdict_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  whole_->setText("Whole network");
  connect(whole_, &QCheckBox::toggled, this, &CoresPane::refresh);
  layers_->on_click = [&workbench](int /*series*/, int layer) { workbench.select({layer}); };

  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({new TargetChoice(workbench, "Target"), nullptr, whole_}));
  column->addWidget(verdict_);
  column->addWidget(caption_);
  column->addLayout(row_of({map_, layers_}), 1);
}

void CoresPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  verdict_->setText(from_utf8(verdict(*simulation) + " (simulated)"));
  verdict_->setToolTip(
      plain_tooltip(from_utf8(concatenate(to_string(simulation->target), ". ", validation_of(simulation->target)))));

  const int chosen = chosen_layer(*simulation);
  const int shown = whole_->isChecked() ? -1 : chosen;
  const ArrayUse& use = shown < 0 ? static_cast<const ArrayUse&>(*simulation) : simulation->layers[shown];
  caption_->show_text(
      from_utf8(concatenate(shown < 0 ? "Whole network" : simulation->layers[shown].name, " · ",
                            percent_text(use.utilization), " used · ", count_text(use.cycles), " cycles")));
  map_->show_cores(simulation, shown);

  Series bars{.style = Series::Style::Bars, .colour = tone_colour(Tone::Simulated, palette())};
  for (int layer = 0; layer < std::ssize(simulation->layers); ++layer) {
    bars.points += QPointF(layer + 1, 100 * simulation->layers[layer].utilization);
  }
  bars.note = [simulation](int layer) { return layer_summary(*simulation, layer); };
  if (chosen >= 0) bars.ringed = {chosen};
  layers_->show_series({"Layer", 0.5, static_cast<double>(simulation->layers.size()) + 0.5}, {"Utilisation, %", 0, 100},
                       {bars});
  layers_->show();
}

void CoresPane::show_nothing(const QString& why) {
  verdict_->clear();
  caption_->show_text({});
  map_->show_hint(why);
  layers_->hide();
}

}  // namespace layerscope::gui
