#include "engine/report/document/pdf_pages.h"

#include <cairo-pdf.h>

#include <algorithm>

#include "engine/report/text.h"

namespace layerscope::document {
namespace {

constexpr double kA4WidthPoints = 595.28;
constexpr double kA4HeightPoints = 841.89;
constexpr double kMarginPoints = 38;
constexpr double kPointsPerUnit = (kA4WidthPoints - 2 * kMarginPoints) / PdfPages::kWidth;
constexpr double kFootHeight = 20;
constexpr double kPageHeight = (kA4HeightPoints - 2 * kMarginPoints) / kPointsPerUnit - kFootHeight;

}  // namespace

PdfPages::PdfPages(std::string title)
    : title_(std::move(title)),
      surface_(cairo_pdf_surface_create_for_stream(append_to_string, &bytes_, kA4WidthPoints, kA4HeightPoints)),
      cairo_(cairo_create(surface_.get())),
      fonts_(pango_cairo_create_context(cairo_.get())) {
  cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, shown_text(title_).c_str());
  cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_CREATOR, "Layerscope " LAYERSCOPE_VERSION);
  cairo_translate(cairo_.get(), kMarginPoints, kMarginPoints);
  cairo_scale(cairo_.get(), kPointsPerUnit, kPointsPerUnit);
  pango_context_set_round_glyph_positions(fonts_.get(), FALSE);
}

SetText PdfPages::set(std::string_view text, const TextStyle& style, double width) const {
  if (text.empty()) return {};
  const Owned<PangoFontDescription, pango_font_description_free> font(pango_font_description_new());
  pango_font_description_set_family_static(font.get(), style.family);
  pango_font_description_set_weight(font.get(), style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);

  SetText result{.ink = style.ink};
  result.layout.reset(pango_layout_new(fonts_.get()));
  PangoLayout* layout = result.layout.get();
  pango_layout_set_font_description(layout, font.get());
  pango_layout_set_text(layout, shown_text(text).c_str(), -1);
  if (width > 0) {
    // A hyphen that breaks a long name would read as part of it.
    const Owned<PangoAttrList, pango_attr_list_unref> attributes(pango_attr_list_new());
    pango_attr_list_insert(attributes.get(), pango_attr_insert_hyphens_new(FALSE));
    pango_layout_set_attributes(layout, attributes.get());
    pango_layout_set_width(layout, pango_units_from_double(width));
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_height(layout, -style.most_lines);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_alignment(layout, style.right_aligned ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  }
  PangoRectangle extent{};
  pango_layout_get_extents(layout, nullptr, &extent);
  result.width = pango_units_to_double(extent.width);
  result.height = pango_units_to_double(extent.height);
  return result;
}

bool PdfPages::make_room(double height) {
  if (top_ == 0 || top_ + height <= kPageHeight) return false;
  end_page();
  return true;
}

void PdfPages::advance(double height) { top_ += height; }

void PdfPages::paint(const SetText& text, double x, double y) {
  if (!text.layout) return;
  use(text.ink, 1);
  cairo_move_to(cairo_.get(), x, top_ + y);
  pango_cairo_show_layout(cairo_.get(), text.layout.get());
}

void PdfPages::fill(double x, double y, double width, double height, Ink ink, double opacity) {
  use(ink, opacity);
  cairo_new_path(cairo_.get());
  cairo_rectangle(cairo_.get(), x, top_ + y, width, height);
  cairo_fill(cairo_.get());
}

void PdfPages::paint(const ReportPicture& picture, double x, double side) {
  cairo_t* cairo = cairo_.get();
  const double scale = side / std::max(picture.width, picture.height);
  cairo_save(cairo);
  cairo_translate(cairo, x + (side - scale * picture.width) / 2, top_ + (side - scale * picture.height) / 2);
  cairo_scale(cairo, scale, scale);
  cairo_set_source_surface(cairo, surface_of(picture).get(), 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
  cairo_paint(cairo);
  cairo_restore(cairo);
}

std::string PdfPages::finish() {
  end_page();
  require_success(cairo_status(cairo_.get()));
  cairo_surface_finish(surface_.get());
  require_success(cairo_surface_status(surface_.get()));
  return bytes_;
}

void PdfPages::use(Ink ink, double opacity) {
  const uint32_t colour = kInkColours[static_cast<size_t>(ink)].on_light;
  const auto part = [colour](unsigned shift) { return (colour >> shift & 0xFFU) / 255.0; };
  cairo_set_source_rgba(cairo_.get(), part(16), part(8), part(0), opacity);
}

void PdfPages::end_page() {
  top_ = kPageHeight + kFootHeight;
  TextStyle style{.size = 10, .ink = Ink::Faint, .most_lines = 1};
  paint(set(title_, style, 0.9 * kWidth), 0, 0);
  style.right_aligned = true;
  paint(set(std::to_string(page_++), style, kWidth), 0, 0);
  cairo_show_page(cairo_.get());
  top_ = 0;
}

}  // namespace layerscope::document
