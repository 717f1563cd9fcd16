#pragma once

#include "engine/report/document/document.h"

namespace layerscope::document {

/// A column for each row of a table, numbered from 1 as those are.
struct ColumnChart {
  struct Part {
    double value = 0;
    Ink ink = Ink::Measured;
  };
  struct Stack {
    std::string hint;
    std::vector<Part> parts;     ///< from the axis outwards
    std::optional<double> mark;  ///< a line across the column, in Ink::Text
  };
  struct Key {
    std::string text;
    Ink ink = Ink::Measured;
  };

  std::string title;
  std::vector<Stack> stacks;
  std::vector<Key> legend;
};

Drawing draw(const ColumnChart& chart);

}  // namespace layerscope::document
