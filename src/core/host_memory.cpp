#include "core/host_memory.h"

#include <algorithm>
#include <cstdint>

#include "core/context_state.h"
#include "core/text.h"

namespace trilume {

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  if (this == &other) return *this;
  if (pool_) pool_->release(bytes_);
  pool_ = std::move(other.pool_);
  bytes_ = other.bytes_;
  return *this;
}

Reservation::~Reservation() {
  if (pool_) pool_->release(bytes_);
}

HostMemory::HostMemory(const Context& context) : pool_(context.state().host_pool) {}
HostMemory::HostMemory(std::size_t limit) : pool_(detail::make_cpu_pool(limit)) {}

std::size_t HostMemory::limit() const { return pool_->limit(); }

Reservation HostMemory::reserve(std::size_t count, std::size_t bytes_each) const {
  Reservation reservation;
  if (__builtin_mul_overflow(count, bytes_each, &reservation.bytes_)) reservation.bytes_ = SIZE_MAX;
  pool_->reserve(reservation.bytes_);
  reservation.pool_ = pool_;
  return reservation;
}

void GrowingReservation::add(std::size_t bytes) {
  if (bytes > spare_) {
    const std::size_t step = std::max<std::size_t>(bytes, 1 << 14);
    steps_.push_back(memory_.reserve(step));
    spare_ += step;
  }
  spare_ -= bytes;
}

void blame_file(const OutOfMemory& error, const std::filesystem::path& file, Index line) {
  const std::string message = error.what();
  throw OutOfMemory(message.starts_with("out of memory on ") ? at_line(file, line, message)
                                                             : message);
}

Context make_host_context(const Context& parent, int threads) {
  const detail::ContextState& state = parent.state();
  Context host({.threads = threads,
                .memory_limit = state.host_pool->limit(),
                .on_warning = [&state](const std::string& message) { state.on_warning(message); }});
  host.state().pool->count_against(state.host_pool);
  return host;
}

Context make_worker_context(const Context& parent, int threads, std::size_t shares) {
  const detail::ContextState& state = parent.state();
  const auto share_of = [&](const detail::MemoryPool& pool) {
    return std::max<std::size_t>(pool.limit() / shares, 1);
  };
  Context worker({.device = state.device,
                  .threads = threads,
                  .memory_limit = share_of(*state.pool),
                  .on_warning = [](const std::string&) {}});
  detail::ContextState& own = worker.state();
  own.pool->count_against(state.pool);
  if (state.device.is_cuda()) {
    own.host_pool = detail::make_cpu_pool(share_of(*state.host_pool));
    own.host_pool->count_against(state.host_pool);
  }
  return worker;
}

}  // namespace trilume
