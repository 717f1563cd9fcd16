#include "gui/picture/input_pane.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QRegularExpression>
#include <QToolButton>
#include <charconv>

#include "engine/workflow/samples.h"
#include "gui/charts/canvas.h"
#include "gui/state/workbench.h"
#include "gui/style/images.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

using Channels = std::array<float, 3>;

struct Normalisation {
  const char* name;
  float divisor;
  Channels mean;
  Channels deviation;
};

constexpr std::array<Normalisation, 4> kNormalisations{{
    {"ImageNet mean and deviation", 255, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}},
    {"−1 to 1", 255, {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
    {"0 to 1", 255, {0, 0, 0}, {1, 1, 1}},
    {"0 to 255", 1, {0, 0, 0}, {1, 1, 1}},
}};

class InputPreview : public Canvas {
 public:
  explicit InputPreview(const Workbench& workbench) : Canvas("Input preview"), workbench_(workbench) {
    setFixedSize(96, 96);
    setToolTip("The input tensor before it is normalised, with its first channel shown as red.");
  }

 protected:
  void paint(QPainter& painter, const QRect& /*bounds*/) override {
    const Snapshot& snapshot = workbench_.snapshot();
    if (!snapshot.input) return;
    const QImage image = image_view(*snapshot.input);
    const bool swapped = snapshot.model->preprocessing.channel_order == Preprocessing::ChannelOrder::Bgr;
    painter.setRenderHint(QPainter::SmoothPixmapTransform, image.width() > width());
    painter.drawImage(fitted(image.size(), rect()), swapped ? image.rgbSwapped() : image);
  }

 private:
  const Workbench& workbench_;
};

/// The shortest text that reads back as the same number.
template <typename Number>
QString exact_text(Number number) {
  std::array<char, 32> text{};
  return from_utf8({text.data(), std::to_chars(text.begin(), text.end(), number).ptr});
}

QString channels_text(const Channels& values) {
  if (values[0] == values[1] && values[1] == values[2]) return exact_text(values[0]);
  return exact_text(values[0]) + ", " + exact_text(values[1]) + ", " + exact_text(values[2]);
}

double read_number(const QString& text, const QLineEdit& field) {
  bool is_number = false;
  const double number = text.toDouble(&is_number);
  if (!is_number) {
    refuse(field.accessibleName().toStdString(), ": “", text.toStdString(), "” is not a number such as 0.875");
  }
  return number;
}

Channels read_channels(const QLineEdit& field) {
  const QStringList parts = field.text().split(QRegularExpression(R"([\s,;()\[\]]+)"), Qt::SkipEmptyParts);
  if (parts.size() != 1 && parts.size() != 3) {
    refuse(field.accessibleName().toStdString(), " takes one number or three, such as 0.485, 0.456, 0.406");
  }
  Channels values{};
  for (int channel = 0; channel < 3; ++channel) {
    values[channel] = static_cast<float>(read_number(parts[channel % parts.size()], field));
  }
  return values;
}

QComboBox* choice_of(const QString& name, const QString& tooltip, const QStringList& items) {
  auto* box = named<QComboBox>(name, tooltip);
  box->addItems(items);
  return box;
}

}  // namespace

InputPane::InputPane(Workbench& workbench)
    : workbench_(workbench),
      preview_(new InputPreview(workbench)),
      notes_(hint_label()),
      fit_(choice_of("Fit", "Cuts out the middle, or squashes the whole picture.", {"Centre crop", "Squash"})),
      filter_(
          choice_of("Filter", "Bilinear and bicubic antialias, as Pillow does.", {"Nearest", "Bilinear", "Bicubic"})),
      order_(choice_of("Channel order", "The order of the colours in the tensor.", {"RGB", "BGR"})),
      invert_(named<QCheckBox>("Invert", "255 − pixel, for networks that were trained on light ink.")),
      crop_(named<QLineEdit>("Crop fraction", "The share of the side that is kept, from 0.05 to 1.")),
      divisor_(named<QLineEdit>("Divisor", "input = (pixel / divisor − mean) / deviation")),
      mean_(named<QLineEdit>("Mean", "One number, or one for each channel.")),
      deviation_(named<QLineEdit>("Deviation", "One number, or one for each channel.")),
      form_(make_form()) {
  auto* content = new QWidget;
  QVBoxLayout* column = pane_column(content);
  column->addWidget(form_);
  column->addWidget(notes_);
  column->addStretch();
  QVBoxLayout* frame = pane_column(this);
  frame->setContentsMargins({});
  frame->addWidget(scrolling(content));

  for (QComboBox* box : {fit_, filter_, order_}) connect(box, &QComboBox::activated, this, &InputPane::apply_settings);
  for (QLineEdit* field : {crop_, divisor_, mean_, deviation_}) {
    connect(field, &QLineEdit::editingFinished, this, &InputPane::apply_settings);
  }
  connect(invert_, &QCheckBox::clicked, this, &InputPane::apply_settings);
  connect(&workbench, &Workbench::history_changed, this, &InputPane::show_settings);
  connect(&workbench, &Workbench::snapshot_changed, preview_, qOverload<>(&QWidget::update));
  show_settings();
}

