#include "engine/platform/files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "engine/graph/error.h"
#include "engine/platform/system.h"

namespace layerscope {

std::string read_file(const std::filesystem::path& path, uintmax_t size_limit) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse("Cannot read ", path.string(), ": ", error.message());
  if (size > size_limit) refuse(path.string(), " has ", size, " bytes, past the limit of ", size_limit);

  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    refuse("Cannot read ", path.string(), ": ", std::strerror(errno));
  }
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) refuse("Cannot write ", path.string(), ": it is not a plain file");
  const fs::path target = fs::exists(old) && fs::is_symlink(path, ignored) ? fs::canonical(path, ignored) : path;

  const fs::path partial = concatenate(target.string(), '.', std::random_device()(), ".partial");
  std::ofstream file(partial, std::ios::binary);
  if (file && fs::exists(old)) fs::permissions(partial, old.permissions(), ignored);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();

  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error) {
    flush_to_disk(partial);  // or a power cut could leave an empty file under the old name
    fs::rename(partial, target, error);
  }
  if (error) {
    fs::remove(partial, ignored);
    refuse("Cannot write ", path.string(), ": ", error.message());
  }
}

}  // namespace layerscope
