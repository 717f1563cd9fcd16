#include "gui/tuning/accuracy_pane.h"

#include <QFileDialog>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>

#include "engine/report/text.h"
#include "engine/vision/image_file.h"
#include "engine/workflow/evaluate.h"
#include "gui/state/workbench.h"
#include "gui/style/images.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

constexpr size_t kMostFlippedShown = 200;
constexpr QSize kThumbnailSize(48, 48);

QString class_name(const Model& model, int index) {
  return index < std::ssize(model.labels) ? from_utf8(model.labels[index]).section(',', 0, 0) : QString::number(index);
}

QString flip_text(const Model& model, const FlippedImage& image) {
  const QString verdict = image.now == image.truth        ? "now right"
                          : image.baseline == image.truth ? "now wrong"
                                                          : "both wrong: it is " + class_name(model, image.truth);
  return QString("%1 → %2\n%3").arg(class_name(model, image.baseline), class_name(model, image.now), verdict);
}

}  // namespace

struct AccuracyPane::Scores {
  Setup setup;
  Evaluation evaluation;
  std::vector<QImage> thumbnails;  ///< of the first flipped pictures
};

AccuracyPane::AccuracyPane(Workbench& workbench)
    : workbench_(workbench),
      job_(workbench.jobs()),
      agreement_(named<LineLabel>(
          "Live agreement",
          "How often the best class is that of fp32, over the frames compared since the last change.")),
      again_(named<QPushButton>("Evaluate again", "Scores the current recipe on the same folder.")),
      hint_(hint_label("Score a labelled folder to see top-1, top-5 and the pictures that flipped.")),
      scores_(plain_label()),
      flipped_(named<QListWidget>("Flipped pictures",
                                  "Pictures whose best class differs from that of fp32. Double-click one to run it.")) {
  auto* choose = named<QPushButton>("Evaluate a folder", "The folder has one sub-folder for each class.");
  choose->setText("Evaluate a folder…");
  again_->setText("Again");
  again_->setEnabled(false);
  name_widget(scores_, "Scores");
  scores_->setWordWrap(true);
  flipped_->setIconSize(kThumbnailSize);
  flipped_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QVBoxLayout* column = pane_column(this);
  column->addWidget(agreement_);
  column->addLayout(row_of({choose, again_, nullptr}));
  column->addWidget(hint_);
  column->addWidget(scores_);
  column->addWidget(flipped_, 1);

  connect(choose, &QPushButton::clicked, this,
          [this] { evaluate_folder(QFileDialog::getExistingDirectory(this, "Evaluate on", folder_)); });
  connect(again_, &QPushButton::clicked, this, [this] { evaluate_folder(folder_); });
  connect(flipped_, &QListWidget::itemActivated, this,
          [this](const QListWidgetItem* item) { workbench_.open_source(item->data(Qt::UserRole).toString()); });
  connect(&workbench, &Workbench::figures_changed, this, &AccuracyPane::show_agreement);
  connect(&workbench, &Workbench::model_changed, this, &AccuracyPane::clear_scores);
  // Scores of an earlier recipe stay to compare with, greyed.
  connect(&workbench, &Workbench::plan_changed, this, [this] { scores_->setEnabled(workbench_.scores() != nullptr); });
  clear_scores();
}

void AccuracyPane::show_agreement() {
  const Snapshot& snapshot = workbench_.snapshot();
  const std::optional<double> ratio = output_sqnr_db(snapshot);
  if (!ratio) return agreement_->show_text(snapshot.plan ? "Comparing with fp32…" : "");
  const auto [frames, agreeing] = snapshot.agreement;
  const QString output = "output " + from_utf8(sqnr_text(*ratio));
  if (frames == 0) return agreement_->show_text("Against fp32: " + output);
  agreement_->show_text(
      QString("Agrees with fp32 on %1 of %2; %3").arg(agreeing).arg(counted(frames, "frame"), output));
}

void AccuracyPane::evaluate_folder(const QString& folder) {
  if (folder.isEmpty()) return;
  workbench_.attempt([&] {
    const auto work = [setup = workbench_.settled_setup(), engine = workbench_.engine(),
                       folder](const Progress& progress) {
      Scores scores{setup, evaluate(setup, engine, to_path(folder), progress)};
      for (const FlippedImage& image : scores.evaluation.flipped) {
        if (scores.thumbnails.size() == kMostFlippedShown) break;
        const Frame frame = read_image(image.path);
        scores.thumbnails.push_back(
            image_view(frame).scaled(kThumbnailSize, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).copy());
      }
      return scores;
    };
    job_.start("Evaluating", work, [this, folder](const Scores& scores) {
      folder_ = folder;
      again_->setEnabled(true);
      workbench_.set_scores({scores.setup.recipe, scores.setup.model, folder, scores.evaluation});
      show_scores(scores);
    });
  });
}

void AccuracyPane::show_scores(const Scores& scores) {
  const Evaluation& found = scores.evaluation;
  QStringList lines{"Top-1 " + from_utf8(to_string(found.top1, found.top1_interval)) +
                        QString(", fp32 %1%").arg(found.baseline_top1, 0, 'f', 2),
                    "Top-5 " + from_utf8(to_string(found.top5, found.top5_interval)),
                    QString("%1 of %2 flipped").arg(found.flipped.size()).arg(counted(found.images, "picture"))};
  if (scores.thumbnails.size() < found.flipped.size())
    lines.back() += QString("; the first %1 show").arg(scores.thumbnails.size());
  if (!found.unreadable.empty()) lines.back() += QString("; %1 unreadable").arg(found.unreadable.size());
  scores_->setText(lines.join('\n'));
  scores_->setToolTip("Brackets hold the 95% confidence interval. Greyed scores are those of an earlier recipe.");
  scores_->setEnabled(workbench_.scores() != nullptr);
  scores_->show();
  hint_->hide();
  flipped_->clear();
  for (size_t index = 0; index < scores.thumbnails.size(); ++index) {
    const FlippedImage& image = found.flipped[index];
    auto* item = new QListWidgetItem(QPixmap::fromImage(scores.thumbnails[index]),
                                     flip_text(*scores.setup.model, image), flipped_);
    item->setData(Qt::UserRole, from_utf8(image.path.string()));
    item->setToolTip(plain_tooltip(from_utf8(image.path.string())));
  }
}

void AccuracyPane::clear_scores() {
  scores_->clear();
  scores_->hide();
  hint_->show();
  flipped_->clear();
}

}  // namespace layerscope::gui
