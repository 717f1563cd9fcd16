#pragma once

#include <QWidget>
#include <array>

#include "engine/quantize/precision.h"

class QCheckBox;
class QComboBox;
class QSpinBox;

namespace layerscope::gui {

class LineLabel;
class Workbench;

/// Edits the precision of the selected layers. Each control changes only its own part of each layer's precision.
class PrecisionEditor : public QWidget {
 public:
  explicit PrecisionEditor(Workbench& workbench);

 private:
  QComboBox* make_type_box(const QString& name, const QString& tooltip, NumberType Precision::*part);
  QSpinBox* make_bits_box(const QString& name, const QString& tooltip, std::optional<int> Precision::*part);
  void show_selection();

  Workbench& workbench_;
  LineLabel* title_;
  QComboBox* weights_;
  QComboBox* activations_;
  QCheckBox* power_of_two_;
  std::array<QSpinBox*, 3> bits_;
  QWidget* fixed_point_;
};

}  // namespace layerscope::gui
