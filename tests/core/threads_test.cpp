#include "core/cpu/threads.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <future>
#include <mutex>
#include <thread>

#include <unistd.h>

#include "core/cpu/host_limits.h"
#include "core/cpu/per_process.h"
#include "support/device_test.h"
#include "support/forked.h"

namespace trilume {
namespace {

/// Runs `each` on two threads at once, and so does not return unless a worker comes.
void meet(Context& context, FunctionRef<void()> each) {
  std::atomic<int> arrived = 0;
  parallel_for(context, 2, 1, [&](Index, Index) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
    each();
  });
}

void count_leaves(Context& context, int depth, std::atomic<Index>& leaves) {
  if (depth == 0) ++leaves;
  parallel_for(context, depth == 0 ? 0 : 2, 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) count_leaves(context, depth - 1, leaves);
  });
}

TEST(Threads, EachItemIsVisitedOnce) {
  Context context({.threads = 8});
  for (const Index count : {1, 2, 3, 63, 1000, 100'003}) {
    for (const Index grain : {0, 1, 7, 4096}) {
      std::vector<int> visits(count);
      parallel_for(context, count, grain, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) ++visits[i];
      });
      EXPECT_EQ(std::ranges::count(visits, 1), count);
    }
  }
}

TEST(Threads, LoopsNestWhileOtherContextsWork) {
  const auto work = [] {
    Context context({.threads = 8});
    std::atomic<Index> leaves = 0;
    for (int i = 0; i < 20; ++i) count_leaves(context, 10, leaves);
    return leaves.load();
  };
  std::future<Index> other = std::async(std::launch::async, work);
  EXPECT_EQ(work(), 20 << 10);
  EXPECT_EQ(other.get(), 20 << 10);
}

TEST(Threads, NestedLoopsTogetherKeepToTheContextsThreads) {
  Context wide({.threads = 64});
  parallel_for(wide, 64, 1, [](Index, Index) { usleep(200); });
  Context context({.threads = 2});
  std::atomic<int> inside = 0;
  std::atomic<bool> was_crowded = false;
  parallel_for(context, 8, 1, [&](Index, Index) {
    parallel_for(context, 8, 1, [&](Index, Index) {
      if (++inside > 2) was_crowded = true;
      usleep(200);
      --inside;
    });
  });
  EXPECT_FALSE(was_crowded);
}

TEST(Threads, WorkersRoundAsTheCallerDoes) {
  if (allowed_cpus() < 2) GTEST_SKIP() << "It needs two CPUs.";
  Context context({.threads = 2});
  meet(context, [] {});
  std::atomic<int> upward = 0;
  std::fesetround(FE_UPWARD);
  meet(context, [&] { upward += std::fegetround() == FE_UPWARD ? 1 : 0; });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(upward, 2);
}

TEST(Fork, AChildHasThreadsOfItsOwn) {
  if (allowed_cpus() < 2) GTEST_SKIP() << "It needs two CPUs.";
  Context context({.threads = 2});
  for (int i = 0; i < 10; ++i) {
    meet(context, [] {});
    ASSERT_EQ(status_of_child([&] { meet(context, [] {}); }), 0);
  }
}

TEST(Fork, AChildDoesNotInheritALockThatAnotherThreadHolds) {
  const PerProcess<std::mutex> mutex;
  std::promise<void> locked;
  std::promise<void> forked;
  const std::jthread holder([&] {
    const std::scoped_lock lock(mutex.get());
    locked.set_value();
    forked.get_future().wait();
  });
  locked.get_future().wait();
  EXPECT_EQ(status_of_child([&] { const std::scoped_lock lock(mutex.get()); }), 0);
  EXPECT_FALSE(mutex.get().try_lock());
  forked.set_value();
}

}  // namespace
}  // namespace trilume
