#pragma once

#include "gui/state/job.h"

class QWidget;

namespace layerscope::gui {

class Workbench;

/// Asks where to, and writes a report of the figures that show at that moment.
void export_report(Workbench& workbench, Job& job, QWidget* parent);

}  // namespace layerscope::gui
