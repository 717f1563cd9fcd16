#include "engine/runtime/schedule.h"

#include <layerscope/kernel.h>

#include <numeric>

#include "tests/support/suite.h"

namespace layerscope {
namespace {

constexpr std::array<int64_t, 7> kItemCounts{1, 0, 2, 3, 17, 1, 200};

/// What the items of a run have seen. Each call gets it as its only tensor.
struct Ledger {
  std::atomic<int64_t> finished = 0;
  std::atomic<int64_t> out_of_order = 0;
  std::array<std::atomic<int>, 224> visits{};
};

class Counting final : public kit::Kernel {
 public:
  Counting() { phase_items.assign(kItemCounts.begin(), kItemCounts.end()); }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    Ledger& ledger = *static_cast<Ledger*>(buffers.tensors[0]);
    const int64_t earlier = std::accumulate(phase_items.begin(), phase_items.begin() + phase, int64_t{0});
    for (int64_t item = first_item; item < end_item; ++item) {
      ++ledger.visits.at(earlier + item);
      const int64_t place = ledger.finished++ % std::ssize(ledger.visits);
      if (place < earlier || place >= earlier + phase_items[phase]) ++ledger.out_of_order;
    }
  }
};

int32_t accept_anything(ls_problem* /*problem*/, const char** /*reason*/) { return 1; }
std::unique_ptr<kit::Kernel> prepare_counting(const ls_problem& /*problem*/) { return std::make_unique<Counting>(); }

}  // namespace

class ScheduleTest : public QObject {
  Q_OBJECT

 private slots:
  void lasting_stalls_move_runs_to_one_thread_and_a_hiccup_does_not() {
    StallAccount account;
    account.record(9, 8);
    QVERIFY(account.allows_threads());

    // A run takes 2 ms alone, and 1 ms and a stall of 4 ms when shared.
    constexpr int kRuns = 1000;
    double total_ms = 0;
    for (int run = 0; run < kRuns; ++run) {
      const bool shared = account.allows_threads();
      total_ms += shared ? 5 : 2;
      account.record(shared ? 5 : 2, shared ? 4 : 0);
    }
    QVERIFY(total_ms < 1.2 * 2 * kRuns);

    account.record(60'000, 60'000);
    for (int run = 0; run < 60; ++run) account.record(2, 0);
    QVERIFY(account.allows_threads());
  }

  void every_item_runs_once_and_after_the_phases_before_it() {
    constexpr int kCalls = 3;
    constexpr int kRuns = 10;
    const PreparedKernel kernel(Plugin(*kit::make_plugin<accept_anything, prepare_counting>("counting")), {});
    for (const int threads : {1, 2, 3, 5}) {
      Ledger ledger;
      Schedule schedule(std::vector<KernelCall>(kCalls, {&kernel, {&ledger}}), std::vector<void*>(threads));
      for (int run = 0; run < kRuns; ++run) schedule.run();
      for (const std::atomic<int>& visits : ledger.visits) QCOMPARE(visits.load(), kCalls * kRuns);
      QCOMPARE(ledger.out_of_order.load(), 0);
      QCOMPARE(std::ssize(schedule.call_ms()), kCalls);
    }
  }
};

LAYERSCOPE_TEST(ScheduleTest)

}  // namespace layerscope

#include "schedule_test.moc"
