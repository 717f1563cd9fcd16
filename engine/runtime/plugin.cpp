#include "engine/runtime/plugin.h"

#include "engine/graph/error.h"
#include "engine/platform/shared_library.h"
#include "engine/runtime/plugin_checks.h"

namespace layerscope {
Plugin::Plugin(const std::filesystem::path& file, std::string instruction_set)
    : instruction_set_(std::move(instruction_set)) {
  check_plugin_file(file);
  // The loader would look for a bare name in the system's folders.
  void* entry = load_symbol(std::filesystem::absolute(file), "layerscope_plugin");
  functions_ = reinterpret_cast<decltype(&layerscope_plugin)>(entry)();
  check_plugin_table(functions_, file);
}

std::string Plugin::label() const {
  if (device_ >= 0) return concatenate(name(), '/', device_);
  return instruction_set_.empty() ? name() : name() + "/" + instruction_set_;
}

Plugin Plugin::on_device(int device) const {
  Plugin bound = *this;
  bound.device_ = device;
  return bound;
}

int32_t Plugin::accept(ls_problem& problem, const char*& reason) const {
  problem.device = device_;
  const int32_t taken = functions_->accept(&problem, &reason);
  if (taken < 0 || taken > problem.layer_count) refuse(label(), " accepts ", taken, " layers of ", problem.layer_count);
  if (reason == nullptr) reason = "no reason given";
  return taken;
}

}  // namespace layerscope
