#pragma once

#include "engine/export/export_onnx.h"
#include "engine/export/graph_writer.h"

namespace layerscope::onnx_export {

/// A float tensor of the file that lies on a format's grid.
struct Rounded {
  Name real;
  /// code − zero, for weights that have taken in a scale for each channel. Only formats with such scales have it.
  Name steps;
};

/// States formats in a dialect.
class Rounding {
 public:
  Rounding(GraphWriter& graph, OnnxDialect dialect) : graph_(graph), dialect_(dialect) {}

  /// Rounds a computed tensor of the rank. An import keeps a `separate` rounding as a layer of its own.
  Rounded round(const Name& x, size_t rank, const Format& format, bool separate);

  /// A constant. `stored` holds its codes if the format has any, and otherwise its values.
  Name constant(const Tensor& stored, const Format& format);

  /// `x`, behind a node that changes nothing if it comes straight from a DequantizeLinear. That keeps ONNX Runtime from
  /// fusing or requantising its reader.
  Name shielded(const Name& x);

 private:
  /// One number, or a list that broadcasts along the format's axis.
  Name along_channels(const std::vector<float>& values, const Format& format, size_t rank);
  Name quant_node(const Name& x, size_t rank, const Format& format);
  Name quantize_and_back(const Name& x, size_t rank, const Format& format, bool separate);
  Rounded round_in_steps(const Name& x, size_t rank, const Format& format, bool separate);
  Name dequantized_constant(const Tensor& codes, const Format& format);
  void require_qonnx() const;

  GraphWriter& graph_;
  OnnxDialect dialect_;
  std::set<Name> dequantized_;
};

}  // namespace layerscope::onnx_export
