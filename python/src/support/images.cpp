#include "support/images.h"

#include "core/require.h"
#include "image/pixels.h"

namespace trilume::python {
namespace {

/// Expands the array's shape to four axes: images, rows, columns and channels.
Shape four_axes(const Call& call, const Given& given) {
  Shape shape = given.tensor.shape;
  if (shape.size() == 2) shape.push_back(1);
  if (shape.size() == 3) shape.insert(shape.begin(), 1);
  const auto is_side = [](Index side) { return side >= 1 && side <= max_row_values; };
  require(
      shape.size() == 4 && is_side(shape[1]) && is_side(shape[2]) && shape[3] >= 1 && shape[3] <= 4,
      "{}: {} must have the shape (H, W), (H, W, C) or (N, H, W, C), with pixels, and 1 to 4 "
      "channels on the last axis; not {}",
      call.function(), given.name, describe_shape(given.tensor.shape));
  return shape;
}

/// Views the tensor in place, or returns nothing if the kernels cannot read it as it is.
std::optional<ImageView> with_own_pitches(const Tensor& tensor, const Shape& shape,
                                          ImageView view) {
  Shape strides = tensor.all_strides();
  if (strides.size() == 2) strides.push_back(0);
  if (strides.size() == 3) strides.insert(strides.begin(), 0);
  const Index bytes = tensor.type.bytes;
  if ((shape[3] > 1 && strides[3] != bytes) || (shape[2] > 1 && strides[2] != bytes * shape[3]))
    return {};
  view.data = tensor.data;
  view.device = tensor.device();
  if (shape[1] > 1) view.pitch = strides[1];
  view.image_pitch = shape[0] > 1 ? strides[0] : view.pitch * view.height;
  if (view.pitch < view.row_bytes() || view.image_pitch < view.pitch * view.height ||
      !is_aligned(view, bytes))
    return {};
  return view;
}

}  // namespace

Shape ImageArgument::shape_of(int width, int height, int channels) const {
  if (tensor.shape.size() == 4) return {view.count, height, width, channels};
  if (channels == 1 && (tensor.shape.size() == 2 || view.channels > 1)) return {height, width};
  return {height, width, channels};
}

NumberType number_type_of(ScalarType type) {
  NumberType found;
  with_pixel_type(type, [&]<class T>(T) { found = number_type<T>; });
  return found;
}

ImageArgument borrow_image(Call& call, nb::handle object, std::string_view name, Place place) {
  Given given = borrow(call, object, name);
  Tensor& tensor = given.tensor;
  if (tensor.type == number_type<bool>) tensor.type = number_type<std::uint8_t>;
  const Shape shape = four_axes(call, given);
  const ScalarType type = tensor.type == number_type<std::uint8_t>    ? ScalarType::uint8
                          : tensor.type == number_type<std::uint16_t> ? ScalarType::uint16
                                                                      : ScalarType::float32;
  ImageView view =
      packed_view(nullptr, type, static_cast<int>(shape[2]), static_cast<int>(shape[1]),
                  static_cast<int>(shape[3]), call.device(), shape[0]);
  view.has_alpha = tensor.has_alpha;
  const bool is_in_place = tensor.device() == call.device() ||
                           (place == Place::device_or_cpu && tensor.device().is_cpu());
  if (is_in_place && tensor.type == number_type_of(type)) {
    if (const auto own = with_own_pitches(tensor, shape, view)) return {tensor, *own};
  }
  const Tensor packed = conform(call, given, number_type_of(type), tensor.shape, size_of(type));
  view.data = packed.data;
  return {packed, view};
}

ImageResult make_result(Call& call, const ImageArgument& in, const ImageView& like,
                        nb::handle out) {
  const NumberType type = number_type_of(like.type);
  const Shape shape = in.shape_of(like.width, like.height, like.channels);
  Tensor tensor = make_output(call, out, type, shape, type.bytes);
  tensor.has_alpha = like.has_alpha;
  if (nb::isinstance(out, PackageClass<"Array">::get()))
    out.attr("_tensor").attr("has_alpha") = like.has_alpha;
  // A stack's views know that they have alpha, as a plain array's items do not.
  ImageObject object = !out.is_none()     ? nb::borrow(out)
                       : shape.size() < 4 ? nb::object(construct<"Image">(tensor))
                       : like.has_alpha   ? nb::object(construct<"ImageStack">(tensor))
                                          : nb::object(to_array(tensor));
  return {std::move(object), tensor,
          packed_view(tensor.data, like.type, like.width, like.height, like.channels, call.device(),
                      in.view.count)};
}

Tensor copy_to_tensor(Context& context, const ImageView& image) {
  Shape shape{image.height, image.width};
  if (image.channels > 1) shape.push_back(image.channels);
  Tensor tensor = Tensor::allocate(context, number_type_of(image.type), shape);
  tensor.has_alpha = image.has_alpha;
  copy_image(context, image,
             packed_view(tensor.data, image.type, image.width, image.height, image.channels,
                         context.device()));
  return tensor;
}

}  // namespace trilume::python
