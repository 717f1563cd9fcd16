#pragma once

#include <QWidget>
#include <array>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace layerscope::gui {

class Canvas;
class Workbench;

/// What the network sees, and the preprocessing that makes it.
class InputPane : public QWidget {
 public:
  explicit InputPane(Workbench& workbench);

 private:
  QWidget* make_form();
  void show_settings();
  void apply_settings();

  Workbench& workbench_;
  Canvas* preview_;
  QLabel* notes_;
  QComboBox* fit_;
  QComboBox* filter_;
  QComboBox* order_;
  QCheckBox* invert_;
  QLineEdit* crop_;
  QLineEdit* divisor_;
  QLineEdit* mean_;
  QLineEdit* deviation_;
  QWidget* form_;
};

}  // namespace layerscope::gui
