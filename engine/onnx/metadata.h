#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/graph/model.h"

/// What an export records beyond its graph, and an import reads back.
namespace layerscope::onnx_metadata {

/// A file's metadata_props.
using Entries = std::map<std::string, std::string>;

/// The doc_string of a quantising node that must not be fused into the node before it.
inline constexpr std::string_view kSeparateConversion = "layerscope: a separate conversion";

/// The model's preprocessing and labels.
Entries describe(const Model& model);

/// Gives the model the preprocessing and labels that the entries hold. False if they hold none.
bool apply(const Entries& entries, Model& model);

}  // namespace layerscope::onnx_metadata
