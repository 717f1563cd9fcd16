#include "engine/onnx/import_onnx.h"

#include <onnx/onnx_pb.h>

#include "engine/graph/error.h"
#include "engine/onnx/file/parse_model.h"
#include "engine/onnx/file/translate.h"
#include "engine/onnx/guess_preprocessing.h"
#include "engine/onnx/metadata.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace onnx_import {
namespace {

/// A refusal of what the file holds, as yet without the file's name.
class BadContents : public Error {
 public:
  using Error::Error;
};

Model read_with_binding(const std::filesystem::path& path, const InputBinding& binding) {
  std::string bytes = read_file(path, INT32_MAX);
  try {
    onnx::ModelProto file = parse_model(bytes);
    std::string().swap(bytes);
    const BoundInputs bound = bind_inputs(file.graph(), binding);
    Model model = translate(file, path, bound.inputs);
    model.name = path.stem().string();
    model.free_batch = bound.free_batch;
    model.notes.insert(model.notes.begin(), bound.notes.begin(), bound.notes.end());

    onnx_metadata::Entries metadata;
    for (const auto& entry : file.metadata_props()) metadata[entry.key()] = entry.value();
    if (!onnx_metadata::apply(metadata, model)) guess_preprocessing(model);
    return model;
  } catch (const Error& error) {
    throw BadContents(error.what());
  }
}

/// Some files declare a free batch and then reshape to a batch of one.
Model with_largest_batch(const std::filesystem::path& path, const InputBinding& binding) {
  try {
    return read_with_binding(path, binding);
  } catch (const BadContents& error) {
    if (binding.batch <= 1) throw;
    Model model = read_with_binding(path, {binding.shapes, 1});
    model.free_batch = false;
    model.notes.push_back(
        concatenate("It runs one input at a time, because with a batch of ", binding.batch, " ", error.what()));
    return model;
  }
}

}  // namespace
}  // namespace onnx_import

Model import_onnx(const std::filesystem::path& path, const InputBinding& binding) {
  try {
    return onnx_import::with_largest_batch(path, binding);
  } catch (const onnx_import::BadContents& error) {
    refuse("Cannot open ", path.string(), ": ", error.what());
  }
}

}  // namespace layerscope
