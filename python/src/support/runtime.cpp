#include "support/runtime.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "trilume/core/options.h"

#include "core/cuda/queue.h"
#include "support/python_side.h"

namespace trilume::python {
namespace {

std::atomic<Runtime*>& current_runtime() {
  static std::atomic<Runtime*> runtime = new Runtime;
  return runtime;
}

}  // namespace

Runtime& Runtime::get() { return *current_runtime(); }

void Runtime::start_afresh() {
  auto* fresh = new Runtime;
  fresh->settings_ = get().settings_;
  fresh->generation_ = get().generation_ + 1;
  current_runtime() = fresh;
}

Device Runtime::best_device() {
  if (best_) return *best_;
  std::string warning;
  best_ = trilume::best_device([&](const std::string& message) { warning = message; });
  if (!warning.empty()) hook("warn")(to_text(warning));
  return *best_;
}

std::unique_ptr<Context> Runtime::borrow(Device device) {
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                  [&](const auto& idle) { return idle->device() == device; });
  if (found == idle_.rend()) {
    ContextOptions options = settings_;
    options.device = device;
    return std::make_unique<Context>(std::move(options));
  }
  std::unique_ptr<Context> context = std::move(*found);
  idle_.erase(std::next(found).base());
  return context;
}

void Runtime::give_back(std::unique_ptr<Context> context, int borrowed_in) {
  context->on_warning({});
  context->on_progress({});
  if (borrowed_in == generation_) idle_.push_back(std::move(context));
}

void Runtime::configure(const ContextOptions& settings) {
  require_in_range(settings, "configure");
  settings_ = settings;
  ++generation_;
  idle_.clear();
}

Runtime::Retired& Runtime::retired_on(Device device) {
  if (std::ssize(retired_) <= device.index()) retired_.resize(device.index() + 1);
  return retired_[device.index()];
}

void Runtime::retire(Device device, std::shared_ptr<const void> owner, std::size_t bytes) {
  constexpr std::size_t least_bytes = 16 << 10;
  const std::scoped_lock lock(lock_);
  Retired& retired = retired_on(device);
  retired.owners.push_back(std::move(owner));
  retired.bytes += std::max(bytes, least_bytes);
}

bool Runtime::has_much_retired(Device device) {
  constexpr std::size_t much = 16 << 20;
  const std::scoped_lock lock(lock_);
  return device.is_cuda() && retired_on(device).bytes >= much;
}

void Runtime::free_retired(Context& context) {
  if (context.device().is_cpu()) return;
  Retired taken;
  {
    const std::scoped_lock lock(lock_);
    taken = std::exchange(retired_on(context.device()), {});
  }

  dispatch(context, []<class Backend>([[maybe_unused]] Backend on) {
    if constexpr (std::is_same_v<Backend, Cuda>) wait_for_device(on);
  });
}

}  // namespace trilume::python
