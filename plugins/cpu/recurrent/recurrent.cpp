#include "recurrent/recurrent.h"

#include <array>
#include <string>

#include "product/product.h"
#include "recurrent/bare_dense.h"
#include "recurrent/cells.h"
#include "recurrent/hidden_product.h"

namespace layerscope::cpu {
namespace {

/// The input product of all steps runs first, as one dense layer. Then either each thread takes bands of sequences
/// through all steps, or, if there are few sequences and many weights, the threads share the units of every step.
class Recurrent final : public kit::Kernel {
 public:
  Recurrent(const ls_problem& problem, const ls_recurrent& layer, const Convolution& hidden)
      : inputs_(problem.layers->inputs, problem.layers->inputs + problem.layers->input_count),
        outputs_(problem.layers->outputs, problem.layers->outputs + problem.layers->output_count),
        cell_(layer.cell),
        functions_{layer.gate, layer.candidate, layer.output},
        backward_(layer.backward != 0),
        stages_(cell_ == LS_CELL_GRU && layer.reset_after_product == 0 ? 2 : 1),
        steps_(input_of(problem).shape[0]),
        sequences_(input_of(problem).shape[1]),
        units_(hidden.inputs),
        channels_(hidden.outputs),
        state_pitch_(round_up(units_, kLanes)),
        result_pitch_(round_up(channels_, kLanes)),
        parts_(parts_for(hidden)),
        band_rows_(band_rows_for(parts_ > 1 ? 1 : problem.threads)),
        from_input_(prepare_product(BareDense(layer.input, input_of(problem), problem.threads).problem())),
        input_phases_(std::ssize(from_input_->phase_items)),
        from_hidden_(hidden, band_rows_, thread_scratch_bytes),
        state_encoder_(hidden.input),
        input_scratch_(shared_scratch_bytes, from_input_->shared_scratch_bytes),
        input_results_(shared_scratch_bytes, steps_ * sequences_ * channels_),
        h_(shared_scratch_bytes, sequences_ * state_pitch_),
        c_(shared_scratch_bytes, sequences_ * state_pitch_),
        encoded_{{{shared_scratch_bytes, kit::byte_size(hidden.input)},
                  {shared_scratch_bytes, kit::byte_size(hidden.input)}}},
        hidden_results_(thread_scratch_bytes, band_rows_ * result_pitch_) {
    for (int index = 1; index < problem.layers->input_count; ++index) decoders_.emplace_back(input_of(problem, index));
    for (int index = 0; index < problem.layers->output_count; ++index)
      encoders_.emplace_back(output_of(problem, index));
    name = std::string(std::array{"rnn ", "lstm ", "gru "}[cell_]) + from_hidden_.arithmetic_name();
    emulated = from_input_->emulated;
    resident_bytes = from_input_->resident_bytes + from_hidden_.bytes();
    thread_scratch_bytes = std::max(thread_scratch_bytes, from_input_->thread_scratch_bytes);
    phase_items = from_input_->phase_items;
    if (parts_ > 1) {
      phase_items.resize(input_phases_ + 1 + steps_ * stages_, parts_);
    } else {
      phase_items.push_back(divide_up(sequences_, band_rows_));
    }
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    if (phase < input_phases_) {
      const std::array<void*, 2> tensors{buffers.tensors[inputs_[0]], input_results_.in(buffers.shared_scratch)};
      return from_input_->run({tensors.data(), input_scratch_.in(buffers.shared_scratch), buffers.thread_scratch},
                              phase, first_item, end_item);
    }
    const int64_t turns = steps_ * stages_;
    if (parts_ > 1) {
      const Share share{{0, 0, 0, sequences_}, first_unit_of(first_item), first_unit_of(end_item)};
      const int64_t turn = phase - input_phases_ - 1;
      turn < 0 ? start(buffers, share) : advance(buffers, share, turn);
      if (turn == turns - 1) write_final_states(buffers, share);
      return;
    }
    for (int64_t band = first_item; band < end_item; ++band) {
      const Share share{{0, 0, band * band_rows_, std::min(band_rows_, sequences_ - band * band_rows_)}, 0, units_};
      start(buffers, share);
      for (int64_t turn = 0; turn < turns; ++turn) advance(buffers, share, turn);
      write_final_states(buffers, share);
    }
  }

 private:
  static constexpr int64_t kMostBandRows = 24;
  /// Reading this many bytes of weights takes about as long as the threads need to exchange their states.
  static constexpr int64_t kWeightBytesWorthSharing = 192 << 10;

  /// Some units of some sequences.
  struct Share {
    Band band;
    int64_t first;
    int64_t end;

    int64_t count() const { return end - first; }
    int64_t end_row() const { return band.first_row + band.rows; }
  };

  int64_t parts_for(const Convolution& hidden) const {
    if (sequences_ > kMostBandRows || sequences_ >= tile_rows(kPanelVectors) * hidden.threads) return 1;
    const int64_t worthwhile = kit::byte_size(hidden.product.weights) / stages_ / kWeightBytesWorthSharing;
    return std::max<int64_t>(1, std::min({int64_t{hidden.threads}, divide_up(units_, kPanelWidth), worthwhile}));
  }

  int64_t band_rows_for(int64_t threads) const {
    return divide_up(sequences_, round_up(divide_up(sequences_, kMostBandRows), threads));
  }

  int64_t first_unit_of(int64_t part) const {
    return std::min(units_, divide_up(units_, kPanelWidth) * part / parts_ * kPanelWidth);
  }

