#pragma once

#include <cairo.h>

#include <string>

#include "engine/report/owned.h"
#include "engine/report/picture.h"

namespace layerscope::document {

using Surface = Owned<cairo_surface_t, cairo_surface_destroy>;

Surface surface_of(const ReportPicture& picture);

/// A cairo_write_func_t for a std::string.
cairo_status_t append_to_string(void* text, const unsigned char* bytes, unsigned count);

void require_success(cairo_status_t status);

}  // namespace layerscope::document
