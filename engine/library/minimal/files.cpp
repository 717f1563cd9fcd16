#include "engine/library/files.h"

#include "engine/graph/error.h"

namespace layerscope {
namespace {

[[noreturn]] void refuse_in_minimal_build(const char* what) {
  refuse("The minimal build of Layerscope cannot ", what, "; it runs networks that a Builder describes, on tensors");
}

}  // namespace

Picture v1::load_picture(const std::filesystem::path& /*file*/) { refuse_in_minimal_build("read pictures"); }

namespace library {

std::shared_ptr<const Model> open_named_model(const std::string& /*name*/, const Options& /*options*/) {
  refuse_in_minimal_build("load models");
}

Recipe open_recipe(const std::filesystem::path& /*file*/, std::shared_ptr<const Model>& /*model*/) {
  refuse_in_minimal_build("load recipes");
}

void write_recipe(const std::filesystem::path& /*file*/, const Model& /*model*/, const Recipe& /*recipe*/) {
  refuse_in_minimal_build("save recipes");
}

std::shared_ptr<const Calibration> ranges_from(const std::filesystem::path& /*samples*/, const Model& /*model*/,
                                               Planner& /*planner*/) {
  refuse_in_minimal_build("calibrate on files");
}

Recipe with_fitted_weights(const std::shared_ptr<const Model>& /*model*/, Recipe recipe, int /*threads*/) {
  return recipe;
}

void write_picture_input(Picture /*picture*/, const Model& /*model*/, std::span<float> /*input*/) {
  refuse_in_minimal_build("preprocess pictures");
}

}  // namespace library
}  // namespace layerscope
