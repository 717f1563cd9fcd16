// Qt's event queue locks in a way that the thread sanitizer cannot see. This tells it that a queued call runs after
// everything that its sender did before, so that only real races are reported.

#ifdef LAYERSCOPE_THREAD_SANITIZER

#include <sanitizer/tsan_interface.h>

#include <QEvent>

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

}  // namespace layerscope::gui

#endif
