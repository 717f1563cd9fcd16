#include "engine/describe/labels.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "engine/describe/fields.h"
#include "engine/describe/rows.h"

namespace layerscope {
namespace {

using describe::trimmed;

constexpr std::string_view kColumnSeparators = " \t,;:";

std::string unquoted(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.size() < 2 || cell.front() != cell.back() || (cell.front() != '"' && cell.front() != '\''))
    return std::string(cell);
  std::string text;
  for (size_t index = 1; index + 1 < cell.size(); ++index) {
    text += cell[index];
    if (cell[index] == '"' && cell[index + 1] == '"') ++index;  // a spreadsheet doubles inner quotes
  }
  return text;
}

/// A row as its first column and the rest.
std::pair<std::string, std::string> first_column(std::string_view row) {
  const size_t end = std::min(row.find_first_of(kColumnSeparators), row.size());
  return {unquoted(row.substr(0, end)),
          std::string(row.substr(std::min(row.find_first_not_of(kColumnSeparators, end), row.size())))};
}

/// Spreadsheets also write 3 as 3.0 or 3E+00.
std::optional<size_t> class_number(std::string_view text) {
  constexpr double kLargest = 1e15;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = number >= 0 && number < kLargest && number == std::floor(number);
  if (error != std::errc() || end != text.data() + text.size() || !is_whole) return std::nullopt;
  return static_cast<size_t>(number);
}

bool is_wordnet_id(std::string_view text) {
  return text.size() == 9 && text.front() == 'n' && class_number(text.substr(1));
}

std::vector<std::string> label_rows(std::string_view text) {
  text = trimmed(text);
  // A printed Python dictionary: {0: 'tench', … }
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  std::vector<std::string> rows;
  for (const std::string& line : describe::split(text, "\r\n")) {
    const std::string_view row =
        trimmed(std::string_view(line).substr(0, line.find_last_not_of(kColumnSeparators) + 1));
    const bool comment = row.starts_with("# ") || row.starts_with("sep=");
    if (!row.empty() && !comment) rows.emplace_back(row);
    if (row.empty() && trimmed(line).size() == 1) rows.emplace_back(trimmed(line));  // a punctuation mark as a class
  }
  return rows;
}

/// A spreadsheet whose heading has a column of class numbers and one of names, as rows of "number,name". Empty for
/// anything else.
std::vector<std::string> rows_under_headings(std::string_view text) {
  constexpr size_t kMostTitleRows = 8;
  const std::vector<TextRow> table = split_rows(text);
  for (size_t heading = 0; heading < std::min(table.size(), kMostTitleRows); ++heading) {
    const auto numbers = column_headed(table[heading], "id index idx number classid classindex labelid");
    auto names = column_headed(table[heading], "name classname labelname displayname signname");
    if (!names) names = column_headed(table[heading], "label class category");
    if (!numbers || !names) continue;

    std::vector<std::string> rows;
    std::set<std::string> seen;
    for (const auto& [line, cells] : std::span(table).subspan(heading + 1)) {
      const std::string number = *numbers < cells.size() ? cells[*numbers] : "";
      if (!class_number(number)) continue;
      if (!seen.insert(number).second) refuse("line ", line, " gives class ", number, " twice");
      if (*names >= cells.size() || cells[*names].empty()) refuse("line ", line, " has no name for class ", number);
      std::string name = cells[*names];
      // The last column may hold commas without quotes: tench, Tinca tinca.
      if (*names + 1 == table[heading].cells.size()) {
        for (const std::string& more : std::span(cells).subspan(*names + 1)) name += ", " + more;
      }
      rows.push_back(concatenate(number, ',', name));
    }
    return rows;
  }
  return {};
}

/// If each row after any titles starts with a class number, takes those off and puts the rows in their order.
bool sort_numbered(std::vector<std::string>& rows) {
  std::map<size_t, std::string> numbered;
  bool spaces_only = true;
  bool starts_with_word = false;
  for (size_t index = 0; index < rows.size(); ++index) {
    auto [first, rest] = first_column(rows[index]);
    const std::optional<size_t> number = class_number(first);
    if (!number && numbered.empty()) {
      starts_with_word = rest.empty();
      continue;
    }
    if (!number || rest.empty() || !numbered.emplace(*number, std::move(rest)).second) return false;
    spaces_only = spaces_only && rows[index][first.size()] == ' ';
    if (spaces_only && first.find('.') != std::string::npos) return false;  // "0.0 V" is a name
  }
  if (numbered.size() < 2 || 2 * numbered.size() <= rows.size()) return false;
  const size_t lowest = numbered.begin()->first;
  // "1 euro", "2 euro" are names, and so is a "none" before them.
  if (lowest > 1 || (lowest == 1 && spaces_only && (numbered.size() < 10 || starts_with_word))) return false;
  if (numbered.rbegin()->first != lowest + numbered.size() - 1) {
    if (spaces_only) return false;
    refuse("its ", numbered.size(), " rows are numbered from ", lowest, " to ", numbered.rbegin()->first,
           ", so some are missing");
  }
  rows.clear();
  for (auto& [number, row] : numbered) rows.push_back(std::move(row));
  return true;
}

/// If most rows end in a column of class numbers, takes that off and puts them in its order. Other rows are titles.
void sort_by_last_column(std::vector<std::string>& rows) {
  std::map<size_t, std::string> numbered;
  size_t with_number = 0;
  for (const std::string_view row : rows) {
    const size_t separator = row.find_last_of("\t,;");
    const std::optional<size_t> number = class_number(unquoted(row.substr(separator + 1)));
    if (separator == std::string_view::npos || !number || *number > rows.size()) continue;
    numbered[*number] = row.substr(0, separator);
    ++with_number;
  }
  if (numbered.size() < 2 || 2 * numbered.size() <= rows.size()) return;
  const size_t lowest = numbered.begin()->first;
  if (with_number != numbered.size() || lowest > 1 || numbered.rbegin()->first != lowest + numbered.size() - 1) {
    refuse("its rows end in class numbers, but some of those are missing or given twice");
  }
  rows.clear();
  for (auto& [number, name] : numbered) rows.push_back(std::move(name));
}

Labels with_ids_apart(const std::vector<std::string>& rows) {
  Labels labels;
  for (const std::string& row : rows) {
    const auto [first, rest] = first_column(row);
    const bool has_id = is_wordnet_id(first);
    labels.ids.push_back(has_id ? first : "");
    labels.names.push_back(unquoted(has_id && !rest.empty() ? rest : row));
  }
  if (std::ranges::all_of(labels.ids, &std::string::empty)) labels.ids.clear();
  return labels;
}

}  // namespace

