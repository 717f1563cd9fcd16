#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <future>

#include "engine/platform/locations.h"
#include "gui/style/text.h"
#include "gui/window/main_window.h"
#include "tests/support/fake_camera/fake_camera.h"
#include "tests/support/window/random_use.h"
#include "tests/window_checks/checks.h"
#include "tests/window_checks/stall_meter.h"

namespace layerscope::gui {
namespace {

constexpr int kActionIntervalMs = 1000;
constexpr int kParts = 6;
constexpr double kMostGrowthMb = 20;
constexpr double kLeastSoakRate = 27;  // of 30: frames are dropped while sources open and models change

/// Of the process, in megabytes, with the window brought to the same state each time.
struct RestingMemory {
  std::vector<double> heap;
  std::vector<double> resident;

  void measure(MainWindow& window) {
    Workbench& workbench = window.workbench();
    workbench.open_model("digits");
    workbench.open_source(kSampleDigits);
    workbench.session().set_block_fusion(true);
    window.layouts().show_task(Task::Live);
    run_events_until([&] { return is_settled(workbench) && workbench.jobs().is_idle(); });
    run_events(4000);                                           // the history of frames fills
    auto counting = std::async(std::launch::async, mallinfo2);  // it waits for every thread's heap
    run_events(200);
    const struct mallinfo2 used = counting.get();
    heap.push_back(static_cast<double>(used.uordblks + used.hblkhd) / 1e6);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    resident.push_back(pages * getpagesize() / 1e6);
  }
};

bool print_growth(const QString& name, const std::vector<double>& megabytes) {
  QStringList shown;
  for (const double value : megabytes) shown += QString::number(value, 'f', 0);
  return print_figure(name, shown.join(", ") + " MB", "under 20 MB above the first",
                      std::ranges::max(megabytes) - megabytes.front() < kMostGrowthMb);
}

}  // namespace

bool check_soak(MainWindow& window, int seconds) {
  Workbench& workbench = window.workbench();
  const testing::FakeCamera camera({.picture = resource_directory() / "samples" / "photos" / "2-cat.jpg"});
  RandomUse use(window, {"digits", "digits-binary", "resnet18", "mobilenetv2", "mobilenetv3-small", "absent.onnx"},
                {kSampleDigits, kSamplePhotos, from_utf8(camera.device()), "absent.mp4"});
  window.start({.model = "digits"}, kSampleDigits);
  run_events_until([&] { return is_settled(workbench); });

  int64_t frames = 0;
  QObject counter;
  QObject::connect(&workbench, &Workbench::snapshot_changed, &counter, [&, seen = int64_t{0}]() mutable {
    const int64_t of_source = workbench.snapshot().frames;
    frames += of_source - (of_source < seen ? 0 : seen);
    seen = of_source;
  });
  QElapsedTimer clock;
  clock.start();
  StallMeter stalls;
  RestingMemory memory;
  int actions = 0;
  for (int part = 0; part < kParts; ++part) {
    for (const QDeadlineTimer end(1000 * seconds / kParts); !end.hasExpired(); ++actions) {
      stalls.action = use.act();
      run_events(kActionIntervalMs / 2);
      workbench.session().set_paused(false);
      run_events(kActionIntervalMs / 2);
    }
    stalls.action = "come to rest";
    memory.measure(window);
  }
  const double rate = 1e3 * static_cast<double>(frames) / static_cast<double>(clock.elapsed());
  print_figure("Random actions", QString::number(actions));
  bool met = print_figure("Frames run", value_text(rate) + " a second", "at least 27 of 30", rate >= kLeastSoakRate);
  met &= print_growth("Heap at rest after each sixth", memory.heap);
  met &= print_growth("Resident memory at those times", memory.resident);
  return stalls.print("Longest stall of the window") && met;
}

}  // namespace layerscope::gui
