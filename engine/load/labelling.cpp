#include "engine/load/labelling.h"

#include <algorithm>

#include "engine/describe/text.h"
#include "engine/graph/error.h"
#include "engine/platform/locations.h"

namespace layerscope {
namespace {

constexpr int64_t kImageNetClasses = 1000;

Shape first_output(const Model& model) {
  return model.graph.outputs.empty() ? Shape() : model.graph.shape(model.graph.outputs.front().value);
}

bool has_axis_of(const Model& model, int64_t size) {
  const Shape shape = first_output(model);
  return std::count(shape.begin() + (shape.size() > 1 ? 1 : 0), shape.end(), size) > 0;
}

bool names_no_class(const std::string& label) {
  const std::string name = describe::lower_case(label);
  return name.find("background") != std::string::npos || name == "dummy" || name == "unknown";
}

bool is_heading(const std::string& label) {
  const std::vector<std::string> headings =
      describe::split("class,classes,label,labels,name,names,class name,class_name,category", ",");
  return std::ranges::count(headings, describe::lower_case(label)) > 0;
}

void drop_label(Labels& labels, ptrdiff_t index) {
  labels.names.erase(labels.names.begin() + index);
  if (!labels.ids.empty()) labels.ids.erase(labels.ids.begin() + index);
}

/// A list of ImageNet's names has no WordNet ids, but folders of ImageNet pictures are named by them.
void recognise_imagenet(Labels& labels) {
  if (!labels.ids.empty() || std::ssize(labels.names) != kImageNetClasses) return;
  Labels imagenet = imagenet_labels();
  int64_t agreeing = 0;
  for (size_t index = 0; index < labels.names.size(); ++index) {
    agreeing +=
        describe::lower_case(imagenet.names[index]).starts_with(describe::lower_case(labels.names[index])) ? 1 : 0;
  }
  if (2 * agreeing > kImageNetClasses) labels.ids = std::move(imagenet.ids);
}

}  // namespace

bool has_imagenet_size(const Model& model) {
  const Shape shape = first_output(model);
  const int64_t scores = element_count(shape) / (shape.size() > 1 ? shape[0] : 1);
  return (scores == kImageNetClasses || scores == kImageNetClasses + 1) && has_axis_of(model, scores);
}

void attach_labels(Model& model, Labels labels, const std::string& source) {
  const int64_t given = std::ssize(labels.names);
  const bool one_too_many = !has_axis_of(model, given) && has_axis_of(model, given - 1);
  if (one_too_many &&
      (given == kImageNetClasses + 1 || names_no_class(labels.names.front()) || is_heading(labels.names.front()))) {
    const ptrdiff_t extra =
        names_no_class(labels.names.back()) && !names_no_class(labels.names.front()) ? given - 1 : 0;
    model.notes.push_back(
        concatenate("The label \"", labels.names[extra], "\" is left out: the model has ", given - 1, " classes."));
    drop_label(labels, extra);
  }
  recognise_imagenet(labels);
  if (given == kImageNetClasses && !has_axis_of(model, given) && has_axis_of(model, given + 1)) {
    labels.names.insert(labels.names.begin(), "background");
    if (!labels.ids.empty()) labels.ids.emplace(labels.ids.begin());
    model.notes.emplace_back(
        "The model has 1,001 classes and there are 1,000 labels, so class 0 is taken to be the background.");
  }
  if (!has_axis_of(model, std::ssize(labels.names))) {
    refuse(source, " has ", given, " labels, which do not fit the output of ", model.name, ", of shape ",
           to_string(first_output(model)));
  }
  model.labels = std::move(labels.names);
  model.label_ids = std::move(labels.ids);
}

Labels imagenet_labels() { return read_labels(resource_directory() / "labels" / "imagenet.txt"); }

}  // namespace layerscope
