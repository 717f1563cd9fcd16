#include "gui/style/text.h"

#include <QLabel>

#include "engine/platform/urls.h"

namespace layerscope::gui {

QString from_utf8(std::string_view text) { return QString::fromUtf8(text.data(), std::ssize(text)); }

std::filesystem::path to_path(const QString& text) { return text.toStdString(); }

QString cause_of(const std::exception& error) {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return out_of_memory ? "There is not enough memory" : from_utf8(without_credentials(error.what()));
}

QString value_text(double value) { return QString::number(value, 'g', 4); }

QString counted(int64_t count, const QString& noun) {
  return QString::number(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString plain_tooltip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plain_caption(QString text) { return text.replace('&', "&&"); }

QLabel* plain_label(const QString& text) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel* hint_label(const QString& text) {
  QLabel* label = plain_label(text);
  label->setWordWrap(true);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

}  // namespace layerscope::gui
