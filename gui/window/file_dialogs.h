#pragma once

#include <QFileDialog>

namespace layerscope::gui {

/// Asks for a file to write. `kinds` are name filters such as "Web page (*.html)", and the chosen one gives the ending.
/// It is Qt's own dialog, so that options can join its layout.
QFileDialog* make_save_dialog(QWidget* parent, const QString& title, const QString& stem, const QStringList& kinds);

/// Shows it, and returns the path or nothing.
QString ask_save_path(QWidget* parent, const QString& title, const QString& stem, const QString& kind);

}  // namespace layerscope::gui
