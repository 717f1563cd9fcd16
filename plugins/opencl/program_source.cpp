#include "program_source.h"

#include <layerscope/plugin.h>

#include <map>
#include <string_view>

#include "traced_math.h"

namespace layerscope::opencl {
namespace {

std::string kernel_file(const std::string& name) {
  static const std::map<std::string, std::string_view> kFiles{
#include "kernel_sources.inc"
  };
  return "#line 1 \"" + name + "\"\n" + std::string(kFiles.at(name));
}

std::string interface_constants() {
  static_assert(LS_F16 < LS_U8 && LS_BF16 < LS_U8 && LS_U8 < LS_I16 && LS_U8 < LS_BIT, "kernels rely on this order");
#define LS_NAMED(constant) std::pair<const char*, int>(#constant, constant)
  std::string text;
  for (const auto& [name, value] :
       {LS_NAMED(LS_F32), LS_NAMED(LS_F16), LS_NAMED(LS_U8), LS_NAMED(LS_I16), LS_NAMED(LS_BIT), LS_NAMED(LS_IDENTITY),
        LS_NAMED(LS_PAD_ZERO), LS_NAMED(LS_PAD_EDGE), LS_NAMED(LS_POOL_MAX), LS_NAMED(LS_POOL_AVERAGE),
        LS_NAMED(LS_REDUCE_SUM), LS_NAMED(LS_REDUCE_MEAN), LS_NAMED(LS_REDUCE_MIN), LS_NAMED(LS_REDUCE_PRODUCT),
        LS_NAMED(LS_REDUCE_ARG_MAX), LS_NAMED(LS_REDUCE_ARG_MIN)}) {
    text += std::string("#define ") + name + ' ' + std::to_string(value) + '\n';
  }
#undef LS_NAMED
  return text;
}

}  // namespace

std::string program_source(const std::vector<std::string>& files) {
  static const std::string kStart =
      interface_constants() + kernel_file("parameters") + kernel_file("exact") + traced_math() + kernel_file("tensor");
  std::string source = kStart;
  for (const std::string& name : files) source += kernel_file(name);
  return source;
}

}  // namespace layerscope::opencl
