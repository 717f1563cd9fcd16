#include "engine/simulate/scalesim/topology.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/describe/rows.h"
#include "engine/describe/text.h"
#include "engine/graph/error.h"

namespace layerscope {
namespace {

constexpr int64_t kLargestTopologySize = int64_t{1} << 30;
constexpr double kMostTopologyMacs = 1e14;

struct TopologyField {
  std::string_view title;
  std::string_view spellings;  ///< of its heading, in lower case and with letters only
};

constexpr std::array<TopologyField, 7> kConvolutionFields{
    {{"IFMAP Height", "ifmapheight ifmaph inputheight"},
     {"IFMAP Width", "ifmapwidth ifmapw inputwidth"},
     {"Filter Height", "filterheight filterh kernelheight"},
     {"Filter Width", "filterwidth filterw kernelwidth"},
     {"Channels", "channels channel numchannels inputchannels"},
     {"Num Filter", "numfilter numfilters filters outputchannels"},
     {"Strides", "strides stride strideheight strideh"}}};
constexpr std::array<TopologyField, 3> kProductFields{{{"M", "m"}, {"N", "n"}, {"K", "k"}}};

bool is_numeral(const std::string& cell) {
  return !cell.starts_with('E') && cell.find_first_of("0123456789") != std::string::npos &&
         cell.find_first_not_of("0123456789+-.,' E") == std::string::npos;
}

/// A spreadsheet's row of totals has sizes too.
bool is_layer(const TextRow& row) {
  constexpr std::array<std::string_view, 4> kTotals{"total", "totals", "grand total", "total:"};
  return std::ranges::count(kTotals, describe::lower_case(row.cells[0])) == 0 &&
         std::any_of(row.cells.begin() + 1, row.cells.end(), is_numeral);
}

/// Where each field of a row is.
struct TopologyColumns {
  std::span<const TopologyField> fields;
  std::vector<size_t> places;
  std::optional<size_t> name;
  std::optional<size_t> stride_width;
};

std::optional<TopologyColumns> columns_by_heading(const TextRow& row) {
  for (const auto fields : {std::span<const TopologyField>(kConvolutionFields), {kProductFields}}) {
    TopologyColumns columns{fields};
    for (const TopologyField& field : fields) {
      if (const auto place = column_headed(row, field.spellings)) columns.places.push_back(*place);
    }
    if (columns.places.size() < fields.size()) continue;
    columns.name = column_headed(row, "layername layer name");
    if (!columns.name && std::ranges::count(columns.places, 0) == 0) columns.name = 0;
    columns.stride_width = column_headed(row, "stridewidth stridew");
    return columns;
  }
  return std::nullopt;
}

/// SCALE-Sim's own order, for a file whose headings are missing or unknown.
TopologyColumns columns_by_order(const TextRow& first) {
  const auto sizes = std::count_if(first.cells.begin() + 1, first.cells.end(), is_numeral);
  if (sizes == kProductFields.size()) return {kProductFields, {1, 2, 3}, 0};
  return {kConvolutionFields, {1, 2, 3, 4, 5, 6, 7}, 0};
}

int64_t size_in(const TextRow& row, size_t place, std::string_view title) {
  if (place >= row.cells.size() || row.cells[place].empty()) refuse(title, " is missing");
  const std::string& cell = row.cells[place];
  // Spreadsheets write 3 as 3.0, 3,00 or 3E+00, but 3.000 may be three thousand.
  std::string number = cell;
  std::ranges::replace(number, ',', '.');
  const bool may_be_grouped = number.size() > 4 && number[number.size() - 4] == '.';
  double size = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), size);
  if (error != std::errc() || *end != '\0' || may_be_grouped || !(size >= 1) || size > kLargestTopologySize ||
      size != std::floor(size)) {
    refuse(title, " is \"", cell.substr(0, 40), "\"; write a whole number from 1 to ", kLargestTopologySize,
           " in digits only");
  }
  return static_cast<int64_t>(size);
}

WindowAxis rounded_up_axis(int64_t input, int64_t kernel, int64_t stride) {
  if (kernel > input) refuse("its filter of ", kernel, " is larger than its input of ", input);
  const int64_t output = ceil_div(input - kernel, stride) + 1;
  return {(output - 1) * stride + kernel, output, kernel, stride};
}

