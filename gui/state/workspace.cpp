#include "gui/state/workspace.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

#include "engine/load/model_source.h"
#include "engine/platform/files.h"
#include "engine/platform/urls.h"
#include "engine/workflow/recipe_file.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

constexpr int kWorkspaceVersion = 1;
constexpr uintmax_t kLargestWorkspace = 16 << 20;
constexpr const char* kDataPrefix = "recipe-";

QDir data_folder(const QString& workspace) { return {workspace + ".data"}; }

/// Names and URLs stay as they are. A stored path starts with "./" or "/".
QString stored_location(const QDir& folder, const std::string& location) {
  const QFileInfo file(from_utf8(location));
  if (location.empty() || !file.exists()) return from_utf8(location_without_credentials(location));
  const QString relative = folder.relativeFilePath(file.absoluteFilePath());
  return relative.startsWith("../") || relative == ".." ? file.absoluteFilePath() : "./" + relative;
}

QString stored_model(const QDir& folder, const std::string& model) {
  return names_bundled_model(model) ? from_utf8(model) : stored_location(folder, model);
}

std::string found_location(const QDir& folder, const QJsonValue& stored) {
  const QString text = stored.toString();
  return (text.startsWith("./") ? QDir::cleanPath(folder.absoluteFilePath(text)) : text).toStdString();
}

QJsonObject baseline_json(const Baseline& baseline) {
  const auto by_row = [](const auto& figures, const auto& stored) {
    QVariantMap rows;  // a JSON object takes linear time for each new key
    for (const auto& [name, figure] : figures) rows[from_utf8(name)] = stored(figure);
    return QJsonObject::fromVariantMap(rows);
  };
  QJsonObject json{{"name", baseline.name},
                   {"median_ms", baseline.median_ms},
                   {"p95_ms", baseline.p95_ms},
                   {"arena_bytes", qint64{baseline.arena_bytes}},
                   {"simulated_utilization", baseline.simulated_utilization},
                   {"weight_bytes", qint64{baseline.weight_bytes}},
                   {"simulated_cycles", qint64{baseline.simulated_cycles}},
                   {"row_median_ms", by_row(baseline.row_median_ms, std::identity())},
                   {"row_precision", by_row(baseline.row_precision, from_utf8)},
                   {"row_sqnr_db", by_row(baseline.row_sqnr_db, std::identity())}};
  if (baseline.sqnr_db == qInf()) json["sqnr_db"] = "exact";
  if (baseline.sqnr_db && qIsFinite(*baseline.sqnr_db)) json["sqnr_db"] = *baseline.sqnr_db;
  return json;
}

Baseline read_baseline(const QJsonObject& json) {
  Baseline baseline{.name = json["name"].toString(),
                    .median_ms = json["median_ms"].toDouble(),
                    .p95_ms = json["p95_ms"].toDouble(),
                    .weight_bytes = json["weight_bytes"].toInteger(),
                    .arena_bytes = json["arena_bytes"].toInteger(),
                    .simulated_cycles = json["simulated_cycles"].toInteger(),
                    .simulated_utilization = json["simulated_utilization"].toDouble()};
  if (json["sqnr_db"].isDouble() || json["sqnr_db"] == "exact") baseline.sqnr_db = json["sqnr_db"].toDouble(qInf());
  const auto read_rows = [&](const char* key, auto& figures, const auto& read) {
    const QJsonObject rows = json[key].toObject();
    for (auto row = rows.begin(); row != rows.end(); ++row) figures[row.key().toStdString()] = read(*row);
  };
  const auto number = [](const QJsonValue& value) { return value.toDouble(); };
  read_rows("row_median_ms", baseline.row_median_ms, number);
  read_rows("row_sqnr_db", baseline.row_sqnr_db, number);
  read_rows("row_precision", baseline.row_precision,
            [](const QJsonValue& text) { return text.toString().toStdString(); });
  return baseline;
}

QJsonObject shapes_json(const InputBinding& binding) {
  QJsonObject json;
  for (const auto& [name, shape] : binding.shapes) {
    QJsonArray sizes;
    for (const qint64 size : shape) sizes += size;
    json[from_utf8(name)] = sizes;
  }
  return json;
}

InputBinding read_binding(const QJsonObject& json) {
  InputBinding binding{.batch = json["batch"].toInteger(1)};
  const QJsonObject shapes = json["input_shapes"].toObject();
  for (const QString& name : shapes.keys()) {
    for (const auto& size : shapes[name].toArray()) binding.shapes[name.toStdString()].push_back(size.toInteger());
  }
  return binding;
}

