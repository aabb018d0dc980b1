#include "io/image_reader.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "io/input_file.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

void require_known_format(std::string_view bytes, const fs::path& name) {
  if (is_png(bytes) || bytes.starts_with("\xFF\xD8")) return;
  throw ParseError(name, 0,
                   bytes.empty() ? "the file is empty" : "this is not a PNG or JPEG picture");
}

DecodedImage turned_upright(const DecodedImage& stored) {
  const int turn = stored.orientation;
  const bool transposed = turn >= 5;
  const bool from_right = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  const bool from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  DecodedImage upright{.width = transposed ? stored.height : stored.width,
                       .height = transposed ? stored.width : stored.height,
                       .channels = stored.channels,
                       .value_bytes = stored.value_bytes};
  upright.allocate();
  const int pixel_bytes = stored.channels * stored.value_bytes;
  // In strips, so that reading down a column stays in the cache.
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

/// A byte twice over is that byte times 257.
DecodedImage widened(const DecodedImage& narrow) {
  DecodedImage wide{narrow.width, narrow.height, narrow.channels, 2, narrow.orientation};
  wide.allocate();
  for (std::size_t i = 0; i < narrow.row_bytes() * narrow.height; ++i) {
    wide.bytes[2 * i] = wide.bytes[2 * i + 1] = narrow.bytes[i];
  }
  return wide;
}

}  // namespace

void require_image_size(const fs::path& name, Index width, Index height) {
  if (width <= max_image_file_side && height <= max_image_file_side &&
      width * height <= max_image_file_pixels) {
    return;
  }
  throw ParseError(name, 0,
                   fmt::format("the picture is {}x{}, and the limit is {} pixels, {} on a side",
                               width, height, max_image_file_pixels, max_image_file_side));
}

std::string read_image_bytes(const fs::path& path) {
  const InputFile file(path);
  require_known_format(file.read_up_to(0, 8), file.name());
  return file.read_up_to(0, file.size());
}

DecodedImage decode_pixels(std::string_view bytes, const fs::path& name, int value_bytes,
                           const ImageLoadOptions& options) {
  require_known_format(bytes, name);
  DecodedImage image =
      is_png(bytes) ? decode_png(bytes, name, value_bytes) : decode_jpeg(bytes, name);
  if (options.apply_orientation && image.orientation != 1) image = turned_upright(image);
  if (image.value_bytes < value_bytes) image = widened(image);
  return image;
}

template <ImageFileValue T>
Image<T> decode_image(Context& context, std::string_view bytes, const fs::path& name,
                      const ImageLoadOptions& options) {
  const DecodedImage decoded = decode_pixels(bytes, name, sizeof(T), options);
  Image<T> image(context, decoded.width, decoded.height, decoded.channels);
  copy(context, {reinterpret_cast<const T*>(decoded.row(0)), image.values().size(), Device::cpu()},
       image.values());
  return image;
}

template <ImageFileValue T>
Image<T> load_image(Context& context, const fs::path& path, const ImageLoadOptions& options) {
  return decode_image<T>(context, read_image_bytes(path), path == "-" ? "standard input" : path,
                         options);
}

template Image<std::uint8_t> decode_image(Context&, std::string_view, const fs::path&,
                                          const ImageLoadOptions&);
template Image<std::uint16_t> decode_image(Context&, std::string_view, const fs::path&,
                                           const ImageLoadOptions&);
template Image<std::uint8_t> load_image(Context&, const fs::path&, const ImageLoadOptions&);
template Image<std::uint16_t> load_image(Context&, const fs::path&, const ImageLoadOptions&);

}  // namespace trilume
