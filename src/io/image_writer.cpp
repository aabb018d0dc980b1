#include "io/image_writer.h"

#include <bit>
#include <span>

#include "trilume/io/image_file.h"

#include "core/require.h"
#include "io/png_writer.h"
#include "io/text_rows.h"

namespace trilume {
namespace {

template <class T>
void write_npy(const Image<T>& image, std::span<const T> values, OutputFile& file) {
  static_assert(std::endian::native == std::endian::little);
  const std::string_view type = sizeof(T) == 1 ? "|u1" : std::is_integral_v<T> ? "<i4" : "<f4";
  std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", type, image.height(),
      image.width(), image.channels() == 1 ? "" : fmt::format(", {}", image.channels()));
  // The magic word, version 1.0 and the header's length; then the data starts at a multiple of 64.
  constexpr std::string_view start{"\x93NUMPY\x01\x00\x76\x00", 10};
  header.resize(128 - start.size() - 1, ' ');
  file.write(std::string(start) + header + '\n');
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <class T>
void write_csv(Context& context, const Image<T>& image, std::span<const T> values,
               OutputFile& file) {
  const Index columns = Index{image.width()} * image.channels();
  const auto format = [&](std::string& text, Index i) {
    append_number(text, values[i]);
    text += (i + 1) % columns == 0 ? '\n' : ',';
  };
  write_rows(context, file, std::ssize(values), format, [](Index) {});
}

template <class T>
void save_any_image(Context& context, const Image<T>& image, const std::filesystem::path& path) {
  OutputFile file(path);
  write_image(context, image, file);
  file.commit();
}

}  // namespace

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
void write_image(Context& context, const Image<T>& image, OutputFile& file) {
  const ImageFormat format = image_format<T>(file);
  const std::vector<T> downloaded =
      image.device().is_cpu() ? std::vector<T>() : to_host(context, image.values());
  const std::span<const T> values(downloaded.empty() ? image.values().data() : downloaded.data(),
                                  image.values().size());
  if (format == ImageFormat::npy) write_npy(image, values, file);
  if (format == ImageFormat::csv) write_csv(context, image, values, file);
  if constexpr (sizeof(T) == 1) {
    if (format == ImageFormat::png) write_png(values, image.width(), image.channels(), file);
  }
}

template ImageFormat image_format<std::uint8_t>(const OutputFile&);
template ImageFormat image_format<std::int32_t>(const OutputFile&);
template ImageFormat image_format<float>(const OutputFile&);
template void write_image(Context&, const Image<std::uint8_t>&, OutputFile&);
template void write_image(Context&, const Image<std::int32_t>&, OutputFile&);
template void write_image(Context&, const Image<float>&, OutputFile&);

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
