#include "engine/load/load_model.h"

#include "engine/describe/description.h"
#include "engine/describe/text.h"
#include "engine/hub/repository.h"
#include "engine/hub/timm_model.h"
#include "engine/load/labelling.h"
#include "engine/load/model_source.h"
#include "engine/onnx/import_onnx.h"
#include "engine/simplify/simplify.h"

namespace layerscope {
namespace {

hub::FileFinder timm_files(const ModelSource& source, const Progress& progress) {
  return [&](const std::string& file) {
    return source.kind == ModelSource::Kind::Hub ? hub::Repository(source.path.generic_string()).fetch(file, progress)
                                                 : source.path / file;
  };
}

Model read_model(const ModelSource& source, const InputBinding& binding, const Progress& progress) {
  if (source.kind == ModelSource::Kind::Onnx) return import_onnx(source.path, binding);
  if (source.kind == ModelSource::Kind::Description) return read_description(source.path, binding);
  return hub::read_timm_model(source.path.generic_string(), timm_files(source, progress), binding);
}

/// A model's preprocessing and labels alone.
Model read_lender(const std::string& name, const Progress& progress) {
  const ModelSource source = locate_model(name);
  if (source.kind == ModelSource::Kind::Onnx) {
    refuse(name, " cannot lend preprocessing, which ONNX files do not hold; name a hub model or a network description");
  }
  if (source.kind == ModelSource::Kind::Description) return read_description_head(source.path);
  return hub::read_timm_head(source.path.generic_string(), timm_files(source, progress));
}

void drop_notes_on(Model& model, std::string_view subject) {
  std::erase_if(model.notes,
                [&](const std::string& note) { return describe::lower_case(note).find(subject) != std::string::npos; });
}

void borrow_preprocessing(Model& model, const Model& lender) {
  replace_preprocessing(model, lender.preprocessing);
  model.notes.push_back("Preprocessing is that of " + lender.name + '.');
}

void choose_labels(Model& model, const Model& lender, const std::filesystem::path& labels_file) {
  const Model& owner = lender.labels.empty() ? model : lender;
  if (!labels_file.empty()) {
    replace_labels(model, labels_file);
  } else if (!owner.labels.empty()) {
    attach_labels(model, {owner.labels, owner.label_ids}, owner.name);
  } else if (has_imagenet_size(model)) {
    model.notes.emplace_back("The model names no classes; going by their number, they are labelled as ImageNet's.");
    attach_labels(model, imagenet_labels(), "ImageNet");
  }
}

}  // namespace

std::shared_ptr<const Model> load_model(const std::string& name_or_path, const LoadOptions& options,
                                        const Progress& progress) {
  const ModelSource source = locate_model(name_or_path);
  const Model lender = options.preprocess_like.empty() ? Model() : read_lender(options.preprocess_like, progress);
  Model model = read_model(source, options.binding, progress);
  if (!options.preprocess_like.empty()) borrow_preprocessing(model, lender);
  model.loaded_preprocessing = model.preprocessing;
  choose_labels(model, lender, options.labels_file);
  simplify(model.graph);
  return std::make_shared<const Model>(std::move(model));
}

void replace_preprocessing(Model& model, const Preprocessing& preprocessing) {
  model.preprocessing = preprocessing;
  drop_notes_on(model, "preprocessing");
}

void replace_labels(Model& model, const std::filesystem::path& file) {
  drop_notes_on(model, "label");
  attach_labels(model, read_labels(file), file.string());
}

}  // namespace layerscope
