#pragma once

#include <QTemporaryDir>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope::testing {

using Arrays = std::map<std::string, Tensor>;
using Values = std::vector<float>;

/// A temporary folder in which a test writes the files that a user would.
class ModelFolder {
 public:
  std::filesystem::path path(const std::string& name = "") const;
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

  /// Loads a description with one input "x", these layers, and `more` top-level keys, each followed by a comma.
  std::shared_ptr<const Model> network(const Shape& input, const std::string& layers, const Arrays& weights = {},
                                       const std::string& more = "") const;

 private:
  QTemporaryDir folder_;
};

/// The first output for these inputs.
Tensor run_model(const std::shared_ptr<const Model>& model, const std::vector<Values>& inputs);

/// Seeded numbers between −1 and 1.
Tensor noise(const Shape& shape, unsigned seed = 1);

bool nearly_equal(const Values& left, const Values& right, float tolerance = 1e-5F);
bool has_note(const Model& model, const std::string& words);

}  // namespace layerscope::testing
