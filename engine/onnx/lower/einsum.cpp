#include <algorithm>
#include <sstream>

#include "engine/graph/error.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

/// The axes that "..." stands for get the last of these as their labels.
constexpr std::string_view kEllipsisLabels = "01234567";

/// An operand with a label for each axis.
struct Term {
  Operand operand;
  std::string labels;

  int64_t size_of(char label) const { return operand.shape[labels.find(label)]; }

  Shape sizes_of(const std::string& some) const {
    Shape sizes;
    for (const char label : some) sizes.push_back(size_of(label));
    return sizes;
  }

  Operand in_order(const std::string& order) const {
    Integers axes;
    for (const char label : order) axes.push_back(static_cast<int64_t>(labels.find(label)));
    return transpose(operand, axes);
  }
};

/// Those of the labels that are, or are not, among the others.
std::string filter_labels(std::string labels, const std::string& others, bool among) {
  std::erase_if(labels, [&](char label) { return (others.find(label) != std::string::npos) != among; });
  return labels;
}

std::string spell_ellipsis(std::string labels, int64_t axes) {
  const size_t dots = labels.find("...");
  if (dots == std::string::npos || axes < 0 || axes > std::ssize(kEllipsisLabels)) return labels;
  return labels.replace(dots, 3, kEllipsisLabels.substr(kEllipsisLabels.size() - axes));
}

std::vector<Term> parse_terms(const Node& node, const std::string& left_side) {
  std::vector<Term> terms;
  std::istringstream list(left_side + ",");
  for (std::string labels; std::getline(list, labels, ',');) {
    const Operand& x = node.input(terms.size());
    labels = spell_ellipsis(labels, x.rank() - (std::ssize(labels) - 3));
    if (std::ssize(labels) != x.rank()) refuse("its equation does not fit an input of shape ", to_string(x.shape));
    if (std::ranges::any_of(labels, [&](char label) { return std::ranges::count(labels, label) > 1; })) {
      refuse("diagonals are not supported");
    }
    terms.push_back({x, labels});
  }
  if (terms.size() != node.inputs.size()) refuse("its equation does not name every input");
  return terms;
}

/// Without a right side: the ellipsis, then the labels that occur once, in alphabetical order.
std::string output_labels(const std::string& equation, const std::vector<Term>& terms) {
  std::string all;
  for (const Term& term : terms) all += term.labels;
  const std::string ellipsis = filter_labels(std::string(kEllipsisLabels), all, true);
  if (const size_t arrow = equation.find("->"); arrow != std::string::npos) {
    return spell_ellipsis(equation.substr(arrow + 2), std::ssize(ellipsis));
  }
  std::string once = filter_labels(all, ellipsis, false);
  std::erase_if(once, [&](char label) { return std::ranges::count(all, label) > 1; });
  std::ranges::sort(once);
  return ellipsis + once;
}

Term sum_unneeded(const Term& term, const std::string& needed) {
  Integers axes;
  for (const char label : filter_labels(term.labels, needed, false)) {
    axes.push_back(static_cast<int64_t>(term.labels.find(label)));
  }
  return {drop_axes(reduce(term.operand, Reduction::Sum, axes), axes), filter_labels(term.labels, needed, true)};
}

/// Multiplies two terms as batches of matrices, summing over the shared labels that are not needed later.
Term contract(const Term& left, const Term& right, const std::string& needed) {
  const std::string shared = filter_labels(left.labels, right.labels, true);
  const std::string batch = filter_labels(shared, needed, true);
  const std::string summed = filter_labels(shared, needed, false);
  const std::string rows = filter_labels(left.labels, shared, false);
  const std::string columns = filter_labels(right.labels, shared, false);
  const auto as_matrices = [&](const Term& term, const std::string& first, const std::string& second) {
    Shape shape = term.sizes_of(batch);
    shape.insert(shape.end(), {element_count(term.sizes_of(first)), element_count(term.sizes_of(second))});
    return reshape(term.in_order(batch + first + second), shape);
  };
  if (left.sizes_of(summed) != right.sizes_of(summed)) refuse("the axes that it sums over differ in size");
  const Operand left_matrices = as_matrices(left, rows, summed);
  const Operand product = matmul(left_matrices, as_matrices(right, summed, columns));

  Shape shape(product.shape.begin(), product.shape.end() - 2);
  for (const char label : rows) shape.push_back(left.size_of(label));
  for (const char label : columns) shape.push_back(right.size_of(label));
  return {reshape(product, shape), batch + rows + columns};
}

Operand lower_einsum(const Node& node) {
  std::string equation = node.text("equation");
  std::erase(equation, ' ');
  const std::vector<Term> terms = parse_terms(node, equation.substr(0, equation.find("->")));
  const std::string output = output_labels(equation, terms);
  const auto needed_from = [&](size_t first) {
    std::string needed = output;
    for (size_t later = first; later < terms.size(); ++later) needed += terms[later].labels;
    return needed;
  };
  Term result = sum_unneeded(terms[0], needed_from(1));
  for (size_t index = 1; index < terms.size(); ++index) {
    const std::string needed = needed_from(index + 1);
    result = contract(result, sum_unneeded(terms[index], needed + result.labels), needed);
  }
  return result.in_order(output);
}

}  // namespace

Operators einsum_operators() { return {{"Einsum", lower_einsum}}; }

}  // namespace layerscope::onnx_import
