#include "gui/layers/layer_model.h"

#include <QApplication>
#include <array>

#include "engine/report/text.h"
#include "engine/simulate/simulation.h"
#include "gui/state/workbench.h"
#include "gui/style/error_scale.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/tables.h"

namespace layerscope::gui {
namespace {

constexpr std::array<Heading, LayerModel::kColumnCount> kHeadings{{
    {"Layer",
     "In running order. Rows in italics convert between formats or layouts, or copy to or from a device. ⚑ marks a "
     "precision that tuning keeps."},
    {"Precision", "Of the weights and of the activations that the layer reads. Click a cell to change it."},
    {"Median", "Measured over the last 120 undisturbed runs. The pale bar ends at the 95th percentile."},
    {"p95", "Measured: 95% of the last 120 undisturbed runs were faster."},
    {"Change", "The median against that of the pinned baseline."},
    {"SQNR",
     "Signal to quantisation noise of the layer's output on the current frame, against the model as its file has it. "
     "Higher is better: 20 dB is an error of 10%, 40 dB of 1%. The bar grows with the error."},
    {"Δ SQNR", "The SQNR less that of the pinned baseline, where neither is exact."},
    {"Was", "The layer's precision in the pinned baseline, where that differs."},
    {"Array use", "Simulated: the share of the accelerator's cores and cycles that compute during this layer."},
    {"Shape", "Of the layer's output."},
    {"MACs", "Multiply-accumulates in one run, by the textbook algorithm."},
    {"Weights", "Stored size: packed codes, scales and biases."},
    {"Output", "Size of the layer's output in its format."},
    {"Kind", "What the layer does."},
    {"Kernel", "The plugin and kernel that run it."},
}};

bool is_figure(LayerModel::Column column) {
  return column >= LayerModel::kMedian && column <= LayerModel::kOutput && column != LayerModel::kShape &&
         column != LayerModel::kEarlierPrecision;
}

std::optional<double> unless_zero(int64_t count) { return count > 0 ? std::optional<double>(count) : std::nullopt; }

}  // namespace

void LayerModel::refresh() {
  const Snapshot& snapshot = workbench_.snapshot();
  if (!snapshot.plan) return;
  auto rows = workbench_.rows();
  longest_ms_ = 0;
  // One slow run must not shrink every bar, so a percentile counts only up to a little past its median.
  for (const Row& row : *rows) {
    longest_ms_ = std::max(longest_ms_, std::min(row.latency.p95_ms, 1.25 * row.latency.median_ms));
  }
  provisional_ = snapshot.timings_provisional;

  const bool same_rows = rows == rows_ || std::ranges::equal(*rows, *rows_, [](const Row& left, const Row& right) {
                           return left.layer == right.layer && left.name == right.name;
                         });
  if (!same_rows) beginResetModel();
  rows_ = std::move(rows);
  if (!same_rows) {
    endResetModel();
  } else if (!rows_->empty()) {
    emit dataChanged(index(0, 0), index(int(rows_->size()) - 1, kColumnCount - 1));
  }
}

QVariant LayerModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::TextAlignmentRole) {
    return int(Qt::AlignVCenter | (is_figure(Column(section)) ? Qt::AlignRight : Qt::AlignLeft));
  }
  if (role == Qt::ToolTipRole) return plain_tooltip(kHeadings[section].meaning);
  return role == Qt::DisplayRole ? kHeadings[section].title : QVariant();
}

QVariant LayerModel::data(const QModelIndex& index, int role) const {
  const Row& row = (*rows_)[index.row()];
  const auto column = static_cast<Column>(index.column());
  switch (role) {
    case Qt::DisplayRole:
      return text(row, column);
    case Qt::ToolTipRole:
      return plain_tooltip(tooltip(row, column));
    case Qt::TextAlignmentRole:
      return headerData(column, Qt::Horizontal, role);
    case Qt::ForegroundRole:
      return colour(row, column);
    case Qt::FontRole: {
      QFont font;
      font.setItalic(true);
      return row.layer < 0 ? font : QVariant();
    }
    case kBarRole:
    case kBarTailRole:
    case kBarToneRole:
      return bar(row, column, role);
    case kSortRole:
      if (column == kName) return index.row();
      if (!is_figure(column)) return text(row, column);
      return number(row, column).value_or(column == kError ? qInf() : -qInf());
    case kLayerRole:
      return row.layer;
    case kFilterRole:
      return from_utf8(row.name + ' ' + row.kind + ' ' + row.precision + ' ' + row.kernel);
    default:
      return {};
  }
}

bool LayerModel::is_pinned(const Row& row) const {
  return row.layer >= 0 && workbench_.snapshot().plan->recipe.pinned.contains(row.name);
}

QString LayerModel::earlier_precision(const Row& row) const {
  const auto& baseline = workbench_.baseline();
  if (!baseline || !baseline->row_precision.contains(row.name)) return {};
  const std::string& earlier = baseline->row_precision.at(row.name);
  return earlier == row.precision ? QString() : from_utf8(earlier);
}

QString LayerModel::kernel_remark(const Row& row) const {
  const Plan& plan = *workbench_.snapshot().plan;
  if (row.layer < 0 || !plan.recipe.kernels.contains(row.name)) return {};
  const std::string& reason = plan.layers[row.layer].unmet_pin;
  return reason.empty() ? " (your choice)" : from_utf8(" (not your choice. " + reason + ')');
}

