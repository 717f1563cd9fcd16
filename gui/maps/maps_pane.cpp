#include "gui/maps/maps_pane.h"

#include <QComboBox>
#include <QSpinBox>
#include <QStackedWidget>

#include "engine/live/class_activation.h"
#include "engine/workflow/samples.h"
#include "gui/maps/derived_maps.h"
#include "gui/maps/map_grid.h"
#include "gui/maps/map_overlay.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

QString maps_title(const Model& model, const FeatureMaps& maps) {
  const QString layer = from_utf8(model.graph.layers[maps.layer].name);
  if (const int index = maps.class_index; index >= 0) {
    const QString label = index < std::ssize(model.labels) ? from_utf8(model.labels[index]) : QString::number(index);
    return "Where " + layer + " sees “" + label + "”";
  }
  return layer + " · " +
         (maps.height * maps.width == 1
              ? counted(maps.count, "value")
              : counted(maps.count, "map") + QString(" of %1×%2").arg(maps.height).arg(maps.width));
}

}  // namespace

MapsPane::MapsPane(Workbench& workbench)
    : workbench_(workbench),
      title_(named<LineLabel>("Maps title")),
      view_(named<QComboBox>(
          "Map view", "Class activation shows what each place of the last feature maps adds to the best class.")),
      scale_(named<QComboBox>("Map scale", "One scale compares channels. A scale for each shows the faint ones.")),
      colours_(named<QComboBox>("Colour map")),
      channel_(named<QSpinBox>("Channel", "The channel that lies over the picture. Clicking a map chooses it too.")),
      grid_(new MapGrid),
      overlay_(new MapOverlay),
      stack_(new QStackedWidget) {
  view_->addItems({"Maps", "Overlay", "Class activation", "Weights"});
  scale_->addItems({"One scale", "Scale each"});
  colours_->addItems({"Viridis", "Magma", "Grey"});
  channel_->setRange(-1, -1);
  channel_->setSpecialValueText("Mean");
  stack_->addWidget(grid_);
  stack_->addWidget(overlay_);
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({view_, scale_, channel_, colours_, nullptr}));
  column->addWidget(title_);
  column->addWidget(stack_, 1);

  for (QComboBox* box : {view_, scale_, colours_}) {
    connect(box, &QComboBox::currentIndexChanged, this, &MapsPane::follow_choices);
  }
  connect(channel_, &QSpinBox::valueChanged, this, [this] {
    shown_.reset();
    show_maps();
  });
  grid_->on_channel_clicked = [this](int channel) { channel_->setValue(channel); };
  connect(&workbench, &Workbench::model_changed, this, [this] {
    show_hint({});
    follow_choices();
  });
  connect(&workbench, &Workbench::selection_changed, this, &MapsPane::follow_choices);
  connect(&workbench, &Workbench::snapshot_changed, this, &MapsPane::show_maps);
  follow_choices();
}

MapsPane::View MapsPane::view() const { return static_cast<View>(view_->currentIndex()); }

const ColourMap& MapsPane::colours() const {
  return std::array{&ColourMap::viridis, &ColourMap::magma, &ColourMap::grey}[colours_->currentIndex()]();
}

QString MapsPane::obstacle() const {
  const std::shared_ptr<const Model>& model = workbench_.snapshot().model;
  if (!model) return "Open a model to see its feature maps.";
  const bool needs_picture = view() == View::Overlay || view() == View::ClassActivation;
  if (needs_picture && !picture_input(*model)) return "This model takes no pictures.";
  if (view() != View::ClassActivation) return workbench_.selection().empty() ? "Click a layer to see it here." : "";
  if (class_count(*model) > 0 && classifier_head(model->graph)) return {};
  return "A class activation map needs a classifier that ends in feature maps, averaging and dense layers.";
}

void MapsPane::follow_choices() {
  const bool overlaid = view() == View::Overlay || view() == View::ClassActivation;
  stack_->setCurrentWidget(overlaid ? static_cast<QWidget*>(overlay_) : grid_);
  scale_->setVisible(!overlaid);
  channel_->setVisible(view() == View::Overlay);
  grid_->set_scale_each_map(scale_->currentIndex() == 1);
  grid_->set_colour_map(colours());

  const QString hint = obstacle();
  obstructed_ = !hint.isEmpty();
  const bool live = isVisible() && !obstructed_ && view() != View::Weights;
  const MapKind kind = view() == View::ClassActivation ? MapKind::ClassActivation : MapKind::LayerOutput;
  workbench_.session().set_map_kind(live ? kind : MapKind::None);
  shown_.reset();
  if (obstructed_) return show_hint(hint);
  view() == View::Weights ? show_weights() : show_maps();
}

/// The last maps stay until the next arrive, so a change of layer or precision does not blink.
void MapsPane::show_maps() {
  const Snapshot& snapshot = workbench_.snapshot();
  const std::shared_ptr<const FeatureMaps>& maps = snapshot.maps;
  if (!maps || maps == shown_ || obstructed_ || view() == View::Weights) return;
  const bool is_class_map = maps->class_index >= 0;
  if (is_class_map != (view() == View::ClassActivation)) return;
  if (!is_class_map && maps->layer != workbench_.shown_layer()) return;
  shown_ = maps;
  title_->show_text(maps_title(*snapshot.model, *maps));
  if (!is_class_map && channel_->maximum() != maps->count - 1) channel_->setMaximum(maps->count - 1);
  if (view() == View::Maps) {
    grid_->show_maps(maps);
  } else if (maps->height > 1 && maps->width > 1) {
    overlay_->show_map(single_map(*maps, is_class_map ? 0 : channel_->value()), colours());
  } else {
    overlay_->show_hint("This layer's output has no positions. Select a layer that writes maps.");
  }
}

void MapsPane::show_weights() {
  const Graph& graph = workbench_.snapshot().model->graph;
  std::optional<FeatureMaps> maps = weight_maps(graph, workbench_.shown_layer());
  if (!maps) return show_hint("This layer has no weights.");
  const Layer& layer = graph.layers[maps->layer];
  title_->show_text(from_utf8(layer.name + " · weights " + to_string(weights_of(layer.operation)[0]->tensor->shape) +
                              ", before rounding"));
  grid_->show_maps(std::make_shared<const FeatureMaps>(std::move(*maps)));
}

void MapsPane::show_hint(const QString& hint) {
  title_->show_text({});
  grid_->show_hint(hint);
  overlay_->show_hint(hint.isEmpty() ? " " : hint);
}

void MapsPane::showEvent(QShowEvent* /*event*/) { follow_choices(); }

void MapsPane::hideEvent(QHideEvent* /*event*/) { workbench_.session().set_map_kind(MapKind::None); }

}  // namespace layerscope::gui
