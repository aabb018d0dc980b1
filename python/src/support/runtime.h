#pragma once

// The state that the package keeps for a process, where a C++ program would hold contexts itself.

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "trilume/core/context.h"

namespace trilume::python {

class Runtime {
 public:
  /// Returns the process's runtime. It is never destroyed, because CUDA may have shut down by then.
  static Runtime& get();
  /// Replaces the runtime in a forked child, which must not touch its parent's streams, threads or
  /// locks.
  static void start_afresh();

  // These need the GIL.

  Device best_device();
  /// Takes from the pool, or makes, a context that no other call is using.
  std::unique_ptr<Context> borrow(Device device);
  void give_back(std::unique_ptr<Context> context, int borrowed_in);
  /// Counts the changes of settings. A context that was borrowed before a change is not reused.
  int generation() const { return generation_; }
  const ContextOptions& settings() const { return settings_; }
  /// Sets the options of the contexts that later calls borrow.
  void configure(const ContextOptions& settings);
  const std::vector<std::unique_ptr<Context>>& idle_contexts() const { return idle_; }

  // These run on any thread.

  /// Defers the freeing of GPU memory that another library has seen, whose kernels may still be
  /// queued on any stream. It is freed in bulk, after one wait for the whole device.
  void retire(Device device, std::shared_ptr<const void> owner, std::size_t bytes);
  bool has_much_retired(Device device);
  void free_retired(Context& context);

 private:
  struct Retired {
    std::vector<std::shared_ptr<const void>> owners;
    std::size_t bytes = 0;
  };
  /// The caller must hold `lock_`.
  Retired& retired_on(Device device);

  ContextOptions settings_;
  int generation_ = 0;
  std::optional<Device> best_;
  std::vector<std::unique_ptr<Context>> idle_;
  std::mutex lock_;
  std::vector<Retired> retired_;
};

}  // namespace trilume::python
