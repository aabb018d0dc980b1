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

template <class T>
void write_picture(ImageFormat format, std::span<const T> values, const ImageShape& shape,
                   OutputFile& file) {
  const auto refuse = [&](std::string_view counts) {
    throw FileError(file.name(), fmt::format("this format holds {}, and the image has {}", counts,
                                             shape.channels));
  };
  if (values.empty()) throw FileError(file.name(), "a picture needs at least one pixel");
  if (format == ImageFormat::png && shape.channels > 4) refuse("1 to 4 channels");
  if (format == ImageFormat::pgm && shape.channels != 1) refuse("1 channel");
  if (format != ImageFormat::png && shape.channels != 1 && shape.channels != 3)
    refuse("1 or 3 channels");
  const ImageView image(values.data(), shape.width, shape.height, shape.channels, Device::cpu());
  if (format == ImageFormat::png) return write_png(image, file);
  if (format == ImageFormat::jpeg) return write_jpeg(image, file);
  write_pnm(values, shape, format == ImageFormat::ppm ? 3 : shape.channels, file);
}

template <class T>
void save_any_image(Context& context, const Image<T>& image, const std::filesystem::path& path) {
  OutputFile file(path);
  const std::vector<T> downloaded =
      image.device().is_cpu() ? std::vector<T>() : to_host(context, image.values());
  write_pixels(context, downloaded.empty() ? image.values() : host_view(downloaded),
               {image.width(), image.height(), image.channels()}, file);
  file.commit();
}

}  // namespace

std::vector<Index> ImageShape::axes() const {
  if (channels == 1) return {height, width};
  return {height, width, channels};
}

ImageFormat named_image_format(const OutputFile& file) {
  using enum ImageFormat;
  constexpr std::pair<std::string_view, ImageFormat> formats[] = {
      {".png", png}, {".jpg", jpeg}, {".jpeg", jpeg}, {".pgm", pgm},
      {".ppm", ppm}, {".pnm", pnm},  {".npy", npy},   {".csv", csv}};
  const std::string extension = file.extension();
  if (extension.empty() && file.is_stream()) return png;
  for (const auto& [name, format] : formats) {
    if (name == extension) return format;
  }
  throw FileError(file.name(), "the name must end in .png, .jpg, .pgm, .ppm, .npy or .csv");
}

template <class T>
ImageFormat image_format(const OutputFile& file) {
  if constexpr (sizeof(T) > 2) {
    const std::string extension = file.extension();
    if (extension == ".npy" || (extension.empty() && file.is_stream())) return ImageFormat::npy;
    if (extension == ".csv") return ImageFormat::csv;
    throw FileError(file.name(), fmt::format("the name must end in .npy or .csv, to hold {}32",
                                             std::is_integral_v<T> ? "int" : "float"));
  } else {
    const ImageFormat format = named_image_format(file);
    if (sizeof(T) == 1 || format != ImageFormat::jpeg) return format;
    throw FileError(file.name(), "JPEG cannot hold 16 bits; PNG, PGM, PPM and NPY can");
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
  } else if constexpr (sizeof(T) <= 2) {
    write_picture(format, all, shape, file);
  }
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
    write_pixels<T>(context, host_view(values), {image.width, image.height, image.channels}, file);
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
