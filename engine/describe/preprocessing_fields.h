#pragma once

#include "engine/describe/fields.h"
#include "engine/graph/preprocessing.h"

namespace layerscope::describe {

/// Reads a description's "preprocessing".
Preprocessing read_preprocessing(const Fields& fields);

/// What read_preprocessing reads back to the same value.
Json preprocessing_json(const Preprocessing& steps);

}  // namespace layerscope::describe
