#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace trilume {

/// Counts the forks that lie between this process and the one that loaded the library.
std::uint32_t fork_depth();

/// A value that a forked child does not inherit: there, the first use makes a new one. It is never
/// destroyed, and so suits a global. Unlike a static with an initialiser, it has no lock.
///
/// A child has only the thread that forked. A lock that another thread held would stay locked for
/// good, and what it guarded may be half changed, so the child leaves the parent's value alone.
template <class T>
class LastingPerProcess {
 public:
  /// Any thread may call this.
  T& get() const {
    Entry* entry = entry_;
    if (is_ours(entry)) return entry->value;
    auto fresh = std::make_unique<Entry>();
    if (entry_.compare_exchange_strong(entry, fresh.get())) entry = fresh.release();
    return entry->value;
  }

 protected:
  void destroy() {
    if (const Entry* entry = entry_; is_ours(entry)) delete entry;
  }

 private:
  struct Entry {
    std::uint32_t depth = fork_depth();
    T value;
  };

  static bool is_ours(const Entry* entry) {
    return entry != nullptr && entry->depth == fork_depth();
  }

  mutable std::atomic<Entry*> entry_ = nullptr;
};

/// The same as a member, which destroys this process's value.
template <class T>
class PerProcess : public LastingPerProcess<T> {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() { this->destroy(); }
};

}  // namespace trilume
