#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/precision_summary.h"
#include "engine/workflow/evaluate.h"

namespace layerscope::cli {
namespace {

constexpr size_t kUnreadableShown = 10;

Json evaluation_json(const Evaluation& scores) {
  Json flipped = Json::array();
  for (const FlippedImage& image : scores.flipped) {
    flipped.push_back(
        {{"input", image.path.string()}, {"truth", image.truth}, {"baseline", image.baseline}, {"now", image.now}});
  }
  return {{"images", scores.images},
          {"top1", scores.top1},
          {"top5", scores.top5},
          {"agreement", scores.agreement},
          {"top1_interval", {scores.top1_interval.low, scores.top1_interval.high}},
          {"top5_interval", {scores.top5_interval.low, scores.top5_interval.high}},
          {"divergence", scores.divergence},
          {"flipped", std::move(flipped)},
          {"baseline_top1", scores.baseline_top1},
          {"matched_by", scores.matched_by},
          {"unreadable", scores.unreadable.size()}};
}

Table evaluation_facts(const Setup& setup, const Evaluation& scores) {
  Table facts = picture_facts(setup);
  facts.add({"Images", fmt::format("{}, matched to classes by {}", scores.images, scores.matched_by)});
  if (!scores.unreadable.empty()) facts.add({"Unreadable", std::to_string(scores.unreadable.size())});
  facts.add({"Top-1", to_string(scores.top1, scores.top1_interval)});
  facts.add({"Top-5", to_string(scores.top5, scores.top5_interval)});
  if (!is_as_in_file(setup)) {
    facts.add({"Agreement", fmt::format("{:.2f}% with {}, whose top-1 is {:.2f}%", scores.agreement,
                                        precision_summary(setup.model->graph, {}), scores.baseline_top1)});
    facts.add({"Divergence", fmt::format("{:.4f} (mean Kullback-Leibler, in nats)", scores.divergence)});
  }
  return facts;
}

}  // namespace

Output evaluate_command(const Call& call, const Progress& progress) {
  const Setup setup = open_setup(call.model, progress);
  const Evaluation scores = evaluate(setup, call.model.engine, call.folder, progress);

  std::vector<std::string> notes = setup.model->notes;
  const size_t shown = std::min(scores.unreadable.size(), kUnreadableShown);
  for (const std::string& refusal : std::span(scores.unreadable).first(shown)) notes.push_back("Left out: " + refusal);
  if (shown < scores.unreadable.size()) {
    notes.push_back(fmt::format("Left out {} more unreadable files", scores.unreadable.size() - shown));
  }
  return {call.json ? json_with_setup(setup, evaluation_json(scores)) : evaluation_facts(setup, scores).text(), notes};
}

}  // namespace layerscope::cli
