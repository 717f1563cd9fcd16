#include "engine/workflow/report_pictures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/execute/executor.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

constexpr size_t kMostSheets = 7;
constexpr int kMapsAcross = 4;
constexpr int kMapSide = 64;
constexpr int kMapPitch = kMapSide + 2;
constexpr uint8_t kGapGrey = 160;

/// Layers with weights whose output is a batch of maps.
std::vector<const Layer*> pictured_layers(const Graph& graph) {
  std::vector<const Layer*> all;
  for (const Layer& layer : graph.layers) {
    const Shape& shape = graph.shape(layer.outputs[0]);
    if (shape.size() == 4 && shape[2] > 1 && shape[3] > 1 && !weights_of(layer.operation).empty())
      all.push_back(&layer);
  }
  if (all.size() <= kMostSheets) return all;
  std::vector<const Layer*> spread(kMostSheets);
  for (size_t index = 0; index < kMostSheets; ++index)
    spread[index] = all[index * (all.size() - 1) / (kMostSheets - 1)];
  return spread;
}

double variation_of(std::span<const float> map) {
  const double mean = std::accumulate(map.begin(), map.end(), 0.0) / static_cast<double>(map.size());
  double sum = 0;
  for (const float value : map) sum += std::abs(value - mean);
  return std::isfinite(sum) ? sum : 0;
}

void paint_map(std::span<const float> map, int64_t width, int place, ReportPicture& sheet) {
  const auto [low, high] = std::ranges::minmax(map);
  const int64_t height = std::ssize(map) / width;
  const int left = place % kMapsAcross * kMapPitch;
  const int top = place / kMapsAcross * kMapPitch;
  for (int y = 0; y < kMapSide; ++y) {
    for (int x = 0; x < kMapSide; ++x) {
      const float share = (map[y * height / kMapSide * width + x * width / kMapSide] - low) / (high - low);
      const auto grey = static_cast<uint8_t>(share > 0 ? 255 * std::min(share, 1.0F) : 0);
      std::fill_n(&sheet.rgb[Frame::kChannels * ((top + y) * sheet.width + left + x)], Frame::kChannels, grey);
    }
  }
}

ReportPicture sheet_of(const Layer& layer, const Tensor& output) {
  const int64_t area = output.shape[2] * output.shape[3];
  const auto map = [&](int64_t channel) { return std::span(output.values).subspan(channel * area, area); };
  std::vector<std::pair<double, int64_t>> ranked(output.shape[1]);
  for (int64_t channel = 0; channel < std::ssize(ranked); ++channel)
    ranked[channel] = {-variation_of(map(channel)), channel};
  std::ranges::sort(ranked);

  const int count = std::min<int>(static_cast<int>(ranked.size()), kMapsAcross * kMapsAcross);
  const auto length = [](int maps) { return (maps - 1) * kMapPitch + kMapSide; };
  ReportPicture sheet{concatenate(layer.name, ", ", to_string(output.shape)), length(std::min(count, kMapsAcross)),
                      length((count + kMapsAcross - 1) / kMapsAcross)};
  sheet.rgb.assign(size_t{Frame::kChannels} * sheet.width * sheet.height, kGapGrey);
  for (int place = 0; place < count; ++place) paint_map(map(ranked[place].second), output.shape[3], place, sheet);
  return sheet;
}

}  // namespace

std::vector<ReportPicture> report_pictures(const Setup& setup, const EngineOptions& engine, const Frame& frame) {
  const Model& model = *setup.model;
  const ImageInput input = require_picture_input(model);
  const Frame seen = input_picture(frame, model.preprocessing, input);
  Executor executor(Planner(setup.model, engine).plan(setup.recipe, PlanPurpose::InspectTensors));
  write_input(seen, model.preprocessing, input, executor.input());
  executor.run();

  std::vector<ReportPicture> pictures{{"Input", seen.width, seen.height, seen.rgb}};
  for (const Layer* layer : pictured_layers(model.graph)) {
    pictures.push_back(sheet_of(*layer, executor.read(layer->outputs[0])));
  }
  return pictures;
}

}  // namespace layerscope
