#include "engine/arrays/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <numeric>

#include "engine/arrays/elements.h"
#include "engine/arrays/permute.h"
#include "engine/graph/error.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;

struct NpyHeader {
  std::string_view type;
  bool fortran_order = false;
  Shape shape;
  size_t data_offset = 0;
};

/// The header is a Python dictionary. This is its text from the value of `key` on.
std::string_view npy_value(std::string_view dictionary, std::string_view key) {
  const size_t start = dictionary.find(key);
  const size_t value =
      start == std::string_view::npos ? start : dictionary.find_first_not_of("'\": ", start + key.size());
  if (value == std::string_view::npos) refuse("its header gives no ", key);
  return dictionary.substr(value);
}

Shape npy_shape(std::string_view tuple) {
  if (!tuple.starts_with('(')) refuse("the shape in its header is damaged");
  Shape shape;
  for (tuple.remove_prefix(1);;) {
    tuple.remove_prefix(std::min(tuple.find_first_not_of(", L"), tuple.size()));  // Python 2 wrote 3L
    if (tuple.starts_with(')')) return shape;
    const auto [end, error] = std::from_chars(tuple.data(), tuple.data() + tuple.size(), shape.emplace_back());
    if (error != std::errc()) refuse("the shape in its header is damaged");
    if (shape.size() > kMaxRank) refuse("it is past the limit of ", kMaxRank, " axes");
    tuple.remove_prefix(end - tuple.data());
  }
}

NpyHeader npy_header(std::string_view file) {
  if (file.starts_with("PK")) refuse("it is a zip archive, such as .npz; unzip it and name the .npy file inside");
  if (!file.starts_with(kNpyMagic)) refuse("it is not a NumPy .npy file");
  if (file.size() < 12) refuse("it is truncated inside its header");
  const int version = static_cast<unsigned char>(file[6]);
  if (version < 1 || version > 3) refuse("version ", version, " of the .npy format is not supported");
  const size_t start = version == 1 ? 10 : 12;
  size_t length = 0;
  std::memcpy(&length, &file[8], start - 8);
  if (start + length > file.size()) refuse("it is truncated inside its header");

  const std::string_view dictionary = file.substr(start, length);
  const std::string_view type = npy_value(dictionary, "descr");
  if (type.starts_with('[')) refuse("it holds records, not plain numbers");
  return {type.substr(0, type.find_first_of("'\"")), npy_value(dictionary, "fortran_order").starts_with("True"),
          npy_shape(npy_value(dictionary, "shape")), start + length};
}

Tensor parse_npy(std::string& file) {
  const NpyHeader header = npy_header(file);
  const ElementType* type = find_element_type(&ElementType::numpy, header.type.substr(1));
  if (type == nullptr) refuse("its elements (", header.type, ") are not real numbers, integers or booleans");
  const size_t bytes = element_count(header.shape) * type->bytes;
  if (file.size() - header.data_offset < bytes) {
    refuse("it is truncated: the shape ", to_string(header.shape), " needs ", bytes, " bytes, and ",
           file.size() - header.data_offset, " are there");
  }
  char* data = file.data() + header.data_offset;
  if (header.type.starts_with('>')) {
    for (size_t offset = 0; offset < bytes; offset += type->bytes)
      std::reverse(data + offset, data + offset + type->bytes);
  }
  Tensor tensor{header.shape, decode_elements({data, bytes}, type->type)};
  if (!header.fortran_order) return tensor;

  std::ranges::reverse(tensor.shape);
  std::vector<int> reversed(tensor.shape.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return permuted(tensor, reversed);
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path) {
  std::string file = read_file(path);
  try {
    return parse_npy(file);
  } catch (const Error& error) {
    refuse("Cannot read ", path.string(), ": ", error.what());
  }
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor, DataType type) {
  const ElementType& element = element_type(type == DataType::BFloat16 ? DataType::Float32 : type);
  std::string header = concatenate("{'descr': '", element.bytes == 1 ? '|' : '<', element.numpy,
                                   "', 'fortran_order': False, 'shape': (");
  for (const int64_t size : tensor.shape) header += concatenate(size, ", ");
  header += "), }";
  header.append(kNpyAlignment - (header.size() + 11) % kNpyAlignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  write_file(path, concatenate(kNpyMagic, version_and_length, header) + encode_elements(tensor.values, element.type));
}

}  // namespace layerscope
