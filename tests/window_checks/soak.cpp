#include <malloc.h>

#include "engine/platform/locations.h"
#include "gui/style/text.h"
#include "gui/window/main_window.h"
#include "tests/support/window/random_use.h"
#include "tests/window_checks/checks.h"
#include "tests/window_checks/stall_meter.h"

namespace layerscope::gui {
namespace {

constexpr int kActionIntervalMs = 400;
constexpr double kMostGrowthMb = 20;
constexpr int kParts = 4;

/// Bytes in use on the heap, with the window brought to the same state each time.
double resting_megabytes(MainWindow& window) {
  Workbench& workbench = window.workbench();
  workbench.open_model("digits");
  workbench.open_source(kSampleDigits);
  workbench.session().set_paused(false);
  window.layouts().show_task(Task::Live);
  run_events_until([&] { return is_settled(workbench); });
  run_events(4000);
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

}  // namespace

bool check_soak(MainWindow& window, int seconds) {
  const QString photos = from_utf8((resource_directory() / "samples" / "photos").string());
  RandomUse use(window, {"digits", "digits-binary", "resnet18", "mobilenetv2", "mobilenetv3-small", "absent.onnx"},
                {kSampleDigits, kSamplePhotos, kSamplePhotos, photos, "absent.mp4"});
  window.start({.model = "digits"}, kSampleDigits);
  resting_megabytes(window);

  StallMeter stalls;
  std::vector<double> megabytes;
  QStringList shown;
  int actions = 0;
  for (int part = 0; part < kParts; ++part) {
    for (const QDeadlineTimer end(1000 * seconds / kParts); !end.hasExpired(); ++actions) {
      stalls.action = use.act();
      run_events(kActionIntervalMs);
    }
    megabytes.push_back(resting_megabytes(window));
    shown += value_text(megabytes.back());
  }
  print_figure("Random actions", QString::number(actions));
  const bool flat = print_figure("Heap at rest after each quarter", shown.join(", ") + " MB", "grows by under 20 MB",
                                 megabytes.back() - megabytes.front() < kMostGrowthMb);
  return stalls.print("Longest stall of the window") && flat;
}

}  // namespace layerscope::gui
