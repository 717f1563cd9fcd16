#include "engine/plan/arena.h"

#include <algorithm>
#include <map>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

void mark_lifetimes(const Graph& graph, Program& program) {
  const auto end = static_cast<int>(program.calls.size());
  for (Buffer& buffer : program.buffers) buffer.first_call = end;
  const auto use = [&](int index, int first, int last) {
    if (index < 0) return;
    Buffer& buffer = program.buffers[index];
    buffer.first_call = std::min(buffer.first_call, first);
    buffer.last_call = std::max(buffer.last_call, last);
  };
  for (int call = 0; call < end; ++call) {
    const int last = program.keeps_every_tensor ? end : call;
    for (const int tensor : program.calls[call].tensors) use(program.tensors[tensor].buffer, call, last);
    use(program.calls[call].shared_scratch, call, call);
  }
  for (const PlacedTensor& tensor : program.tensors) {
    if (tensor.constant != nullptr) use(tensor.buffer, 0, end);
  }
  for (const Port& input : graph.inputs) use(program.tensors[input.value].buffer, 0, end);
  for (const State& state : graph.states) use(program.tensors[state.previous].buffer, 0, end);
  for (const int output : program.outputs) use(program.tensors[output].buffer, end, end);
  for (const int state : program.next_states) use(program.tensors[state].buffer, end, end);
}

/// Hands out the lowest gap that fits, so that a run keeps returning to memory that is still in the cache.
class FirstFit {
 public:
  int64_t take(int64_t bytes) {
    const auto gap =
        std::ranges::find_if(gaps_, [&](const auto& entry) { return entry.second - entry.first >= bytes; });
    const auto [start, end] = *gap;
    gaps_.erase(gap);
    if (start + bytes < end) gaps_[start + bytes] = end;
    size_ = std::max(size_, start + bytes);
    return start;
  }

  void give_back(int64_t start, int64_t bytes) {
    auto gap = gaps_.emplace(start, start + bytes).first;
    if (gap != gaps_.begin() && std::prev(gap)->second == start) --gap;
    for (auto next = std::next(gap); next != gaps_.end() && next->first == gap->second; next = gaps_.erase(next)) {
      gap->second = next->second;
    }
  }

  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> gaps_{{0, INT64_MAX}};  ///< start → end
  int64_t size_ = 0;
};

}  // namespace

int64_t place_buffers(const Graph& graph, Program& program) {
  mark_lifetimes(graph, program);
  std::vector<std::vector<Buffer*>> born(program.calls.size() + 1);
  std::vector<std::vector<Buffer*>> dying(born.size());
  for (Buffer& buffer : program.buffers) {
    born[buffer.first_call].push_back(&buffer);
    dying[std::max(buffer.first_call, buffer.last_call)].push_back(&buffer);
  }
  FirstFit arena;
  for (size_t call = 0; call < born.size(); ++call) {
    for (Buffer* buffer : born[call]) buffer->offset = arena.take(aligned_size(buffer->bytes));
    for (const Buffer* buffer : dying[call]) arena.give_back(buffer->offset, aligned_size(buffer->bytes));
  }
  if (arena.size() > kMaxArenaBytes) {
    refuse("The model's tensors need ", arena.size() >> 20, " MiB at once, past the limit of ", kMaxArenaBytes >> 20);
  }
  return arena.size();
}

}  // namespace layerscope
