#pragma once

#include <cassert>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include "trilume/core/device.h"
#include "trilume/core/portable.h"

namespace trilume {

/// An array that someone else owns, on a known device. Only the CPU's can be read on the host.
template <class T>
class View {
 public:
  using Element = std::remove_const_t<T>;

  View() = default;
  View(T* data, Index size, Device device) : data_(data), size_(size), device_(device) {}
  /// A writable view converts to a read-only one.
  template <class U>
    requires std::is_same_v<const U, T>
  View(View<U> other) : View(other.data(), other.size(), other.device()) {}

  T* data() const { return data_; }
  Index size() const { return size_; }
  std::size_t size_bytes() const { return static_cast<std::size_t>(size_) * sizeof(T); }
  bool empty() const { return size_ == 0; }
  Device device() const { return device_; }

  View subview(Index first, Index count) const {
    assert(first >= 0 && count >= 0 && first + count <= size_);
    return {data_ + first, count, device_};
  }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  Device device_;
};

/// A view of a `std::vector`, `std::array` or other array in host memory.
template <std::ranges::contiguous_range Range>
auto host_view(Range& range) {
  return View(std::ranges::data(range), static_cast<Index>(std::ranges::size(range)),
              Device::cpu());
}

}  // namespace trilume