LayerWork layer_of_row(const TextRow& row, const TopologyColumns& columns, const Precision& precision) {
  std::vector<int64_t> sizes;
  for (size_t field = 0; field < columns.fields.size(); ++field) {
    sizes.push_back(size_in(row, columns.places[field], columns.fields[field].title));
  }
  const bool named = columns.name && *columns.name < row.cells.size() && !row.cells[*columns.name].empty();
  LayerWork layer{named ? row.cells[*columns.name] : concatenate("line ", row.line),
                  {.kind = Workload::Kind::Product,
                   .steps_per_result = 1,
                   .weights = precision.weights,
                   .activations = precision.activations,
                   .result_bits = precision.activations.bits}};
  Workload& work = layer.work;
  if (sizes.size() == kProductFields.size()) {
    sizes = {1, sizes[0], 1, 1, sizes[2], sizes[1], 1};
  } else if (layer.name.find("DP") != std::string::npos) {
    work.groups = std::exchange(sizes[4], 1);
  }
  work.axes[1] = rounded_up_axis(sizes[0], sizes[2], sizes[6]);
  work.axes[2] = rounded_up_axis(sizes[1], sizes[3],
                                 columns.stride_width ? size_in(row, *columns.stride_width, "Stride width") : sizes[6]);
  work.inputs = sizes[4];
  work.outputs = sizes[5];
  const double bound = static_cast<double>(work.groups * work.inputs) * static_cast<double>(work.outputs) *
                       std::max(static_cast<double>(work.positions()) * static_cast<double>(work.taps()),
                                static_cast<double>(work.padded_pixels()));
  if (bound > kMostTopologyMacs) refuse("it is past the limit of ", kMostTopologyMacs, " operations");
  work.scalars = 2 * work.groups * work.outputs;
  work.input_values = sizes[0] * sizes[1] * work.groups * work.inputs;
  work.macs = work.results() * work.window();
  return layer;
}

bool is_sparse(const std::string& cell) {
  const std::vector<std::string> ratio = describe::split(cell, ": ");
  return cell.find(':') != std::string::npos && ratio.size() == 2 && is_numeral(ratio[0]) && ratio[0] != ratio[1];
}

}  // namespace

bool is_topology_file(const std::filesystem::path& path) {
  const std::string ending = describe::lower_case(path.extension().string());
  return ending == ".csv" || ending == ".tsv";
}

Topology read_topology(const std::filesystem::path& path, const Precision& precision) {
  const std::vector<TextRow> rows = split_rows(describe::read_text(path));
  const auto heading =
      std::ranges::find_if(rows, [](const TextRow& row) { return columns_by_heading(row).has_value(); });
  const auto first = std::find_if(heading == rows.end() ? rows.begin() : heading, rows.end(), is_layer);
  if (first == rows.end()) {
    refuse(path.string(), " has no layers. A row holds a name and then M, N, K, or IFMAP Height, IFMAP Width, ",
           "Filter Height, Filter Width, Channels, Num Filter, Strides");
  }

  Topology topology;
  TopologyColumns columns = columns_by_order(*first);
  std::vector<std::string> skipped;
  std::vector<std::string> sparse;
  for (auto row = std::min(heading, first); row != rows.end(); ++row) {
    if (!is_layer(*row)) {
      const std::optional<TopologyColumns> headed = columns_by_heading(*row);
      if (headed) columns = *headed;
      if (!headed) skipped.push_back(concatenate(row->line));
      continue;
    }
    try {
      topology.layers.push_back(layer_of_row(*row, columns, precision));
    } catch (const Error& error) {
      refuse(path.string(), ", line ", row->line, " (", row->cells[0].substr(0, 80), "): ", error.what());
    }
    if (std::ranges::any_of(row->cells, is_sparse)) sparse.push_back(topology.layers.back().name);
  }
  topology.layers.front().work.input_off_chip = topology.layers.back().work.output_off_chip = true;
  if (!skipped.empty())
    topology.notes.push_back("These lines are no layers, and were left out: " + describe::listed(skipped, 8));
  if (!sparse.empty())
    topology.notes.push_back("Sparsity is not simulated, so these count as dense: " + describe::listed(sparse, 8));
  return topology;
}

}  // namespace layerscope
