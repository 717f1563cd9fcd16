#include "gui/layers/precision_editor.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>
#include <QToolButton>

#include "gui/state/precision_choices.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

constexpr std::array kBitParts{&Precision::weight_fraction_bits, &Precision::activation_fraction_bits,
                               &Precision::output_shift};

void list_number_types(QComboBox& box) {
  const QStringList common{"fp32", "bf16", "fp16", "fx16", "int16", "int8", "int4", "int2", "binary"};
  for (const QString& name : common) box.addItem(name, name);
  box.insertSeparator(box.count());
  for (int bits = 2; bits <= 32; ++bits) {
    const NumberType type = NumberType::integer(bits);
    const QString name = from_utf8(to_string(type));
    if (!common.contains(name)) box.addItem(type.is_emulated() ? name + " (emulated)" : name, name);
  }
}

bool has_fixed_point(const Precision& precision) {
  return precision.weights.kind == NumberType::Kind::Fixed16 || precision.activations.kind == NumberType::Kind::Fixed16;
}

bool has_integers(const Precision& precision) {
  return precision.weights.is_integer() || precision.activations.is_integer();
}

void set_power_of_two(Precision& precision, bool wanted) {
  precision.power_of_two = has_fixed_point(precision) || (wanted && has_integers(precision));
  if (!precision.power_of_two) precision = {precision.weights, precision.activations};
}

}  // namespace

PrecisionEditor::PrecisionEditor(Workbench& workbench)
    : workbench_(workbench),
      title_(named<LineLabel>("Selection")),
      weights_(make_type_box("Weights", "The type in which the selected layers store weights.", &Precision::weights)),
      activations_(make_type_box("Activations", "The type in which the selected layers read their inputs.",
                                 &Precision::activations)),
      power_of_two_(named<QCheckBox>("Power-of-two scales",
                                     "One power-of-two scale for each tensor and no zero point, so that rescaling is "
                                     "a shift. fx16 always has them.")),
      bits_{make_bits_box("Weight fraction bits", "Bits after the binary point of the weights.", kBitParts[0]),
            make_bits_box("Activation fraction bits", "Bits after the binary point of the inputs.", kBitParts[1]),
            make_bits_box("Output shift", "The sum moves right by this many bits.", kBitParts[2])},
      fixed_point_(new QWidget) {
  title_->setFont(bold_font(font()));
  power_of_two_->setText("2ⁿ scales");
  connect(power_of_two_, &QCheckBox::clicked, this, [this](bool wanted) {
    workbench_.edit_precision(workbench_.selection(), [=](Precision& edited) { set_power_of_two(edited, wanted); });
  });
  auto* automatic = named<QToolButton>("Automatic shifts", "Lets fraction bits and shift follow from the ranges.");
  automatic->setText("Auto");
  connect(automatic, &QToolButton::clicked, this, [this] {
    workbench_.edit_precision(workbench_.selection(), [](Precision& edited) {
      for (const auto part : kBitParts) (edited.*part).reset();
    });
  });

  fixed_point_->setLayout(
      row_of({plain_label("Fraction bits"), bits_[0], bits_[1], plain_label("Shift"), bits_[2], automatic, nullptr}));
  fixed_point_->layout()->setContentsMargins({});
  bits_[0]->setPrefix("w ");
  bits_[1]->setPrefix("a ");
  QVBoxLayout* column = pane_column(this);
  column->setContentsMargins({});
  column->addWidget(title_);
  column->addLayout(
      row_of({plain_label("Weights"), weights_, plain_label("Activations"), activations_, power_of_two_, nullptr}));
  column->addWidget(fixed_point_);

  connect(&workbench, &Workbench::selection_changed, this, &PrecisionEditor::show_selection);
  connect(&workbench, &Workbench::settled, this, &PrecisionEditor::show_selection);
  show_selection();
}

QComboBox* PrecisionEditor::make_type_box(const QString& name, const QString& tooltip, NumberType Precision::*part) {
  auto* box = named<QComboBox>(name, tooltip);
  list_number_types(*box);
  box->setPlaceholderText("mixed");
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(5);
  connect(box, &QComboBox::activated, this, [this, box, part] {
    const NumberType type = parse_precision(box->currentData().toString().toStdString()).weights;
    workbench_.edit_precision(workbench_.selection(), [&](Precision& edited) {
      const bool chosen = edited.power_of_two && !has_fixed_point(edited);
      edited.*part = type;
      set_power_of_two(edited, chosen);
    });
  });
  return box;
}

QSpinBox* PrecisionEditor::make_bits_box(const QString& name, const QString& tooltip,
                                         std::optional<int> Precision::*part) {
  auto* box = named<QSpinBox>(name, tooltip + " It is bold once you have set it; else it follows from the ranges.");
  box->setRange(-64, 64);
  box->setKeyboardTracking(false);
  connect(box, &QSpinBox::valueChanged, this, [this, part](int bits) {
    workbench_.edit_precision(workbench_.selection(), [&](Precision& edited) {
      if (edited.power_of_two) edited.*part = bits;
    });
  });
  return box;
}

void PrecisionEditor::show_selection() {
  const std::vector<int>& layers = workbench_.selection();
  setEnabled(!layers.empty());
  if (layers.empty()) {
    title_->show_text("Select layers to change their precision");
    fixed_point_->hide();
    return;
  }
  const Plan& plan = *workbench_.snapshot().plan;
  const PrecisionSummary summary = summarise_precision(plan, layers);
  const QString first = from_utf8(plan.model->graph.layers[layers[0]].name);
  title_->show_text((layers.size() == 1 ? first : first + QString(" and %1 more").arg(layers.size() - 1)) +
                    (summary.emulated ? " · emulated on this machine" : ""));

  const auto show_type = [&](QComboBox* box, NumberType Precision::*part) {
    const bool agree = std::ranges::all_of(summary.voters, [&](int layer) {
      return precision_of(plan.model->graph, plan.recipe, plan.model->graph.layers[layer]).*part == summary.asked.*part;
    });
    box->setCurrentIndex(agree ? box->findData(from_utf8(to_string(summary.asked.*part))) : -1);
  };
  show_type(weights_, &Precision::weights);
  show_type(activations_, &Precision::activations);
  weights_->setEnabled(!weights_of(plan.model->graph.layers[summary.voters[0]].operation).empty());
  power_of_two_->setChecked(summary.asked.power_of_two);
  power_of_two_->setEnabled(has_integers(summary.asked) && !has_fixed_point(summary.asked));
  fixed_point_->setVisible(summary.asked.power_of_two);
  for (size_t index = 0; index < bits_.size(); ++index) {
    const std::optional<int>& asked = summary.asked.*kBitParts[index];
    const std::optional<int>& used = summary.used.*kBitParts[index];
    const QSignalBlocker quiet(bits_[index]);
    bits_[index]->setValue(used.value_or(asked.value_or(0)));
    bits_[index]->setEnabled(used || asked);
    bits_[index]->setFont(asked ? bold_font(font()) : font());
  }
}

}  // namespace layerscope::gui
