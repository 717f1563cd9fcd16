#include "engine/library/files.h"

#include "engine/fit/fit_recipe.h"
#include "engine/load/load_model.h"
#include "engine/vision/image_file.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/ranges.h"
#include "engine/workflow/recipe_file.h"
#include "engine/workflow/samples.h"

namespace layerscope {

Picture v1::load_picture(const std::filesystem::path& file) {
  Frame frame = read_image(file);
  return {frame.width, frame.height, std::move(frame.rgb)};
}

namespace library {

std::shared_ptr<const Model> open_named_model(const std::string& name, const Options& options) {
  if (options.batch < 1) refuse("The batch must be at least 1, not ", options.batch);
  return load_model(name, {{options.input_shapes, options.batch}, options.preprocess_like, options.labels});
}

Recipe open_recipe(const std::filesystem::path& file, std::shared_ptr<const Model>& model) {
  RecipeFile opened = load_recipe(file, *model);
  if (opened.preprocessing && opened.preprocessing != model->preprocessing) {
    validate(*opened.preprocessing);
    auto changed = std::make_shared<Model>(*model);
    replace_preprocessing(*changed, *opened.preprocessing);
    model = std::move(changed);
  }
  return std::move(opened.recipe);
}

void write_recipe(const std::filesystem::path& file, const Model& model, const Recipe& recipe) {
  save_recipe(file, model, recipe);
}

std::shared_ptr<const Calibration> ranges_from(const std::filesystem::path& samples, const Model& model,
                                               Planner& planner) {
  return calibrate_on_path(model, planner, samples);
}

Recipe with_fitted_weights(const std::shared_ptr<const Model>& model, Recipe recipe, int threads) {
  return fit_recipe(model, std::move(recipe), {threads});
}

void write_picture_input(Picture picture, const Model& model, std::span<float> input) {
  const Frame frame{picture.width, picture.height, std::move(picture.rgb)};
  if (frame.width < 1 || frame.height < 1 || frame.rgb.size() != frame.stride() * frame.height) {
    refuse("A picture of ", frame.width, "×", frame.height, " pixels cannot have ", frame.rgb.size(),
           " bytes; it needs three for each pixel");
  }
  preprocess(frame, model.preprocessing, require_picture_input(model), input);
}

}  // namespace library
}  // namespace layerscope
