#pragma once

namespace layerscope {

/// Only on arm64, where a program cannot ask the processor itself.
bool has_arm_dot_product();

}  // namespace layerscope
