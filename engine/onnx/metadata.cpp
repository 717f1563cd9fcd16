#include "engine/onnx/metadata.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "engine/graph/error.h"

namespace layerscope::onnx_metadata {
namespace {

const std::string kPrefix = "layerscope.";
const std::string kVersion = "1";

// In the order of their enumerations.
constexpr std::array kFits{"crop", "squash"};
constexpr std::array kChannelOrders{"rgb", "bgr"};
constexpr std::array kTruths{"false", "true"};

/// The one list of what is stored, for writing and reading alike.
template <typename Subject, typename Fields>
void visit_fields(Subject& model, Fields& fields) {
  auto& preprocessing = model.preprocessing;
  fields.choice("fit", preprocessing.fit, kFits);
  fields.numbers("crop_fraction", std::span(&preprocessing.crop_fraction, 1));
  fields.choice("filter", preprocessing.filter, kFilterNames);
  fields.choice("channel_order", preprocessing.channel_order, kChannelOrders);
  fields.choice("invert", preprocessing.invert, kTruths);
  fields.numbers("pixel_divisor", std::span(&preprocessing.pixel_divisor, 1));
  fields.numbers("mean", std::span(preprocessing.mean));
  fields.numbers("std", std::span(preprocessing.deviation));
  fields.texts("labels", model.labels);
  fields.texts("label_ids", model.label_ids);
}

struct FieldWriter {
  Entries entries{{kPrefix + "version", kVersion}};

  void choice(const char* key, auto value, const auto& names) {
    entries[kPrefix + key] = names.at(static_cast<size_t>(value));
  }

  void numbers(const char* key, auto values) {
    std::string& text = entries[kPrefix + key];
    for (const auto value : values) {
      std::array<char, 32> digits{};
      text += text.empty() ? "" : " ";
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    }
  }

  void texts(const char* key, const std::vector<std::string>& values) {
    for (const std::string& value : values) entries[kPrefix + key] += concatenate(std::quoted(value), '\n');
  }
};

struct FieldReader {
  const Entries& entries;

  std::istringstream text(const char* key) const {
    const auto found = entries.find(kPrefix + key);
    std::istringstream stream(found == entries.end() ? "" : found->second);
    stream.imbue(std::locale::classic());
    return stream;
  }

  [[noreturn]] static void refuse_entry(const char* key) { refuse("its metadata ", kPrefix, key, " is damaged"); }

  template <typename Choice>
  void choice(const char* key, Choice& value, const auto& names) const {
    const auto found = std::ranges::find(names, text(key).str());
    if (found == names.end()) refuse_entry(key);
    value = static_cast<Choice>(found - names.begin());
  }

  void numbers(const char* key, auto values) const {
    std::istringstream stream = text(key);
    for (auto& value : values) {
      if (!(stream >> value)) refuse_entry(key);
    }
  }

  void texts(const char* key, std::vector<std::string>& values) const {
    std::istringstream stream = text(key);
    for (std::string value; stream >> std::quoted(value);) values.push_back(value);
  }
};

}  // namespace

Entries describe(const Model& model) {
  FieldWriter writer;
  visit_fields(model, writer);
  return writer.entries;
}

bool apply(const Entries& entries, Model& model) {
  const auto version = entries.find(kPrefix + "version");
  if (version == entries.end()) return false;
  if (version->second != kVersion) refuse("its metadata is of version ", version->second, "; update Layerscope");
  FieldReader reader{entries};
  visit_fields(model, reader);
  if (!model.label_ids.empty() && model.label_ids.size() != model.labels.size()) FieldReader::refuse_entry("label_ids");
  return true;
}

}  // namespace layerscope::onnx_metadata
