#pragma once

#include <cstddef>
#include <vector>

/// Choosing one option for each of several parts, where costs and noises both add up.
namespace layerscope {

struct TradeOption {
  double cost = 0;
  double noise = 0;
};

struct Mix {
  std::vector<size_t> choices;  ///< for each part, an index into its options
  double cost = 0;
  double noise = 0;
};

class TradeOffs {
 public:
  /// Every part has an option. An option counts only if it saves `least_saving` (a share) against the quieter ones.
  TradeOffs(std::vector<std::vector<TradeOption>> parts, double least_saving);

  Mix quietest() const;
  /// Takes steps in the order of what they save for their noise, and passes over those that no longer fit or save next
  /// to nothing. It is the quietest if even that exceeds the limit.
  Mix cheapest_within(double noise) const;
  /// Mixes that no other beats in both cost and noise: the quietest, and the last within each of the ascending
  /// `noises`.
  std::vector<Mix> front(const std::vector<double>& noises) const;

 private:
  struct Step {
    size_t part = 0;
    size_t from = 0;
    size_t to = 0;
    double saving = 0;
    double noise = 0;
  };

  static void take(const Step& step, Mix& mix);

  Mix quietest_;
  std::vector<Step> steps_;
};

}  // namespace layerscope
