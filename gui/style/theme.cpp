#include "gui/style/theme.h"

#include <QApplication>
#include <QToolTip>
#include <array>

#include "engine/platform/locations.h"
#include "gui/style/text.h"
#include "gui/style/workbench_style.h"

namespace layerscope::gui {
namespace {

struct Shades {
  QRgb light;
  QRgb dark;

  QColor in(Theme theme) const { return theme == Theme::Dark ? dark : light; }
};

constexpr Shades kWindowShades{0xf1f3f5, 0x25282e};
constexpr Shades kButtonShades{0xf7f8fa, 0x33373f};
constexpr Shades kBaseShades{0xffffff, 0x1a1c21};
constexpr Shades kAlternateShades{0xf6f8fa, 0x1f2228};
constexpr Shades kTextShades{0x1c2128, 0xe3e6eb};
constexpr Shades kMutedShades{0x5f6975, 0x9aa3af};
constexpr Shades kDisabledShades{0xa3abb5, 0x666d78};
constexpr Shades kRuleShades{0xd3d8de, 0x3d424b};
constexpr Shades kHighlightShades{0x2f6fd0, 0x3569b8};
constexpr std::array<Shades, 5> kToneShades{
    {{0x2f6fd0, 0x5c9dff}, {0x8250df, 0xb48cff}, {0x1a8f4a, 0x45c877}, {0xc98300, 0xe8b03a}, {0xd1303a, 0xff6f6f}}};

QPalette palette_for(Theme theme) {
  QPalette palette(kButtonShades.in(theme), kWindowShades.in(theme));
  palette.setColor(QPalette::Base, kBaseShades.in(theme));
  palette.setColor(QPalette::ToolTipBase, kBaseShades.in(theme));
  palette.setColor(QPalette::AlternateBase, kAlternateShades.in(theme));
  palette.setColor(QPalette::Mid, kRuleShades.in(theme));
  palette.setColor(QPalette::PlaceholderText, kMutedShades.in(theme));
  palette.setColor(QPalette::Highlight, kHighlightShades.in(theme));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, kTextShades.in(theme));
    palette.setColor(QPalette::Disabled, role, kDisabledShades.in(theme));
  }
  return palette;
}

}  // namespace

Theme theme_of(const QPalette& palette) {
  return palette.color(QPalette::Window).lightness() < 128 ? Theme::Dark : Theme::Light;
}

void apply_theme(Theme theme) {
  QApplication::setStyle(new WorkbenchStyle);
  QApplication::setPalette(palette_for(theme));
  QToolTip::setPalette(QApplication::palette());
}

QColor tone_colour(Tone tone, const QPalette& palette) {
  return kToneShades[static_cast<size_t>(tone)].in(theme_of(palette));
}

QColor tone_fill(Tone tone, const QPalette& palette, double strength) {
  const QColor colour = tone_colour(tone, palette);
  const QColor base = palette.color(QPalette::Base);
  const auto mix = [strength](int from, int to) { return qRound(from + (to - from) * strength); };
  return {mix(base.red(), colour.red()), mix(base.green(), colour.green()), mix(base.blue(), colour.blue())};
}

QColor muted_colour(const QPalette& palette) { return palette.color(QPalette::PlaceholderText); }

QFont bold_font(QFont font, double scale) {
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  return font;
}

QIcon bundled_icon(const char* name) {
  return QIcon(from_utf8((resource_directory() / "icons" / name).string()) + ".svg");
}

}  // namespace layerscope::gui
