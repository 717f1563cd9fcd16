#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QPalette>

#include "gui/style/tone.h"

namespace layerscope::gui {

enum class Theme { Light, Dark };

inline constexpr const char* kDarkThemeKey = "window/dark";

Theme theme_of(const QPalette& palette);
void apply_theme(Theme theme);

QColor tone_colour(Tone tone, const QPalette& palette);
/// The tone thinned over the palette's base, so that text on it stays readable.
QColor tone_fill(Tone tone, const QPalette& palette, double strength = 0.35);
QColor muted_colour(const QPalette& palette);
QFont bold_font(QFont font, double scale = 1);

/// One of resources/icons, by its stem.
QIcon bundled_icon(const char* name);

}  // namespace layerscope::gui
