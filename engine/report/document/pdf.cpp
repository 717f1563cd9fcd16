#include <algorithm>

#include "engine/report/document/pdf_table.h"

namespace layerscope::document {
namespace {

constexpr double kBlockGap = 12;
/// What must fit below a heading, so that it does not end a page.
constexpr double kRoomAfterHeading = 110;
constexpr size_t kPicturesInRow = 4;

class PdfWriter {
 public:
  explicit PdfWriter(const Document& document) : document_(document), pages_(document.title) {}

  std::string file() {
    write_text(document_.title, {.size = 26, .bold = true, .most_lines = 3});
    write_text(document_.subtitle, {.ink = Ink::Faint});
    for (const Section& section : document_.sections) {
      accent_ = section.accent;
      pages_.advance(2 * kBlockGap);
      write_text(section.title, {.size = 19, .ink = accent_, .bold = true}, 2 * kRoomAfterHeading);
      for (const Block& block : section.blocks) std::visit([this](const auto& shown) { write(shown); }, block);
    }
    return pages_.finish();
  }

 private:
  void write_text(const std::string& text, const TextStyle& style, double room_after = 0) {
    const SetText set = pages_.set(text, style, PdfPages::kWidth);
    pages_.make_room(set.height + room_after);
    pages_.paint(set, 0, 0);
    pages_.advance(set.height + kBlockGap / 2);
  }

  void write_title(const std::string& title, double room_after) {
    if (!title.empty()) pages_.advance(kBlockGap);
    write_text(title, {.bold = true}, room_after);
  }

  void write(const Paragraph& paragraph) { write_text(paragraph.text, {.ink = paragraph.ink}); }

  void write(const Command& command) { write_text(command.text, {.size = 11, .family = "monospace"}); }

  void write(const Cards& cards) {
    constexpr double kHeight = 78;
    constexpr double kPadding = 8;
    const double pitch = (PdfPages::kWidth + kPadding) / static_cast<double>(cards.size());
    const double width = pitch - 3 * kPadding;
    const TextStyle small{.size = 10, .ink = Ink::Faint, .most_lines = 2};
    pages_.make_room(kHeight);
    double x = 0;
    for (const Card& card : cards) {
      pages_.fill(x, 0, pitch - kPadding, kHeight, Ink::Line, 0.4);
      pages_.paint(pages_.set(card.caption, small, width), x + kPadding, kPadding);
      pages_.paint(pages_.set(card.figure, {.size = 18, .ink = accent_, .bold = true, .most_lines = 1}, width),
                   x + kPadding, 23);
      pages_.paint(pages_.set(card.remark, small, width), x + kPadding, 48);
      x += pitch;
    }
    pages_.advance(kHeight + kBlockGap);
  }

  void write(const Table& table) {
    write_title(table.title, kRoomAfterHeading);
    paint_table(pages_, table, accent_);
    pages_.advance(kBlockGap);
  }

  void write(const Drawing& drawing) {
    constexpr double kScale = PdfPages::kWidth / Drawing::kWidth;
    write_title(drawing.title, kScale * drawing.height + kBlockGap);
    for (const Drawing::Box& box : drawing.boxes) {
      pages_.fill(kScale * box.x, kScale * box.y, kScale * box.width, kScale * box.height, box.ink, box.opacity);
    }
    for (const Drawing::Label& label : drawing.labels) {
      const SetText text = pages_.set(label.text, {.size = kScale * Drawing::kFontSize, .ink = label.ink});
      const double share_before = static_cast<int>(label.anchor) / 2.0;
      pages_.paint(text, kScale * label.x - share_before * text.width, kScale * label.y - text.height / 2);
    }
    pages_.advance(kScale * drawing.height);
  }

  void write(const Gallery& gallery) {
    constexpr double kPitch = (PdfPages::kWidth + kBlockGap) / kPicturesInRow;
    constexpr double kSide = kPitch - kBlockGap;
    constexpr double kRowHeight = kSide + 46;
    for (size_t first = 0; first < gallery.size(); first += kPicturesInRow) {
      pages_.make_room(kRowHeight);
      for (size_t index = first; index < std::min(gallery.size(), first + kPicturesInRow); ++index) {
        const double x = kPitch * static_cast<double>(index - first);
        pages_.paint(gallery[index], x, kSide);
        pages_.paint(pages_.set(gallery[index].caption, {.size = 10, .ink = Ink::Faint, .most_lines = 3}, kSide), x,
                     kSide + 4);
      }
      pages_.advance(kRowHeight);
    }
  }

  const Document& document_;
  PdfPages pages_;
  Ink accent_ = Ink::Text;
};

}  // namespace

std::string to_pdf(const Document& document) { return PdfWriter(document).file(); }

}  // namespace layerscope::document
