#pragma once

#include <QStringList>
#include <random>

namespace layerscope::gui {

class MainWindow;

/// Uses a window at random, the same way each time: precisions, selections, models, sources, views and layouts.
class RandomUse {
 public:
  RandomUse(MainWindow& window, QStringList models, QStringList sources)
      : window_(window), models_(std::move(models)), sources_(std::move(sources)) {}

  /// Does one thing without waiting for it, and says what.
  QString act();

 private:
  int below(int64_t count) { return static_cast<int>(random_() % count); }
  QString change_precision(bool whole_network);
  QString change_view();

  MainWindow& window_;
  QStringList models_;
  QStringList sources_;
  std::mt19937 random_{1};
};

}  // namespace layerscope::gui
