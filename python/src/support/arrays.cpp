#include "support/arrays.h"

#include <algorithm>
#include <functional>

#include "core/require.h"
#include "support/dlpack.h"
#include "support/gil.h"
#include "support/labelled_columns.h"

namespace trilume::python {
namespace {

using Kind = NumberType::Kind;

std::optional<Kind> kind_of_format(std::string_view format) {
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  if (format.size() != 1) return {};
  const auto is_among = [&](std::string_view letters) {
    return letters.find(format[0]) != std::string_view::npos;
  };
  if (is_among("efd")) return Kind::real;
  if (is_among("bhilq")) return Kind::integer;
  if (is_among("BHILQ")) return Kind::unsigned_integer;
  if (is_among("?")) return Kind::boolean;
  return {};
}

/// Unlike DLPack, the buffer protocol gives read-only arrays and the fields of records in every
/// version of NumPy. This gives nothing for types that NumPy must convert first.
std::optional<Tensor> import_buffer(nb::handle array) {
  auto opened = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(array.ptr(), opened.get(), PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return {};
  }
  const std::shared_ptr<Py_buffer> buffer(opened.release(), [](Py_buffer* done) {
    if (nb::is_alive()) {
      const WithGil held;
      PyBuffer_Release(done);
    }
    delete done;
  });
  const std::optional<Kind> kind = kind_of_format(buffer->format);
  if (!kind) return {};
  Tensor tensor{.storage = std::make_shared<Storage>(buffer, Device::cpu(), 0),
                .data = static_cast<std::byte*>(buffer->buf),
                .type = {*kind, static_cast<std::uint8_t>(buffer->itemsize)},
                .shape = Shape(buffer->shape, buffer->shape + buffer->ndim),
                .is_read_only = buffer->readonly != 0};
  tensor.set_strides(Shape(buffer->strides, buffer->strides + buffer->ndim));
  return tensor;
}

/// Imports an array without a copy, or gives nothing if that cannot be done.
std::optional<Tensor> import_as_it_is(Call& call, nb::handle object, std::string_view name) {
  static const nb::handle numpy_array = hook("NumpyArray").release();
  if (object.type().is(numpy_array)) return import_buffer(object);
  if (nb::isinstance(object, PackageClass<"Array">::get())) {
    auto tensor = nb::cast<Tensor>(object.attr("_tensor"));
    if (tensor.storage->is_shared) call.wait_for(tensor.device());
    return tensor;
  }
  if (!nb::isinstance(object, numpy_array) && nb::hasattr(object, "__dlpack_device__"))
    return import_dlpack(call, object, name);
  return {};
}

bool overlap(const Tensor& a, const Tensor& b) {
  const std::less<const std::byte*> before;
  return a.device() == b.device() && a.size_bytes() > 0 && b.size_bytes() > 0 &&
         before(a.data, b.data + b.size_bytes()) && before(b.data, a.data + a.size_bytes());
}

/// Views the array as if it had `shape`, by NumPy's rules of broadcasting.
StridedArray broadcast(const Call& call, const Given& given, const Shape& shape) {
  const Tensor& tensor = given.tensor;
  const int axes = static_cast<int>(shape.size());
  require(axes <= StridedArray::max_axes, "{}: {} has more than {} axes", call.function(),
          given.name, StridedArray::max_axes);
  StridedArray array{.data = tensor.data, .type = tensor.type, .axes = axes};
  std::ranges::copy(shape, array.shape);
  const Shape strides = tensor.all_strides();
  const int added = axes - static_cast<int>(strides.size());
  bool fits = added >= 0;
  for (int axis = added; fits && axis < axes; ++axis) {
    const Index side = tensor.shape[axis - added];
    fits = side == 1 || side == shape[axis];
    array.strides[axis] = side == 1 ? 0 : strides[axis - added];
  }
  if (!fits) {
    throw ArgumentError(fmt::format("{}: {} has the shape {}, where {} is needed", call.function(),
                                    given.name, describe_shape(tensor.shape),
                                    describe_shape(shape)));
  }
  return array;
}

/// Makes a contiguous copy with the given type and shape, on the array's own device.
Tensor pack(Call& call, const Given& given, NumberType type, const Shape& shape) {
  const StridedArray array = broadcast(call, given, shape);
  Context& there = call.context_on(given.tensor.device());
  Tensor packed = Tensor::allocate(there, type, shape);
  const std::optional<Index> unfit =
      call.run([&](Context&) { return pack_numbers(there, array, type, packed.data); });
  if (!unfit) return packed;
  throw ArgumentError(fmt::format(
      "{}: row {} of {} has a number that does not fit {}", call.function(),
      shape.empty() ? 0 : *unfit / (count_of(shape) / shape[0]), given.name, name_of(type)));
}

void require_convertible(const Call& call, const Given& given, NumberType type) {
  const Kind kind = given.tensor.type.kind;
  const bool is_whole = kind == Kind::integer || kind == Kind::unsigned_integer;
  if (given.tensor.type == type || (type.kind == Kind::real ? kind != Kind::boolean : is_whole))
    return;
  throw_type_error(fmt::format("{}: {} must hold {}, not {}", call.function(), given.name,
                               type.kind == Kind::real ? "numbers" : "integers",
                               name_of(given.tensor.type)));
}

}  // namespace

Shape Given::rows(const Call& call, const Shape& row) const {
  const Shape& shape = tensor.shape;
  if (shape == Shape{0}) return {0};
  if (shape.size() >= row.size() && std::equal(row.rbegin(), row.rend(), shape.rbegin()))
    return {shape.begin(), shape.end() - std::ssize(row)};
  throw ArgumentError(
      fmt::format("{}: {} must have the shape (N, {}, not {}", call.function(), name,
                  row.size() == 1 ? fmt::format("{})", row[0]) : describe_shape(row).substr(1),
                  describe_shape(shape)));
}

Index Given::list_length(const Call& call, const Shape& row) const {
  const Shape found = rows(call, row);
  if (found.size() == 1) return found[0];
  throw ArgumentError(fmt::format("{}: {} must have {}, not the shape {}", call.function(), name,
                                  row.empty() ? "one axis" : fmt::format("{} axes", row.size() + 1),
                                  describe_shape(tensor.shape)));
}

ArrayObject to_array(const Tensor& tensor) { return construct<"Array">(tensor); }

Given borrow(Call& call, nb::handle object, std::string_view name) {
  if (std::optional<Tensor> tensor = import_as_it_is(call, object, name))
    return {name, *std::move(tensor)};
  const nb::object plain = arrange_by_labels(
      object, hook("to_plain_numpy")(object, call.function(), name), call.function(), name);
  if (std::optional<Tensor> tensor = import_buffer(plain)) return {name, *std::move(tensor)};
  throw_type_error(fmt::format("{}: {} must hold real numbers", call.function(), name));
}

Tensor conform(Call& call, const Given& given, NumberType type, const Shape& shape,
               std::size_t alignment) {
  const Tensor& tensor = given.tensor;
  if (count_of(tensor.shape) == 0 && count_of(shape) == 0)
    return Tensor::allocate(call.context(), type, shape);
  require_convertible(call, given, type);
  const bool fits = tensor.type == type && tensor.shape == shape && tensor.is_packed(alignment);
  if (tensor.device() == call.device()) return fits ? tensor : pack(call, given, type, shape);
  if (fits) return copy_of(call, tensor);
  // The array is broadcast after the transfer, so that fewer bytes cross between devices.
  const Tensor moved = copy_of(call, pack(call, given, type, tensor.shape));
  return conform(call, {given.name, moved}, type, shape, alignment);
}

Tensor copy_of(Call& call, const Tensor& tensor) {
  Context& source = call.context_on(tensor.device());
  Tensor copied = Tensor::allocate(call.context(), tensor.type, tensor.shape);
  const auto from = tensor.view<const std::byte>();
  const auto to = copied.view<std::byte>();
  call.run([&](Context& context) {
    if (from.device().is_cpu() || to.device().is_cpu() || from.device() == to.device()) {
      copy(to.device().is_cuda() ? context : source, from, to);
    } else {
      const std::vector<std::byte> between = to_host(source, from);
      copy(context, host_view(between), to);
    }
  });
  return copied;
}

Shape common_rows(const Call& call, const Given& a, const Given& b, const Shape& row) {
  const Shape first = a.rows(call, row);
  if (std::optional<Shape> rows = broadcast_shapes(first, b.rows(call, row)))
    return *std::move(rows);
  throw ArgumentError(fmt::format("{}: {} has the shape {}, but {} has {}", call.function(), a.name,
                                  describe_shape(a.tensor.shape), b.name,
                                  describe_shape(b.tensor.shape)));
}

Tensor make_output(Call& call, nb::handle out, NumberType type, const Shape& shape,
                   std::size_t alignment, std::string_view name) {
  if (out.is_none()) return Tensor::allocate(call.context(), type, shape);
  const auto refuse = [&](const std::string& cause) {
    return ArgumentError(
        fmt::format("{}: {} cannot be written in place, because {}", call.function(), name, cause));
  };
  static const nb::handle prepare = hook("prepare_output").release();
  const nb::object prepared = prepare(out);
  if (nb::isinstance<nb::str>(prepared)) throw refuse(from_text(prepared));
  std::optional<Tensor> found = import_as_it_is(call, prepared, name);
  if (!found) throw refuse("it is not a plain array of numbers");
  const Tensor& tensor = *found;
  if (tensor.is_read_only) throw refuse("it is read-only");
  if (tensor.device() != call.device())
    throw refuse(fmt::format("it is on {}, not {}", tensor.device().name(), call.device().name()));
  if (tensor.type != type)
    throw refuse(fmt::format("it is {}, not {}", name_of(tensor.type), name_of(type)));
  if (tensor.shape != shape)
    throw refuse(fmt::format("its shape is {}, not {}", describe_shape(tensor.shape),
                             describe_shape(shape)));
  if (!tensor.is_packed(1)) throw refuse("it is not contiguous in C order");
  if (!tensor.is_packed(alignment))
    throw refuse(fmt::format("it is not aligned to {} bytes", alignment));
  return *std::move(found);
}

QueryArrays::QueryArrays(Call& call, nb::handle out, Shape rows)
    : call_(call), rows_(std::move(rows)) {
  if (!out.is_none()) given_.emplace(call.function(), out);
}

const Tensor& QueryArrays::add_tensor(const char* name, NumberType type, Shape shape,
                                      std::size_t alignment) {
  const nb::handle object = given_ ? given_->find(name) : nb::handle(Py_None);
  if (object.is_none()) {
    const Tensor& made =
        tensors_.emplace_back(Tensor::allocate(call_.context(), type, std::move(shape)));
    objects_[interned(name)] = to_array(made);
    return made;
  }
  const std::string label = std::string_view(name) == "out" ? name : fmt::format("out['{}']", name);
  Tensor tensor = make_output(call_, object, type, shape, alignment, label);
  require(
      std::ranges::none_of(tensors_, [&](const Tensor& other) { return overlap(other, tensor); }),
      "{}: {} overlaps another array of the call", call_.function(), label);
  objects_[interned(name)] = object;
  return tensors_.emplace_back(std::move(tensor));
}

nb::dict QueryArrays::finish() {
  if (given_) given_->refuse_others();
  return objects_;
}

}  // namespace trilume::python
