#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/graph/progress.h"

namespace layerscope {
class LiveSession;
}

namespace layerscope::gui {

class Job;

/// The threads that jobs run on, and the list of running jobs that the status bar shows.
class JobBoard : public QObject {
  Q_OBJECT

 public:
  explicit JobBoard(LiveSession& session);

  /// Oldest first.
  const std::vector<Job*>& running() const { return running_; }
  /// Cancelled work may go on for a while, until it next reports progress.
  bool is_idle() const { return pool_.activeThreadCount() == 0; }
  void cancel_jobs_of_model();

 signals:
  void changed();
  void failed(const QString& cause);

 private:
  friend class Job;

  LiveSession& session_;
  std::vector<Job*> running_;
  QThreadPool pool_;
};

/// Work off the GUI thread, of which only the newest request matters. The status bar shows its progress and can
/// cancel it, its refusals reach the message bar, and frames that it disturbs stay out of the statistics.
class Job : public QObject {
  Q_OBJECT

 public:
  /// Whether opening another model cancels the job.
  enum class Scope { OneModel, AnyModel };

  struct Status {
    QString activity;
    int64_t done = 0;
    int64_t total = 0;  ///< 0 when unknown
  };

  explicit Job(JobBoard& board, Scope scope = Scope::OneModel) : board_(board), scope_(scope) {}
  ~Job() override { withdraw(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Cancels the previous request. `work(progress)` runs on another thread and may outlive the job, so it captures
  /// values only. `finish(result)` runs on the GUI thread, unless the request was cancelled or refused.
  template <typename Work, typename Finish>
  void start(const QString& activity, Work work, Finish finish) {
    launch(activity, [work = std::move(work), finish = std::move(finish)](const Progress& progress) -> Step {
      return [finish, result = work(progress)] { finish(result); };
    });
  }

  void cancel();
  bool running() const { return cancelled_ != nullptr; }
  const Status& status() const { return status_; }

 signals:
  /// It started, progressed or ended.
  void changed();

 private:
  friend class JobBoard;
  using Step = std::function<void()>;

  void launch(const QString& activity, std::function<Step(const Progress&)> work);
  void show(Status status);
  void withdraw();

  JobBoard& board_;
  Scope scope_;
  Status status_;
  std::shared_ptr<std::atomic<bool>> cancelled_;
};

}  // namespace layerscope::gui
