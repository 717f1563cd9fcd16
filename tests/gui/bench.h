#pragma once

#include <QAction>
#include <QTemporaryDir>
#include <functional>

#include "gui/window/main_window.h"
#include "tests/support/suite.h"
#include "tests/support/window/find_child.h"

class QTableView;

namespace layerscope::gui {

/// The real window at 1366×768 on one thread, with ways to use it as users do. Settings, sessions and the hub's cache
/// lie in a temporary folder, and the hub is offline.
class Bench {
 public:
  /// Starts as the command line would, and waits until everything shows unless `model` is empty.
  explicit Bench(const QString& model = "digits", const QString& source = kSampleDigits);

  /// Forgets the settings and sessions of earlier windows.
  static void forget_sessions();
  /// An image among the bundled samples, such as "digits/3-written.jpg".
  static QString sample(const QString& name);

  /// A widget or an action by its name. A missing one ends the program.
  template <typename Child>
  Child* find(const QString& name = {}) const {
    auto* child = find_child<Child>(window, name);
    if (!child) qFatal("The window has nothing named \"%s\"", qPrintable(name));
    return child;
  }

  const Snapshot& now() const { return workbench.snapshot(); }
  static bool wait_for(const std::function<bool()>& condition);
  /// Waits until no job or change is under way and the figures show.
  bool settles();
  /// Waits for some more frames.
  bool streams() const;
  /// What the message bar shows.
  QString message() const;

  QModelIndex cell(const QString& layer, int column) const;
  void click(const QString& layer, int column, Qt::KeyboardModifiers modifiers = {}) const;
  /// Picks the item that starts with `text` from the menu that is open.
  static void pick(const QString& text);
  /// Picks from a combo box's list.
  void choose(const QString& box, const QString& text) const;
  /// Replaces the text of a field, and presses Enter.
  void type(const QString& field, const QString& text) const;
  void drop(const QStringList& paths);
  /// Answers the next modal dialog once it shows.
  static void answer_dialog(const std::function<void(QWidget&)>& answer);
  /// Answers it, a file dialog, with a path.
  static void answer_path(const QString& path);

  QTemporaryDir folder;
  Workbench workbench{{.threads = 1}};
  MainWindow window{workbench};
};

}  // namespace layerscope::gui
