#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/report/document/ink.h"
#include "engine/report/picture.h"

/// What a report says, apart from how HTML or PDF shows it. Every string is plain text.
namespace layerscope::document {

struct Paragraph {
  std::string text;
  Ink ink = Ink::Text;
};

struct Command {
  std::string text;
};

/// A large figure between its caption and a remark.
struct Card {
  std::string caption;
  std::string figure;
  std::string remark;
};
using Cards = std::vector<Card>;

struct Cell {
  std::string text;
  std::optional<double> value;  ///< what it sorts by, in place of the text
  std::string detail;           ///< in small type below
  Ink ink = Ink::Text;
};

struct Column {
  enum class Kind { Text, Number, Bar };  ///< a bar shows its cell's value, from 0 to 1
  std::string title;
  Kind kind = Kind::Text;
};

/// Without column titles it is a list of facts.
struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;

  bool has_heading() const { return !columns.front().title.empty(); }
};

/// Shapes on a canvas that is kWidth wide, from its top left corner.
struct Drawing {
  static constexpr double kWidth = 1000;
  static constexpr double kFontSize = 13;

  struct Box {
    double x = 0, y = 0, width = 0, height = 0;
    Ink ink = Ink::Text;
    double opacity = 1;
    std::string hint;
  };
  struct Label {
    enum class Anchor { Start, Middle, End };
    double x = 0, y = 0;  ///< y is the middle of the line
    std::string text;
    Anchor anchor = Anchor::Start;
    Ink ink = Ink::Faint;
  };

  std::string title;
  double height = 0;
  std::vector<Box> boxes;
  std::vector<Label> labels;
};

using Gallery = std::vector<ReportPicture>;

using Block = std::variant<Paragraph, Command, Cards, Table, Drawing, Gallery>;

struct Section {
  std::string title;
  Ink accent = Ink::Measured;
  std::vector<Block> blocks;  ///< a section without any is left out
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Section> sections;
};

/// Both remove the credentials from every URL.
std::string to_html(const Document& document);
std::string to_pdf(const Document& document);

}  // namespace layerscope::document
