#include "gui/window/panes.h"

#include "gui/accelerator/chart_panes.h"
#include "gui/accelerator/cores_pane.h"
#include "gui/accelerator/cycles_pane.h"
#include "gui/accelerator/summary_pane.h"
#include "gui/accelerator/sweep_pane.h"
#include "gui/accelerator/target_pane.h"
#include "gui/accelerator/tiles_pane.h"
#include "gui/graph/graph_pane.h"
#include "gui/latency/latency_pane.h"
#include "gui/layers/layers_pane.h"
#include "gui/maps/maps_pane.h"
#include "gui/picture/input_pane.h"
#include "gui/picture/picture_pane.h"
#include "gui/tuning/accuracy_pane.h"
#include "gui/tuning/diagnosis_pane.h"
#include "gui/tuning/layer_error_pane.h"
#include "gui/tuning/search_pane.h"

namespace layerscope::gui {
namespace {

template <typename Pane>
QWidget* make_pane(Workbench& workbench) {
  return new Pane(workbench);
}

}  // namespace

std::vector<PaneKind> pane_kinds() {
  using enum Place;
  // The places are those in the Live, Tune and Accelerator layouts.
  return {
      {"Picture", make_pane<PicturePane>, {TopLeft, Hidden, Hidden}},
      {"Layers", make_pane<LayersPane>, {TopMiddle, TopLeft, TopLeft}},
      {"Graph", make_pane<GraphPane>, {TopMiddle, TopLeft, TopLeft}},
      {"Feature maps", make_pane<MapsPane>, {TopRight, Hidden, Hidden}},
      {"Input", make_pane<InputPane>, {BottomLeft, Hidden, Hidden}},
      {"Core array", make_pane<CoresPane>, {BottomRight, Hidden, TopMiddle}},
      {"Latency", make_pane<LatencyPane>, {BottomRight, Hidden, Hidden}},
      {"Layer error", make_pane<LayerErrorPane>, {Hidden, TopMiddle, Hidden}},
      {"Diagnosis", make_pane<DiagnosisPane>, {Hidden, BottomLeft, Hidden}},
      {"Search", make_pane<SearchPane>, {Hidden, TopRight, Hidden}},
      {"Accuracy", make_pane<AccuracyPane>, {Hidden, BottomRight, Hidden}},
      {"Tiles", make_pane<TilesPane>, {Hidden, Hidden, TopMiddle}},
      {"Summary", make_pane<ArraySummaryPane>, {Hidden, Hidden, TopMiddle}},
      {"Cycles", make_pane<CyclesPane>, {Hidden, Hidden, BottomLeft}},
      {"Array timeline", make_pane<ArrayTimelinePane>, {Hidden, Hidden, BottomMiddle}},
      {"Array roofline", make_pane<ArrayRooflinePane>, {Hidden, Hidden, BottomMiddle}},
      {"Energy", make_pane<EnergyPane>, {Hidden, Hidden, BottomMiddle}},
      {"Target", make_pane<TargetPane>, {Hidden, Hidden, TopRight}},
      {"Sweep", make_pane<SweepPane>, {Hidden, Hidden, BottomRight}},
  };
}

}  // namespace layerscope::gui
