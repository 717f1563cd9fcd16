#pragma once

#include <string>

#include "engine/describe/labels.h"
#include "engine/graph/model.h"

namespace layerscope {

/// Whether the model gives a score for each ImageNet class, perhaps after one for the background.
bool has_imagenet_size(const Model& model);

/// Gives the model these labels, adding or dropping a background class between 1,000 and 1,001 with a note. Refuses
/// any other difference in number, naming `source`.
void attach_labels(Model& model, Labels labels, const std::string& source);

Labels imagenet_labels();

}  // namespace layerscope
