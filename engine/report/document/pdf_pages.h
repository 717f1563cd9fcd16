#pragma once

#include <pango/pangocairo.h>

#include <string>
#include <string_view>

#include "engine/report/document/ink.h"
#include "engine/report/document/surface.h"

namespace layerscope::document {

struct TextStyle {
  double size = 13;
  Ink ink = Ink::Text;
  bool bold = false;
  bool right_aligned = false;
  const char* family = "sans-serif";
  int most_lines = 40;  ///< so that it fits a page; the rest is elided
};

/// Text that has been broken into lines.
struct SetText {
  Owned<PangoLayout, g_object_unref> layout;
  Ink ink = Ink::Text;
  double width = 0;
  double height = 0;  ///< 0 for no text
};

/// Numbered A4 pages that fill from the top. Lengths are in units of which kWidth lie between the margins.
class PdfPages {
 public:
  static constexpr double kWidth = 860;

  /// The title also stands at the foot of each page.
  explicit PdfPages(std::string title);

  /// Without a width it stays on one line.
  SetText set(std::string_view text, const TextStyle& style, double width = -1) const;

  /// Starts a new page unless this one has that much room left; says whether it did.
  bool make_room(double height);
  void advance(double height);

  // `y` counts from the place that advance() has reached.
  void paint(const SetText& text, double x, double y);
  void fill(double x, double y, double width, double height, Ink ink, double opacity = 1);
  /// Centred in a square.
  void paint(const ReportPicture& picture, double x, double side);

  /// Returns the file's bytes.
  std::string finish();

 private:
  void use(Ink ink, double opacity);
  void end_page();

  std::string title_;
  std::string bytes_;
  Surface surface_;
  Owned<cairo_t, cairo_destroy> cairo_;
  Owned<PangoContext, g_object_unref> fonts_;
  double top_ = 0;
  int page_ = 1;
};

}  // namespace layerscope::document
