#include "gui/state/free_memory.h"

#include "gui/state/workbench.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace layerscope::gui {

void return_free_memory_after_changes([[maybe_unused]] Workbench& workbench) {
#ifdef __GLIBC__
  // Arenas and packed weights get mappings of their own, while a frame and its maps still reuse the heap.
  constexpr int kSmallestMapping = 4 << 20;
  // malloc_trim() leaves the free end of each thread's heap alone, so this much may stay with every thread.
  constexpr int kLongestFreeEnd = 1 << 20;
  constexpr int kQuietMs = 2000;
  mallopt(M_MMAP_THRESHOLD, kSmallestMapping);
  mallopt(M_TRIM_THRESHOLD, kLongestFreeEnd);

  auto* quiet = new QTimer(&workbench);
  quiet->setSingleShot(true);
  quiet->setInterval(kQuietMs);
  QObject::connect(&workbench, &Workbench::plan_changed, quiet, qOverload<>(&QTimer::start));
  QObject::connect(&workbench.jobs(), &JobBoard::changed, quiet, qOverload<>(&QTimer::start));
  QObject::connect(quiet, &QTimer::timeout, [] { QThreadPool::globalInstance()->start([] { malloc_trim(0); }); });
#endif
}

}  // namespace layerscope::gui
