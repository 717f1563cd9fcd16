#include "engine/report/document/surface.h"

#include "engine/graph/error.h"

namespace layerscope::document {

Surface surface_of(const ReportPicture& picture) {
  Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, picture.width, picture.height));
  require_success(cairo_surface_status(surface.get()));
  // Rows of 32-bit pixels have no padding.
  auto* pixel = reinterpret_cast<uint32_t*>(cairo_image_surface_get_data(surface.get()));
  for (size_t at = 0; at < picture.rgb.size(); at += 3) {
    *pixel++ = picture.rgb[at] << 16U | picture.rgb[at + 1] << 8U | picture.rgb[at + 2];
  }
  cairo_surface_mark_dirty(surface.get());
  return surface;
}

cairo_status_t append_to_string(void* text, const unsigned char* bytes, unsigned count) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
}

void require_success(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) refuse("Cannot draw the report: ", cairo_status_to_string(status));
}

}  // namespace layerscope::document
