#include "trilume/core/buffer.h"

#include <cstdint>
#include <cstring>

#include "core/context_state.h"
#include "core/cuda/queue.h"
#include "core/require.h"

namespace trilume::detail {
namespace {

void copy_on(Cpu on, View<const std::byte> from, View<std::byte> to) {
  constexpr Index grain = 1 << 20;
  parallel_for(on.context, from.size(), grain, [&](Index begin, Index end) {
    std::memcpy(to.data() + begin, from.data() + begin, end - begin);
  });
}

template <std::same_as<Cuda> Backend>
void copy_on(Backend on, View<const std::byte> from, View<std::byte> to) {
  if (from.device().is_cpu() != to.device().is_cpu()) {
    copy_across(on, from, to);
  } else if (from.device().is_cuda()) {
    queue_copy(on, from.data(), to.data(), from.size_bytes());
  } else {
    wait_for_stream(on);
    copy_on(Cpu{on.context}, from, to);
  }
}

}  // namespace

void BlockDeleter::operator()(void* block) const noexcept { pool->deallocate(block, bytes); }

Block allocate(Context& context, Index count, std::size_t element_bytes) {
  require(count >= 0, "buffer: the size cannot be {}", count);
  if (count == 0) return {};
  if (static_cast<std::size_t>(count) > PTRDIFF_MAX / element_bytes) {
    throw OutOfMemory(fmt::format("out of memory on {}: no memory holds {} elements of {} bytes",
                                  context.device().name(), count, element_bytes));
  }
  const std::size_t bytes = static_cast<std::size_t>(count) * element_bytes;
  const std::shared_ptr<MemoryPool>& pool = context.state().pool;
  return {pool->allocate(bytes), BlockDeleter{pool, bytes}};
}

void copy_bytes(Context& context, View<const std::byte> from, View<std::byte> to) {
  require(from.size() == to.size(), "copy: the source has {} bytes and the destination {}",
          from.size(), to.size());
  if (from.empty()) return;
  if (from.device().is_cuda()) require_on_device(context, from, "copy", "the source");
  if (to.device().is_cuda()) require_on_device(context, to, "copy", "the destination");
  dispatch(context, [&](auto on) { copy_on(on, from, to); });
}

}  // namespace trilume::detail