void remove_recipes(const QDir& data, const QString& kept) {
  for (const QString& name : data.entryList({QString(kDataPrefix) + "??????"}, QDir::Dirs | QDir::NoSymLinks)) {
    if (name != kept) QDir(data.filePath(name)).removeRecursively();
  }
}

}  // namespace

void write_workspace(const QString& path, const Workspace& workspace, const Setup& setup) {
  // The recipe goes into a new folder, so that replacing the workspace file switches both in one step.
  const QDir folder = QFileInfo(path).absoluteDir();
  const QDir data = data_folder(path);
  folder.mkdir(data.dirName());
  QTemporaryDir recipe(data.absoluteFilePath(QString(kDataPrefix) + "XXXXXX"));
  if (!recipe.isValid()) refuse("Cannot write ", path.toStdString(), ": ", recipe.errorString().toStdString());
  QFile::setPermissions(recipe.path(), QFile::permissions(data.path()));
  save_recipe(to_path(recipe.filePath("recipe.json")), *setup.model, setup.recipe);

  const QString recipe_name = QFileInfo(recipe.path()).fileName();
  QJsonObject json{
      {"version", kWorkspaceVersion},
      {"model", stored_model(folder, workspace.options.model)},
      {"labels", stored_location(folder, workspace.options.labels.string())},
      {"preprocess_like", stored_model(folder, workspace.options.preprocess_like)},
      {"batch", qint64{workspace.options.binding.batch}},
      {"input_shapes", shapes_json(workspace.options.binding)},
      {"recipe", recipe_name},
      {"source", stored_location(folder, workspace.source.toStdString())},
      {"target", QFileInfo(workspace.target).isDir() ? workspace.target
                                                     : stored_location(folder, workspace.target.toStdString())},
      {"selection", QJsonArray::fromStringList(workspace.selection)},
      {"fuse_blocks", workspace.fuse_blocks},
      {"layout", workspace.layout}};
  if (workspace.baseline) json["baseline"] = baseline_json(*workspace.baseline);
  if (workspace.unsaved) json["unsaved"] = true;
  write_file(to_path(path), QJsonDocument(json).toJson().toStdString());
  recipe.setAutoRemove(false);
  remove_recipes(data, recipe_name);
}

Workspace read_workspace(const QString& path) {
  const std::string name = path.toStdString();
  QJsonParseError error;
  const QJsonObject json =
      QJsonDocument::fromJson(QByteArray::fromStdString(read_file(name, kLargestWorkspace)), &error).object();
  if (error.error != QJsonParseError::NoError) {
    refuse(name, " is damaged: ", error.errorString().toStdString(), " at byte ", error.offset);
  }
  if (json["version"].toInt() > kWorkspaceVersion) refuse(name, " was saved by a newer Layerscope");
  if (json["version"] != kWorkspaceVersion || json["model"].toString().isEmpty()) {
    refuse(name, " is no workspace: it lacks \"version\" or \"model\"");
  }

  const QDir folder = QFileInfo(path).absoluteDir();
  Workspace workspace{.options = {.model = found_location(folder, json["model"]),
                                  .binding = read_binding(json),
                                  .preprocess_like = found_location(folder, json["preprocess_like"]),
                                  .labels = found_location(folder, json["labels"]),
                                  .resumes_work = true},
                      .source = from_utf8(found_location(folder, json["source"])),
                      .target = from_utf8(found_location(folder, json["target"])),
                      .selection = json["selection"].toVariant().toStringList(),
                      .fuse_blocks = json["fuse_blocks"].toBool(true),
                      .layout = json["layout"].toObject(),
                      .unsaved = json["unsaved"].toBool()};
  if (json.contains("recipe")) {
    workspace.options.recipe = to_path(data_folder(path).absoluteFilePath(json["recipe"].toString() + "/recipe.json"));
  }
  if (json["baseline"].isObject()) workspace.baseline = read_baseline(json["baseline"].toObject());
  return workspace;
}

void rename_workspace(const QString& path, const QString& new_path) {
  std::filesystem::rename(to_path(data_folder(path).path()), to_path(data_folder(new_path).path()));
  std::filesystem::rename(to_path(path), to_path(new_path));
}

void remove_workspace(const QString& path) {
  QFile::remove(path);
  remove_recipes(data_folder(path), {});
  QDir().rmdir(data_folder(path).path());
}

}  // namespace layerscope::gui
