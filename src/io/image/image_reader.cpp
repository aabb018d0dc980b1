#include "io/image/image_reader.h"

#include <array>

#include <fmt/format.h>
#include <sys/mman.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "image/pixels.h"
#include "io/image/npy_images.h"
#include "io/image/pixel_conversion.h"
#include "io/table/npy.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

PictureFormat require_known_format(std::string_view bytes, const fs::path& name,
                                   std::string_view otherwise = "") {
  if (const auto format = picture_format(bytes)) return *format;
  if (bytes.empty()) throw ParseError(name, 0, "the file is empty");
  if (bytes.starts_with(npy_magic))
    throw ParseError(name, 0, "this is an NPY array, which is read only in its own type");
  if (const std::string_view unread = unread_picture_format(bytes); !unread.empty()) {
    throw ParseError(
        name, 0,
        fmt::format("this picture's format is {}, which is not read; convert it to PNG", unread));
  }
  throw ParseError(name, 0,
                   fmt::format("this is not a {} picture{}", picture_format_names, otherwise));
}

WarningCallback warnings_to(const Context& context) {
  return [&context](const std::string& message) { context.warn(message); };
}

AnyImage load_any(Context& context, const InputFile& file, const ImageLoadOptions& options,
                  bool as_srgb = false) {
  const DecodedImage decoded =
      decode_any_pixels(HostMemory(context), file, options, warnings_to(context), as_srgb);
  const ImageView view = decoded.view();
  AnyImage image = on_behalf_of(file.name(), [&] {
    return make_image(context, view.type, view.width, view.height, view.channels, view.has_alpha);
  });
  copy_image(context, view, image);
  return image;
}

DecodedImage decode_as_stored(std::string_view bytes, const Decoding& how) {
  // These are in the order of `PictureFormat`.
  constexpr std::array decoders{decode_png, decode_jpeg, decode_pnm, decode_webp, decode_tiff,
                                decode_bmp, decode_exr,  decode_hdr, decode_tga};
  return decoders[static_cast<std::size_t>(require_known_format(bytes, how.name))](bytes, how);
}

/// Touching fresh pages of the usual size takes a good part of the time of a large picture.
void ask_for_huge_pages(unsigned char* bytes, std::size_t size) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  void* start = bytes;
  if (std::align(huge_page_bytes, huge_page_bytes, start, size) != nullptr)
    madvise(start, size - size % huge_page_bytes, MADV_HUGEPAGE);
}

}  // namespace

void DecodedImage::allocate(const HostMemory& memory) {
  const std::size_t size = row_bytes() * (keeps_pixels ? height : 1);
  room = memory.reserve(size);
  bytes = std::make_unique_for_overwrite<unsigned char[]>(size);
  ask_for_huge_pages(bytes.get(), size);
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

void Decoding::fail(const std::string& cause) const { throw ParseError(name, 0, cause); }

void Decoding::warn(std::string_view cause) const {
  if (on_warning) on_warning(at_line(name, 0, cause));
}

DecodedImage Decoding::allocate(Index width, Index height, int channels, int bytes_each) const {
  if (width <= 0 || height <= 0) fail(fmt::format("the picture is {}x{}", width, height));
  require_image_size(name, width, height);
  DecodedImage image{.width = static_cast<int>(width),
                     .height = static_cast<int>(height),
                     .channels = channels,
                     .value_bytes = bytes_each,
                     .has_alpha = channels % 2 == 0};
  image.allocate(memory);
  return image;
}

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
  require_known_format(file.read_up_to(0, picture_signature_bytes), file.name());
  return on_behalf_of(file.name(), [&] {
    return EncodedImage{memory.reserve(file.size()), file.read_up_to(0, file.size())};
  });
}

void check_picture(const HostMemory& memory, std::string_view bytes, const fs::path& name) {
  on_behalf_of(name, [&] {
    decode_as_stored(bytes, {.memory = memory, .name = name, .keeps_pixels = false});
  });
}

DecodedImage decode_pixels(std::string_view bytes, const Decoding& how) {
  return on_behalf_of(how.name, [&] { return as_asked(decode_as_stored(bytes, how), how); });
}

DecodedImage decode_pixels(const HostMemory& memory, std::string_view bytes, const fs::path& name,
                           int value_bytes, const ImageLoadOptions& options, bool holds_color) {
  return decode_pixels(bytes, {.memory = memory,
                               .name = name,
                               .value_bytes = value_bytes,
                               .applies_orientation = options.apply_orientation || is_tiff(bytes),
                               .holds_color = holds_color});
}

DecodedImage decode_any_pixels(const HostMemory& memory, const InputFile& file,
                               const ImageLoadOptions& options, const WarningCallback& warn,
                               bool as_srgb) {
  if (is_npy(file)) return NpyImages(file, NpyImages::Holds::one, warn).read(memory, 0);
  const PictureFormat format = require_known_format(file.read_up_to(0, picture_signature_bytes),
                                                    file.name(), ", or an NPY array");
  Decoding how{.memory = memory,
               .name = file.name(),
               .applies_orientation = options.apply_orientation,
               .on_warning = warn};
  DecodedImage image = decode_pixels(read_image_bytes(memory, file).bytes, how);
  const bool is_light = format == PictureFormat::exr || format == PictureFormat::hdr;
  if (!as_srgb || !is_light || (image.channels < 3 && !image.is_premultiplied)) return image;
  how.value_bytes = 1;
  return on_behalf_of(file.name(), [&] { return as_asked(std::move(image), how); });
}

AnyImage load_image_as_srgb(Context& context, const fs::path& path) {
  return load_any(context, InputFile(path), {}, /*as_srgb=*/true);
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
  const HostMemory memory(context);
  const DecodedImage decoded =
      decode_pixels(bytes, {.memory = memory,
                            .name = name,
                            .value_bytes = sizeof(T),
                            .applies_orientation = options.apply_orientation,
                            .on_warning = warnings_to(context)});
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
