#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/preprocessing.h"

namespace layerscope {

/// Immutable once loaded, and shared as `std::shared_ptr<const Model>`.
struct Model {
  std::string name;
  Graph graph;
  Preprocessing preprocessing;
  std::vector<std::string> labels;     ///< empty, or one for each class score
  std::vector<std::string> label_ids;  ///< empty, or a second name for each class (WordNet ids) that folders may use
  bool random_weights = false;
  bool free_batch = false;         ///< loading it again with another `InputBinding::batch` changes its batch
  std::vector<std::string> notes;  ///< what users should know: guessed preprocessing, bound dimensions, random weights
  Preprocessing loaded_preprocessing;  ///< before users or a recipe changed it
};

/// Sizes for the dimensions that a file leaves free.
struct InputBinding {
  std::map<std::string, Shape> shapes;  ///< by input name
  int64_t batch = 1;                    ///< for inputs that `shapes` does not name
};

}  // namespace layerscope
