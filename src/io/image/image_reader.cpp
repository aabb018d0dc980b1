#include "io/image/image_reader.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "image/pixels.h"
#include "io/image/npy_images.h"
#include "io/table/npy.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

bool is_pnm(std::string_view bytes) {
  return bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '6' &&
         std::string_view(" \t\r\n#").find(bytes[2]) != std::string_view::npos;
}

void require_known_format(std::string_view bytes, const fs::path& name,
                          std::string_view otherwise = "") {
  if (is_picture(bytes)) return;
  if (bytes.empty()) throw ParseError(name, 0, "the file is empty");
  if (bytes.starts_with(npy_magic))
    throw ParseError(name, 0, "this is an NPY array, which is read only in its own type");
  throw ParseError(name, 0,
                   fmt::format("this is not a PNG, JPEG, PGM or PPM picture{}", otherwise));
}

AnyImage load_any(Context& context, const InputFile& file, const ImageLoadOptions& options) {
  const DecodedImage decoded =
      decode_any_pixels(HostMemory(context), file, options,
                        [&](const std::string& message) { context.warn(message); });
  const ImageView view = decoded.view();
  AnyImage image = on_behalf_of(file.name(), [&] {
    return make_image(context, view.type, view.width, view.height, view.channels, view.has_alpha);
  });
  copy_image(context, view, image);
  return image;
}

DecodedImage with_orientation_applied(const HostMemory& memory, const DecodedImage& stored) {
  const int turn = stored.orientation;
  const bool transposed = turn >= 5;
  const bool from_right = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  const bool from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  DecodedImage upright{.width = transposed ? stored.height : stored.width,
                       .height = transposed ? stored.width : stored.height,
                       .channels = stored.channels,
                       .value_bytes = stored.value_bytes};
  upright.allocate(memory);
  const int pixel_bytes = stored.channels * stored.value_bytes;
  // The copy goes in strips, so that reading down a column stays in the cache.
  constexpr int strip = 64;
  for (int left = 0; left < upright.width; left += strip) {
    for (int y = 0; y < upright.height; ++y) {
      for (int x = left; x < std::min(left + strip, upright.width); ++x) {
        const int column = transposed ? y : x;
        const int row = transposed ? x : y;
        std::memcpy(upright.row(y) + x * pixel_bytes,
                    stored.row(from_bottom ? stored.height - 1 - row : row) +
                        (from_right ? stored.width - 1 - column : column) * pixel_bytes,
                    pixel_bytes);
      }
    }
  }
  return upright;
}

/// Scales 8-bit values to 16 bits by repeating each byte, which multiplies it by 257.
DecodedImage to_16_bits(const HostMemory& memory, const DecodedImage& narrow) {
  DecodedImage wide{narrow.width, narrow.height, narrow.channels, 2, narrow.orientation};
  wide.allocate(memory);
  for (std::size_t i = 0; i < narrow.row_bytes() * narrow.height; ++i) {
    wide.bytes[2 * i] = wide.bytes[2 * i + 1] = narrow.bytes[i];
  }
  return wide;
}

DecodedImage decode_as_stored(std::string_view bytes, const Decoding& how) {
  require_known_format(bytes, how.name);
  return is_png(bytes)    ? decode_png(bytes, how)
         : is_jpeg(bytes) ? decode_jpeg(bytes, how)
                          : decode_pnm(bytes, how);
}

}  // namespace

void DecodedImage::allocate(const HostMemory& memory) {
  const std::size_t size = row_bytes() * (keeps_pixels ? height : 1);
  room = memory.reserve(size);
  bytes = std::make_unique_for_overwrite<unsigned char[]>(size);
}

ImageView DecodedImage::view() const {
  const ScalarType type = value_bytes == 1   ? ScalarType::uint8
                          : value_bytes == 2 ? ScalarType::uint16
                                             : ScalarType::float32;
  ImageView pixels = packed_view(reinterpret_cast<std::byte*>(bytes.get()), type, width, height,
                                 channels, Device::cpu());
  pixels.has_alpha = has_alpha;
  return pixels;
}

