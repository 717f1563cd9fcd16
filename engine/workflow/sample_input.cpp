#include "engine/workflow/sample_input.h"

#include "engine/vision/preprocess.h"
#include "engine/vision/sampling.h"
#include "engine/workflow/samples.h"

namespace layerscope {

SampleInput feed_sample(const Model& model, const std::string& source, Executor& executor) {
  if (source.empty() && !picture_input(model)) {
    for (size_t index = 0; index < model.graph.inputs.size(); ++index) {
      fill_with_noise(model.graph.inputs[index].type, executor.input(index), index);
    }
    return {"seeded noise"};
  }
  const ImageInput input = require_picture_input(model);
  Frame picture;
  const auto keep = [&](const Frame& frame) { picture = frame; };
  std::string description = sample_frames(source.empty() ? bundled_samples_for(model) : source, 1, keep);
  preprocess(picture, model.preprocessing, input, executor.input());
  return {std::move(description), std::move(picture)};
}

}  // namespace layerscope
