#include "io/image_writer.h"

#include <span>

#include "trilume/io/image_file.h"

#include "core/require.h"
#include "io/npy.h"
#include "io/png_writer.h"
#include "io/text_rows.h"

namespace trilume {
namespace {

template <class T>
void write_csv(Context& context, std::span<const T> values, Index columns, OutputFile& file) {
  const auto format = [&](std::string& text, Index i) {
    append_number(text, values[i]);
    text += (i + 1) % columns == 0 ? '\n' : ',';
  };
  write_rows(context, file, std::ssize(values), format, [](Index) {});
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

template <class T>
ImageFormat image_format(const OutputFile& file) {
  constexpr bool is_bytes = sizeof(T) == 1;
  const std::string extension = file.extension();
  if (extension.empty() && file.is_stream()) return is_bytes ? ImageFormat::png : ImageFormat::npy;
  if (extension == ".png" && is_bytes) return ImageFormat::png;
  if (extension == ".npy") return ImageFormat::npy;
  if (extension == ".csv") return ImageFormat::csv;
  throw FileError(file.name(),
                  fmt::format("the name must end in {}.npy or .csv", is_bytes ? ".png, " : ""));
}

template <class T>
void write_pixels(Context& context, View<const T> values, const ImageShape& shape,
                  OutputFile& file) {
  const ImageFormat format = image_format<T>(file);
  const std::span<const T> all(values.data(), values.size());
  if (format == ImageFormat::npy) {
    file.write(npy_header(npy_type<T>(), shape.axes()));
    file.write({reinterpret_cast<const char*>(all.data()), all.size_bytes()});
  }
  if (format == ImageFormat::csv)
    write_csv(context, all, Index{shape.width} * shape.channels, file);
  if constexpr (sizeof(T) == 1) {
    if (format == ImageFormat::png) write_png(all, shape.width, shape.channels, file);
  }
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

void save_image(Context& context, const Image<std::int32_t>& image,
                const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

void save_image(Context& context, const Image<float>& image, const std::filesystem::path& path) {
  save_any_image(context, image, path);
}

}  // namespace trilume