Labels labels_in(const describe::Json& list_or_object) {
  if (!list_or_object.is_structured() || list_or_object.empty()) refuse("the labels must be a list of names");
  std::vector<std::string> rows(list_or_object.size());
  for (const auto& [key, value] : list_or_object.items()) {
    const size_t number = class_number(key).value_or(rows.size());
    if (number >= rows.size()) refuse("the label \"", key, "\" is not a class number below ", rows.size());
    for (const describe::Json& part : value) {  // ["n01440764", "tench"], or a single name
      if (!rows[number].empty()) rows[number] += ' ';
      rows[number] += part.is_number() ? describe::shown(part) : describe::as_text(part, "labels");
    }
  }
  return with_ids_apart(rows);
}

Labels read_labels(const std::filesystem::path& path) {
  const std::string text = describe::read_text(path);
  const bool is_json =
      describe::lower_case(path.extension().string()) == ".json" ||
      (text.find('"') != std::string::npos && describe::Json::accept(text) && !trimmed(text).starts_with('"'));
  const describe::Json json = is_json ? describe::read_json(path) : nullptr;
  try {
    if (is_json) return labels_in(json);
    std::vector<std::string> rows = rows_under_headings(text);
    if (rows.empty()) rows = label_rows(text);
    if (rows.empty()) refuse("it holds no labels");
    if (!sort_numbered(rows)) sort_by_last_column(rows);
    return with_ids_apart(rows);
  } catch (const Error& error) {
    refuse(path.string(), ": ", error.what());
  }
}

}  // namespace layerscope
