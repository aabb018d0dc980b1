#pragma once

// Arrays as images: (H, W), (H, W, C) or a batch (N, H, W, C).

#include "trilume/image/image_view.h"

#include "bindings/bindings.h"

namespace trilume::python {

struct ImageArgument {
  /// Keeps the view's memory alive.
  Tensor tensor;
  ImageView view;

  /// The axes of a result like it, which has none for one channel if it has none or loses some.
  Shape shape_of(int width, int height, int channels) const;
};

/// Where an image has to be.
enum class Place : std::uint8_t { device, device_or_cpu };

/// The caller's memory where its pixels lie side by side in rows, and otherwise a copy. Booleans
/// become uint8, and all types but uint8 and uint16 become float32.
ImageArgument borrow_image(Call& call, nb::handle object, std::string_view name,
                           Place place = Place::device);

NumberType number_type_of(ScalarType type);

/// A new `trilume.Image`, or the caller's array, with a view of it.
struct ImageResult {
  nb::object object;
  Tensor tensor;
  MutableImageView view;
};
/// `like` gives the size and the type.
ImageResult make_result(Call& call, const ImageArgument& in, const ImageView& like, nb::handle out);

/// Of one image on the context's device.
Tensor copy_to_tensor(Context& context, const ImageView& image);

}  // namespace trilume::python
