#pragma once

#include <string>
#include <vector>

namespace layerscope::cli {

/// Text in aligned columns.
class Table {
 public:
  enum class Align { Left, Right };
  struct Column {
    std::string title;
    Align align = Align::Left;
  };

  explicit Table(std::vector<Column> columns);

  /// One cell for each column.
  void add(std::vector<std::string> cells);

  /// Leaves out columns in which every cell is empty, and the heading if no column has a title.
  std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// Two columns without a heading: what, and its value.
Table fact_table();

}  // namespace layerscope::cli
