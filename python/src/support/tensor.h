#pragma once

// An array whose type and shape are known only at run time: what `trilume.Array` wraps.

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "trilume/core/buffer.h"

#include "core/parallel/strided.h"

namespace trilume::python {

using Shape = std::vector<Index>;

Index count_of(const Shape& shape);
Shape joined(Shape front, const Shape& back);
/// Returns the shape that both broadcast to by NumPy's rules, if there is one.
std::optional<Shape> broadcast_shapes(Shape a, Shape b);
/// Formats a shape as Python prints a tuple.
std::string describe_shape(const Shape& shape);

/// An enumeration counts as an unsigned integer of its size.
template <class Number>
constexpr NumberType number_type{std::is_same_v<Number, bool>       ? NumberType::Kind::boolean
                                 : std::is_floating_point_v<Number> ? NumberType::Kind::real
                                 : std::is_signed_v<Number> ? NumberType::Kind::integer
                                                            : NumberType::Kind::unsigned_integer,
                                 sizeof(Number)};

/// Returns NumPy's name for a type, such as "float32".
std::string name_of(NumberType type);

/// Gives the scalar type and the trailing axes of an element, which is a number or a vector.
template <class T>
struct ElementTraits {
  using Number = T;
  static Shape shape() { return {}; }
};
template <class T>
  requires requires { T::x; }
struct ElementTraits<T> {
  using Number = decltype(T::x);
  static Shape shape() { return {sizeof(T) / sizeof(Number)}; }
};
template <class T, std::size_t size>
struct ElementTraits<std::array<T, size>> {
  using Number = T;
  static Shape shape() { return {size}; }
};
template <class T>
constexpr NumberType type_of_element = number_type<typename ElementTraits<T>::Number>;

/// Keeps a tensor's memory alive.
struct Storage {
  /// `own_bytes` is 0 for another library's memory.
  Storage(std::shared_ptr<const void> memory, Device place, std::size_t own_bytes)
      : owner(std::move(memory)), device(place), bytes(own_bytes) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// Notes that another library is about to get the memory's address.
  void share() {
    is_shared = true;
    if (on_share) *on_share = true;
  }

  std::shared_ptr<const void> owner;
  Device device;
  std::size_t bytes;
  /// Whether another library can reach it, and so may have work queued on it.
  std::atomic<bool> is_shared = false;
  /// If this is not null, `share` also sets the flag that it points to.
  std::shared_ptr<bool> on_share;
};

struct Tensor {
  std::shared_ptr<Storage> storage;
  std::byte* data = nullptr;
  NumberType type;
  Shape shape;
  /// The strides are in bytes. They are empty for a packed tensor, one that is contiguous in C
  /// order, as every tensor that Python sees is.
  Shape strides;
  bool is_read_only = false;
  /// Whether it holds pictures whose last channel is alpha.
  bool has_alpha = false;

  /// Allocates a packed tensor, whose values are not initialised.
  static Tensor allocate(Context& context, NumberType type, Shape shape);

  /// Views values that `owner` keeps alive. `shape` leaves out the axis of a vector's components.
  template <class T>
  static Tensor over(std::shared_ptr<const void> owner, View<const T> values, const Shape& shape) {
    return {.storage =
                std::make_shared<Storage>(std::move(owner), values.device(), values.size_bytes()),
            .data = reinterpret_cast<std::byte*>(const_cast<T*>(values.data())),
            .type = type_of_element<T>,
            .shape = joined(shape, ElementTraits<T>::shape())};
  }
  template <class T>
  static Tensor adopt(Buffer<T> buffer, Device device, const Shape& shape) {
    const View<const T> values(buffer.data(), buffer.size(), device);
    return over(std::make_shared<Buffer<T>>(std::move(buffer)), values, shape);
  }
  /// Takes over a buffer as one leading axis. The device is given because an empty buffer need not
  /// know it.
  template <class T>
  static Tensor adopt(Buffer<T> buffer, Device device) {
    const Index size = buffer.size();
    return adopt(std::move(buffer), device, {size});
  }

  Device device() const { return storage->device; }
  Index size_bytes() const { return count_of(shape) * type.bytes; }
  /// Returns the strides in bytes, whether the tensor is packed or not.
  Shape all_strides() const;
  /// Stores the strides only if they are not those of a packed array.
  void set_strides(Shape byte_strides);
  bool is_packed(std::size_t alignment) const;

  /// Views the values of a packed tensor. A tensor with no storage gives an empty view.
  template <class T>
  View<T> view() const {
    if (!storage) return {};
    return {reinterpret_cast<T*>(data), size_bytes() / Index{sizeof(T)}, device()};
  }
};

}  // namespace trilume::python
