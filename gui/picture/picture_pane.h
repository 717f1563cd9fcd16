#pragma once

#include <QWidget>

class QSlider;

namespace layerscope::gui {

class Canvas;
class LineLabel;
class Workbench;

/// The live picture with its best classes, frame rate and age.
class PicturePane : public QWidget {
 public:
  explicit PicturePane(Workbench& workbench);

 private:
  void show_frame();
  void show_figures();

  Workbench& workbench_;
  Canvas* picture_;
  Canvas* classes_;
  QSlider* scrubber_;
  LineLabel* source_;
  LineLabel* rate_;
  int shown_position_ = 0;
};

}  // namespace layerscope::gui
