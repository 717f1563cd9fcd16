// Qt's event queue and thread pools lock in a way that the thread sanitizer cannot see. This tells it that a queued
// call or a pooled task runs after everything that its sender did before, so that only real races are reported.

#ifdef LAYERSCOPE_THREAD_SANITIZER

#include <sanitizer/tsan_interface.h>

#include <QEvent>
#include <functional>
#include <memory>

namespace layerscope::gui {

bool queue_call(void* object, void* call, int type, void* result) asm("__real_" LAYERSCOPE_QUEUE_CALL);
bool queue_call_in_order(void* object, void* call, int type, void* result) asm("__wrap_" LAYERSCOPE_QUEUE_CALL);

bool queue_call_in_order(void* object, void* call, int type, void* result) {
  [[maybe_unused]] static const bool registered =
      QInternal::registerCallback(QInternal::EventNotifyCallback, [](void** receiver_and_event) {
        if (static_cast<QEvent*>(receiver_and_event[1])->type() == QEvent::MetaCall)
          __tsan_acquire(receiver_and_event[0]);
        return false;
      });
  __tsan_release(object);
  return queue_call(object, call, type, result);
}

using PooledTask = std::function<void()>;

void start_task(void* pool, PooledTask task, int priority) asm("__real_" LAYERSCOPE_START_TASK);
void start_task_in_order(void* pool, PooledTask task, int priority) asm("__wrap_" LAYERSCOPE_START_TASK);

void start_task_in_order(void* pool, PooledTask task, int priority) {
  auto* handed = new PooledTask(std::move(task));
  const auto take_and_run = [handed] {
    __tsan_acquire(handed);
    (*std::unique_ptr<PooledTask>(handed))();
  };
  __tsan_release(handed);
  start_task(pool, take_and_run, priority);
}

}  // namespace layerscope::gui

#endif
