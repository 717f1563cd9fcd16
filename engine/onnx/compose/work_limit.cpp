#include "engine/onnx/compose/work_limit.h"

namespace layerscope::onnx_import {
namespace {

constexpr int64_t kFixedAllowance = int64_t{1} << 26;
/// Dequantising, transposing and checking block-wise weights passes over them about 20 times.
constexpr int64_t kAllowancePerStoredNumber = 32;

thread_local WorkLimit* current_limit = nullptr;

}  // namespace

WorkLimit::WorkLimit() : left_(kFixedAllowance) { current_limit = this; }

WorkLimit::~WorkLimit() { current_limit = nullptr; }

void WorkLimit::allow_for_stored(int64_t numbers) { left_ += numbers * kAllowancePerStoredNumber; }

void WorkLimit::spend(int64_t numbers) {
  if (current_limit == nullptr) return;
  current_limit->left_ -= numbers;
  if (current_limit->left_ >= 0) return;
  throw Exceeded(concatenate("its constants and index tables are past the limit of ", kFixedAllowance,
                             " computed numbers, plus ", kAllowancePerStoredNumber, " for each stored one"));
}

}  // namespace layerscope::onnx_import
