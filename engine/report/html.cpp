#include "engine/report/html.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/platform/urls.h"

namespace layerscope::html {
namespace {

constexpr std::string_view kStyleSheet = R"(
:root { color-scheme: light dark; --ink: #1c2430; --faint: #5d6979; --paper: #f4f6f9; --panel: #fff; --line: #e1e6ed;
  --measured: #2468d6; --tail: #b3cdf5; --simulated: #0d8577; --warning: #a55200; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e9f0; --faint: #9aa6b6; --paper: #13171d; --panel: #1c222b; --line: #2f3845;
    --measured: #5c9bff; --tail: #2d4870; --simulated: #2fc4b2; --warning: #ffb35c; } }
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 1280px; margin: 0 auto; padding: 28px; background: var(--paper); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 26px; overflow-wrap: anywhere; }
h2 { margin: 0 0 4px; font-size: 18px; }
h3 { margin: 22px 0 6px; font-size: 14px; }
p { margin: 4px 0; }
section { margin-top: 20px; padding: 20px; background: var(--panel); border: 1px solid var(--line);
  border-radius: 10px; --accent: var(--measured); }
section.simulated { --accent: var(--simulated); }
h2, .card b { color: var(--accent); }
.faint, small, dt, th { color: var(--faint); }
.warning { color: var(--warning); }
small { display: block; font-size: 11px; }
.cards, .beside { display: flex; flex-wrap: wrap; gap: 12px; margin-top: 14px; }
.beside { gap: 12px 32px; margin-top: 0; }
.beside > * { flex: 1 1 320px; min-width: 0; }
.card { flex: 1 1 150px; padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px; }
.card b { display: block; font-size: 22px; white-space: nowrap; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 16px; margin: 0; }
dd { margin: 0; overflow-wrap: anywhere; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; }
th { font-size: 12px; font-weight: 600; }
td.name { min-width: 170px; white-space: normal; overflow-wrap: anywhere; }
tr { break-inside: avoid; }
.number { text-align: right; }
.track { display: flex; width: 100%; min-width: 140px; height: 10px; overflow: hidden; border-radius: 3px; }
.main, .activity0 { background: var(--accent); }
.tail { background: var(--tail); }
.activity1 { background: #86d4c9; } .activity2 { background: #c765a8; } .activity3 { background: #8a7fe0; }
.activity4 { background: #e8b445; } .activity5 { background: #dc6446; }
.cores { display: grid; width: 224px; outline: 1px solid var(--line); }
.cores i { aspect-ratio: 1; background: var(--accent); box-shadow: inset -1px -1px var(--panel); }
)";

std::string_view entity_of(char letter) {
  switch (letter) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    case '\0':
      return "&#xFFFD;";
    default:
      return {};
  }
}

}  // namespace

Html::Html(std::string_view text) {
  for (const char letter : without_credentials(text)) {
    const std::string_view entity = entity_of(letter);
    markup_ += entity.empty() ? std::string_view(&letter, 1) : entity;
  }
}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html element(std::string_view tag, std::initializer_list<Attribute> attributes, std::initializer_list<Html> content) {
  std::string markup = fmt::format("<{}", tag);
  for (const auto& [name, value] : attributes) {
    if (!value.markup().empty()) markup += fmt::format(" {}=\"{}\"", name, value.markup());
  }
  markup += '>';
  for (const Html& part : content) markup += part.markup();
  markup += fmt::format("</{}>{}", tag, tag == "tr" || tag == "section" ? "\n" : "");
  return Html::trusted(std::move(markup));
}

Html element(std::string_view tag, std::initializer_list<Html> content) { return element(tag, {}, content); }

Html styled(std::string_view tag, std::string_view style, std::initializer_list<Html> content) {
  return element(tag, {{"class", style}}, content);
}

Html card(const Html& caption, const Html& figure, const Html& remark) {
  return styled("div", "card",
                {styled("span", "faint", {caption}), element("b", {figure}), element("small", {remark})});
}

Html bar(std::string_view style, double share, const Html& hint) {
  if (!(share > 0)) return {};
  const std::string width = fmt::format("width:{:.2f}%", 100 * std::min(share, 1.0));
  return element("span", {{"class", style}, {"style", width}, {"title", hint}}, {});
}

Html track(const Html& bars) { return styled("div", "track", {bars}); }

Html table(std::initializer_list<Column> columns, const Html& rows) {
  Html titles;
  for (const Column& column : columns) titles += styled("th", column.numeric ? "number" : "", {column.title});
  const Html head = element("thead", {element("tr", {titles})});
  return styled("div", "scroll", {element("table", {head, element("tbody", {rows})})});
}

Html number_cell(const Html& content) { return styled("td", "number", {content}); }

Html page(const Html& title, const Html& body) {
  return Html::trusted(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Layerscope {}">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                                   LAYERSCOPE_VERSION, title.markup(), kStyleSheet, body.markup()));
}

}  // namespace layerscope::html
