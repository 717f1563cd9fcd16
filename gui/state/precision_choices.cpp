#include "gui/state/precision_choices.h"

#include <QMenu>
#include <algorithm>
#include <map>
#include <numeric>

namespace layerscope::gui {

void add_precision_presets(QMenu& menu, const std::function<void(const Precision&)>& choose) {
  for (const PrecisionPreset& preset : kPrecisionPresets) {
    menu.addAction(QString("%1\t%2").arg(preset.name, preset.meaning), &menu,
                   [choose, preset] { choose(parse_precision(preset.name)); });
  }
}

PrecisionSummary summarise_precision(const Plan& plan, const std::vector<int>& layers) {
  const Graph& graph = plan.model->graph;
  std::vector<int> voters;
  std::ranges::copy_if(layers, std::back_inserter(voters),
                       [&](int layer) { return !weights_of(graph.layers[layer].operation).empty(); });
  if (voters.empty()) voters = layers;

  PrecisionSummary summary{voters};
  std::map<std::string, int> votes;
  int most = 0;
  for (auto layer = voters.rbegin(); layer != voters.rend(); ++layer) {
    const Precision asked = precision_of(graph, plan.recipe, graph.layers[*layer]);
    const int count = ++votes[to_string(asked)];
    if (count < most) continue;
    most = count;
    summary.asked = asked;
    summary.used = plan.layers[*layer].precision;
  }
  summary.mixed = votes.size() > 1;
  summary.emulated = std::ranges::any_of(layers, [&](int layer) { return plan.layers[layer].emulated; });
  return summary;
}

QString precision_text(const Plan& plan) {
  std::vector<int> layers(plan.layers.size());
  std::iota(layers.begin(), layers.end(), 0);
  const PrecisionSummary summary = summarise_precision(plan, layers);
  return (summary.mixed ? "mostly " : "") + QString::fromStdString(to_string(summary.asked));
}

}  // namespace layerscope::gui
