#include "engine/onnx/import_onnx.h"

#include <onnx/onnx_pb.h>

#include <utility>

#include "engine/graph/error.h"
#include "engine/onnx/file/parse_model.h"
#include "engine/onnx/file/translate.h"
#include "engine/onnx/guess_preprocessing.h"
#include "engine/onnx/metadata.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace onnx_import {
namespace {

Model bind_and_translate(const onnx::ModelProto& file, const std::filesystem::path& path, const InputBinding& binding) {
  const BoundInputs bound = bind_inputs(file.graph(), binding);
  Model model = translate(file, path, bound.inputs);
  model.free_batch = bound.free_batch;
  model.notes.insert(model.notes.begin(), bound.notes.begin(), bound.notes.end());
  return model;
}

/// Some files declare a free batch and then reshape to a batch of one.
Model with_largest_batch(const onnx::ModelProto& file, const std::filesystem::path& path, const InputBinding& binding) {
  try {
    return bind_and_translate(file, path, binding);
  } catch (const Error& error) {
    if (binding.batch <= 1) throw;
    Model model = bind_and_translate(file, path, {binding.shapes, 1});
    model.free_batch = false;
    model.notes.push_back(
        concatenate("It runs one input at a time, because with a batch of ", binding.batch, " ", error.what()));
    return model;
  }
}

}  // namespace
}  // namespace onnx_import

Model import_onnx(const std::filesystem::path& path, const InputBinding& binding) {
  std::string bytes = read_file(path, INT32_MAX);
  try {
    const onnx::ModelProto file = onnx_import::parse_model(std::exchange(bytes, {}));
    Model model = onnx_import::with_largest_batch(file, path, binding);
    model.name = path.stem().string();
    onnx_metadata::Entries metadata;
    for (const auto& entry : file.metadata_props()) metadata[entry.key()] = entry.value();
    if (!onnx_metadata::apply(metadata, model)) onnx_import::guess_preprocessing(model);
    return model;
  } catch (const Error& error) {
    refuse("Cannot open ", path.string(), ": ", error.what());
  }
}

}  // namespace layerscope
