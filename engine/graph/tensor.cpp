#include "engine/graph/tensor.h"

#include <algorithm>

#include "engine/graph/error.h"

namespace layerscope {

int64_t element_count(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0) refuse("The shape ", to_string(Shape(shape.begin(), shape.end())), " has a negative dimension");
    if (size > kMaxElements || count * size > kMaxElements) {
      refuse("The shape ", to_string(Shape(shape.begin(), shape.end())), " is past the limit of ", kMaxElements,
             " elements");
    }
    count *= size;
  }
  return count;
}

Shape broadcast(const Shape& left, const Shape& right) {
  Shape result(std::max(left.size(), right.size()), 1);
  for (const Shape* shape : {&left, &right}) {
    auto joined = result.rbegin();
    for (auto size = shape->rbegin(); size != shape->rend(); ++size, ++joined) {
      if (*size == 1) continue;
      if (*joined != 1 && *joined != *size) {
        refuse("The shapes ", to_string(left), " and ", to_string(right), " do not broadcast");
      }
      *joined = *size;
    }
  }
  return result;
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : "×") + std::to_string(size);
  return text.empty() ? "scalar" : text;
}

}  // namespace layerscope
