#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <limits>

#include "engine/report/document/document.h"
#include "engine/report/document/html_assets.h"
#include "engine/report/document/surface.h"
#include "engine/report/text.h"

namespace layerscope::document {
namespace {

std::string escaped(std::string_view text) {
  const Owned<char, g_free> markup(g_markup_escape_text(shown_text(text).c_str(), -1));
  return markup.get();
}

/// The only way in which text gets into the page. Numbers go in as they are.
template <typename Part>
auto as_markup(const Part& part) {
  if constexpr (std::is_arithmetic_v<Part>) {
    return part;
  } else {
    return escaped(part);
  }
}

std::string ink_variables(uint32_t InkColours::*background) {
  std::string rules;
  for (size_t ink = 0; ink < kInkColours.size(); ++ink) {
    rules += fmt::format(" --ink{}: #{:06x};", ink, kInkColours[ink].*background);
  }
  return ":root {" + rules + " }";
}

std::string ink_rules() {
  std::string rules = ink_variables(&InkColours::on_light) + "\n@media screen and (prefers-color-scheme: dark) { " +
                      ink_variables(&InkColours::on_dark) + " }\n";
  for (size_t ink = 0; ink < kInkColours.size(); ++ink)
    rules += fmt::format(".ink{0} {{ color: var(--ink{0}); }} ", ink);
  return rules;
}

std::string png_in_base64(const ReportPicture& picture) {
  std::string png;
  require_success(cairo_surface_write_to_png_stream(surface_of(picture).get(), append_to_string, &png));
  const Owned<char, g_free> text(g_base64_encode(reinterpret_cast<const guchar*>(png.data()), png.size()));
  return text.get();
}

class HtmlWriter {
 public:
  std::string page(const Document& document) {
    put(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Layerscope {}">
<title>{}</title>
)",
        LAYERSCOPE_VERSION, document.title);
    page_ += fmt::format("<style>{}{}</style>\n</head>\n<body>\n", kStyleSheet, ink_rules());
    put("<header><h1>{}</h1><p>{}</p><nav>", document.title, document.subtitle);
    for (const Section& section : document.sections) put("<a href=\"#{0}\">{0}</a>", section.title);
    put("</nav></header>\n");
    for (const Section& section : document.sections) {
      put("<section id=\"{0}\" style=\"--accent: var(--ink{1})\"><h2>{0}</h2>\n", section.title,
          number(section.accent));
      for (const Block& block : section.blocks) std::visit([this](const auto& shown) { write(shown); }, block);
      put("</section>\n");
    }
    return page_ + fmt::format("<script>{}</script>\n</body>\n</html>\n", kSortScript);
  }

 private:
  static int number(Ink ink) { return static_cast<int>(ink); }

  static const char* style_of(const Column& column) {
    return std::array{"", "number", "bar"}[static_cast<size_t>(column.kind)];
  }

  template <typename... Parts>
  void put(const char* markup, const Parts&... parts) {
    page_ += fmt::format(fmt::runtime(markup), as_markup(parts)...);
  }

  void write_title(const std::string& title) {
    if (!title.empty()) put("<h3>{}</h3>\n", title);
  }

  void write(const Paragraph& paragraph) { put("<p class=\"ink{}\">{}</p>\n", number(paragraph.ink), paragraph.text); }

  void write(const Command& command) { put("<pre>{}</pre>\n", command.text); }

  void write(const Cards& cards) {
    put("<div class=\"cards\">");
    for (const Card& card : cards) {
      put("<div class=\"card\">{}<b>{}</b><small>{}</small></div>", card.caption, card.figure, card.remark);
    }
    put("</div>\n");
  }

  void write(const Cell& cell, const Column& column) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    put("<td class=\"{} ink{}\"", style_of(column), number(cell.ink));
    if (cell.value) put(" data-value=\"{:.9g}\"", std::clamp(*cell.value, -kLargest, kLargest));
    put(">{}", cell.text);
    if (column.kind == Column::Kind::Bar && cell.value) put("<div style=\"width:{:.2f}%\"></div>", 100 * *cell.value);
    if (!cell.detail.empty()) put("<small>{}</small>", cell.detail);
    put("</td>");
  }

  void write(const Table& table) {
    write_title(table.title);
    put("<div class=\"scroll\"><table class=\"{}\">", table.has_heading() ? "" : "facts");
    if (table.has_heading()) {
      put("<thead><tr>");
      for (const Column& column : table.columns) {
        put("<th class=\"{}\"><button>{}</button></th>", style_of(column), column.title);
      }
      put("</tr></thead>");
    }
    put("<tbody>\n");
    for (const std::vector<Cell>& row : table.rows) {
      put("<tr>");
      for (size_t index = 0; index < row.size(); ++index) write(row[index], table.columns[index]);
      put("</tr>\n");
    }
    put("</tbody></table></div>\n");
  }

  void write(const Drawing& drawing) {
    write_title(drawing.title);
    put(R"(<div class="scroll"><svg role="img" aria-label="{}" viewBox="0 0 {} {}" font-size="{}">)", drawing.title,
        Drawing::kWidth, drawing.height, Drawing::kFontSize);
    for (const Drawing::Box& box : drawing.boxes) {
      put(R"(<rect class="ink{}" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" opacity="{:.2f}">)",
          number(box.ink), box.x, box.y, box.width, box.height, box.opacity);
      if (!box.hint.empty()) put("<title>{}</title>", box.hint);
      put("</rect>\n");
    }
    for (const Drawing::Label& label : drawing.labels) {
      put(R"(<text class="ink{}" x="{:.1f}" y="{:.1f}" dy="0.35em" text-anchor="{}">{}</text>)", number(label.ink),
          label.x, label.y, std::array{"start", "middle", "end"}[static_cast<size_t>(label.anchor)], label.text);
    }
    put("</svg></div>\n");
  }

  void write(const Gallery& gallery) {
    put("<div class=\"gallery\">");
    for (const ReportPicture& picture : gallery) {
      put(R"(<figure><img alt="{0}" src="data:image/png;base64,{1}"><figcaption>{0}</figcaption></figure>)",
          picture.caption, png_in_base64(picture));
    }
    put("</div>\n");
  }

  std::string page_;
};

}  // namespace

std::string to_html(const Document& document) { return HtmlWriter().page(document); }

}  // namespace layerscope::document
