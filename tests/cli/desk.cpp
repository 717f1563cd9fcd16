#include "tests/cli/desk.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>
#include <random>

#include "engine/arrays/npy.h"
#include "engine/platform/files.h"
#include "engine/vision/image_file.h"

namespace layerscope::testing {

QJsonValue Reply::json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }

QJsonValue Reply::layer(const QString& name) const {
  for (QJsonValue entry : json()["layers"].toArray()) {
    if (entry["name"] == name) return entry;
  }
  return {};
}

bool Reply::failed(int expected_status, const QString& cause) const {
  return status == expected_status && out.isEmpty() && errors.contains(cause) && errors.count("layerscope-cli: ") == 1;
}

Desk::Desk() {
  write_npy(path("colours/scores.weight.npy"), {{3, 3}, {8, 0, 0, 0, 8, 0, 0, 0, 8}});
  write("colours.json", R"({
    "version": 1, "inputs": {"image": ["batch", 3, 8, 8]}, "weights": "colours", "labels": ["red", "green", "blue"],
    "preprocessing": {"fit": "squash"},
    "layers": [{"type": "global_average_pool", "name": "mean"}, {"type": "dense", "name": "scores"}]})");
  write("small.json", R"({
    "version": 1, "inputs": {"image": ["batch", 3, 16, 16]},
    "layers": [{"type": "conv", "name": "first", "outputs": 8, "kernel": 3, "activation": "relu"},
               {"type": "conv", "name": "middle", "outputs": 16, "kernel": 3, "activation": "relu"},
               {"type": "global_average_pool", "name": "mean"},
               {"type": "dense", "name": "last", "outputs": 10}]})");
}

Reply Desk::call(const QString& arguments) const {
  constexpr int kLongestCallMs = 300'000;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("HF_HUB_OFFLINE", "1");
  QProcess process;
  process.setProcessEnvironment(environment);
  process.setWorkingDirectory(folder_.path());
  process.start(program, QProcess::splitCommand(arguments));
  const bool exited = process.waitForFinished(kLongestCallMs) && process.exitStatus() == QProcess::NormalExit;
  return {exited ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
          QString::fromUtf8(process.readAllStandardError())};
}

std::filesystem::path Desk::path(const std::string& name) const {
  std::filesystem::path whole = std::filesystem::path(folder_.path().toStdString()) / name;
  std::filesystem::create_directories(whole.parent_path());
  return whole;
}

void Desk::write(const std::string& name, std::string_view text) const { write_file(path(name), text); }

void Desk::paint(const std::string& name, Colour colour) const {
  Frame frame = Frame::blank(20, 12);
  for (size_t index = 0; index < frame.rgb.size(); ++index) frame.rgb[index] = colour[index % colour.size()];
  write_image(path(name), frame);
}

Tensor Desk::write_noise(const std::string& name, const Shape& shape, uint32_t seed) const {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal;
  Tensor tensor{shape, std::vector<float>(element_count(shape))};
  for (float& value : tensor.values) value = normal(generator);
  write_npy(path(name), tensor);
  return tensor;
}

Tensor Desk::read_array(const std::string& name) const { return read_npy(path(name)); }

}  // namespace layerscope::testing
