#include "engine/describe/json.h"

#include <set>

#include "engine/describe/text.h"
#include "engine/graph/error.h"

namespace layerscope::describe {

namespace {

constexpr size_t kMaxNesting = 32;
constexpr size_t kMaxKeys = 25'000;

/// Builds the document in linear time. The library's parser searches an object for each new key and, if it is given a
/// check, a list after each new object.
class DocumentBuilder : public Json::json_sax_t {
 public:
  DocumentBuilder(std::string file, Json& document) : file_(std::move(file)), next_(&document) {}

  bool null() override { return put(nullptr); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(int64_t value) override { return put(value); }
  bool number_unsigned(uint64_t value) override { return put(value); }
  bool number_float(double value, const std::string& /*text*/) override { return put(value); }
  bool string(std::string& value) override { return put(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_array(size_t /*size*/) override { return open(Json::array()); }
  bool start_object(size_t /*size*/) override { return open(Json::object()); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }

  bool key(std::string& name) override {
    auto& [object, keys] = open_.back();
    if (!keys.insert(name).second) refuse(file_, ": the key ", shown(name), " is given twice in one object");
    if (keys.size() > kMaxKeys) refuse(file_, " has an object of more than ", kMaxKeys, " keys");
    next_ = &object->get_ref<Json::object_t&>().emplace_back(name, nullptr).second;
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    refuse(file_, " is not valid JSON:", message.substr(message.find(']') + 1, 300));
  }

 private:
  bool put(Json value) {
    if (!open_.empty() && open_.back().first->is_array()) next_ = &open_.back().first->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(Json empty) {
    if (open_.size() > kMaxNesting) refuse(file_, " is nested past the limit of ", kMaxNesting, " levels");
    put(std::move(empty));
    open_.emplace_back(next_, std::set<std::string>());
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string file_;
  Json* next_;
  std::vector<std::pair<Json*, std::set<std::string>>> open_;  ///< lists and objects, with the keys so far
};

}  // namespace

Json read_json(const std::filesystem::path& path) {
  Json document;
  DocumentBuilder builder(path.string(), document);
  Json::sax_parse(read_text(path), &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return document;
}

bool is_utf8(const std::string& text) {
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

std::string shown(const Json& value) {
  constexpr size_t kLongest = 80;
  const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.size() <= kLongest ? text
                                 : value.dump(-1, ' ', true, Json::error_handler_t::replace).substr(0, kLongest) + "…";
}

}  // namespace layerscope::describe
