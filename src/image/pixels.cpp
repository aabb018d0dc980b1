#include "image/pixels.h"

#include <cstring>

#include "core/require.h"

namespace trilume {
namespace {

void require_pixel_type(ScalarType type, std::string_view function, std::string_view name) {
  require(type == ScalarType::uint8 || type == ScalarType::uint16 || type == ScalarType::float32,
          "{}: {} must be of uint8, uint16 or float32, not {}", function, name, name_of(type));
}

const std::byte* end_of(const ImageView& image) {
  return image.row<std::byte>(image.height - 1, image.count - 1) + image.row_bytes();
}

void copy_rows(Cpu /*on*/, const ImageView& from, const MutableImageView& to) {
  for (Index k = 0; k < from.count; ++k) {
    for (int y = 0; y < from.height; ++y)
      std::memcpy(to.row<std::byte>(y, k), from.row<std::byte>(y, k), from.row_bytes());
  }
}

}  // namespace

bool overlap(const ImageView& a, const ImageView& b) {
  if (a.count == 0 || end_of(a) <= b.data || end_of(b) <= a.data) return false;
  if (a.pitch != b.pitch || a.count > 1) return true;
  // Two parts of one image may lie side by side.
  const Index shift = ((b.data - a.data) % a.pitch + a.pitch) % a.pitch;
  return shift < a.row_bytes() || shift + b.row_bytes() > a.pitch;
}

std::string_view name_of(ScalarType type) {
  constexpr std::string_view names[] = {"int8",  "uint8",  "int16",   "uint16",
                                        "int32", "uint32", "float32", "float64"};
  return names[static_cast<int>(type)];
}

AnyImage make_image(Context& context, ScalarType type, int width, int height, int channels,
                    bool has_alpha) {
  require_pixel_type(type, "make_image", "an image");
  require(width >= 0 && height >= 0 && channels >= 0, "make_image: {}x{}x{} is no size", width,
          height, channels);
  AnyImage image;
  with_pixel_type(
      type, [&]<class T>(T) { image = Image<T>(context, width, height, channels, has_alpha); });
  return image;
}

float border_value(const Border& border, ScalarType type) {
  float value = 0;
  with_pixel_type(type,
                  [&]<class T>(T) { value = rounded_to<T>(static_cast<float>(border.value)); });
  return value;
}

void require_valid_image(const ImageView& image, std::string_view function, std::string_view name) {
  require_pixel_type(image.type, function, name);
  require(image.channels >= 1 && image.channels <= 4, "{}: {} must have 1 to 4 channels, not {}",
          function, name, image.channels);
  require(image.width >= 1 && image.height >= 1 && image.count >= 0 &&
              (image.data != nullptr || image.count == 0),
          "{}: {} has no pixels: it is {}x{}", function, name, image.width, image.height);
  require(Index{image.width} * image.channels <= max_row_values && image.height <= max_row_values,
          "{}: {} is {}x{}, and the limit is {} rows, and as many values in each", function, name,
          image.width, image.height, max_row_values);
  require(image.pitch >= image.row_bytes(), "{}: {} has a pitch of {} bytes, but rows of {}",
          function, name, image.pitch, image.row_bytes());
  require(
      image.count <= 1 || image.image_pitch >= image.pitch * (image.height - 1) + image.row_bytes(),
      "{}: the images of {} overlap each other", function, name);
  require(is_aligned(image, size_of(image.type)),
          "{}: the rows of {} are not aligned to its values", function, name);
}

void require_image(const Context& context, const ImageView& image, std::string_view function,
                   std::string_view name) {
  require_valid_image(image, function, name);
  require_on_device(context, View(image.data, image.count, image.device), function, name);
}

void require_images(const Context& context, std::string_view function, const ImageView& in,
                    const ImageView& out, const WantedImage& wanted) {
  require_image(context, in, function, "the image");
  require_image(context, out, function, "out");
  require(out.width == wanted.width && out.height == wanted.height &&
              out.channels == wanted.channels && out.count == in.count,
          "{}: out must be {} of {}x{} with {} channels, not {} of {}x{} with {}", function,
          in.count, wanted.width, wanted.height, wanted.channels, out.count, out.width, out.height,
          out.channels);
  require(wanted.is_of_any_type || out.type == in.type, "{}: out must be of {}, not {}", function,
          name_of(in.type), name_of(out.type));
  require(!overlap(in, out), "{}: out overlaps the image", function);
}

void copy_image(Context& context, const ImageView& from, const MutableImageView& to) {
  dispatch(context, [&](auto on) { copy_rows(on, from, to); });
  if (from.device.is_cpu() || to.device.is_cpu()) context.synchronize();
}

}  // namespace trilume
