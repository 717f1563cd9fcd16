#pragma once

#include <QDialog>

#include "engine/workflow/model_options.h"

class QLineEdit;
class QTreeWidget;

namespace layerscope::gui {

/// Asks for a model: a recent, bundled or hub one, any other hub name, or a file.
class ModelPicker : public QDialog {
 public:
  ModelPicker(QWidget* parent, const QStringList& typed_before);

  QStringList typed() const;
  /// Its `model` is empty if nothing is chosen. Refuses input shapes that do not read.
  ModelOptions choice() const;

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QList<QLineEdit*> fields() const { return {name_, labels_, like_, shapes_}; }
  void list_models();
  void filter();
  QWidget* make_file_options();

  QLineEdit* name_;
  QTreeWidget* list_;
  QLineEdit* labels_;
  QLineEdit* like_;
  QLineEdit* shapes_;
};

}  // namespace layerscope::gui
