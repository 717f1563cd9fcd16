#pragma once

#include <QString>

namespace layerscope::gui {

enum class FileKind { Model, Workspace, Recipe, Labels, Source };

/// Where a dropped file or address goes. Whoever opens it explains what is wrong with it.
FileKind kind_of_file(const QString& path_or_url);
/// Such a file lies beside the model that names it.
bool holds_only_weights(const QString& path);

}  // namespace layerscope::gui
