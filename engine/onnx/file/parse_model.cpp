#include "engine/onnx/file/parse_model.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include "engine/graph/error.h"

namespace layerscope::onnx_import {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

constexpr int64_t kMaxRecords = 4'000'000;

/// Two bytes of a file can stand for an object of hundreds, so the objects are counted before they are made.
class RecordCounter {
 public:
  explicit RecordCounter(const std::string& bytes)
      : stream_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  /// False at the first damage.
  bool count(const Descriptor& message) {
    if (&message == onnx::NodeProto::descriptor() && ++nodes_ > kMaxNodes) {
      refuse("it is past the limit of ", kMaxNodes, " nodes");
    }
    while (const uint32_t tag = stream_.ReadTag()) {
      const FieldDescriptor* field = message.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
      const bool is_record = WireFormatLite::GetTagWireType(tag) == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
      if (is_record && ++records_ > kMaxRecords) {
        refuse("it is past the limit of ", kMaxRecords, " names, attributes and other records");
      }
      const Descriptor* inner = is_record && field != nullptr ? field->message_type() : nullptr;
      if (!(inner != nullptr ? count_inner(*inner) : WireFormatLite::SkipField(&stream_, tag))) return false;
    }
    return true;
  }

 private:
  bool count_inner(const Descriptor& message) {
    int length = 0;
    if (!stream_.ReadVarintSizeAsInt(&length)) return false;
    const auto [outer_limit, depth_left] = stream_.IncrementRecursionDepthAndPushLimit(length);
    return depth_left >= 0 && count(message) && stream_.DecrementRecursionDepthAndPopLimit(outer_limit);
  }

  google::protobuf::io::CodedInputStream stream_;
  int64_t nodes_ = 0;
  int64_t records_ = 0;
};

}  // namespace

onnx::ModelProto parse_model(const std::string& bytes) {
  if (bytes.empty()) refuse("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) refuse("it is only a Git LFS pointer; fetch it with git lfs pull");
  onnx::ModelProto file;
  if (!RecordCounter(bytes).count(*onnx::ModelProto::descriptor()) || !file.ParseFromString(bytes) ||
      file.graph().output_size() == 0 || file.opset_import_size() == 0) {
    refuse("it is truncated, damaged or not an ONNX model");
  }
  return file;
}

}  // namespace layerscope::onnx_import
