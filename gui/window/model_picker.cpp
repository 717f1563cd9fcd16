#include "gui/window/model_picker.h"

#include <QCompleter>
#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGroupBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "engine/graph/error.h"
#include "engine/load/catalog.h"
#include "engine/workflow/model_arguments.h"
#include "gui/state/recent.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

QString availability(const CatalogEntry& entry) {
  if (entry.origin == CatalogEntry::Origin::Hub) return entry.needs_download ? "To download" : "Downloaded";
  return entry.origin == CatalogEntry::Origin::Bundled ? "Bundled" : "Random weights";
}

void browse_into(QLineEdit* field, const QString& title, const QString& kinds) {
  const QString path = QFileDialog::getOpenFileName(field, title, {}, kinds + ";;All files (*)");
  if (!path.isEmpty()) field->setText(path);
}

}  // namespace

ModelPicker::ModelPicker(QWidget* parent, const QStringList& typed_before)
    : QDialog(parent),
      name_(named<QLineEdit>("Model name")),
      list_(named<QTreeWidget>("Models")),
      labels_(named<QLineEdit>("Labels", "A text file with one class name on each line.")),
      like_(named<QLineEdit>("Preprocess like", "A hub or bundled model that lends its preprocessing and labels.")),
      shapes_(
          named<QLineEdit>("Input shapes", "Sizes for dimensions that the file leaves free. Separate inputs by “;”.")) {
  setWindowTitle("Open a model");
  resize(860, 580);
  name_->setPlaceholderText("Search, or type a path or a hub name such as timm/resnet34.a1_in1k");
  list_->setHeaderLabels({"Model", "State", "About"});
  list_->setRootIsDecorated(false);
  list_->setAlternatingRowColors(true);
  list_models();
  auto* browse = new QPushButton("File…");
  browse->setAutoDefault(false);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);

  auto* column = new QVBoxLayout(this);
  column->addLayout(row_of({name_, browse}));
  column->addWidget(list_, 1);
  column->addWidget(make_file_options());
  column->addWidget(buttons);

  connect(name_, &QLineEdit::textChanged, this, &ModelPicker::filter);
  connect(browse, &QPushButton::clicked, this,
          [this] { browse_into(name_, "Open a model", "Models (*.onnx *.json)"); });
  connect(list_, &QTreeWidget::itemDoubleClicked, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  for (int field = 0; field < typed_before.size(); ++field) fields()[field]->setText(typed_before[field]);
  filter();
}

QStringList ModelPicker::typed() const {
  QStringList texts;
  for (const QLineEdit* field : fields()) texts += field->text();
  return texts;
}

void ModelPicker::list_models() {
  const auto add = [this](const QString& name, const QString& shown, const QString& state, const QString& about) {
    auto* item = new QTreeWidgetItem(list_, {shown, state, about});
    item->setData(0, Qt::UserRole, name);
    item->setSizeHint(0, {fontMetrics().horizontalAdvance(shown) + 24, fontMetrics().height() + 6});
    item->setSizeHint(1, {fontMetrics().horizontalAdvance(state) + 24, 0});
    item->setToolTip(2, plain_tooltip(about));
  };
  QStringList others = recent(Recent::Models);
  QStringList names;
  const std::vector<CatalogEntry> catalog = model_catalog();
  for (const CatalogEntry& entry : catalog) {
    names += from_utf8(entry.name);
    others.removeAll(names.back());
  }
  for (const QString& name : others) {
    add(name, QFileInfo(name).isAbsolute() ? QFileInfo(name).fileName() : name, "Recent", name);
  }
  for (const CatalogEntry& entry : catalog) {
    add(from_utf8(entry.name), from_utf8(entry.name), availability(entry), from_utf8(entry.summary));
  }
  list_->resizeColumnToContents(0);
  list_->resizeColumnToContents(1);
  like_->setCompleter(new QCompleter(names, like_));
}

QWidget* ModelPicker::make_file_options() {
  auto* browse = new QPushButton("File…");
  browse->setAutoDefault(false);
  connect(browse, &QPushButton::clicked, this,
          [this] { browse_into(labels_, "Labels", "Labels (*.txt *.csv *.json)"); });
  like_->setPlaceholderText(QString("Optional, such as ") + kFirstHubModel);
  labels_->setPlaceholderText("Optional");
  auto* box = new QGroupBox("For an .onnx file that says nothing of its input and classes");
  auto* form = new QFormLayout(box);
  form->addRow("Preprocess like", like_);
  form->addRow("Labels", row_of({labels_, browse}));
  shapes_->setPlaceholderText("Optional, such as input=1,3,224,224");
  form->addRow("Input shapes", shapes_);
  return box;
}

void ModelPicker::filter() {
  const QString words = name_->text().trimmed();
  QTreeWidgetItem* best = nullptr;
  for (int row = 0; row < list_->topLevelItemCount(); ++row) {
    QTreeWidgetItem* item = list_->topLevelItem(row);
    item->setHidden(!(item->text(0) + ' ' + item->text(2)).contains(words, Qt::CaseInsensitive));
    if (!item->isHidden() && (!best || item->text(0) == words)) best = item;
  }
  list_->setCurrentItem(QFileInfo(words).isFile() ? nullptr : best);
}

void ModelPicker::keyPressEvent(QKeyEvent* event) {
  const bool moves_in_list = name_->hasFocus() && (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down);
  if (!moves_in_list) return QDialog::keyPressEvent(event);
  list_->setFocus();
  QCoreApplication::sendEvent(list_, event);
}

ModelOptions ModelPicker::choice() const {
  const QTreeWidgetItem* item = list_->currentItem();
  const QString name = item ? item->data(0, Qt::UserRole).toString() : name_->text().trimmed();
  InputBinding binding;
  try {
    for (const QString& shape : shapes_->text().trimmed().split(';', Qt::SkipEmptyParts)) {
      bind_shape(binding, shape.trimmed().toStdString());
    }
  } catch (const Error& error) {
    refuse("Input shapes: ", error.what());
  }
  return {.model = name.toStdString(),
          .binding = binding,
          .preprocess_like = like_->text().trimmed().toStdString(),
          .labels = to_path(labels_->text().trimmed())};
}

}  // namespace layerscope::gui
