#include <algorithm>

#include "engine/simulate/mapping/systolic_mapping.h"
#include "engine/stepped/machines/clock.h"
#include "engine/stepped/machines/window_reader.h"

namespace layerscope::stepped {
namespace {

/// Flags that travel with the operands. Rows and columns without work carry words that are not valid.
enum WordFlag : uint8_t { kValid = 1, kPresent = 2, kLast = 4 };

/// One register of each element, for words of several lanes.
struct WordGrid {
  WordGrid(int64_t elements, int64_t lanes) : values(elements * lanes), flags(elements) {}

  std::vector<float> values;  ///< [lane][row][column]
  std::vector<uint8_t> flags;
};

/// Each element takes what the one `offset` before it held. Those at the edge must then be fed.
template <typename Value>
void pass_on(std::vector<Value>& registers, int64_t offset) {
  std::copy_backward(registers.begin(), registers.end() - offset, registers.end());
}

/// Words move east from the left edge and south from the top. Stationary operands stop moving once they are in place,
/// and then it is the sums that move south.
class SystolicMachine {
 public:
  SystolicMachine(const SystolicArray& array, const Workload& work, const Operands& operands,
                  const Heartbeat& heartbeat)
      : array_(array),
        work_(work),
        map_(array, work),
        operands_(operands),
        reader_(work, operands),
        clock_(array.ddr_bytes_per_cycle, heartbeat),
        elements_(array.rows * array.columns),
        window_(work.window()),
        east_(elements_, map_.lanes),
        south_(elements_, map_.lanes),
        run_(work, array.rows, array.columns) {}

  LayerRun run() && {
    work_.multiplies() ? run_folds() : run_vector_unit();
    run_.counts = clock_.counts;
    run_.cores.cycles = clock_.counts.cycles;
    return std::move(run_);
  }

 private:
  void run_folds() {
    for (round_ = 0; round_ < map_.rounds; ++round_) {
      for (group_ = 0; group_ < work_.groups; ++group_) {
        for (left_ = 0; left_ < map_.across; left_ += array_.columns) {
          for (top_ = 0; top_ < map_.down; top_ += array_.rows) run_fold();
        }
      }
    }
  }

  bool sums_stay() const { return array_.dataflow == Dataflow::OutputStationary; }

  void run_fold() {
    fold_ = {std::min(array_.rows, map_.down - top_),
             std::min(array_.columns, map_.across - left_),
             top_ == 0,
             top_ + array_.rows >= map_.down,
             left_ == 0,
             round_ == 0};
    east_ = south_ = WordGrid(elements_, map_.lanes);
    sums_.assign(elements_, 0);
    busy_.assign(elements_, 0);
    drained_.assign(array_.columns, 0);

    for (int64_t row = array_.rows - 1; row >= 0 && !sums_stay(); --row) {
      feed_top([&](int64_t /*column*/) { return row < fold_.rows ? top_ + row : -1; });
      clock_.tick(Activity::Fill);
    }
    for (int64_t cycle = 0; (east_.flags.back() & kLast) == 0; ++cycle) {
      feed_left(cycle);
      if (sums_stay()) {
        feed_top([&](int64_t column) { return cycle - column < map_.time ? cycle - column : -1; });
      } else {
        pass_on(sums_, array_.columns);
        std::fill_n(sums_.begin(), array_.columns, 0);
      }
      multiply_and_add();
      if (!sums_stay()) drain_bottom_row();
      clock_.tick((east_.flags.front() & kPresent) != 0 ? Activity::Mac : Activity::Fill);
    }
    for (int64_t row = 0; row < fold_.rows && sums_stay(); ++row) {
      for (int64_t column = 0; column < fold_.columns; ++column) {
        write(top_ + row, left_ + column, sums_[row * array_.columns + column]);
      }
    }
    std::ranges::transform(run_.cores.busy, busy_, run_.cores.busy.begin(), std::plus{});
    clock_.end_step(map_.ddr_bits(fold_));
  }

  /// Reads word `word` of a row of the input matrix or of a filter into one element; a negative word is a bubble.
  void read_word(WordGrid& grid, int64_t element, bool of_filter, int64_t index, int64_t word) {
    const int64_t lanes = word < 0 ? 0 : std::min(map_.lanes, window_ - word * map_.lanes);
    const int64_t filter = ((work_.computed_weights ? round_ : 0) * work_.groups + group_) * work_.outputs + index;
    for (int64_t lane = 0; lane < map_.lanes; ++lane) {
      const int64_t k = word * map_.lanes + lane;
      float& value = grid.values[lane * elements_ + element];
      value = 0;
      if (lane < lanes) {
        value = of_filter ? operands_.weights[filter * window_ + k] : reader_.at(group_, round_ * map_.m + index, k);
      }
    }
    (of_filter ? clock_.counts.filter_reads : clock_.counts.input_reads) += lanes;
    grid.flags[element] = lanes > 0 ? kValid : 0;
  }

