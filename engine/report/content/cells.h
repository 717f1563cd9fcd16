#pragma once

#include "engine/report/document/document.h"

namespace layerscope::content {

inline document::Column number_column(std::string title) { return {std::move(title), document::Column::Kind::Number}; }
inline document::Column bar_column(std::string title) { return {std::move(title), document::Column::Kind::Bar}; }

/// Empty for zero.
document::Cell whole_number_cell(int64_t number, std::string (*text)(int64_t));

/// `index` counts from 0, and the cell from 1.
document::Cell row_number_cell(size_t index);

document::Cell bar_cell(double value, double full);

/// "−38%", coloured if the change is large enough to matter.
document::Cell change_cell(double now, double before, bool higher_is_better);

/// A table of what and its value, without the facts that have none.
document::Table fact_list(const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace layerscope::content
