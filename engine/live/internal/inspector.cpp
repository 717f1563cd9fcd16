#include "engine/live/internal/inspector.h"

#include <utility>

#include "engine/execute/difference.h"
#include "engine/workflow/ranking.h"

namespace layerscope {

Inspector::Inspector(const std::shared_ptr<const Plan>& plan, std::shared_ptr<Executor> reference)
    : graph_(plan->model->graph),
      channel_axes_(channel_axes(graph_)),
      head_(classifier_head(graph_)),
      for_maps_(plan),
      for_comparison_(plan),
      reference_(std::move(reference)) {}

FeatureMaps Inspector::feature_maps(Network& network, int layer) {
  network.feed(for_maps_);
  for_maps_.run_through(layer);
  const ValueId output = graph_.layers[layer].outputs[0];
  return feature_maps_of(layer, for_maps_.read(output), channel_axes_[output]);
}

std::optional<FeatureMaps> Inspector::class_map(Network& network) {
  if (!head_ || network.best_class() < 0) return std::nullopt;
  network.feed(for_maps_);
  for_maps_.run();
  return class_activation_map(graph_, *head_, network.best_class(),
                              [&](ValueId value) { return for_maps_.read(value); });
}

LayerComparison Inspector::layer_comparison(int layer) const {
  const ValueId output = graph_.layers[layer].outputs[0];
  return compare_layer(layer, reference_->read(output), for_comparison_.read(output),
                       for_comparison_.plan().layers[layer].output_format, channel_axes_[output]);
}

std::optional<std::vector<double>> Inspector::compare_further(Network& network) {
  if (stage_ == Stage::RunPlan) {
    network.feed(for_comparison_);
    network.feed(*reference_);
    for_comparison_.run();
    stage_ = Stage::RunReference;
  } else if (stage_ == Stage::RunReference) {
    reference_->run();
    const Model& model = *for_comparison_.plan().model;
    if (class_count(model) > 0) {
      ++agreement_.frames;
      agreement_.agreeing +=
          picks(top_classes(model, for_comparison_.output(), 1), top_classes(model, reference_->output(), 1)[0].index);
    }
    stage_ = Stage::CompareLayers;
  } else if (sqnr_db_.size() < graph_.layers.size()) {
    const ValueId output = graph_.layers[sqnr_db_.size()].outputs[0];
    sqnr_db_.push_back(sqnr_db(reference_->read(output).values, for_comparison_.read(output).values));
  } else {
    stage_ = Stage::RunPlan;
    return std::exchange(sqnr_db_, {});
  }
  return std::nullopt;
}

}  // namespace layerscope