  float* state(const ls_buffers& buffers, size_t which, int64_t sequence, const Share& share) const {
    return (which == 0 ? h_ : c_).in(buffers.shared_scratch) + sequence * state_pitch_ + share.first;
  }

  void start(const ls_buffers& buffers, const Share& share) const {
    for (int64_t sequence = share.band.first_row; sequence < share.end_row(); ++sequence) {
      const int64_t position = sequence * units_ + share.first;
      for (size_t which = 0; which < decoders_.size(); ++which) {
        decoders_[which].decode(buffers.tensors[inputs_[which + 1]], position, share.count(),
                                state(buffers, which, sequence, share));
      }
      state_encoder_.encode(state(buffers, 0, sequence, share), encoded_[0].in(buffers.shared_scratch), position,
                            share.count());
    }
  }

  void write_final_states(const ls_buffers& buffers, const Share& share) const {
    for (int64_t sequence = share.band.first_row; sequence < share.end_row(); ++sequence) {
      for (size_t which = 0; which + 1 < encoders_.size(); ++which) {
        encoders_[which + 1].encode(state(buffers, which, sequence, share), buffers.tensors[outputs_[which + 1]],
                                    sequence * units_ + share.first, share.count());
      }
    }
  }

  /// A turn is a step, or for a GRU that resets before the product, half of one. It reads one copy of the encoded
  /// states and writes the other.
  void advance(const ls_buffers& buffers, const Share& share, int64_t turn) const {
    const int64_t step = turn / stages_;
    const bool ends_step = turn % stages_ == stages_ - 1;
    const int64_t first_gate = stages_ == 2 && ends_step ? 2 : 0;
    multiply(buffers, share, turn, first_gate, ends_step ? channels_ / units_ : 2);

    const int64_t first_row = (backward_ ? steps_ - 1 - step : step) * sequences_;
    for (int64_t sequence = share.band.first_row; sequence < share.end_row(); ++sequence) {
      const CellUnits units{
          input_results_.in(buffers.shared_scratch) + (first_row + sequence) * channels_ + share.first,
          hidden_results_.in(buffers.thread_scratch) + (sequence - share.band.first_row) * result_pitch_ + share.first,
          units_,
          share.count(),
          state(buffers, 0, sequence, share),
          state(buffers, 1, sequence, share)};
      state_encoder_.encode(update(units, ends_step), encoded_[1 - turn % 2].in(buffers.shared_scratch),
                            sequence * units_ + share.first, units.count);
      if (!ends_step) continue;
      encoders_[0].encode(units.h, buffers.tensors[outputs_[0]], (first_row + sequence) * units_ + share.first,
                          units.count);
    }
  }

  void multiply(const ls_buffers& buffers, const Share& share, int64_t turn, int64_t first_gate,
                int64_t end_gate) const {
    void* scratch = buffers.thread_scratch;
    const uint8_t* states = from_hidden_.stage(share.band, encoded_[turn % 2].in(buffers.shared_scratch), scratch);
    const bool backwards = turn / stages_ % 2 != 0;
    const auto multiply_channels = [&](int64_t first, int64_t end) {
      from_hidden_.multiply(states, share.band.rows, first, end, backwards, scratch, hidden_results_.in(scratch),
                            result_pitch_);
    };
    if (share.count() == units_) return multiply_channels(first_gate * units_, end_gate * units_);
    for (int64_t order = first_gate; order < end_gate; ++order) {
      const int64_t gate = backwards ? first_gate + end_gate - 1 - order : order;
      multiply_channels(gate * units_ + share.first, gate * units_ + share.end);
    }
  }

  /// Returns what the next product reads.
  const float* update(const CellUnits& units, bool ends_step) const {
    if (cell_ == LS_CELL_SIMPLE) advance_simple(functions_, units);
    if (cell_ == LS_CELL_LSTM) advance_lstm(functions_, units);
    if (cell_ != LS_CELL_GRU) return units.h;
    if (ends_step) {
      advance_gru(functions_, units, stages_ == 1 ? open_gru_gates(functions_, units) : nullptr);
      return units.h;
    }
    float* reset = open_gru_gates(functions_, units);
    generate(reset, units.count, [reset, h = units.h](int64_t index) { return load(reset + index) * load(h + index); });
    return reset;
  }

  std::vector<int32_t> inputs_;
  std::vector<int32_t> outputs_;
  ls_cell cell_;
  CellFunctions functions_;
  bool backward_;
  int64_t stages_;
  int64_t steps_;
  int64_t sequences_;
  int64_t units_;
  int64_t channels_;  ///< of all gates
  int64_t state_pitch_;
  int64_t result_pitch_;
  int64_t parts_;
  int64_t band_rows_;
  KernelPointer from_input_;
  int64_t input_phases_;
  HiddenProduct from_hidden_;
  Encoder state_encoder_;
  std::vector<Decoder> decoders_;  ///< of the initial states
  std::vector<Encoder> encoders_;  ///< of the outputs
  Scratch<uint8_t> input_scratch_;
  Scratch<float> input_results_;
  Scratch<float> h_;
  Scratch<float> c_;
  std::array<Scratch<uint8_t>, 2> encoded_;
  Scratch<float> hidden_results_;
};

}  // namespace

KernelPointer prepare_recurrent(const ls_problem& problem) {
  const ls_recurrent& layer = problem.layers->as.recurrent;
  ls_tensor states = input_of(problem, 1);
  states.format = layer.hidden_format;
  const BareDense hidden(layer.hidden, states, problem.threads);
  return std::make_unique<Recurrent>(problem, layer, convolutions_of(hidden.problem(), *hidden.problem().layers)[0]);
}

}  // namespace layerscope::cpu
