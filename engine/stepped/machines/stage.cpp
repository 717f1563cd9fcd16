#include <algorithm>

#include "engine/simulate/mapping/stage_mapping.h"
#include "engine/stepped/machines/clock.h"
#include "engine/stepped/machines/window_reader.h"

namespace layerscope::stepped {
namespace {

/// Counters in which each one's wrap enables the next. Together they give an offset in the stream.
class CounterChain {
 public:
  explicit CounterChain(std::span<const Counter> counters) : counters_(counters), counts_(counters.size()) {}

  int64_t offset() const { return offset_; }

  /// Returns whether the last counter wrapped.
  bool enable() {
    for (size_t level = 0; level < counters_.size(); ++level) {
      offset_ += counters_[level].stride;
      if (++counts_[level] < counters_[level].wrap) return false;
      offset_ -= counters_[level].stride * counters_[level].wrap;
      counts_[level] = 0;
    }
    return true;
  }

 private:
  std::span<const Counter> counters_;
  std::vector<int64_t> counts_;
  int64_t offset_ = 0;
};

/// A line buffer that takes a pixel in each cycle in which it has room, and PE × SIMD lanes that work on one latched
/// window after another. The first frame only settles the timing, so its values are not computed.
class StageMachine {
 public:
  StageMachine(const Workload& work, const Folding& folding, const Operands& operands, const Heartbeat& heartbeat)
      : work_(work),
        map_(work),
        folding_(folding),
        operands_(operands),
        clock_(0, heartbeat),
        channels_(work.groups * work.inputs),
        window_size_(work.window()),
        positions_(map_.positions),
        line_buffer_(map_.buffer_pixels * channels_),
        window_(work.groups * window_size_),
        sums_(folding.pe),
        run_(work, folding.pe, folding.simd) {}

  LayerRun run() && {
    const int64_t windows = work_.planes * work_.positions();
    while (finished_ < 2 * windows) {
      row_ = finished_ - windows;
      if (!computing_ && written_ >= next_window() + map_.span) latch_window();
      if (row_ >= 0)
        clock_.tick(!computing_ ? Activity::Fill : (work_.multiplies() ? Activity::Mac : Activity::OtherCompute));
      if (computing_) run_lanes();
      if (written_ < next_window() + map_.buffer_pixels) take_pixel();
    }
    run_.counts = clock_.counts;
    run_.cores.cycles = clock_.counts.cycles;
    return std::move(run_);
  }

 private:
  /// Its first pixel, counted from the start of the first frame.
  int64_t next_window() const { return frame_ * map_.stream_pixels + positions_.offset(); }
  float* buffered(int64_t pixel) { return &line_buffer_[pixel % map_.buffer_pixels * channels_]; }

  void take_pixel() {
    if (written_ >= map_.stream_pixels) {
      const int64_t pixels = work_.padded_pixels();
      const int64_t pixel = written_ % map_.stream_pixels;
      const float* source = &operands_.inputs[pixel / pixels * channels_ * pixels + pixel % pixels];
      float* slot = buffered(written_);
      for (int64_t channel = 0; channel < channels_; ++channel) slot[channel] = source[channel * pixels];
    }
    ++written_;
  }

  void latch_window() {
    if (row_ >= 0) {
      const int64_t taps = work_.taps();
      CounterChain offsets(map_.taps);
      for (int64_t tap = 0; tap < taps; ++tap, offsets.enable()) {
        const float* pixel = buffered(next_window() + offsets.offset());
        for (int64_t channel = 0; channel < channels_; ++channel) window_[channel * taps + tap] = pixel[channel];
      }
      clock_.counts.input_reads += std::ssize(window_);
    }
    if (positions_.enable()) ++frame_;
    computing_ = true;
  }

  void run_lanes() {
    const int64_t outputs = work_.groups * work_.outputs;
    const int64_t lanes = std::min(folding_.simd, window_size_ - first_element_);
    for (int64_t pe = 0; row_ >= 0 && pe < std::min(folding_.pe, outputs - first_output_); ++pe) run_pe(pe, lanes);
    first_element_ += lanes;
    if (first_element_ < window_size_) return;
    first_element_ = 0;
    first_output_ += folding_.pe;
    if (first_output_ < outputs) return;
    first_output_ = 0;
    computing_ = false;
    ++finished_;
  }

  void run_pe(int64_t pe, int64_t lanes) {
    const int64_t output = first_output_ + pe;
    const float* values = &window_[output / work_.outputs * window_size_ + first_element_];
    double sum = first_element_ == 0 ? operands_.reducer.start : sums_[pe];
    if (work_.multiplies()) {
      const int64_t plane = work_.computed_weights ? row_ / work_.positions() : 0;
      const float* weights =
          &operands_.weights[(plane * work_.groups * work_.outputs + output) * window_size_ + first_element_];
#pragma omp simd reduction(+ : sum)
      for (int64_t lane = 0; lane < lanes; ++lane) sum += double{values[lane]} * weights[lane];
      clock_.counts.filter_reads += lanes;
    } else {
      for (int64_t lane = 0; lane < lanes; ++lane) sum = operands_.reducer.combine(sum, values[lane]);
    }
    sums_[pe] = sum;
    int64_t* busy = &run_.cores.busy[pe * folding_.simd];
    for (int64_t lane = 0; lane < lanes; ++lane) ++busy[lane];
    if (first_element_ + lanes < window_size_) return;
    run_.sums[sum_index(work_, row_, output)] = sum;
    ++clock_.counts.output_writes;
  }

  const Workload& work_;
  const StageMapping map_;
  const Folding folding_;
  const Operands& operands_;
  Clock clock_;
  const int64_t channels_;
  const int64_t window_size_;

  int64_t written_ = 0;  ///< pixels
  int64_t frame_ = 0;
  CounterChain positions_;
  std::vector<float> line_buffer_;

  bool computing_ = false;
  int64_t finished_ = 0;  ///< windows
  int64_t row_ = 0;       ///< the window at work, counted from the second frame's first
  int64_t first_output_ = 0;
  int64_t first_element_ = 0;
  std::vector<float> window_;
  std::vector<double> sums_;

  LayerRun run_;
};

}  // namespace

LayerRun run_layer(const Fpga& fpga, const Workload& work, const Folding& folding, const Operands& operands,
                   const Heartbeat& heartbeat) {
  LayerRun run = StageMachine(work, folding, operands, heartbeat).run();
  const OffChipTraffic traffic = traffic_of(fpga, work);
  run.counts.ddr_bits = 8 * (traffic.streams + traffic.tables + traffic.scalars);
  return run;
}

}  // namespace layerscope::stepped
