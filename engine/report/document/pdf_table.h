#pragma once

#include "engine/report/document/document.h"
#include "engine/report/document/pdf_pages.h"

namespace layerscope::document {

/// Fits the columns to the page, and repeats their titles on each page.
void paint_table(PdfPages& pages, const Table& table, Ink accent);

}  // namespace layerscope::document
