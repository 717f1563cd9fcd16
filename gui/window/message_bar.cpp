#include "gui/window/message_bar.h"

#include <QLabel>
#include <QPainter>

#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

namespace {

constexpr int kTextMargins = 8;

}  // namespace

MessageBar::MessageBar() : label_(plain_label()) {
  name_widget(this, "Message bar");
  setMovable(false);
  setIconSize({14, 14});
  name_widget(label_, "Message");
  label_->setWordWrap(true);
  label_->setContentsMargins(8, 0, 0, 0);
  label_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  // The holder takes all the width that there is, however wide the text would like to be.
  auto* holder = new QWidget;
  holder->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  pane_column(holder)->addWidget(label_);
  holder->setFixedHeight(fontMetrics().height() + kTextMargins);
  addWidget(holder);
  addAction(bundled_icon("close"), "Dismiss", Qt::Key_Escape, this, &MessageBar::dismiss);
  QToolBar::setVisible(false);
}

void MessageBar::show_message(Tone tone, const QString& text) {
  tone_ = tone;
  label_->setText(text);
  label_->setToolTip(plain_tooltip(text));
  show();
  fit_text();
  update();
}

void MessageBar::dismiss() {
  label_->clear();
  hide();
}

/// A tool bar does not ask its widgets how tall they are at a width.
void MessageBar::fit_text() {
  constexpr int kMostLines = 6;
  const QRect room(0, 0, parentWidget()->width() - 60, 0);
  const int needed = fontMetrics().boundingRect(room, Qt::TextWordWrap, label_->text()).height();
  label_->parentWidget()->setFixedHeight(std::min(needed, kMostLines * fontMetrics().lineSpacing()) + kTextMargins);
}

void MessageBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), tone_fill(tone_, palette(), 0.2));
  painter.fillRect(0, 0, 4, height(), tone_colour(tone_, palette()));
}

void MessageBar::resizeEvent(QResizeEvent* /*event*/) { fit_text(); }

/// Restoring a layout shows the bar if it had a message when that layout was saved.
void MessageBar::setVisible(bool /*visible*/) { QToolBar::setVisible(!label_->text().isEmpty()); }

}  // namespace layerscope::gui
