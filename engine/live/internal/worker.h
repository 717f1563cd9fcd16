#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace layerscope {

/// A thread for jobs of which only the newest matters. Jobs must not throw.
class Worker {
 public:
  using Job = std::function<void(const std::stop_token& superseded)>;

  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Replaces the job that waits, and asks the one that runs to stop.
  void submit(Job job);
  void cancel() { submit(nullptr); }

  /// Cancels, and waits for the thread to end. Later jobs never run.
  void stop();

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  Job waiting_;
  std::stop_source running_;
  std::jthread thread_;
};

}  // namespace layerscope
