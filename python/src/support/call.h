#pragma once

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trilume/core/context.h"

#include "core/function_ref.h"
#include "support/options.h"

namespace trilume::python {

/// Reads "auto", "cpu", "cuda" and "cuda:N", or anything that prints so, as PyTorch's devices do.
Device device_of(nb::handle name);

/// One call from Python. Its work has ended when it returns, so results are ready on every stream
/// and the caller may change or free the inputs at once.
class Call {
 public:
  Call(std::string_view function, Device device);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  std::string_view function() const { return function_; }
  Argument argument(std::string_view name) const { return {function_, name}; }
  Device device() const { return device_; }
  Context& context() { return context_on(device_); }
  /// Returns the call's context on a device. The first use of each device needs the GIL.
  Context& context_on(Device device);

  /// Makes the next `run` wait for the work on a caller's stream or, without one, on all streams.
  void wait_for(Device device, std::optional<void*> stream = {});

  /// Calls `work(context)` without the GIL, waits for its end, and then gives its warnings.
  template <class Work>
  auto run(const Work& work) {
    using Result = decltype(work(context()));
    if constexpr (std::is_void_v<Result>) {
      run_without_gil(work);
    } else {
      Result result{};
      run_without_gil([&](Context& on) { result = work(on); });
      return result;
    }
  }

  /// From within `run`, raises the warnings so far, so that they need not wait for long work.
  void give_warnings_so_far();
  /// From within `run`, makes the work that follows wait for arrays that were borrowed there.
  void start_waits();

 private:
  struct Wait {
    Context* context;
    std::optional<void*> stream;
    bool operator==(const Wait&) const = default;
  };

  void run_without_gil(FunctionRef<void(Context&)> work);
  void run_to_end(FunctionRef<void(Context&)> work);
  void give_warnings();
  void give_warnings_before_failure();
  bool report(const Progress& progress);

  std::string_view function_;
  Device device_;
  int generation_;
  /// The call has one context for each device that it uses. The first is on `device_`.
  std::vector<std::unique_ptr<Context>> contexts_;
  std::vector<Wait> waits_;
  std::vector<std::string> warnings_;
  std::chrono::steady_clock::time_point last_report_;
  /// The exception that a signal handler or the progress callback raised, if any.
  std::exception_ptr interruption_;
};

/// Makes the binding of a function that takes a device and keywords.
template <class Result>
auto on_device(const char* function, Result (*work)(Call&, Options&)) {
  return [=](nb::handle device, const nb::kwargs& values) {
    Call call(function, device_of(device));
    Options options(function, values);
    return work(call, options);
  };
}

}  // namespace trilume::python
