#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "trilume/core/scalar_type.h"
#include "trilume/image/image.h"

namespace trilume {

/// The types of value that image kernels work on.
template <class T>
concept PixelValue =
    std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t> || std::same_as<T, float>;

template <PixelValue T>
constexpr ScalarType pixel_type = sizeof(T) == 1   ? ScalarType::uint8
                                  : sizeof(T) == 2 ? ScalarType::uint16
                                                   : ScalarType::float32;

/// An image whose type is known only at run time.
using AnyImage = std::variant<Image<std::uint8_t>, Image<std::uint16_t>, Image<float>>;

/// Pixels that someone else owns: one image or a batch, top row first, with 1 to 4 interleaved
/// channels. Use it as `ImageView` or `MutableImageView`, to which an `Image` converts.
template <class Byte>
struct BasicImageView {
  template <class T>
  using Like = std::conditional_t<std::is_const_v<Byte>, const T, T>;

  Byte* data = nullptr;
  ScalarType type = ScalarType::uint8;
  /// Whether the last of two or four channels is straight alpha, by which kernels weight the
  /// colours. A view of an `Image` takes this from it.
  bool has_alpha = false;
  int width = 0;
  int height = 0;
  int channels = 0;
  /// The number of bytes from one row to the next.
  Index pitch = 0;
  /// How many images there are, and the bytes from one to the next.
  Index count = 1;
  Index image_pitch = 0;
  Device device;

  BasicImageView() = default;
  /// A `row_pitch` of 0 means packed rows.
  template <class T>
    requires PixelValue<std::remove_const_t<T>>
  BasicImageView(T* values, int columns, int rows, int channel_count, Device place,
                 Index row_pitch = 0)
      : data(reinterpret_cast<Byte*>(values)),
        type(pixel_type<std::remove_const_t<T>>),
        width(columns),
        height(rows),
        channels(channel_count),
        pitch(row_pitch != 0 ? row_pitch : row_bytes()),
        image_pitch(pitch * rows),
        device(place) {}
  template <PixelValue T>
  BasicImageView(Image<T>& image)
      : BasicImageView(image.values().data(), image.width(), image.height(), image.channels(),
                       image.device()) {
    has_alpha = image.has_alpha();
  }
  template <PixelValue T>
    requires std::is_const_v<Byte>
  BasicImageView(const Image<T>& image)
      : BasicImageView(image.values().data(), image.width(), image.height(), image.channels(),
                       image.device()) {
    has_alpha = image.has_alpha();
  }
  BasicImageView(Like<AnyImage>& image)
      : BasicImageView(std::visit([](auto& held) { return BasicImageView(held); }, image)) {}
  /// A writable view converts to a read-only one.
  template <class Other>
    requires std::is_same_v<const Other, Byte>
  BasicImageView(const BasicImageView<Other>& other)
      : data(other.data),
        type(other.type),
        has_alpha(other.has_alpha),
        width(other.width),
        height(other.height),
        channels(other.channels),
        pitch(other.pitch),
        count(other.count),
        image_pitch(other.image_pitch),
        device(other.device) {}

  TRILUME_HD int row_values() const { return width * channels; }
  TRILUME_HD Index row_bytes() const { return Index{width} * channels * size_of(type); }

  template <class T>
  TRILUME_HD Like<T>* row(int y, Index image = 0) const {
    return reinterpret_cast<Like<T>*>(data + image * image_pitch + y * pitch);
  }

  /// Views the same rectangle of each image. It must lie within them.
  BasicImageView cropped(int x, int y, int columns, int rows) const {
    assert(x >= 0 && y >= 0 && x + columns <= width && y + rows <= height);
    BasicImageView part = *this;
    part.data += y * pitch + Index{x} * channels * size_of(type);
    part.width = columns;
    part.height = rows;
    return part;
  }

  /// Views one tall image as a batch of `images`, which must divide its height.
  BasicImageView split(int images) const {
    assert(count == 1 && images > 0 && height % images == 0);
    BasicImageView batch = *this;
    batch.height /= images;
    batch.count = images;
    batch.image_pitch = pitch * batch.height;
    return batch;
  }
};

using ImageView = BasicImageView<const std::byte>;
using MutableImageView = BasicImageView<std::byte>;

/// Views images that have no gaps in or between them, and whose type is known only at run time.
inline MutableImageView packed_view(std::byte* data, ScalarType type, int width, int height,
                                    int channels, Device device, Index count = 1) {
  MutableImageView view(reinterpret_cast<std::uint8_t*>(data), width, height, channels, device);
  view.type = type;
  view.pitch = view.row_bytes();
  view.image_pitch = view.pitch * height;
  view.count = count;
  return view;
}

/// Allocates an image whose pixels are not initialised. Throws ArgumentError for a type that is not
/// a `PixelValue`, and OutOfMemory.
AnyImage make_image(Context& context, ScalarType type, int width, int height, int channels,
                    bool has_alpha = false);

}  // namespace trilume
