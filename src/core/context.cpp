#include "trilume/core/context.h"

#include <algorithm>

#include "core/context_state.h"
#include "core/cpu/host_limits.h"
#include "core/cuda/queue.h"
#include "core/require.h"

namespace trilume {
namespace {

int thread_count(int requested) {
  require(requested >= 0, "context: threads cannot be {}", requested);
  return requested == 0 ? available_threads() : requested;
}

/// Why a GPU cannot be used; empty when it can.
std::string gpu_problem([[maybe_unused]] Device device) {
  if constexpr (cuda_built) {
    const auto [count, problem, is_fault] = count_cuda_devices();
    if (count == 0) return problem;
    if (device.index() >= count) return fmt::format("the last GPU here is cuda:{}", count - 1);
    return cuda_device_problem(device.index());
  }
  return list_devices().cuda_problem;
}

}  // namespace

detail::ContextState::ContextState(ContextOptions options)
    : device(options.device),
      threads(thread_count(options.threads)),
      on_warning(or_standard_error(std::move(options.on_warning))),
      on_progress(std::move(options.on_progress)) {
  if (device.is_cpu()) {
    require(!options.stream, "context: a stream was given, but the device is the CPU");
    host_pool = pool = make_cpu_pool(options.memory_limit);
    return;
  }
  if (const std::string problem = gpu_problem(device); !problem.empty()) {
    throw DeviceError(fmt::format("cannot use {}: {}", device.name(), problem));
  }
  if constexpr (cuda_built) {
    if (!options.stream) own_stream = make_cuda_stream(device);
    stream = static_cast<CUstream_st*>(options.stream.value_or(own_stream.get()));
    pool = make_cuda_pool(device, stream, options.memory_limit);
    host_pool = make_cpu_pool(std::min(options.memory_limit, host_memory_bytes()));
  }
}

detail::ContextState::~ContextState() { pool->detach(); }

Context::Context() : Context(Device::cpu()) {}
Context::Context(Device device) : Context(ContextOptions{.device = device}) {}
Context::Context(ContextOptions options)
    : state_(std::make_unique<detail::ContextState>(std::move(options))) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Device Context::device() const { return state_->device; }
int Context::threads() const { return state_->threads; }
void* Context::stream() const { return state_->stream; }

void Context::synchronize() {
  dispatch(*this, []<class Backend>([[maybe_unused]] Backend on) {
    if constexpr (std::is_same_v<Backend, Cuda>) wait_for_stream(on);
  });
}

MemoryUsage Context::memory_usage() const { return state_->pool->usage(); }
void Context::reset_peak_memory() { state_->pool->reset_peak(); }

void Context::release_cached_memory() {
  state_->pool->release_cached();
  state_->staging.reset();
}

void Context::on_warning(WarningCallback callback) {
  state_->on_warning = or_standard_error(std::move(callback));
}
void Context::on_progress(ProgressCallback callback) { state_->on_progress = std::move(callback); }

void Context::warn(const std::string& message) const { state_->on_warning(message); }

void Context::report_progress(std::string_view stage, double fraction) const {
  if (state_->on_progress && !state_->on_progress({stage, fraction})) {
    throw Cancelled(fmt::format("cancelled while {}", stage));
  }
}

}  // namespace trilume
