#pragma once

#include "gui/state/job.h"

class QWidget;

namespace layerscope::gui {

class Workbench;

/// Asks where to, and writes the model at the precisions that run as ONNX or QONNX.
void export_model(Workbench& workbench, Job& job, QWidget* parent);

}  // namespace layerscope::gui
