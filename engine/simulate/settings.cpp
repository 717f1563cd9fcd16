#include "engine/simulate/settings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "engine/describe/text.h"
#include "engine/graph/error.h"
#include "engine/graph/operations.h"

namespace layerscope {
namespace {

constexpr int64_t kMostBytes = int64_t{1} << 40;
constexpr int64_t kWidestBus = int64_t{1} << 20;
constexpr int64_t kMostResources = 1'000'000'000;
constexpr int64_t kMostPinnedLanes = int64_t{1} << 20;

std::vector<Setting> with_rates(std::vector<Setting> settings, MacRates& rates) {
  const auto add = [&](std::string_view key, std::string_view label, int64_t& rate) {
    settings.push_back({key, label, "MACs that a core finishes in a cycle at this precision", &rate, 1, 1024});
  };
  add("macs_int1", "MACs, 1 bit", rates.int1);
  add("macs_int2", "MACs, 2 bits", rates.int2);
  add("macs_int4", "MACs, 3–4 bits", rates.int4);
  add("macs_int8", "MACs, 5–8 bits", rates.int8);
  add("macs_int16", "MACs, 9–16 bits", rates.int16);
  add("macs_int32", "MACs, 17–32 bits", rates.int32);
  add("macs_fp16", "MACs, fp16 and bf16", rates.float16);
  add("macs_fp32", "MACs, fp32", rates.float32);
  return settings;
}

Setting ddr_setting(int64_t& bytes, int64_t least) {
  const char* help = least > 0 ? "Bytes to or from DDR in a cycle" : "Bytes to or from DDR in a cycle; 0 never stalls";
  return {"ddr_bytes_per_cycle", "DDR, bytes a cycle", help, &bytes, least, kWidestBus};
}

std::vector<Setting> design_settings(CoreArray& array) {
  return with_rates(
      {{"side", "Cores a side", "The array has this many rows and columns of cores", &array.side, 1, 256},
       {"partitioning", "Partitioning", "Splits the array so that small maps fill it", &array.partitioning},
       {"on_chip_bytes", "On-chip memory", "Holds feature maps and weights", &array.on_chip_bytes, 1, kMostBytes},
       ddr_setting(array.ddr_bytes_per_cycle, 1),
       {"on_chip_bytes_per_cycle", "On-chip, bytes a cycle", "Bytes between on-chip memory and the cores in a cycle",
        &array.on_chip_bytes_per_cycle, 1, kWidestBus},
       {"weight_buffer_bytes", "Weight buffer", "Each of the two on-chip buffers that DDR fills in turn",
        &array.weight_buffer_bytes, 1, kMostBytes},
       {"local_bytes", "Local memory", "Of one core; half of it holds sums", &array.local_bytes, 1, kMostBytes},
       {"border", "Border ring", "Rings of cores around the array that hold a window's overhang", &array.border, 0, 16},
       {"link_bits", "Link, bits", "Bits between neighbouring cores in a cycle", &array.link_bits, 1, 4096},
       {"broadcast_bits", "Broadcast, bits", "Bits of weights to all cores of a partition in a cycle",
        &array.broadcast_bits, 1, kWidestBus},
       {"random_stores_per_cycle", "Random stores a cycle",
        "Values stored by address, for reshapes and strided pooling", &array.random_stores_per_cycle, 1, kWidestBus}},
      array.mac_rates);
}

std::vector<Setting> design_settings(SystolicArray& array) {
  return with_rates(
      {{"rows", "Rows", "Rows of processing elements", &array.rows, 1, 1024},
       {"columns", "Columns", "Columns of processing elements, and lanes of the vector unit", &array.columns, 1, 1024},
       {"dataflow", "Dataflow", "What stays in place: outputs, weights or inputs", &array.dataflow, 0, 2},
       {"input_buffer_bytes", "Input buffer", "Inputs that fit are fetched once", &array.input_buffer_bytes, 1,
        kMostBytes},
       {"filter_buffer_bytes", "Filter buffer", "Weights that fit are fetched once", &array.filter_buffer_bytes, 1,
        kMostBytes},
       {"output_buffer_bytes", "Output buffer", "Partial sums that fit stay on the chip", &array.output_buffer_bytes, 1,
        kMostBytes},
       ddr_setting(array.ddr_bytes_per_cycle, 0)},
      array.mac_rates);
}

std::vector<Setting> design_settings(Fpga& fpga) {
  return {{"luts", "LUTs", "Of the part", &fpga.luts, 1, kMostResources},
          {"flip_flops", "Flip-flops", "Of the part", &fpga.flip_flops, 1, kMostResources},
          {"brams", "BRAMs", "Blocks of 36 Kbit", &fpga.brams, 1, kMostResources},
          {"dsps", "DSPs", "Multipliers of 25×18 bits", &fpga.dsps, 1, kMostResources},
          {"frames_per_second", "Fold for fps", "The least hardware for this rate; 0 takes the highest rate that fits",
           &fpga.frames_per_second, 0, kMostResources},
          ddr_setting(fpga.ddr_bytes_per_cycle, 1),
          {"reloads", "Host reloads", "The host sends every lookup table and scalar between frames", &fpga.reloads},
          {"usable_logic_percent", "Usable logic, %", "The share of LUTs and flip-flops that a design may take",
           &fpga.usable_logic_percent, 1, 100},
          {"usable_blocks_percent", "Usable blocks, %", "The share of BRAMs and DSPs that a design may take",
           &fpga.usable_blocks_percent, 1, 100}};
}

int64_t whole_number(std::string_view text, std::string_view key, bool takes_units = false) {
  constexpr std::array<std::string_view, 4> kUnits{"", "kib", "mib", "gib"};
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string unit = describe::lower_case(std::string(describe::trimmed({end, text.data() + text.size()})));
  const auto power = std::ranges::find(kUnits, unit) - kUnits.begin();
  if (error != std::errc() || power >= (takes_units ? std::ssize(kUnits) : 1)) {
    refuse('"', key, "\" must be a whole number", takes_units ? ", which may end in KiB, MiB or GiB" : "", ", not \"",
           text.substr(0, 80), '"');
  }
  const int64_t scale = int64_t{1} << (10 * power);
  if (number > INT64_MAX / scale || number < INT64_MIN / scale) refuse('"', key, "\" cannot be ", text);
  return number * scale;
}

std::pair<std::string, std::string_view> sides_of(std::string_view assignment, std::string_view form) {
  const size_t equals = assignment.rfind('=');
  if (equals == std::string_view::npos) refuse('"', assignment, "\" is not of the form ", form);
  return {std::string(describe::trimmed(assignment.substr(0, equals))),
          describe::trimmed(assignment.substr(equals + 1))};
}

void check_design(const CoreArray& array) {
  if (2 * array.weight_buffer_bytes > array.on_chip_bytes) {
    refuse("\"on_chip_bytes\" is ", array.on_chip_bytes, ", less than two weight buffers of ",
           array.weight_buffer_bytes, " bytes (\"weight_buffer_bytes\")");
  }
  for (const auto& [layer, pin] : array.pins) {
    const auto possible = [](int64_t count, int64_t most) {
      return count >= 1 && count <= most && std::has_single_bit(static_cast<uint64_t>(count));
    };
    if (!possible(pin.rows, array.side) || !possible(pin.columns, array.side) || !possible(pin.reducing, pin.count())) {
      refuse("Layer \"", layer, "\" cannot be pinned to ", pin.rows, "×", pin.columns, " partitions, reducing ",
             pin.reducing, ": each count is a power of two, with at most ", array.side,
             " rows or columns and no more reducing than there are partitions");
    }
  }
}

void check_design(const SystolicArray& /*array*/) {}

void check_design(const Fpga& fpga) {
  for (const auto& [layer, pin] : fpga.pins) {
    if (pin.pe < 1 || pin.simd < 1 || pin.pe > kMostPinnedLanes / pin.simd) {
      refuse("Layer \"", layer, "\" cannot be pinned to ", to_string(pin), ": a stage has 1 to ", kMostPinnedLanes,
             " lanes");
    }
  }
}

}  // namespace

std::span<const std::string_view> Setting::choices() const {
  static constexpr std::array<std::string_view, 2> kSwitch{"off", "on"};
  static constexpr std::array<std::string_view, 3> kDataflows{"os", "ws", "is"};
  if (std::holds_alternative<bool*>(field)) return kSwitch;
  return is_number() ? std::span<const std::string_view>() : kDataflows;
}

int64_t Setting::value() const {
  return std::visit([](const auto* stored) { return static_cast<int64_t>(*stored); }, field);
}

std::string Setting::text_of(int64_t value) const {
  if (!is_number()) return std::string(choices()[value]);
  constexpr std::array kUnits{"", " KiB", " MiB", " GiB"};
  size_t unit = 0;
  for (; counts_bytes() && value > 0 && value % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return concatenate(value, kUnits[unit]);
}

void Setting::set(int64_t value) const {
  if (value < least || value > most) {
    refuse('"', key, "\" (", label, ") must be from ", least, " to ", most, ", not ", value);
  }
  std::visit([&]<typename Field>(Field* stored) { *stored = static_cast<Field>(value); }, field);
}

void Setting::set(std::string_view text) const {
  text = describe::trimmed(text);
  if (is_number()) return set(whole_number(text, key, counts_bytes()));
  std::string name = describe::lower_case(std::string(text));
  if (name == "true" || name == "false") name = name == "true" ? "on" : "off";
  const auto names = choices();
  const auto chosen = std::ranges::find(names, name);
  if (chosen == names.end()) {
    refuse('"', key, "\" cannot be \"", text.substr(0, 80), "\"; it is one of ",
           describe::listed({names.begin(), names.end()}));
  }
  set(chosen - names.begin());
}

std::vector<Setting> settings_of(Target& target) {
  std::vector<Setting> settings = std::visit([](auto& design) { return design_settings(design); }, target.design);
  settings.insert(settings.begin(),
                  {"clock_mhz", "Clock, MHz", "Cycles in a microsecond", &target.clock_mhz, 1, 100'000});
  return settings;
}

Setting setting_of(Target& target, std::string_view key) {
  const std::string wanted = describe::lower_case(std::string(key));
  std::vector<std::string> keys;
  for (const Setting& setting : settings_of(target)) {
    if (setting.key == wanted) return setting;
    keys.emplace_back(setting.key);
  }
  refuse("This kind of target has no setting \"", key.substr(0, 80), "\"; it has ", describe::listed(keys));
}

void assign_setting(Target& target, std::string_view assignment) {
  const auto [key, value] = sides_of(assignment, "KEY=VALUE");
  setting_of(target, key).set(value);
}

void assign_pin(Target& target, std::string_view assignment) {
  const auto [layer, value] = sides_of(assignment, "LAYER=2x4");
  std::vector<int64_t> counts;
  for (const std::string& count : describe::split(value, "xX, ")) counts.push_back(whole_number(count, layer));
  pin_layer(target, layer, counts);
}

void pin_layer(Target& target, const std::string& layer, std::span<const int64_t> counts) {
  std::visit(Overloaded{[&](CoreArray& array) {
                          if (counts.size() < 2 || counts.size() > 3) {
                            refuse("The pin of \"", layer, "\" needs partition rows, columns and, if any, reducing");
                          }
                          array.pins[layer] = {counts[0], counts[1], counts.size() > 2 ? counts[2] : 1};
                        },
                        [](SystolicArray& /*array*/) { refuse("A systolic array has nothing to pin"); },
                        [&](Fpga& fpga) {
                          if (counts.size() != 2) refuse("The pin of \"", layer, "\" needs two counts: PE and SIMD");
                          fpga.pins[layer] = {counts[0], counts[1]};
                        }},
             target.design);
}

void unpin(Target& target, const std::string& layer) {
  if (auto* array = std::get_if<CoreArray>(&target.design)) array->pins.erase(layer);
  if (auto* fpga = std::get_if<Fpga>(&target.design)) fpga->pins.erase(layer);
}

void check_target(Target target) {
  for (const Setting& setting : settings_of(target)) setting.set(setting.value());
  std::visit([](const auto& design) { check_design(design); }, target.design);
}

}  // namespace layerscope
