#pragma once

// Turns callers' arrays into the inputs and outputs of a call.

#include <vector>

#include "support/call.h"
#include "support/package_class.h"
#include "support/tensor.h"

namespace trilume::python {

/// An argument as the caller has it: of any type, with any strides, on any device.
struct Given {
  std::string_view name;
  Tensor tensor;

  /// Returns the leading axes. The trailing ones must be `row`. An empty list has no rows.
  Shape rows(const Call& call, const Shape& row) const;
  /// Returns the number of rows of an array that must have just one leading axis.
  Index list_length(const Call& call, const Shape& row) const;
  /// Whether float32 could round its numbers.
  bool needs_float64() const { return tensor.type.bytes >= 4 && tensor.type != number_type<float>; }
};

/// Wraps a tensor in a `trilume.Array`.
ArrayObject to_array(const Tensor& tensor);
/// Moves a buffer into a new `trilume.Array`, with the leading axes `rows` or else with just one.
template <class T>
ArrayObject adopt_array(Buffer<T>& buffer, Device device, const std::optional<Shape>& rows = {}) {
  const Shape shape = rows.value_or(Shape{buffer.size()});
  return to_array(Tensor::adopt(std::move(buffer), device, shape));
}

/// Imports anything that supports DLPack or that NumPy can make an array of.
Given borrow(Call& call, nb::handle object, std::string_view name);

/// Returns a contiguous tensor on the call's device. It is the caller's own memory where that will
/// do, and otherwise a copy, broadcast to `shape` by NumPy's rules.
Tensor conform(Call& call, const Given& given, NumberType type, const Shape& shape,
               std::size_t alignment);

/// Conforms an array to the leading axes `rows`, with one `T` in each row.
template <class T>
Tensor conform(Call& call, const Given& given, const Shape& rows) {
  return conform(call, given, type_of_element<T>, joined(rows, ElementTraits<T>::shape()),
                 alignof(T));
}

/// Copies a contiguous tensor to the call's device.
Tensor copy_of(Call& call, const Tensor& tensor);

/// Returns the leading axes that both arrays broadcast to.
Shape common_rows(const Call& call, const Given& a, const Given& b, const Shape& row);

/// Copies an array with one leading axis into a new buffer on the call's device.
template <class T>
Buffer<T> copy_rows(Call& call, const Given& given) {
  const Tensor tensor =
      conform<T>(call, given, {given.list_length(call, ElementTraits<T>::shape())});
  return call.run([&](Context& context) { return to_device(context, tensor.view<const T>()); });
}

/// Copies any library's array, which has one leading axis, to the host.
template <class T>
std::vector<T> host_rows(std::string_view function, nb::handle object, std::string_view name) {
  Call call(function, Device::cpu());
  return to_host(call.context(), copy_rows<T>(call, borrow(call, object, name)));
}

/// Holds a query's inputs and results, which all have the leading axes `rows`. Each result is in
/// the caller's `out` array or else in a new one, and may overlap no other array.
class QueryArrays {
 public:
  /// `out` is a dict of arrays by name, or None.
  QueryArrays(Call& call, nb::handle out, Shape rows);

  template <class T>
  View<const T> input(const Given& given) {
    return tensors_.emplace_back(conform<T>(call_, given, rows_)).template view<const T>();
  }
  template <class T>
  View<T> result(const char* name, NumberType type = type_of_element<T>) {
    return add_tensor(name, type, joined(rows_, ElementTraits<T>::shape()), alignof(T))
        .template view<T>();
  }

  /// Returns the results by name: the caller's own objects, and otherwise new `trilume.Array`s. It
  /// refuses a given name that has not been added.
  nb::dict finish();

 private:
  const Tensor& add_tensor(const char* name, NumberType type, Shape shape, std::size_t alignment);

  Call& call_;
  std::optional<Options> given_;
  Shape rows_;
  std::vector<Tensor> tensors_;
  nb::dict objects_;
};

/// Imports the array `out`, which must have just the device, type, shape and layout of the result.
/// For None it allocates one. Messages call it `name`.
Tensor make_output(Call& call, nb::handle out, NumberType type, const Shape& shape,
                   std::size_t alignment, std::string_view name = "out");

}  // namespace trilume::python
