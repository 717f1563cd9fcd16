#include "gui/state/job.h"

#include <QDeadlineTimer>

#include "engine/live/session.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

constexpr int kProgressIntervalMs = 100;
/// A cancelled request may linger in a slow connection; newer ones must not queue behind it.
constexpr int kJobThreads = 16;

}  // namespace

JobBoard::JobBoard(LiveSession& session) : session_(session) { pool_.setMaxThreadCount(kJobThreads); }

void JobBoard::cancel_jobs_of_model() {
  for (Job* job : std::vector(running_)) {
    if (job->scope_ == Job::Scope::OneModel) job->cancel();
  }
}

void Job::launch(const QString& activity, std::function<Step(const Progress&)> work) {
  withdraw();
  cancelled_ = std::make_shared<std::atomic<bool>>(false);
  board_.running_.push_back(this);
  show({activity});

  // The board outlives its threads. A job that is gone has cancelled its request, so no step reaches it.
  const auto deliver = [board = &board_, cancelled = cancelled_](Step step) {
    const auto unless_cancelled = [cancelled, step = std::move(step)] {
      if (!*cancelled) step();
    };
    QMetaObject::invokeMethod(board, unless_cancelled, Qt::QueuedConnection);
  };
  board_.pool_.start([this, &session = board_.session_, deliver, cancelled = cancelled_, work = std::move(work)] {
    const auto disturbance = session.mark_background_work();
    QDeadlineTimer next_report(0);
    const Progress progress = [&](std::string_view doing, int64_t done, int64_t total) {
      if (*cancelled) throw Cancelled();
      if (!next_report.hasExpired()) return;
      next_report.setRemainingTime(kProgressIntervalMs);
      deliver([this, status = Status{from_utf8(doing), done, total}] { show(status); });
    };
    Step finish;
    try {
      finish = work(progress);
    } catch (const std::exception& error) {
      finish = [this, cause = cause_of(error)] { emit board_.failed(cause); };
    }
    deliver([this, finish = std::move(finish)] {
      withdraw();
      finish();
      if (!running()) show({});
    });
  });
}

void Job::cancel() {
  if (!running()) return;
  withdraw();
  show({});
}

void Job::show(Status status) {
  status_ = std::move(status);
  emit changed();
  emit board_.changed();
}

void Job::withdraw() {
  if (!running()) return;
  *std::exchange(cancelled_, nullptr) = true;
  std::erase(board_.running_, this);
}

}  // namespace layerscope::gui
