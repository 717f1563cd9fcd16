#include "gui/accelerator/summary_pane.h"

#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "engine/report/simulation_table.h"
#include "engine/workflow/stepping.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

ArraySummaryPane::ArraySummaryPane(Workbench& workbench)
    : SimulationPane(workbench),
      facts_(new QFormLayout),
      step_(named<QPushButton>("Check cycle by cycle",
                               "Moves a sample's values through the simulated cores, and compares the results with "
                               "the engine and the cycles with the closed form")),
      stepped_(hint_label()),
      job_(workbench.jobs()) {
  step_->setText(step_->objectName());
  name_widget(stepped_, "Stepped result");
  connect(step_, &QPushButton::clicked, this, &ArraySummaryPane::step);
  connect(&workbench, &Workbench::simulation_changed, this, [this] {
    job_.cancel();
    stepped_->clear();
  });
  facts_->setVerticalSpacing(2);
  auto* content = new QWidget;
  QVBoxLayout* inner = pane_column(content);
  inner->addLayout(row_of({step_, nullptr}));
  inner->addWidget(stepped_);
  inner->addLayout(facts_);
  inner->addStretch();
  pane_column(this)->addWidget(scrolling(content));
}

void ArraySummaryPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  auto facts = simulation_facts(*simulation);
  facts.insert(facts.begin(), {{"Verdict", verdict(*simulation)}, {"Target", to_string(simulation->target)}});
  show_facts(facts);
  step_->setEnabled(true);
}

void ArraySummaryPane::show_nothing(const QString& why) {
  show_facts({{"", why.toStdString()}});
  step_->setEnabled(false);
}

void ArraySummaryPane::show_facts(const std::vector<std::pair<std::string, std::string>>& facts) {
  while (facts_->rowCount() > 0) facts_->removeRow(0);
  for (const auto& [name, text] : facts) {
    QLabel* title = hint_label(from_utf8(name));
    title->setWordWrap(false);
    title->setAlignment(Qt::AlignTop);
    QLabel* value = plain_label(from_utf8(text));
    value->setWordWrap(true);
    value->setAlignment(Qt::AlignTop);
    value->setTextInteractionFlags(Qt::TextSelectableByMouse);
    facts_->addRow(title, value);
  }
}

void ArraySummaryPane::step() {
  const std::shared_ptr<const Simulation> simulation = workbench().simulation();
  if (!simulation) return;
  job_.start(
      "Stepping",
      [simulation, setup = workbench().setup(), engine = workbench().engine()](const Progress& progress) {
        return step_model(setup, engine, *simulation, progress);
      },
      [this](const SteppedRun& run) { stepped_->setText(from_utf8(summary_of(run))); });
}

}  // namespace layerscope::gui
