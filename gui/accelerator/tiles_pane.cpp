#include "gui/accelerator/tiles_pane.h"

#include <QPainter>
#include <QSlider>
#include <QToolButton>
#include <climits>

#include "engine/graph/error.h"
#include "engine/simulate/tiles.h"
#include "gui/accelerator/core_grid.h"
#include "gui/charts/canvas.h"
#include "gui/charts/plot.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {

/// On the left, where the tile lies in what is being cut up. On the right, the cores that it keeps at work.
class TileView : public Canvas {
 public:
  TileView() : Canvas("Tile") {}

  void show_tile(Tile tile) {
    tile_ = std::move(tile);
    show_hint({});
  }

 protected:
  void paint(QPainter& painter, const QRect& bounds) override {
    if (tile_.cores.empty()) return;
    constexpr int kGap = 6;
    const int half = bounds.width() / 2;
    const QColor faint = tone_fill(Tone::Simulated, palette(), 0.15);
    const auto titled_grid = [&](int64_t rows, int64_t columns, const QRect& room, const QString& title) {
      const int line = painter.fontMetrics().height();
      const QString text = QString("%1×%2 %3").arg(rows).arg(columns).arg(title);
      painter.drawText(room, Qt::AlignBottom | Qt::AlignHCenter,
                       painter.fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
      return CoreGrid(rows, columns, room.adjusted(0, 0, 0, -line - 2));
    };
    const CoreGrid whole = titled_grid(tile_.whole.height, tile_.whole.width, bounds.adjusted(0, 0, -half - kGap, 0),
                                       from_utf8(tile_.whole_name));
    painter.fillRect(whole.area(), faint);
    painter.fillRect(whole.cells(tile_.part.top, tile_.part.left, tile_.part.height, tile_.part.width),
                     tone_colour(Tone::Simulated, palette()));

    const CoreGrid cores = titled_grid(tile_.rows, tile_.columns, bounds.adjusted(half + kGap, 0, 0, 0), "cores");
    // Seven colours, so that partitions in rows of a power of two differ from all their neighbours.
    constexpr int kColours = 7;
    cores.paint(painter, palette().color(QPalette::Base), [&](int64_t core) {
      return (tile_.cores[core] == Tile::kIdle ? faint : series_colour(tile_.cores[core] % kColours)).rgb();
    });
  }

 private:
  Tile tile_;
};

TilesPane::TilesPane(Workbench& workbench)
    : SimulationPane(workbench),
      play_(named<QToolButton>("Play tiles")),
      scrubber_(named<QSlider>("Tile scrubber")),
      title_(new LineLabel),
      caption_(new LineLabel),
      view_(new TileView) {
  play_->setText("Play");
  play_->setCheckable(true);
  scrubber_->setOrientation(Qt::Horizontal);
  connect(play_, &QToolButton::toggled, this, [this](bool playing) { playing ? timer_.start() : timer_.stop(); });
  connect(&timer_, &QTimer::timeout, this,
          [this] { scrubber_->setValue(scrubber_->value() < scrubber_->maximum() ? scrubber_->value() + 1 : 0); });
  connect(scrubber_, &QSlider::valueChanged, this, &TilesPane::show_tile);

  QVBoxLayout* column = pane_column(this);
  column->addWidget(title_);
  column->addLayout(row_of({play_, scrubber_}));
  column->addWidget(caption_);
  column->addWidget(view_, 1);
}

void TilesPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  const int chosen = chosen_layer(*simulation);
  if (chosen < 0) return show_nothing("Select a layer to play its tiles.");
  const SimulatedLayer& layer = simulation->layers[chosen];
  const int64_t count = std::min<int64_t>(tile_count(simulation->target, layer), INT_MAX);
  if (count == 0) return show_nothing(from_utf8(layer.name) + " does not use the array.");

  simulation_ = simulation;
  const QSignalBlocker quiet(scrubber_);
  if (std::exchange(layer_, chosen) != chosen) scrubber_->setValue(0);
  scrubber_->setMaximum(static_cast<int>(count - 1));
  scrubber_->setEnabled(true);
  play_->setEnabled(true);
  constexpr int64_t kPlayMilliseconds = 6000;
  timer_.setInterval(static_cast<int>(std::clamp<int64_t>(kPlayMilliseconds / count, 30, 500)));
  title_->show_text(from_utf8(concatenate(layer.name, " · ", mapping_text(simulation->target, layer))));
  show_tile();
}

void TilesPane::show_nothing(const QString& why) {
  simulation_.reset();
  play_->setChecked(false);
  play_->setEnabled(false);
  scrubber_->setEnabled(false);
  title_->show_text({});
  caption_->show_text({});
  view_->show_hint(why);
}

void TilesPane::hideEvent(QHideEvent* /*event*/) { play_->setChecked(false); }

void TilesPane::show_tile() {
  if (!simulation_) return;
  Tile tile = tile_at(simulation_->target, simulation_->layers[layer_], scrubber_->value());
  caption_->show_text(from_utf8(tile.text));
  view_->show_tile(std::move(tile));
}

}  // namespace layerscope::gui
