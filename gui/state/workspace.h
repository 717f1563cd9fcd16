#pragma once

#include <QJsonObject>
#include <QString>
#include <optional>

#include "engine/workflow/setup.h"
#include "gui/state/baseline.h"

namespace layerscope::gui {

inline constexpr const char* kWorkspaceEnding = "layerscope";

/// All that a window needs to go on where it was. `NAME.layerscope` holds it as JSON, with the recipe in the folder
/// `NAME.layerscope.data`. Paths below the workspace's folder are stored relative to it.
struct Workspace {
  ModelOptions options;  ///< the model, its binding, labels and lent preprocessing; after reading, also its recipe
  QString source;        ///< empty for the default
  QString target;
  std::optional<Baseline> baseline;
  QStringList selection;  ///< names of layers
  bool fuse_blocks = true;
  QJsonObject layout;
  bool unsaved = false;  ///< an automatic copy that holds tuning which users have not saved
};

/// A failure at any point leaves the earlier workspace of that name whole. Credentials in URLs are left out.
void write_workspace(const QString& path, const Workspace& workspace, const Setup& setup);
Workspace read_workspace(const QString& path);
/// Within one folder.
void rename_workspace(const QString& path, const QString& new_path);
void remove_workspace(const QString& path);

}  // namespace layerscope::gui
