#pragma once

#include "engine/graph/model.h"

namespace layerscope::onnx_import {

/// An ONNX file does not say how pictures are prepared. This sets the commonest way for its input, with a note.
void guess_preprocessing(Model& model);

}  // namespace layerscope::onnx_import