bool is_picture(std::string_view start) { return is_png(start) || is_jpeg(start) || is_pnm(start); }

void require_image_size(const fs::path& name, Index width, Index height) {
  if (width <= max_image_file_side && height <= max_image_file_side &&
      width * height <= max_image_file_pixels) {
    return;
  }
  throw ParseError(name, 0,
                   fmt::format("the picture is {}x{}, and the limit is {} pixels, {} on a side",
                               width, height, max_image_file_pixels, max_image_file_side));
}

EncodedImage read_image_bytes(const HostMemory& memory, const InputFile& file) {
  require_known_format(file.read_up_to(0, 8), file.name());
  return on_behalf_of(file.name(), [&] {
    return EncodedImage{memory.reserve(file.size()), file.read_up_to(0, file.size())};
  });
}

void check_picture(const HostMemory& memory, std::string_view bytes, const fs::path& name) {
  on_behalf_of(name, [&] {
    decode_as_stored(bytes, {.memory = memory, .name = name, .keeps_pixels = false});
  });
}

DecodedImage decode_pixels(const HostMemory& memory, std::string_view bytes, const fs::path& name,
                           int value_bytes, const ImageLoadOptions& options) {
  return on_behalf_of(name, [&] {
    DecodedImage image = decode_as_stored(bytes, {memory, name, value_bytes});
    if (options.apply_orientation && image.orientation != 1)
      image = with_orientation_applied(memory, image);
    if (image.value_bytes < value_bytes) image = to_16_bits(memory, image);
    image.has_alpha = image.channels % 2 == 0;
    return image;
  });
}

DecodedImage decode_any_pixels(const HostMemory& memory, const InputFile& file,
                               const ImageLoadOptions& options, const WarningCallback& warn) {
  if (is_npy(file)) return NpyImages(file, NpyImages::Holds::one, warn).read(memory, 0);
  require_known_format(file.read_up_to(0, 8), file.name(), ", or an NPY array");
  return decode_pixels(memory, read_image_bytes(memory, file).bytes, file.name(), 0, options);
}

AnyImage load_any_image(Context& context, const fs::path& path, const ImageLoadOptions& options) {
  return load_any(context, InputFile(path), options);
}

AnyImage decode_any_image(Context& context, std::string_view bytes, const fs::path& name,
                          const ImageLoadOptions& options) {
  return load_any(context, InputFile(name, std::string(bytes)), options);
}

template <ImageFileValue T>
Image<T> decode_image(Context& context, std::string_view bytes, const fs::path& name,
                      const ImageLoadOptions& options) {
  const DecodedImage decoded = decode_pixels(HostMemory(context), bytes, name, sizeof(T), options);
  Image<T> image = on_behalf_of(name, [&] {
    return Image<T>(context, decoded.width, decoded.height, decoded.channels, decoded.has_alpha);
  });
  copy(context, {reinterpret_cast<const T*>(decoded.row(0)), image.values().size(), Device::cpu()},
       image.values());
  return image;
}

template <ImageFileValue T>
Image<T> load_image(Context& context, const fs::path& path, const ImageLoadOptions& options) {
  const InputFile file(path);
  return decode_image<T>(context, read_image_bytes(HostMemory(context), file).bytes, file.name(),
                         options);
}

template Image<std::uint8_t> decode_image(Context&, std::string_view, const fs::path&,
                                          const ImageLoadOptions&);
template Image<std::uint16_t> decode_image(Context&, std::string_view, const fs::path&,
                                           const ImageLoadOptions&);
template Image<std::uint8_t> load_image(Context&, const fs::path&, const ImageLoadOptions&);
template Image<std::uint16_t> load_image(Context&, const fs::path&, const ImageLoadOptions&);

}  // namespace trilume
