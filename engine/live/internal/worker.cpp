#include "engine/live/internal/worker.h"

#include <utility>

namespace layerscope {

Worker::Worker() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

Worker::~Worker() { stop(); }

void Worker::submit(Job job) {
  const std::lock_guard lock(mutex_);
  running_.request_stop();
  waiting_ = std::move(job);
  wake_.notify_one();
}

void Worker::stop() {
  thread_.request_stop();
  cancel();
  if (thread_.joinable()) thread_.join();
}

void Worker::run(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, stop, [&] { return waiting_ != nullptr; });
    if (stop.stop_requested()) return;
    const Job job = std::exchange(waiting_, nullptr);
    running_ = std::stop_source();
    const std::stop_token superseded = running_.get_token();
    lock.unlock();
    job(superseded);
  }
}

}  // namespace layerscope
