#include "gui/state/file_kind.h"

#include <QFile>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>

#include "engine/hub/repository.h"
#include "gui/state/workspace.h"

namespace layerscope::gui {
namespace {

/// A description lists its layers; a recipe keys them by name.
bool holds_recipe(const QString& path) {
  constexpr qint64 kLargestRecipe = 16 << 20;
  QFile file(path);
  return file.open(QIODevice::ReadOnly) && QJsonDocument::fromJson(file.read(kLargestRecipe))["layers"].isObject();
}

}  // namespace

FileKind kind_of_file(const QString& path_or_url) {
  const QFileInfo file(path_or_url);
  const QString ending = file.suffix().toLower();
  if (ending == kWorkspaceEnding) return FileKind::Workspace;
  if (!file.isFile())
    return hub::repository_name(path_or_url.toStdString()) && !file.exists() ? FileKind::Model : FileKind::Source;
  if (ending == "txt" || ending == "names" || ending == "csv") return FileKind::Labels;
  if (ending == "json") return holds_recipe(path_or_url) ? FileKind::Recipe : FileKind::Model;
  static const QStringList model_endings{"onnx", "safetensors", "npy", "pt", "pth", "tflite", "h5", "pb"};
  return model_endings.contains(ending) ? FileKind::Model : FileKind::Source;
}

bool holds_only_weights(const QString& path) {
  return QStringList{"safetensors", "npy", "data", "onnx_data"}.contains(QFileInfo(path).suffix().toLower());
}

}  // namespace layerscope::gui
