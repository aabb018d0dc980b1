// The matrix product, with NumPy's rules for axes.

#include <algorithm>

#include "trilume/linalg/options.h"

#include "bindings/bindings.h"
#include "core/require.h"
#include "support/records.h"

namespace trilume::python {
namespace {

struct Operand {
  Given given;
  /// The axes before those of a matrix.
  Shape batch;
  Index rows = 0;
  Index columns = 0;
};

/// A vector is one row on the left, and one column on the right.
Operand read_operand(Call& call, nb::handle object, std::string_view name, bool is_left) {
  const Given given = borrow(call, object, name);
  const Shape& shape = given.tensor.shape;
  require(!shape.empty(), "matmul: {} must have at least one axis", name);
  if (shape.size() == 1) return {given, {}, is_left ? 1 : shape[0], is_left ? shape[0] : 1};
  return {given, {shape.begin(), shape.end() - 2}, shape.end()[-2], shape.back()};
}

/// Views an operand in place where its strides allow, and otherwise copies it. `tensor` keeps the
/// memory alive.
MatrixView view_of(Call& call, const Operand& operand, const Shape& batch, Tensor& tensor) {
  tensor = operand.given.tensor;
  const Index count = count_of(operand.batch) == 1 ? 1 : count_of(batch);
  Shape strides = tensor.all_strides();
  constexpr Index bytes = sizeof(float);
  const bool is_usable =
      tensor.type == number_type<float> && tensor.device() == call.device() &&
      tensor.shape.size() >= 2 && (count == 1 || batch.size() == 1) &&
      reinterpret_cast<std::uintptr_t>(tensor.data) % bytes == 0 &&
      std::ranges::all_of(strides, [](Index stride) { return stride % bytes == 0; });
  if (!is_usable)
    tensor =
        conform<float>(call, operand.given,
                       count == 1 ? tensor.shape : joined(batch, {operand.rows, operand.columns}));
  MatrixView view(reinterpret_cast<const float*>(tensor.data), operand.rows, operand.columns,
                  call.device(), count);
  if (is_usable) {
    view.column_stride = strides.back() / bytes;
    view.row_stride = strides.end()[-2] / bytes;
    if (count > 1) view.matrix_stride = strides[0] / bytes;
  }
  return view;
}

ArrayObject multiply(nb::handle device, nb::handle left, nb::handle right, nb::handle out,
                     const nb::kwargs& values) {
  Call call("matmul", device_of(device));
  const auto options = options_from<MatmulOptions>(call.function(), values);
  const Operand a = read_operand(call, left, "a", true);
  const Operand b = read_operand(call, right, "b", false);
  const std::optional<Shape> common = broadcast_shapes(a.batch, b.batch);
  if (a.columns != b.rows || !common) {
    throw ArgumentError(fmt::format("matmul: the shapes {} and {} do not fit",
                                    describe_shape(a.given.tensor.shape),
                                    describe_shape(b.given.tensor.shape)));
  }
  const Shape& batch = *common;
  Shape shape = batch;
  if (a.given.tensor.shape.size() > 1) shape.push_back(a.rows);
  if (b.given.tensor.shape.size() > 1) shape.push_back(b.columns);

  Tensor held_a;
  Tensor held_b;
  const MatrixView a_view = view_of(call, a, batch, held_a);
  const MatrixView b_view = view_of(call, b, batch, held_b);
  const Tensor product = make_output(call, out, number_type<float>, shape, sizeof(float));
  if (count_of(shape) > 0) {
    call.run([&](Context& context) {
      matmul(context, a_view, b_view,
             {reinterpret_cast<float*>(product.data), a.rows, b.columns, call.device(),
              count_of(batch)},
             options);
    });
  }
  return out.is_none() ? nb::object(to_array(product)) : nb::borrow(out);
}

}  // namespace

void bind_matmul(nb::module_& module) {
  module.def("matmul", multiply, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg("options"));
}

}  // namespace trilume::python
