// A fork-join thread pool, which all contexts of a process share. It is our own because oneTBB and
// OpenMP do not survive a fork, after which this one starts anew.
//
// The thread that calls `parallel_for` lists its loop, and then works through it. Idle workers join
// listed loops, so a loop ends even if no worker ever comes.

#include "core/cpu/threads.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/cpu/host_limits.h"
#include "core/cpu/per_process.h"

namespace trilume {
namespace {

using Futex = std::atomic<std::uint32_t>;

/// Sleeps while `word` holds `value`, until `wake` is called or the timeout, if any, has passed.
void sleep_while(const Futex& word, std::uint32_t value, const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout);
}

/// It does not read `word`, which may have been destroyed.
void wake(const Futex* word, int threads) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads); }

/// Busy waiting, which gives way to other threads after the first few microseconds.
class Backoff {
 public:
  void pause() {
    if (++rounds_ <= busy_rounds) {
#ifdef __x86_64__
      for (int i = 0; i < 4; ++i) __builtin_ia32_pause();
#endif
      return;
    }
    if (rounds_ == busy_rounds + 1) start_ = std::chrono::steady_clock::now();
    std::this_thread::yield();
  }

  /// Whether the wait has lasted so long that being woken from sleep would add little to it.
  bool should_sleep() const {
    return rounds_ > busy_rounds &&
           std::chrono::steady_clock::now() - start_ > std::chrono::microseconds(300);
  }

 private:
  static constexpr Index busy_rounds = 128;
  Index rounds_ = 0;
  std::chrono::steady_clock::time_point start_;
};

