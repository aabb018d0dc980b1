#include "io/file/temporary_name.h"

#include <atomic>
#include <cerrno>
#include <random>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "trilume/io/output_file.h"

namespace trilume {

/// All the temporary names of the process. They are global because signal handlers are.
///
/// Threads change the list only within a `SignalFence`. A remover first bars new fences and waits
/// for those that stand, so it sees a whole list, and no file appears behind it.
struct TemporaryNames {
  /// The signals by which people, shells and batch schedulers end a process.
  static constexpr int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};

  static inline TemporaryName* first = nullptr;
  /// The process that the list belongs to.
  static inline std::atomic<pid_t> owner{0};
  static inline std::atomic_flag is_list_locked;
  static inline std::atomic<int> fences{0};
  static inline std::atomic<int> removers{0};
  static inline std::atomic<bool> is_ending{false};
  static inline thread_local int fence_depth = 0;

  TemporaryNames() { pthread_atfork(nullptr, nullptr, forget_parent); }
  ~TemporaryNames() { remove_temporary_files(); }

  static void add(TemporaryName& name) {
    change_list([&] {
      owner = name.process_;
      if (first != nullptr) first->previous_ = &name;
      name.next_ = std::exchange(first, &name);
      // The first process of a container is not ended by these signals, so it keeps its files.
      if (name.next_ == nullptr && name.process_ != 1) replace_handlers(SIG_DFL, end_process);
    });
  }

  static void drop(const TemporaryName& name) {
    change_list([&] {
      (name.previous_ != nullptr ? name.previous_->next_ : first) = name.next_;
      if (name.next_ != nullptr) name.next_->previous_ = name.previous_;
      if (first == nullptr) replace_handlers(end_process, SIG_DFL);
    });
  }

  static void change_list(FunctionRef<void()> change) {
    const SignalFence fence;
    while (is_list_locked.test_and_set()) std::this_thread::yield();
    change();
    is_list_locked.clear();
  }

  /// Removes the files, and leaves fences barred. It is async-signal-safe, and only for the owner.
  static void bar_fences_and_remove() {
    ++removers;
    while (fences > 0) wait_briefly();
    is_ending = true;
    for (const TemporaryName* name = first; name != nullptr; name = name->next_)
      unlink(name->path_.c_str());
  }

  static void end_process(int number) {
    // A handler that the program has installed since may call the one that it found. The signal is
    // then the program's to answer.
    if (const auto handler = handler_of(number); handler != end_process && handler != SIG_DFL)
      return;
    if (owner == getpid()) bar_fences_and_remove();
    std::signal(number, SIG_DFL);
    sigset_t only{};
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
    _exit(128 + number);
  }

  static sighandler_t handler_of(int number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    return action.sa_handler;
  }

  static void replace_handlers(sighandler_t from, sighandler_t to) {
    struct sigaction wanted{};
    wanted.sa_handler = to;
    wanted.sa_flags = SA_RESTART;
    sigfillset(&wanted.sa_mask);
    for (const int number : signals) {
      if (handler_of(number) != from) continue;
      // If another thread has just installed a handler, that one is put back.
      struct sigaction found{};
      sigaction(number, &wanted, &found);
      if (found.sa_handler != from) sigaction(number, &found, nullptr);
    }
  }

  static void forget_parent() {
    if (owner.exchange(0) != 0) replace_handlers(end_process, SIG_DFL);
    first = nullptr;
    is_list_locked.clear();
    fences = removers = 0;
  }

  static void wait_briefly() { poll(nullptr, 0, 1); }
};

namespace {

const TemporaryNames temporary_names;

}  // namespace

SignalFence::SignalFence() {
  if (TemporaryNames::fence_depth++ > 0) return;
  sigset_t all{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask_);
  while (true) {
    ++TemporaryNames::fences;
    if (TemporaryNames::removers == 0) return;
    --TemporaryNames::fences;
    while (TemporaryNames::removers > 0) TemporaryNames::wait_briefly();
  }
}

SignalFence::~SignalFence() {
  if (--TemporaryNames::fence_depth > 0) return;
  --TemporaryNames::fences;
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

TemporaryName::TemporaryName(std::filesystem::path path)
    : path_(std::move(path)), process_(getpid()) {
  TemporaryNames::add(*this);
}

TemporaryName::~TemporaryName() {
  if (!is_released_ && process_ == getpid()) unlink(path_.c_str());
  release();
}

void TemporaryName::release() {
  if (!std::exchange(is_released_, true) && process_ == getpid()) TemporaryNames::drop(*this);
}

std::filesystem::path TemporaryName::random_in(const std::filesystem::path& folder) {
  std::random_device random;
  return folder / fmt::format(".trilume-{:08x}{:08x}.tmp", random(), random());
}

int TemporaryName::create(FunctionRef<int(const char*)> make) const {
  const SignalFence fence;
  if (!TemporaryNames::is_ending) return make(path_.c_str());
  errno = ECANCELED;
  return -1;
}

void remove_temporary_files() noexcept {
  if (TemporaryNames::owner != getpid()) return;
  const int error = errno;
  TemporaryNames::bar_fences_and_remove();
  --TemporaryNames::removers;
  errno = error;
}

}  // namespace trilume
