#include "gui/layers/ranges_row.h"

#include <QFileDialog>
#include <QMenu>
#include <QToolButton>

#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

QString ranges_text(const Snapshot& snapshot) {
  if (!snapshot.plan) return {};
  const auto& ranges = snapshot.plan->recipe.calibration;
  if (ranges) return "Ranges from " + from_utf8(ranges->source);
  return snapshot.calibrating.name.empty() ? "No ranges yet" : "Finding ranges…";
}

}  // namespace

QWidget* make_ranges_row(Workbench& workbench) {
  auto* row = new QWidget;
  auto* label = named<LineLabel>("Ranges",
                                 "Integer activations need the range of each tensor. Take it from pictures like those "
                                 "that the network will see.");
  label->setForegroundRole(QPalette::PlaceholderText);
  QToolButton* button = menu_button("Calibrate", "Finds new activation ranges");
  const auto calibrate_on = [&workbench](const QString& path) {
    if (!path.isEmpty()) workbench.calibrate_on(path);
  };
  QMenu* menu = button->menu();
  menu->addAction("On the last seconds of the stream", &workbench, &Workbench::calibrate_on_stream);
  menu->addAction("On a folder…", row, [=] { calibrate_on(QFileDialog::getExistingDirectory(row, "Calibrate on")); });
  menu->addAction("On a video, picture or array…", row,
                  [=] { calibrate_on(QFileDialog::getOpenFileName(row, "Calibrate on")); });
  menu->addAction("On the bundled samples", row, [&workbench] { workbench.calibrate_on({}); });

  row->setLayout(row_of({label, button}));
  row->layout()->setContentsMargins({});
  row->setEnabled(false);
  QObject::connect(&workbench, &Workbench::figures_changed, row, [&workbench, row, label] {
    row->setEnabled(workbench.snapshot().plan != nullptr);
    label->show_text(ranges_text(workbench.snapshot()));
  });
  return row;
}

}  // namespace layerscope::gui