std::optional<double> LayerModel::number(const Row& row, Column column) const {
  const auto& simulation = workbench_.simulation();
  const auto& baseline = workbench_.baseline();
  switch (column) {
    case kMedian:
    case kP95:
      if (row.latency.runs == 0) return std::nullopt;
      return column == kMedian ? row.latency.median_ms : row.latency.p95_ms;
    case kChange:
      if (const auto before_ms = baseline_median_ms(baseline, row); before_ms && row.latency.runs > 0) {
        return row.latency.median_ms / *before_ms;
      }
      return std::nullopt;
    case kError:
      return row.sqnr_db;
    case kErrorChange:
      if (!baseline || !baseline->row_sqnr_db.contains(row.name) || !qIsFinite(row.sqnr_db.value_or(qInf()))) break;
      return row.sqnr_db.value_or(0) - baseline->row_sqnr_db.at(row.name);
    case kUtilisation:
      if (!simulation || row.layer < 0 || row.layer >= std::ssize(simulation->layers)) return std::nullopt;
      if (simulation->layers[row.layer].cycles == 0) return std::nullopt;
      return simulation->layers[row.layer].utilization;
    case kMacs:
      return unless_zero(row.macs);
    case kWeights:
      return unless_zero(row.weight_bytes);
    case kOutput:
      return unless_zero(row.output_bytes);
    default:
      break;
  }
  return std::nullopt;
}

QString LayerModel::text(const Row& row, Column column) const {
  const std::optional<double> value = number(row, column);
  if (is_figure(column) && !value) return column == kMedian && !row.timed_with.empty() ? "fused ↑" : "";
  switch (column) {
    case kName:
      return from_utf8(row.name) + (is_pinned(row) ? " ⚑" : "");
    case kPrecision:
      return from_utf8(row.precision) + (row.emulated ? " (emulated)" : "");
    case kMedian:
    case kP95:
      return from_utf8(milliseconds_text(*value));
    case kChange:
      return change_text(*value, 1);
    case kError:
      return from_utf8(sqnr_text(*value));
    case kErrorChange:
      return QString::asprintf("%+.1f dB", *value).replace('-', u'−');
    case kEarlierPrecision:
      return earlier_precision(row);
    case kUtilisation:
      return from_utf8(percent_text(*value));
    case kShape:
      return row.layer < 0 ? QString() : from_utf8(to_string(row.shape));
    case kMacs:
      return from_utf8(count_text(row.macs));
    case kWeights:
    case kOutput:
      return from_utf8(bytes_text(static_cast<int64_t>(*value)));
    case kKind:
      return from_utf8(row.kind);
    default:
      return from_utf8(row.kernel) + kernel_remark(row);
  }
}

QString LayerModel::tooltip(const Row& row, Column column) const {
  constexpr size_t kMostSources = 12;
  if (column == kName) {
    QString lines = from_utf8(row.name + " (" + row.kind + ")\nKernel: " + row.kernel);
    for (size_t index = 0; index < std::min(row.sources.size(), kMostSources); ++index) {
      lines += (index == 0 ? "\nIn the file: " : ", ") + from_utf8(row.sources[index]);
    }
    return row.sources.size() > kMostSources ? lines + ", …" : lines;
  }
  if (column == kMedian && !row.timed_with.empty()) {
    return "Timed with " + from_utf8(row.timed_with) + ". Turn off Fuse blocks to time each layer alone.";
  }
  if (column == kMedian && provisional_) return "Provisional: measured while warming up or beside background work.";
  if (column == kWeights && row.resident_bytes > 0) {
    return "The kernel holds " + from_utf8(bytes_text(row.resident_bytes)) + " in memory.";
  }
  return is_figure(column) ? kHeadings[column].meaning : text(row, column);
}

QVariant LayerModel::bar(const Row& row, Column column, int role) const {
  const std::optional<double> value = number(row, column);
  if (!value) return {};
  if (column == kMedian && role != kBarToneRole) return (role == kBarRole ? *value : row.latency.p95_ms) / longest_ms_;
  if (column == kUtilisation && role != kBarTailRole) return role == kBarRole ? *value : int(Tone::Simulated);
  if (column != kError || role == kBarTailRole) return {};
  return role == kBarRole ? error_share(*value) : int(error_tone(*value));
}

QVariant LayerModel::colour(const Row& row, Column column) const {
  constexpr double kNoise = 0.05;
  const QPalette palette = QApplication::palette();
  const std::optional<double> value = number(row, column);
  if (column == kChange && value && std::abs(*value - 1) > kNoise) {
    return tone_colour(*value < 1 ? Tone::Good : Tone::Error, palette);
  }
  if (column == kErrorChange && value && std::abs(*value) > 1) {
    return tone_colour(*value > 0 ? Tone::Good : Tone::Error, palette);
  }
  const bool is_time = column == kMedian || column == kP95;
  const bool is_exact = column == kError && value == qInf();
  if ((row.layer < 0 && !value) || is_exact || (is_time && (provisional_ || !value))) return muted_colour(palette);
  return column == kPrecision ? tone_colour(Tone::Measured, palette) : QVariant();
}

}  // namespace layerscope::gui
