#pragma once

#include <QString>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <string_view>

class QLabel;

namespace layerscope::gui {

QString from_utf8(std::string_view text);
std::filesystem::path to_path(const QString& text);

/// What an error tells users, without the credentials of any URL in it.
QString cause_of(const std::exception& error);

/// Four significant digits.
QString value_text(double value);
/// "1 layer", "31 layers".
QString counted(int64_t count, const QString& noun);

/// Qt guesses whether a tooltip is markup; this one always shows `text` as it is.
QString plain_tooltip(const QString& text);
/// Menus, tabs and buttons read an ampersand as a shortcut; this keeps it.
QString plain_caption(QString text);
/// A label that never reads markup.
QLabel* plain_label(const QString& text = {});
/// The same in the muted colour, wrapped over lines.
QLabel* hint_label(const QString& text = {});

}  // namespace layerscope::gui
