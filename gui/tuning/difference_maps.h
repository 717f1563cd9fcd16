#pragma once

#include <QAbstractScrollArea>
#include <memory>
#include <vector>

#include "engine/live/comparison.h"

namespace layerscope::gui {

/// For each channel: its exact map, its rounded map, and the size of their difference.
class DifferenceMaps : public QAbstractScrollArea {
 public:
  DifferenceMaps();

  void show_comparison(std::shared_ptr<const LayerComparison> comparison, bool worst_first);
  void show_hint(const QString& hint);
  /// The channels from the first place to the last.
  const std::vector<int>& order() const { return order_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  bool shows_numbers() const { return comparison_->exact.height * comparison_->exact.width == 1; }
  int columns() const;
  QSize cell_size() const;
  QSize tile_size() const;
  void arrange();
  void paint_channel(QPainter& painter, int channel, QPoint corner) const;

  std::shared_ptr<const LayerComparison> comparison_;
  std::vector<int> order_;
  QString hint_;
};

}  // namespace layerscope::gui
