#include <cmath>

#include "engine/report/json_text.h"
#include "engine/report/report.h"

namespace layerscope {
namespace {

using TraceJson = nlohmann::ordered_json;

constexpr int kTraceVersion = 1;
constexpr double kNanosecondsPerMicrosecond = 1000;

/// A thread of one of the trace's processes, whose slices follow each other from time zero unless it waits.
class Track {
 public:
  Track(TraceJson& events, int process, int thread, const std::string& title, const std::string& subtitle)
      : events_(events), process_(process), thread_(thread) {
    name("process_name", title);
    name("thread_name", subtitle);
  }

  void wait_until(double milliseconds) { elapsed_ms_ = std::max(elapsed_ms_, milliseconds); }

  void add(const std::string& name, const std::string& category, double milliseconds, TraceJson details) {
    // Viewers round to nanoseconds, and would take slices that then overlap for nested ones.
    const double start = std::round(1e6 * elapsed_ms_);
    elapsed_ms_ += milliseconds;
    const double duration = std::round(1e6 * elapsed_ms_) - start;
    if (duration <= 0) return;
    events_.push_back({{"name", name},
                       {"cat", category},
                       {"ph", "X"},
                       {"ts", start / kNanosecondsPerMicrosecond},
                       {"dur", duration / kNanosecondsPerMicrosecond},
                       {"pid", process_},
                       {"tid", thread_},
                       {"args", std::move(details)}});
  }

 private:
  void name(const char* what, const std::string& text) {
    events_.push_back({{"name", what}, {"ph", "M"}, {"pid", process_}, {"tid", thread_}, {"args", {{"name", text}}}});
  }

  TraceJson& events_;
  int process_;
  int thread_;
  double elapsed_ms_ = 0;
};

void add_measured(const Report& report, TraceJson& events) {
  Track track(events, 1, 1, "Measured: " + conditions_of(report), "Each kernel call's median, end to end");
  for (const Row& row : report.steps) {
    track.add(row.name, row.kind, row.latency.median_ms,
              {{"precision", row.precision},
               {"kernel", row.kernel},
               {"sources", row.sources},
               {"macs", row.macs},
               {"p95_ms", row.latency.p95_ms}});
  }
}

void add_threads(const Report& report, TraceJson& events) {
  constexpr int kFirstThread = 1'000'000;  // Perfetto wants thread numbers to differ across processes
  std::vector<Track> tracks;
  for (const WorkSpan& span : report.one_run) {
    for (int thread = static_cast<int>(tracks.size()); thread <= span.thread; ++thread) {
      tracks.emplace_back(events, 3, kFirstThread + thread, "Measured: one run, thread by thread",
                          "Thread " + std::to_string(thread + 1));
    }
    const Row& row = report.steps[span.step];
    tracks[span.thread].wait_until(span.start_ms);
    tracks[span.thread].add(row.name, row.kind, span.end_ms - span.start_ms,
                            {{"precision", row.precision}, {"kernel", row.kernel}});
  }
}

void add_simulated(const Simulation& simulation, TraceJson& events) {
  const std::string title = "Simulated: " + to_string(simulation.target);
  const double cycle_ms = simulation.milliseconds / static_cast<double>(std::max<int64_t>(simulation.cycles, 1));
  const auto add = [&](Track& track, const SimulatedLayer& layer) {
    track.add(layer.name, std::string(to_string(layer.bound)), cycle_ms * static_cast<double>(layer.cycles),
              {{"cycles", layer.cycles}, {"utilization", 100 * layer.utilization}});
  };
  int thread = 2;
  if (!simulation.build) {
    Track track(events, 2, thread, title, "Each layer's estimate, end to end");
    for (const SimulatedLayer& layer : simulation.layers) add(track, layer);
    return;
  }
  // The stages of an FPGA pipeline all work at once.
  for (const SimulatedLayer& layer : simulation.layers) {
    if (layer.cycles == 0) continue;
    Track stage(events, 2, thread++, title, layer.name);
    add(stage, layer);
  }
}

}  // namespace

std::string to_trace(const Report& report) {
  TraceJson events = TraceJson::array();
  add_measured(report, events);
  add_threads(report, events);
  if (report.simulation) add_simulated(*report.simulation, events);
  const TraceJson about{{"format", "layerscope-trace"},
                        {"version", kTraceVersion},
                        {"model", report.model},
                        {"created", report.created},
                        {"method", report.method}};
  return json_text({{"traceEvents", std::move(events)}, {"displayTimeUnit", "ms"}, {"otherData", about}});
}

}  // namespace layerscope
