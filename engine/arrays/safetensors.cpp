#include "engine/arrays/safetensors.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/arrays/elements.h"
#include "engine/graph/error.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace {

constexpr uint64_t kMaxSafetensorsHeader = 100'000'000;
/// A byte of the header can stand for a value of a hundred. A tensor takes about a dozen values.
constexpr int64_t kMaxSafetensorsValues = 4'000'000;
constexpr const char* kMetadataKey = "__metadata__";

void read_range(const std::filesystem::path& path, uint64_t offset, void* destination, uint64_t bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(std::strerror(errno));
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(static_cast<char*>(destination), static_cast<std::streamsize>(bytes))) refuse("it is truncated");
}

std::string safetensors_header(const std::filesystem::path& path, uint64_t file_size) {
  uint64_t length = 0;
  read_range(path, 0, &length, sizeof length);
  if (std::memcmp(&length, "version ", sizeof length) == 0)
    refuse("it is a Git LFS pointer; fetch it with git lfs pull");
  if (length > kMaxSafetensorsHeader) refuse("it is not a .safetensors file");
  if (sizeof length + length > file_size) refuse("it is truncated inside its header");
  std::string header(length, '\0');
  read_range(path, sizeof length, header.data(), length);
  const auto starts_value = [](char letter) { return letter == ',' || letter == '[' || letter == '{'; };
  if (std::ranges::count_if(header, starts_value) > kMaxSafetensorsValues)
    refuse("its header is past the limit of ", kMaxSafetensorsValues, " values");
  return header;
}

SafetensorsFile::Entry safetensors_entry(const std::string& name, const nlohmann::json& json, uint64_t data_start,
                                         uint64_t file_size) {
  const auto is_count = [](const nlohmann::json& value) { return value.is_number_unsigned(); };
  for (const char* key : {"data_offsets", "shape"}) {
    if (!std::all_of(json.at(key).begin(), json.at(key).end(), is_count)) refuse("its header is damaged");
  }
  const auto [begin, end] = json.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
  if (end > file_size - data_start) refuse("it is truncated: \"", name, "\" ends past its ", file_size, " bytes");
  SafetensorsFile::Entry entry{json.at("dtype"), json.at("shape").get<Shape>(), data_start + begin, end - begin};
  if (entry.shape.size() > kMaxRank) refuse('"', name, "\" is past the limit of ", kMaxRank, " axes");
  const ElementType* type = find_element_type(&ElementType::safetensors, entry.type);
  if (begin > end || (type != nullptr && entry.bytes != element_count(entry.shape) * type->bytes)) {
    refuse("the size of \"", name, "\" does not fit its shape ", to_string(entry.shape));
  }
  return entry;
}

}  // namespace

SafetensorsFile::SafetensorsFile(std::filesystem::path path) : path_(std::move(path)) {
  try {
    std::error_code error;
    const uint64_t file_size = std::filesystem::file_size(path_, error);
    if (error) refuse(error.message());
    const std::string header = safetensors_header(path_, file_size);
    const nlohmann::json tensors = nlohmann::json::parse(header);
    uint64_t claimed = 0;
    for (const auto& [name, json] : tensors.get_ref<const nlohmann::json::object_t&>()) {
      if (name != kMetadataKey) {
        entries_[name] = safetensors_entry(name, json, sizeof(uint64_t) + header.size(), file_size);
        claimed += entries_[name].bytes;
        if (claimed > file_size) refuse("its tensors overlap");
      } else if (!json.is_null()) {
        json.get_to(metadata_);
      }
    }
  } catch (const nlohmann::json::exception&) {
    refuse("Cannot read ", path_.string(), ": its header is damaged");
  } catch (const Error& error) {
    refuse("Cannot read ", path_.string(), ": ", error.what());
  }
}

Tensor SafetensorsFile::read(const std::string& name) const try {
  const auto found = entries_.find(name);
  if (found == entries_.end()) refuse("there is no such tensor");
  const Entry& entry = found->second;
  const ElementType* type = find_element_type(&ElementType::safetensors, entry.type);
  if (type == nullptr) refuse("the type ", entry.type, " is not supported");
  if (type->type == DataType::Float32) {
    Tensor tensor{entry.shape, std::vector<float>(element_count(entry.shape))};
    read_range(path_, entry.offset, tensor.values.data(), entry.bytes);
    return tensor;
  }
  std::string bytes(entry.bytes, '\0');
  read_range(path_, entry.offset, bytes.data(), entry.bytes);
  return {entry.shape, decode_elements(bytes, type->type)};
} catch (const Error& error) {
  refuse("Cannot read \"", name, "\" from ", path_.string(), ": ", error.what());
}

void write_safetensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
                       const std::map<std::string, std::string>& metadata,
                       const std::map<std::string, DataType>& types) {
  nlohmann::json json = nlohmann::json::object();
  if (!metadata.empty()) json[kMetadataKey] = metadata;
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const size_t begin = data.size();
    const DataType type = types.contains(name) ? types.at(name) : DataType::Float32;
    data += encode_elements(tensor.values, type);
    json[name] = {
        {"dtype", element_type(type).safetensors}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string header = json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  header.append(-header.size() % sizeof(uint64_t), ' ');
  const uint64_t length = header.size();
  write_file(path, std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data);
}

}  // namespace layerscope
