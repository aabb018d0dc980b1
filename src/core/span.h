#pragma once

#include <cassert>
#include <concepts>

#include "trilume/core/portable.h"

namespace trilume {

/// The array that a kernel sees. It converts from a `Buffer`, a `View` or a `std::vector`, whose
/// device the caller has checked.
template <class T>
class Span {
 public:
  Span() = default;
  TRILUME_HD Span(T* data, Index size) : data_(data), size_(size) {}
  template <class Array>
    requires requires(Array& array) {
      { array.data() } -> std::convertible_to<T*>;
    } && (!std::same_as<std::remove_cvref_t<Array>, Span>)
  Span(Array&& array) : data_(array.data()), size_(static_cast<Index>(array.size())) {}

  TRILUME_HD T& operator[](Index i) const {
    assert(i >= 0 && i < size_);
    return data_[i];
  }
  TRILUME_HD T* data() const { return data_; }
  TRILUME_HD Index size() const { return size_; }
  TRILUME_HD bool empty() const { return size_ == 0; }
  TRILUME_HD T* begin() const { return data_; }
  TRILUME_HD T* end() const { return data_ + size_; }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
};

}  // namespace trilume
