#pragma once

// Views Python's arrays as images, of shape (H, W) or (H, W, C), or as a batch (N, H, W, C).

#include "trilume/image/image_view.h"

#include "bindings/bindings.h"

namespace trilume::python {

struct ImageArgument {
  /// Keeps the view's memory alive.
  Tensor tensor;
  ImageView view;

  /// The shape of a result of this size. A result of one channel has no axis for it, unless the
  /// argument had an axis of one channel.
  Shape shape_of(int width, int height, int channels) const;
};

/// Where an image has to be.
enum class Place : std::uint8_t { device, device_or_cpu };

/// Views the caller's memory if its pixels lie side by side in rows, and otherwise a copy. Booleans
/// become uint8, and all types but uint8 and uint16 become float32.
ImageArgument borrow_image(Call& call, nb::handle object, std::string_view name,
                           Place place = Place::device);

NumberType number_type_of(ScalarType type);

/// A new `trilume.Image`, or the caller's array, with a view of it.
struct ImageResult {
  ImageObject object;
  Tensor tensor;
  MutableImageView view;
};
/// Makes the result, or checks the caller's `out`. `like` gives the size, the type and
/// whether there is alpha.
ImageResult make_result(Call& call, const ImageArgument& in, const ImageView& like, nb::handle out);

/// Copies one image, which is on the context's device, to a new tensor.
Tensor copy_to_tensor(Context& context, const ImageView& image);

}  // namespace trilume::python
