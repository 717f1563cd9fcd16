#pragma once

#include <QWidget>
#include <memory>

#include "engine/live/feature_maps.h"

class QComboBox;
class QSpinBox;
class QStackedWidget;

namespace layerscope::gui {

class ColourMap;
class LineLabel;
class MapGrid;
class MapOverlay;
class Workbench;

/// The selected layer's output as a grid or over the picture, its weights, or the class activation map.
class MapsPane : public QWidget {
 public:
  explicit MapsPane(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  enum class View { Maps, Overlay, ClassActivation, Weights };

  View view() const;
  const ColourMap& colours() const;
  /// Why the view has nothing to show; empty if it has.
  QString obstacle() const;
  void follow_choices();
  void show_maps();
  void show_weights();
  void show_hint(const QString& hint);

  Workbench& workbench_;
  LineLabel* title_;
  QComboBox* view_;
  QComboBox* scale_;
  QComboBox* colours_;
  QSpinBox* channel_;
  MapGrid* grid_;
  MapOverlay* overlay_;
  QStackedWidget* stack_;
  std::shared_ptr<const FeatureMaps> shown_;
  bool obstructed_ = true;
};

}  // namespace layerscope::gui
