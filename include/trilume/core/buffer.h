#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "trilume/core/context.h"
#include "trilume/core/view.h"

namespace trilume {

namespace detail {

class MemoryPool;

/// Gives a block back to its pool, which it keeps alive.
struct BlockDeleter {
  std::shared_ptr<MemoryPool> pool;
  std::size_t bytes = 0;
  void operator()(void* block) const noexcept;
};
using Block = std::unique_ptr<void, BlockDeleter>;

Block allocate(Context& context, Index count, std::size_t element_bytes);
void copy_bytes(Context& context, View<const std::byte> from, View<std::byte> to);

}  // namespace detail

/// Owns an array on a device. It can be moved but not copied, and may outlive its context.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using Element = T;

  Buffer() = default;
  /// The elements are not initialised. Throws OutOfMemory.
  Buffer(Context& context, Index size)
      : block_(detail::allocate(context, size, sizeof(T))),
        size_(size),
        device_(context.device()) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    size_ = std::exchange(other.size_, 0);
    device_ = other.device_;
    return *this;
  }
  ~Buffer() = default;

  T* data() { return static_cast<T*>(block_.get()); }
  const T* data() const { return static_cast<const T*>(block_.get()); }
  Index size() const { return size_; }
  std::size_t size_bytes() const { return view().size_bytes(); }
  bool empty() const { return size_ == 0; }
  Device device() const { return device_; }

  View<T> view() { return {data(), size_, device_}; }
  View<const T> view() const { return {data(), size_, device_}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

 private:
  detail::Block block_;
  Index size_ = 0;
  Device device_;
};

/// Copies between arrays of one size that do not overlap, each on the CPU or on the context's
/// device. When either is on the CPU, the copy is complete on return.
template <class T>
void copy(Context& context, std::type_identity_t<View<const T>> from, View<T> to) {
  detail::copy_bytes(
      context,
      {reinterpret_cast<const std::byte*>(from.data()), Index(from.size_bytes()), from.device()},
      {reinterpret_cast<std::byte*>(to.data()), Index(to.size_bytes()), to.device()});
}

/// Copies a `Buffer` or `View` to a new buffer on the context's device.
template <class Array, class T = typename Array::Element>
Buffer<T> to_device(Context& context, const Array& array) {
  Buffer<T> buffer(context, array.size());
  copy(context, array, buffer.view());
  return buffer;
}

/// Copies a host array to a new buffer on the context's device.
template <std::ranges::contiguous_range Range>
auto to_device(Context& context, const Range& range) {
  return to_device(context, host_view(range));
}

/// Copies a `Buffer` or `View` to the host, once queued work has ended.
template <class Array, class T = typename Array::Element>
std::vector<T> to_host(Context& context, const Array& array) {
  std::vector<T> values(static_cast<std::size_t>(array.size()));
  copy(context, array, host_view(values));
  return values;
}

}  // namespace trilume