QWidget* InputPane::make_form() {
  QToolButton* presets = menu_button("Presets", "Common ways to normalise");
  presets->menu()->addAction("As the model was opened", this, [this] {
    workbench_.set_preprocessing(workbench_.snapshot().plan->model->preprocessing);
  });
  for (const Normalisation& preset : kNormalisations) {
    presets->menu()->addAction(preset.name, this, [this, preset] {
      Preprocessing settings = workbench_.history().current().preprocessing;
      settings.pixel_divisor = preset.divisor;
      settings.mean = preset.mean;
      settings.deviation = preset.deviation;
      workbench_.set_preprocessing(settings);
    });
  }
  invert_->setText("Invert");

  auto* geometry = new QVBoxLayout;
  geometry->addLayout(row_of({fit_, crop_}));
  geometry->addWidget(filter_);
  geometry->addLayout(row_of({order_, invert_}));
  QHBoxLayout* top = row_of({preview_});
  top->addLayout(geometry, 1);

  auto* form = new QWidget;
  auto* fields = new QFormLayout(form);
  fields->setContentsMargins({});
  fields->setVerticalSpacing(4);
  fields->addRow(top);
  fields->addRow("Divisor", row_of({divisor_, presets}));
  fields->addRow("Mean", mean_);
  fields->addRow("Deviation", deviation_);
  return form;
}

void InputPane::show_settings() {
  const std::shared_ptr<const Model>& model = workbench_.snapshot().model;
  form_->setVisible(model && picture_input(*model));
  QStringList notes;
  if (model) {
    for (const Port& port : model->graph.inputs) {
      notes += from_utf8("Input " + port.name + ": " + to_string(model->graph.shape(port.value)));
    }
    for (const std::string& note : model->notes) notes += from_utf8(note);
  }
  notes_->setText(model ? notes.join('\n') : "Open a model to see what it is fed.");

  const Preprocessing& settings = workbench_.history().current().preprocessing;
  fit_->setCurrentIndex(static_cast<int>(settings.fit));
  filter_->setCurrentIndex(static_cast<int>(settings.filter));
  order_->setCurrentIndex(static_cast<int>(settings.channel_order));
  invert_->setChecked(settings.invert);
  const auto show = [](QLineEdit* field, const QString& text) {
    if (!field->isModified() && field->text() != text) field->setText(text);
  };
  show(crop_, exact_text(settings.crop_fraction));
  show(divisor_, exact_text(settings.pixel_divisor));
  show(mean_, channels_text(settings.mean));
  show(deviation_, channels_text(settings.deviation));
}

void InputPane::apply_settings() {
  for (QLineEdit* field : {crop_, divisor_, mean_, deviation_}) field->setModified(false);
  workbench_.attempt([this] {
    workbench_.set_preprocessing({.fit = static_cast<Preprocessing::Fit>(fit_->currentIndex()),
                                  .crop_fraction = read_number(crop_->text(), *crop_),
                                  .filter = static_cast<Preprocessing::Filter>(filter_->currentIndex()),
                                  .channel_order = static_cast<Preprocessing::ChannelOrder>(order_->currentIndex()),
                                  .invert = invert_->isChecked(),
                                  .pixel_divisor = static_cast<float>(read_number(divisor_->text(), *divisor_)),
                                  .mean = read_channels(*mean_),
                                  .deviation = read_channels(*deviation_)});
  });
  show_settings();
}

}  // namespace layerscope::gui
