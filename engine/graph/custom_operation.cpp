#include "engine/graph/custom_operation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

void check_attribute_type(const ls_attribute& declared, const CustomAttribute& value) {
  constexpr std::array kNeeds{"one whole number", "one number", "whole numbers", "numbers", "text"};
  const bool single = declared.type == LS_INTEGER || declared.type == LS_REAL;
  const bool whole = declared.type == LS_INTEGER || declared.type == LS_INTEGERS;
  const auto is_whole = [](double number) { return std::abs(number) <= 0x1p53 && number == std::trunc(number); };
  if (value.text.has_value() != (declared.type == LS_TEXT) || (single && value.numbers.size() != 1) ||
      (whole && !std::ranges::all_of(value.numbers, is_whole))) {
    refuse("its attribute \"", declared.name, "\" must be ", kNeeds.at(declared.type));
  }
}

ls_tensor plain_floats(const Shape& shape) {
  if (shape.size() > LS_MAX_RANK) refuse("the shape ", to_string(shape), " is past the limit of ", kMaxRank, " axes");
  ls_tensor tensor{.rank = std::max<int32_t>(1, std::ssize(shape)), .shape = {1}};
  std::ranges::copy(shape, tensor.shape);
  return tensor;
}

}  // namespace

CustomOperation::CustomOperation(const ls_definition& definition, CustomAttributes given)
    : definition_(&definition),
      given_(std::move(given)),
      attributes_(definition.attributes, definition.attributes + definition.attribute_count) {
  for (const auto& entry : given_) {
    const auto declared =
        std::ranges::find_if(attributes_, [&](const ls_attribute& known) { return entry.first == known.name; });
    if (declared == attributes_.end()) {
      std::string names;
      for (const ls_attribute& known : attributes_) names += concatenate(names.empty() ? "" : ", ", known.name);
      refuse(definition.name, " has no attribute \"", entry.first, "\"; it has ", names.empty() ? "none" : names);
    }
    const CustomAttribute& value = entry.second;
    check_attribute_type(*declared, value);
    declared->count = static_cast<int32_t>(value.numbers.size());
    declared->numbers = value.numbers.data();
    declared->text = value.text ? value.text->c_str() : nullptr;
  }
}

ls_custom CustomOperation::described() const {
  return {definition_->name, static_cast<int32_t>(attributes_.size()), attributes_.data()};
}

std::string CustomOperation::kind() const {
  const std::string name = definition_->name;
  return name.substr(name.rfind('.') + 1);
}

CustomOperation::Outline CustomOperation::outline(const std::vector<Shape>& inputs) const {
  if (std::ssize(inputs) < definition_->fewest_inputs || std::ssize(inputs) > definition_->most_inputs) {
    const bool range = definition_->most_inputs > definition_->fewest_inputs;
    refuse("it takes ", definition_->fewest_inputs, range ? concatenate(" to ", definition_->most_inputs) : "",
           " input(s), not ", inputs.size());
  }
  std::vector<ls_tensor> tensors(inputs.size());
  std::ranges::transform(inputs, tensors.begin(), plain_floats);
  const ls_custom custom = described();
  ls_outline answer{};
  if (const char* reason =
          definition_->outline(&custom, static_cast<int32_t>(tensors.size()), tensors.data(), &answer)) {
    refuse(reason);
  }
  if (answer.output_count < 1 || answer.output_count > LS_MAX_OUTPUTS) {
    refuse("its plugin gives it ", answer.output_count, " outputs, not 1 to ", LS_MAX_OUTPUTS);
  }
  if (answer.macs < 0 || answer.other_operations < 0) refuse("its plugin gives it a negative cost");
  Outline result{.cost = {answer.macs, answer.other_operations}};
  for (const ls_tensor& output : std::span(answer.outputs, answer.output_count)) {
    if (output.rank < 1 || output.rank > LS_MAX_RANK) refuse("its plugin gives it an output of ", output.rank, " axes");
    result.outputs.emplace_back(output.shape, output.shape + output.rank);
  }
  return result;
}

}  // namespace layerscope
