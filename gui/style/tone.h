#pragma once

namespace layerscope::gui {

/// What a colour means. Measured and simulated figures never share one.
enum class Tone { Measured, Simulated, Good, Warning, Error };

}  // namespace layerscope::gui
