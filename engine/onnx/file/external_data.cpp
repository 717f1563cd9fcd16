#include "engine/onnx/file/external_data.h"

#include <algorithm>
#include <fstream>

#include "engine/onnx/file/damaged_file.h"

namespace layerscope::onnx_import {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// A hub cache keeps REPOSITORY/snapshots/REVISION/… as links into REPOSITORY/blobs.
bool is_allowed(const fs::path& file, const fs::path& model_folder) {
  if (lies_in(file, model_folder)) return true;
  for (fs::path folder = model_folder; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == "snapshots" && file.parent_path() == folder.parent_path() / "blobs") return true;
  }
  return false;
}

fs::path locate(const fs::path& model, const fs::path& location) {
  const auto outside = [&] { return DamagedFile("its data file ", location, " lies outside the model's folder"); };
  if (location.is_absolute() || std::ranges::count(location, "..") > 0) throw outside();
  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path(), error);
  fs::path file = fs::canonical(folder / location, error);
  if (error) throw DamagedFile("its data file ", folder / location, " cannot be read: ", error.message());
  if (!is_allowed(file, folder)) throw outside();
  return file;
}

}  // namespace

std::string read_external_data(const fs::path& model, const std::string& location, uint64_t offset, uint64_t length) {
  const fs::path file = locate(model, location);
  std::error_code error;
  const uint64_t size = fs::file_size(file, error);
  if (error) throw DamagedFile("its data file ", file, " cannot be read: ", error.message());
  if (offset > size || length > size - offset) {
    throw DamagedFile("its data file ", location, " is truncated: it has ", size, " bytes, but a tensor takes ", length,
                      " from byte ", offset, " on");
  }
  std::string bytes(length, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(length))) {
    throw DamagedFile("its data file ", file, " cannot be read");
  }
  return bytes;
}

}  // namespace layerscope::onnx_import
