#include "gui/accelerator/heat_map.h"

#include <QPainter>
#include <cmath>

#include "engine/report/text.h"
#include "engine/simulate/simulate.h"
#include "gui/style/colour_map.h"
#include "gui/style/text.h"

namespace layerscope::gui {

void HeatMap::show_cores(std::shared_ptr<const Simulation> simulation, int layer) {
  if (simulation != simulation_ || layer != layer_) {
    cores_ = layer < 0 ? core_map(*simulation) : core_map(simulation->target, simulation->layers[layer]);
  }
  simulation_ = std::move(simulation);
  layer_ = layer;
  show_hint({});
}

void HeatMap::paint(QPainter& painter, const QRect& bounds) {
  if (!simulation_) return;
  const int legend_height = painter.fontMetrics().height();
  // An FPGA's stages form one long row, which is wrapped.
  const int64_t count = std::ssize(cores_.busy);
  const int64_t columns = shows_stages() ? static_cast<int64_t>(std::ceil(std::sqrt(count))) : cores_.columns;
  grid_ = CoreGrid(ceil_div(count, columns), columns, bounds.adjusted(0, 0, 0, -legend_height - 4));
  const ColourMap& colours = ColourMap::viridis();
  const QColor ground = palette().color(QPalette::Base);
  grid_.paint(painter, ground, [&](int64_t core) {
    return core < count ? colours.at(static_cast<float>(cores_.share(core))) : ground.rgb();
  });
  colours.paint_legend(painter,
                       QRect(bounds.left(), bounds.bottom() - legend_height + 1, bounds.width(), legend_height), "idle",
                       "100% busy");
}

QString HeatMap::describe(QPoint point) const {
  const std::optional<int64_t> core = simulation_ ? grid_.cell_at(point) : std::nullopt;
  if (!core || *core >= std::ssize(cores_.busy)) return {};
  const QString place = simulation_->build ? "PE %1, lane %2" : "Row %1, column %2";
  return (shows_stages() ? from_utf8(simulation_->layers[*core].name)
                         : place.arg(*core / cores_.columns).arg(*core % cores_.columns)) +
         from_utf8("\n" + percent_text(cores_.share(*core)) + ": " + count_text(cores_.busy[*core]) + " cycles");
}

}  // namespace layerscope::gui
