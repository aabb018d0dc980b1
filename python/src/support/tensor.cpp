#include "support/tensor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"

#include "support/runtime.h"

namespace trilume::python {

Index count_of(const Shape& shape) {
  Index count = 1;
  for (const Index side : shape) {
    // Broadcasting makes shapes that no memory stands behind.
    if (__builtin_mul_overflow(count, side, &count) || count > INT64_MAX / 64)
      throw OutOfMemory(fmt::format("no memory holds an array of shape {}", describe_shape(shape)));
  }
  return count;
}

Shape joined(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

std::optional<Shape> broadcast_shapes(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  auto side = a.end() - std::ssize(b);
  for (const Index other : b) {
    if (*side == 1) *side = other;
    if (other != 1 && other != *side) return {};
    ++side;
  }
  return a;
}

std::string describe_shape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string name_of(NumberType type) {
  if (type.kind == NumberType::Kind::boolean) return "bool";
  constexpr const char* kinds[] = {"", "int", "uint", "float", "bfloat"};
  return kinds[static_cast<int>(type.kind)] + std::to_string(8 * type.bytes);
}

Storage::~Storage() {
  if (is_shared && device.is_cuda() && bytes > 0)
    Runtime::get().retire(device, std::move(owner), bytes);
}

Tensor Tensor::allocate(Context& context, NumberType type, Shape shape) {
  Tensor tensor =
      adopt(Buffer<std::uint8_t>(context, count_of(shape) * type.bytes), context.device(), {});
  tensor.type = type;
  tensor.shape = std::move(shape);
  return tensor;
}

Shape Tensor::all_strides() const {
  if (!strides.empty()) return strides;
  Shape packed(shape.size(), type.bytes);
  for (std::size_t axis = shape.size(); axis-- > 1;) packed[axis - 1] = packed[axis] * shape[axis];
  return packed;
}

void Tensor::set_strides(Shape byte_strides) {
  strides.clear();
  if (count_of(shape) == 0) return;
  Index packed = type.bytes;
  for (std::size_t axis = shape.size(); axis-- > 0; packed *= shape[axis]) {
    if (shape[axis] == 1 || byte_strides[axis] == packed) continue;
    strides = std::move(byte_strides);
    return;
  }
}

bool Tensor::is_packed(std::size_t alignment) const {
  return strides.empty() && reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
}

}  // namespace trilume::python
