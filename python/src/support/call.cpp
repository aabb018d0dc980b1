#include "support/call.h"

#include <algorithm>
#include <utility>

#include "trilume/core/error.h"

#include "core/cuda/queue.h"
#include "support/gil.h"
#include "support/runtime.h"

namespace trilume::python {

Device device_of(nb::handle name) {
  const std::string text = from_text(nb::str(name));
  if (text == "cpu:0") return Device::cpu();
  return text == "auto" ? Runtime::get().best_device() : Device::parse(text);
}

Call::Call(std::string_view function, Device device)
    : function_(function), device_(device), generation_(Runtime::get().generation()) {
  Context& own = context();
  if (!Runtime::get().has_much_retired(device)) return;
  const WithoutGil released;
  Runtime::get().free_retired(own);
}

Call::~Call() {
  for (std::unique_ptr<Context>& context : contexts_)
    Runtime::get().give_back(std::move(context), generation_);
}

Context& Call::context_on(Device device) {
  for (const std::unique_ptr<Context>& context : contexts_) {
    if (context->device() == device) return *context;
  }
  Context& context = *contexts_.emplace_back(Runtime::get().borrow(device));
  context.on_warning([this](const std::string& message) { warnings_.push_back(message); });
  context.on_progress([this](const Progress& progress) { return report(progress); });
  return context;
}

void Call::wait_for(Device device, std::optional<void*> stream) {
  if (device.is_cpu()) return;
  const Wait wait{&context_on(device), stream};
  if (std::ranges::count(waits_, wait) == 0) waits_.push_back(wait);
}

void Call::run_without_gil(FunctionRef<void(Context&)> work) {
  try {
    const WithoutGil released;
    run_to_end(work);
  } catch (const Cancelled&) {
    give_warnings_before_failure();
    if (interruption_) std::rethrow_exception(std::exchange(interruption_, {}));
    throw;
  } catch (const std::exception&) {
    give_warnings_before_failure();
    throw;
  }
  give_warnings();
}

void Call::give_warnings() {
  for (const std::string& message : std::exchange(warnings_, {})) hook("warn")(to_text(message));
}

void Call::give_warnings_so_far() {
  const WithGil held;
  give_warnings();
}

/// A failed call still gives its warnings, because they may say where a partial file is.
void Call::give_warnings_before_failure() {
  try {
    give_warnings();
  } catch (const nb::python_error&) {
    return;  // a warning that has been made an error must not hide the real one
  }
}

void Call::start_waits() {
  for (const Wait& wait : std::exchange(waits_, {})) {
    dispatch(*wait.context, [&]<class Backend>([[maybe_unused]] Backend on) {
      if constexpr (std::is_same_v<Backend, Cuda>)
        wait.stream ? wait_for_stream(on, static_cast<CUstream_st*>(*wait.stream))
                    : wait_for_device(on);
    });
  }
}

void Call::run_to_end(FunctionRef<void(Context&)> work) {
  start_waits();
  std::exception_ptr failure;
  try {
    work(context());
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // After a failure too, kernels must be done with the caller's arrays.
  for (const std::unique_ptr<Context>& used : contexts_) used->synchronize();
  if (failure) std::rethrow_exception(failure);
}

bool Call::report(const Progress& progress) {
  // Reports are throttled, because taking the GIL can mean a wait for another thread.
  constexpr std::chrono::milliseconds interval{30};
  const auto now = std::chrono::steady_clock::now();
  if (progress.fraction < 1 && now - last_report_ < interval) return true;
  last_report_ = now;
  const WithGil held;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    hook("report_progress")(progress.stage, progress.fraction);
    return true;
  } catch (const nb::python_error&) {
    interruption_ = std::current_exception();
    return false;
  }
}

}  // namespace trilume::python