  /// Each row starts one cycle after the one above it.
  void feed_left(int64_t cycle) {
    pass_on(east_.values, 1);
    pass_on(east_.flags, 1);
    for (int64_t row = 0; row < array_.rows; ++row) {
      const int64_t time = cycle - row;
      const bool present = time >= 0 && time < map_.time;
      const int64_t word = sums_stay() ? time : top_ + row;
      read_word(east_, row * array_.columns, array_.dataflow == Dataflow::InputStationary,
                sums_stay() ? top_ + row : time, present && row < fold_.rows ? word : -1);
      if (present) east_.flags[row * array_.columns] |= time + 1 == map_.time ? kPresent | kLast : kPresent;
    }
  }

  template <typename WordOf>
  void feed_top(const WordOf& word_of) {
    pass_on(south_.values, array_.columns);
    pass_on(south_.flags, array_.columns);
    for (int64_t column = 0; column < array_.columns; ++column) {
      read_word(south_, column, array_.dataflow != Dataflow::InputStationary, left_ + column,
                column < fold_.columns ? word_of(column) : -1);
    }
  }

  void multiply_and_add() {
    const int64_t elements = elements_;
    double* sums = sums_.data();
    for (int64_t lane = 0; lane < map_.lanes; ++lane) {
      const float* east = &east_.values[lane * elements];
      const float* south = &south_.values[lane * elements];
      for (int64_t element = 0; element < elements; ++element) sums[element] += double{east[element]} * south[element];
    }
    uint32_t* busy = busy_.data();
    const uint8_t* east = east_.flags.data();
    const uint8_t* south = south_.flags.data();
#pragma omp simd
    for (int64_t element = 0; element < elements; ++element) busy[element] += east[element] & south[element] & kValid;
  }

  void drain_bottom_row() {
    for (int64_t column = 0; column < fold_.columns; ++column) {
      const int64_t element = elements_ - array_.columns + column;
      if ((east_.flags[element] & kPresent) == 0) continue;
      const int64_t time = drained_[column]++;
      const bool streams_filters = array_.dataflow == Dataflow::InputStationary;
      write(streams_filters ? left_ + column : time, streams_filters ? time : left_ + column, sums_[element]);
    }
  }

  void write(int64_t row, int64_t filter, double sum) {
    run_.sums[sum_index(work_, round_ * map_.m + row, group_ * work_.outputs + filter)] += sum;
    ++clock_.counts.output_writes;
  }

  void run_vector_unit() {
    const int64_t results = work_.results();
    for (int64_t first = 0; first < results; first += array_.columns) {
      const int64_t lanes = std::min(array_.columns, results - first);
      const int64_t start = clock_.counts.cycles;
      sums_.assign(lanes, operands_.reducer.start);
      for (int64_t element = 0; element < window_; ++element) {
        for (int64_t lane = 0; lane < lanes; ++lane) {
          const float value = reader_.at((first + lane) % work_.groups, (first + lane) / work_.groups, element);
          sums_[lane] = operands_.reducer.combine(sums_[lane], value);
        }
        clock_.counts.input_reads += lanes;
        clock_.tick(Activity::OtherCompute, work_.steps_per_input);
      }
      clock_.tick(Activity::OtherCompute, work_.steps_per_result);
      // A plain move takes a cycle too.
      if (clock_.counts.cycles == start) clock_.tick(Activity::OtherCompute);
      for (int64_t lane = 0; lane < lanes; ++lane) {
        run_.sums[sum_index(work_, (first + lane) / work_.groups, (first + lane) % work_.groups)] = sums_[lane];
      }
      clock_.counts.output_writes += lanes;
    }
    clock_.end_step(vector_ddr_bits(work_));
  }

  const SystolicArray& array_;
  const Workload& work_;
  const SystolicMapping map_;
  const Operands& operands_;
  const WindowReader reader_;
  Clock clock_;
  const int64_t elements_;
  const int64_t window_;

  int64_t round_ = 0;
  int64_t group_ = 0;
  int64_t top_ = 0;
  int64_t left_ = 0;
  Fold fold_;

  WordGrid east_;
  WordGrid south_;
  std::vector<double> sums_;
  std::vector<uint32_t> busy_;
  std::vector<int64_t> drained_;  ///< for each column

  LayerRun run_;
};

}  // namespace

LayerRun run_layer(const SystolicArray& array, const Workload& work, const Operands& operands,
                   const Heartbeat& heartbeat) {
  return SystolicMachine(array, work, operands, heartbeat).run();
}

}  // namespace layerscope::stepped
