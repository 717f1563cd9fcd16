#include "gui/picture/picture_pane.h"

#include <QPainter>
#include <QSlider>

#include "engine/report/text.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/samples.h"
#include "gui/charts/canvas.h"
#include "gui/state/workbench.h"
#include "gui/style/images.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

constexpr int kClassLines = 5;

class PictureView : public Canvas {
 public:
  explicit PictureView(const Workbench& workbench) : Canvas("Live picture"), workbench_(workbench) {
    setToolTip("The network sees the bright part.");
  }

 protected:
  void paint(QPainter& painter, const QRect& /*bounds*/) override {
    const Snapshot& snapshot = workbench_.snapshot();
    const Frame& frame = *snapshot.frame;
    const QRect area = fitted({frame.width, frame.height}, rect());
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(area, image_view(frame));
    if (const auto input = snapshot.model ? picture_input(*snapshot.model) : std::nullopt) {
      const auto [width, height] = kept_share(frame, snapshot.model->preprocessing, *input);
      const int left = qRound(area.width() * (1 - width) / 2);
      const int top = qRound(area.height() * (1 - height) / 2);
      for (const QRect& part : QRegion(area) - area.adjusted(left, top, -left, -top)) {
        painter.fillRect(part, QColor(0, 0, 0, 110));
      }
    }
    if (!snapshot.source_trouble.empty()) paint_banner(painter, from_utf8(snapshot.source_trouble));
  }

 private:
  void paint_banner(QPainter& painter, const QString& text) const {
    const QRect words = painter.boundingRect(rect().adjusted(8, 6, -8, 0), Qt::TextWordWrap, text);
    painter.fillRect(0, 0, width(), words.bottom() + 6, tone_fill(Tone::Warning, palette()));
    painter.drawText(words, Qt::TextWordWrap, text);
  }

  const Workbench& workbench_;
};

class ClassBars : public Canvas {
 public:
  explicit ClassBars(const Workbench& workbench) : Canvas("Best classes"), workbench_(workbench) {
    setFixedHeight(kClassLines * line_height() + 6);
  }

  QString describe(QPoint point) const override {
    const std::vector<ClassScore>& top = workbench_.snapshot().top;
    const size_t line = std::max(0, point.y() - 4) / line_height();
    return line < top.size() ? QString("Class %1: ").arg(top[line].index) + from_utf8(top[line].label) : QString();
  }

 protected:
  void paint(QPainter& painter, const QRect& bounds) override {
    QRect line(bounds.topLeft(), QSize(bounds.width(), line_height() - 2));
    const int score_width = fontMetrics().horizontalAdvance("1100.0%");
    for (const ClassScore& entry : workbench_.snapshot().top) {
      const double share = entry.score > 0 ? std::min(entry.score, 1.0F) : 0;
      painter.fillRect(QRectF(line.x(), line.y(), share * line.width(), line.height()),
                       tone_fill(Tone::Measured, palette()));
      painter.setFont(line.top() == bounds.top() ? bold_font(font()) : font());
      const QRect words = line.adjusted(4, 0, -4, 0);
      painter.drawText(
          words, Qt::AlignVCenter | Qt::TextSingleLine,
          painter.fontMetrics().elidedText(from_utf8(entry.label), Qt::ElideRight, words.width() - score_width));
      painter.drawText(words, Qt::AlignVCenter | Qt::AlignRight, from_utf8(percent_text(entry.score)));
      line.translate(0, line_height());
    }
  }

 private:
  int line_height() const { return fontMetrics().height() + 5; }

  const Workbench& workbench_;
};

QString rate_text(const Snapshot& snapshot) {
  if (!snapshot.frame) return {};
  if (snapshot.paused) return "Paused: drag the slider to go back";
  if (snapshot.source.frame_rate == 0 && !snapshot.source.is_live()) return "Still picture";
  if (snapshot.frame_rate == 0) return "Waiting for frames";
  QString text = QString("%1 frames/s · age %2 ms")
                     .arg(snapshot.frame_rate, 0, 'f', 1)
                     .arg(snapshot.frame_age_ms, 0, 'f', snapshot.frame_age_ms < 10 ? 1 : 0);
  if (snapshot.dropped_frames > 0) text += QString(" · %1 dropped").arg(snapshot.dropped_frames);
  // A result that is ready well before the next frame shows that the network is not what holds the rate down.
  if (snapshot.source.is_live() && snapshot.frame_rate < 25 && snapshot.frame_age_ms * snapshot.frame_rate < 700) {
    text += " · limited by the camera";
  }
  return text;
}

}  // namespace

PicturePane::PicturePane(Workbench& workbench)
    : workbench_(workbench),
      picture_(new PictureView(workbench)),
      classes_(new ClassBars(workbench)),
      scrubber_(named<QSlider>("Past frames", "Pauses on a frame of the last three seconds.")),
      source_(named<LineLabel>("Source")),
      rate_(named<LineLabel>("Frame rate",
                             "Frames that the network took in the last second. Age is the time from capture to result. "
                             "A frame is dropped when a newer one comes before the network is free.")) {
  source_->setForegroundRole(QPalette::PlaceholderText);
  scrubber_->setOrientation(Qt::Horizontal);
  connect(scrubber_, &QSlider::valueChanged, this, [this](int index) { workbench_.session().show_past_frame(index); });

  QVBoxLayout* column = pane_column(this);
  column->addWidget(picture_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{scrubber_, classes_, rate_, source_})
    column->addWidget(widget);
  connect(&workbench, &Workbench::snapshot_changed, this, &PicturePane::show_frame);
  connect(&workbench, &Workbench::figures_changed, this, &PicturePane::show_figures);
  show_frame();
}

void PicturePane::show_frame() {
  const Snapshot& snapshot = workbench_.snapshot();
  if (snapshot.model && !picture_input(*snapshot.model)) {
    picture_->show_hint("This model takes no pictures. It runs on seeded noise, once for each frame of the source.");
  } else {
    picture_->show_hint(snapshot.frame ? "" : "Choose a source, or drop a picture, a video or a folder here.");
  }
  const bool unclassified = snapshot.model && class_count(*snapshot.model) == 0;
  classes_->show_hint(
      unclassified ? "This model is no classifier. Feature maps shows its output when its last layer is selected."
                   : "");

  const bool scrubs = snapshot.paused && snapshot.past_frames > 1;
  const bool has_moved = std::exchange(shown_position_, snapshot.past_position) != snapshot.past_position;
  if (scrubs && (scrubber_->isHidden() || has_moved) && !scrubber_->isSliderDown()) {
    const QSignalBlocker quiet(scrubber_);
    scrubber_->setMaximum(snapshot.past_frames - 1);
    scrubber_->setValue(snapshot.past_position);
  }
  scrubber_->setVisible(scrubs);
}

void PicturePane::show_figures() {
  const Snapshot& snapshot = workbench_.snapshot();
  rate_->show_text(rate_text(snapshot));
  const bool is_used = snapshot.frame && (snapshot.input || !snapshot.model);
  source_->show_text(is_used ? from_utf8(snapshot.source.name + " · " + snapshot.source.mode) : QString());
}

}  // namespace layerscope::gui
