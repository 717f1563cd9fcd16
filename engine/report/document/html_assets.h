#pragma once

#include <string_view>

namespace layerscope::document {

/// `--ink0` and so on are the colours of Ink.
inline constexpr std::string_view kStyleSheet = R"(
:root { color-scheme: light dark; --paper: #f4f6f9; --panel: #fff; --faint: var(--ink1); --line: var(--ink2); }
@media screen and (prefers-color-scheme: dark) { :root { --paper: #13171d; --panel: #1c222b; } }
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 1200px; margin: 0 auto; padding: 28px 20px; background: var(--paper); color: var(--ink0);
  font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 0 0 8px; font-size: 18px; }
h3 { margin: 22px 0 6px; font-size: 14px; }
h1, p, figcaption { overflow-wrap: anywhere; }
p { margin: 5px 0; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin-top: 10px; }
a { color: inherit; }
section { margin-top: 20px; padding: 20px; background: var(--panel); border: 1px solid var(--line);
  border-radius: 10px; }
h2, .card b { color: var(--accent); }
small, th, figcaption, .card, header p, nav { color: var(--faint); }
small { display: block; font-size: 11px; }
pre { margin: 10px 0 0; padding: 10px 14px; border-radius: 8px; background: var(--paper); white-space: pre-wrap;
  overflow-wrap: anywhere; user-select: all; }
.cards, .gallery { display: grid; gap: 12px; margin-top: 14px; }
.cards { grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); }
.card { padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px; }
.card b { display: block; font-size: 22px; }
.gallery { grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); }
figure { margin: 0; font-size: 12px; }
img { width: 100%; aspect-ratio: 1; object-fit: contain; image-rendering: pixelated; }
svg { display: block; width: 100%; min-width: 640px; fill: currentColor; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--line); text-align: left; }
td { max-width: 340px; overflow-wrap: break-word; }
.facts td:first-child { width: 160px; }
th button { all: unset; cursor: pointer; font-size: 12px; white-space: nowrap; }
th button:focus-visible { outline: auto; }
th[aria-sort=ascending] button::after { content: " ▲"; }
th[aria-sort=descending] button::after { content: " ▼"; }
tbody tr:hover { background: var(--paper); }
tr, figure, svg { break-inside: avoid; }
.number { text-align: right; white-space: nowrap; }
.bar { width: 14%; min-width: 80px; }
.bar div { height: 10px; border-radius: 3px; background: var(--accent); }
)";

/// A click on a column's title sorts by it. Cells without a value stay last.
inline constexpr std::string_view kSortScript = R"(
for (const title of document.querySelectorAll("th")) title.onclick = () => {
  const numeric = title.className !== "", sorted = title.ariaSort;
  const descending = sorted ? sorted === "ascending" : numeric && title.cellIndex > 0;
  for (const other of title.parentNode.children) other.ariaSort = null;
  title.ariaSort = descending ? "descending" : "ascending";
  const body = title.closest("table").tBodies[0], sign = descending ? -1 : 1;
  const words = new Intl.Collator("en", {numeric: true}).compare;
  const key = cell => numeric ? Number(cell.dataset.value) : cell.textContent;
  const rows = [...body.rows].map(row => [key(row.cells[title.cellIndex]), row]);
  rows.sort(([a], [b]) => numeric ? isNaN(a) - isNaN(b) || sign * (a - b) : sign * words(a, b));
  for (const [, row] of rows) body.append(row);
};
)";

}  // namespace layerscope::document