/// A lock for a few instructions, where sleeping would cost far more than the wait.
class SpinLock {
 public:
  void lock() {
    Backoff backoff;
    while (is_held_.load(std::memory_order_relaxed) || is_held_.exchange(true)) backoff.pause();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

/// One call of `parallel_for`, on the stack of its caller, which is called its owner.
struct Loop {
  FunctionRef<void(Index, Index)> work;
  Index count;
  Index shortest_range;
  Index threads;
  /// The loop whose work started this one, if any.
  Loop* parent;
  /// How many more workers may join. Nested loops draw on those of the outermost.
  std::atomic<Index> own_seats = threads - 1;
  std::atomic<Index>& seats = parent != nullptr ? parent->seats : own_seats;
  /// Workers round as the owner does, so that results do not depend on who computes them.
  std::fenv_t float_mode{};

  alignas(64) std::atomic<Index> next = 0;
  /// Counts the threads other than the owner that are in the loop, and has one flag.
  alignas(64) Futex guests = 0;
  static constexpr std::uint32_t owner_sleeps = 1U << 31;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  Loop* newer = nullptr;

  bool has_work() const { return next.load(std::memory_order_relaxed) < count; }
  bool is_within(const Loop* outer) const {
    return parent != nullptr && (parent == outer || parent->is_within(outer));
  }
};

thread_local Loop* running_loop = nullptr;

/// Takes ranges until none is left. They shrink toward the end, so that all threads finish together
/// (guided self-scheduling; Polychronopoulos and Kuck 1987).
void take_ranges(Loop& loop) noexcept {
  Loop* const outer = std::exchange(running_loop, &loop);
  try {
    for (Index left = loop.count - loop.next; left > 0; left = loop.count - loop.next) {
      const Index size = std::max(loop.shortest_range, left / (4 * loop.threads));
      const Index begin = loop.next.fetch_add(size);
      if (begin < loop.count) loop.work(begin, std::min(begin + size, loop.count));
    }
  } catch (...) {
    loop.next = loop.count;
    if (!loop.has_failed.exchange(true)) loop.failure = std::current_exception();
  }
  running_loop = outer;
}

class ThreadPool {
 public:
  void run(Loop& loop) {
    {
      const std::scoped_lock lock(lock_);
      *link_to(nullptr) = &loop;
    }
    ++listings_;
    recruit(loop);
    take_ranges(loop);
    {
      const std::scoped_lock lock(lock_);
      *link_to(&loop) = loop.newer;
    }
    wait_for_guests(loop);
  }

 private:
  Loop** link_to(const Loop* loop) {
    Loop** link = &oldest_;
    while (*link != loop) link = &(*link)->newer;
    return link;
  }

  /// Wakes or starts up to two workers, each of which does the same, so that no thread makes many
  /// system calls.
  void recruit(const Loop& loop) {
    const Index ranges = (loop.count - loop.next) / loop.shortest_range;
    const Index wanted = std::min(ranges - 1, loop.seats.load()) - spinning_;
    const int count = static_cast<int>(std::min<Index>(wanted, 2));
    if (count <= 0) return;
    const int asleep = sleeping_;
    if (asleep > 0) {
      ++listings_;
      wake(&listings_, count);
    }
    for (int i = asleep; i < count; ++i) start_worker();
  }

  void start_worker() {
    int started = started_;
    do {
      if (started == most_workers_) return;
    } while (!started_.compare_exchange_weak(started, started + 1));
    ++spinning_;
    try {
      std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {
      --spinning_;  // the system allows no more threads, and the loop needs none
    }
  }

  /// Enters the oldest loop that has work. A worker needs a seat there. An owner that waits keeps
  /// its own, and enters only loops within its own, since others could keep it from returning.
  Loop* enter(const Loop* awaited) {
    const std::scoped_lock lock(lock_);
    for (Loop* loop = oldest_; loop != nullptr; loop = loop->newer) {
      if (!loop->has_work() || (awaited != nullptr ? !loop->is_within(awaited) : loop->seats == 0))
        continue;
      if (awaited == nullptr) --loop->seats;
      ++loop->guests;
      return loop;
    }
    return nullptr;
  }

  /// The loop may end at once, so it must not be used afterwards.
  static void leave(Loop& loop) {
    const Futex* guests = &loop.guests;
    if (--loop.guests == Loop::owner_sleeps) wake(guests, 1);
  }

  [[noreturn]] void serve() {
    for (Backoff idle;;) {
      const std::uint32_t seen = listings_;
      if (Loop* loop = enter(nullptr)) {
        --spinning_;
        recruit(*loop);
        std::fesetenv(&loop->float_mode);
        take_ranges(*loop);
        ++spinning_;
        ++loop->seats;
        leave(*loop);
        idle = {};
        continue;
      }
      while (listings_ == seen && !idle.should_sleep()) idle.pause();
      if (!idle.should_sleep()) continue;
      ++sleeping_;
      --spinning_;
      sleep_while(listings_, seen);
      ++spinning_;
      --sleeping_;
      idle = {};
    }
  }

  void wait_for_guests(Loop& loop) {
    constexpr timespec between_searches{.tv_nsec = 500'000};
    std::uint32_t searched = listings_ - 1;
    for (Backoff idle; (loop.guests & ~Loop::owner_sleeps) != 0;) {
      if (const std::uint32_t seen = listings_; std::exchange(searched, seen) != seen) {
        while (Loop* inner = enter(&loop)) {
          take_ranges(*inner);
          leave(*inner);
          idle = {};
        }
      } else if (!idle.should_sleep()) {
        idle.pause();
      } else if (const std::uint32_t guests = loop.guests |= Loop::owner_sleeps;
                 guests != Loop::owner_sleeps) {
        sleep_while(loop.guests, guests, &between_searches);
      }
    }
  }

  /// The lock guards the list of loops, and the taking of seats.
  SpinLock lock_;
  Loop* oldest_ = nullptr;
  /// This changes whenever there may be a new loop to join.
  alignas(64) Futex listings_ = 0;
  alignas(64) std::atomic<int> spinning_ = 0;
  std::atomic<int> sleeping_ = 0;
  std::atomic<int> started_ = 0;
  int most_workers_ = allowed_cpus() - 1;
};

constinit const LastingPerProcess<ThreadPool> thread_pool;

}  // namespace

void parallel_for(Context& context, Index count, Index grain,
                  FunctionRef<void(Index, Index)> work) {
  if (count <= 0) return;
  if (count <= grain || context.threads() == 1) return work(0, count);
  Loop loop{work, count, divide_up(std::max<Index>(grain, 1), 2), context.threads(), running_loop};
  std::fegetenv(&loop.float_mode);
  thread_pool.get().run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace trilume
