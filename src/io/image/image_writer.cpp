#include "io/image/image_writer.h"

#include <span>

#include "core/require.h"
#include "image/pixels.h"
#include "io/table/npy.h"
#include "io/text/text_rows.h"

namespace trilume {
namespace {

template <class T>
void write_pnm(std::span<const T> values, const ImageShape& shape, int channels, OutputFile& file) {
  file.write(fmt::format("P{}\n{} {}\n{}\n", channels == 1 ? 5 : 6, shape.width, shape.height,
                         std::numeric_limits<T>::max()));
  constexpr std::size_t block_bytes = 1 << 18;
  std::string block;
  for (const T value : values) {
    for (int repeat = 0; repeat < channels / shape.channels; ++repeat) {
      if (sizeof(T) == 2) block += static_cast<char>(value >> 8);
      block += static_cast<char>(value);
    }
    if (block.size() >= block_bytes) file.write(std::exchange(block, {}));
  }
  file.write(block);
}

void require_picture_shape(ImageFormat format, const ImageShape& shape, const OutputFile& file) {
  using enum ImageFormat;
  const auto refuse = [&](std::string_view counts) {
    throw FileError(file.name(), fmt::format("this format holds {}, and the image has {}", counts,
                                             shape.channels));
  };
  if (shape.width == 0 || shape.height == 0 || shape.channels == 0)
    throw FileError(file.name(), "a picture needs at least one pixel");
  if (format == pgm && shape.channels != 1) refuse("1 channel");
  if ((format == jpeg || format == ppm || format == pnm) && shape.channels != 1 &&
      shape.channels != 3)
    refuse("1 or 3 channels");
  if (shape.channels > 4) refuse("1 to 4 channels");
}

template <class T>
void write_picture(ImageFormat format, std::span<const T> values, const ImageShape& shape,
                   const HostMemory& memory, OutputFile& file) {
  require_picture_shape(format, shape, file);
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  if constexpr (std::is_same_v<T, std::int32_t>) {
    write_tiff(bytes, ScalarType::int32, shape, memory, file);
  } else {
    ImageView image(values.data(), shape.width, shape.height, shape.channels, Device::cpu());
    image.has_alpha = shape.has_alpha && shape.channels % 2 == 0;
    if (format == ImageFormat::tiff) return write_tiff(bytes, image.type, shape, memory, file);
    if (format == ImageFormat::exr) return write_exr(image, memory, file);
    if (format == ImageFormat::webp) return write_webp(image, memory, file);
    if (format == ImageFormat::png) return write_png(image, file);
    if (format == ImageFormat::jpeg) return write_jpeg(image, file);
  }
  if constexpr (sizeof(T) <= 2)
    write_pnm(values, shape, format == ImageFormat::ppm ? 3 : shape.channels, file);
}

template <class T>
void save_any_image(Context& context, const Image<T>& image, const std::filesystem::path& path) {
  OutputFile file(path);
  const std::vector<T> downloaded =
      image.device().is_cpu() ? std::vector<T>() : to_host(context, image.values());
  write_pixels(context, downloaded.empty() ? image.values() : host_view(downloaded),
               {image.width(), image.height(), image.channels(), image.has_alpha()}, file);
  file.commit();
}

}  // namespace

std::vector<Index> ImageShape::axes() const {
  if (channels == 1) return {height, width};
  return {height, width, channels};
}

std::optional<ImageFormat> format_of_extension(std::string_view extension) {
  using enum ImageFormat;
  constexpr std::pair<std::string_view, ImageFormat> formats[] = {
      {".png", png},  {".jpg", jpeg},  {".jpeg", jpeg}, {".webp", webp},
      {".tif", tiff}, {".tiff", tiff}, {".exr", exr},   {".pgm", pgm},
      {".ppm", ppm},  {".pnm", pnm},   {".npy", npy},   {".csv", csv}};
  for (const auto& [name, format] : formats) {
    if (name == extension) return format;
  }
  return std::nullopt;
}

ImageFormat named_image_format(const OutputFile& file) {
  if (file.extension().empty() && file.is_stream()) return ImageFormat::png;
  if (const auto format = format_of_extension(file.extension())) return *format;
  throw FileError(file.name(),
                  "the name must end in .png, .jpg, .webp, .tif, .exr, .pgm, .ppm, .npy or .csv");
}

template <class T>
ImageFormat image_format(const OutputFile& file) {
  using enum ImageFormat;
  if constexpr (sizeof(T) > 2) {
    constexpr bool is_float = std::is_floating_point_v<T>;
    if (file.extension().empty() && file.is_stream()) return npy;
    const ImageFormat format = format_of_extension(file.extension()).value_or(png);
    if (holds_floats(file) && (is_float || format != exr)) return format;
    throw FileError(file.name(), fmt::format("the name must end in .npy or .csv, or in {}",
                                             is_float ? ".tif or .exr, to hold float32"
                                                      : ".tif, to hold int32"));
  } else {
    const ImageFormat format = named_image_format(file);
    if (sizeof(T) == 1 || (format != jpeg && format != webp)) return format;
    throw FileError(file.name(),
                    fmt::format("{} cannot hold 16 bits; PNG, TIFF, PGM, PPM and NPY can",
                                format == jpeg ? "JPEG" : "WebP"));
  }
}

template <class T>
void write_pixels(Context& context, View<const T> values, const ImageShape& shape,
                  OutputFile& file) {
  const ImageFormat format = image_format<T>(file);
  const std::span<const T> all(values.data(), values.size());
  if (format == ImageFormat::npy) {
    file.write(npy_header(npy_type<T>(), shape.axes()));
    file.write({reinterpret_cast<const char*>(all.data()), all.size_bytes()});
  } else if (format == ImageFormat::csv) {
    const Index columns = Index{shape.width} * shape.channels;
    const auto append = [&](std::string& text, Index i) {
      append_number(text, all[i]);
      text += (i + 1) % columns == 0 ? '\n' : ',';
    };
    write_rows(context, file, values.size(), append, [](Index) {});
  } else {
    write_picture(format, all, shape, HostMemory(context), file);
  }
}

bool holds_floats(const OutputFile& file) {
  using enum ImageFormat;
  if (file.extension().empty()) return file.is_stream();
  const ImageFormat format = format_of_extension(file.extension()).value_or(png);
  return format == npy || format == csv || format == tiff || format == exr;
}

void require_image_format(const OutputFile& file, ScalarType type) {
  with_pixel_type(type, [&]<class T>(T) { image_format<T>(file); });
}

void write_image(Context& context, const ImageView& image, OutputFile& file) {
  image.device.is_cpu() ? require_valid_image(image, "save_image", "the image")
                        : require_image(context, image, "save_image", "the image");
  require(image.count == 1, "save_image: a file holds one image, not {}", image.count);
  with_pixel_type(image.type, [&]<class T>(T) {
    std::vector<T> values(Index{image.row_values()} * image.height);
    copy_image(context, image,
               {values.data(), image.width, image.height, image.channels, Device::cpu()});
    write_pixels<T>(context, host_view(values),
                    {image.width, image.height, image.channels, image.has_alpha}, file);
  });
}

template ImageFormat image_format<std::uint8_t>(const OutputFile&);
template ImageFormat image_format<std::int32_t>(const OutputFile&);
template ImageFormat image_format<float>(const OutputFile&);
template void write_pixels(Context&, View<const std::uint8_t>, const ImageShape&, OutputFile&);
template void write_pixels(Context&, View<const std::int32_t>, const ImageShape&, OutputFile&);
template void write_pixels(Context&, View<const float>, const ImageShape&, OutputFile&);

void save_image(Context& context, const Image<std::uint8_t>& image,
                const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

void save_image(Context& context, const Image<std::uint16_t>& image,
                const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

void save_image(Context& context, const ImageView& image, const std::filesystem::path& path) {
  OutputFile file(path);
  write_image(context, image, file);
  file.commit();
}

void save_image(Context& context, const Image<std::int32_t>& image,
                const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

void save_image(Context& context, const Image<float>& image, const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

}  // namespace trilume
