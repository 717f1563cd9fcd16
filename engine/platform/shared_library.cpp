#include "engine/platform/shared_library.h"

#include <dlfcn.h>

#include "engine/graph/error.h"

namespace layerscope {

void* load_symbol(const std::filesystem::path& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) refuse("Cannot load a plugin: ", dlerror());
  return symbol;
}

}  // namespace layerscope
