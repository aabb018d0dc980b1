// Reads and writes PNG with libpng, which reports a failure by `longjmp`. No exception may pass
// through it.

#include <array>
#include <bit>
#include <exception>
#include <string>

#include <png.h>
#include <zlib.h>

#include "trilume/core/error.h"

#include "core/function_ref.h"
#include "core/text.h"
#include "io/image/image_reader.h"
#include "io/image/image_writer.h"
#include "io/image/png_direct.h"

namespace trilume {
namespace {

/// Finds the orientation in the eXIf chunk, which may lie before or after the image data.
int png_orientation(std::string_view bytes) {
  bytes.remove_prefix(png_signature.size());
  for (auto chunk = take_png_chunk(bytes); chunk && chunk->type != "IEND";
       chunk = take_png_chunk(bytes)) {
    if (chunk->type == "eXIf") return exif_orientation(chunk->data);
  }
  return 1;
}

class PngDecoder {
 public:
  PngDecoder(std::string_view bytes, const Decoding& how)
      : unread_(bytes),
        memory_(how.memory),
        name_(how.name),
        image_{.value_bytes = how.value_bytes, .keeps_pixels = how.keeps_pixels},
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  DecodedImage decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
    read_header();
    read_rows();
    return std::move(image_);
  }

 private:
  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours have a clearer message
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // Passes over every chunk that the pixels do not need.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    require_image_size(name_, png_get_image_width(png_, info_), png_get_image_height(png_, info_));
  }

  void read_rows() {
    static_assert(std::endian::native == std::endian::little);
    png_set_expand(png_);
    if (png_get_bit_depth(png_, info_) < 16) {
      image_.value_bytes = 1;
    } else if (image_.value_bytes == 1) {
      png_set_scale_16(png_);
    } else {
      image_.value_bytes = 2;
      png_set_swap(png_);
    }
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    image_.width = static_cast<int>(png_get_image_width(png_, info_));
    image_.height = static_cast<int>(png_get_image_height(png_, info_));
    image_.channels = png_get_channels(png_, info_);
    image_.has_alpha = image_.channels % 2 == 0;
    image_.allocate(memory_);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < image_.height; ++y) png_read_row(png_, image_.row(y), nullptr);
    }
    png_read_end(png_, nullptr);
  }

  static void on_read(png_structp png, png_bytep bytes, std::size_t count) {
    std::string_view& unread = static_cast<PngDecoder*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "the file is cut short");
    unread.copy(reinterpret_cast<char*>(bytes), count);
    unread.remove_prefix(count);
  }

  /// libpng only warns of an error that it meets after the last row, such as a wrong checksum.
  static void on_warning(png_structp png, png_const_charp message) {
    const std::string_view text = message;
    if (text.starts_with("IDAT: ") && !text.ends_with("data")) on_error(png, message);
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    self.failure_ = std::make_exception_ptr(
        ParseError(self.name_, 0, "cannot decode the PNG: " + printable(message)));
    png_longjmp(png, 1);
  }

  std::string_view unread_;
  const HostMemory& memory_;
  const std::filesystem::path& name_;
  DecodedImage image_;
  std::exception_ptr failure_;
  png_structp png_;
  png_infop info_;
};

class PngEncoder {
 public:
  PngEncoder(const std::filesystem::path& name, FunctionRef<void(std::string_view)> write)
      : name_(name),
        write_(write),
        png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                     [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngEncoder(const PngEncoder&) = delete;
  PngEncoder& operator=(const PngEncoder&) = delete;
  ~PngEncoder() { png_destroy_write_struct(&png_, &info_); }

  void encode(const ImageView& image) {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
    write_rows(image);
  }

 private:
  void write_rows(const ImageView& image) {
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGBA};
    const bool is_wide = image.type == ScalarType::uint16;
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_write_fn(png_, this, on_bytes, [](png_structp) {});
    png_set_compression_buffer_size(png_, 1 << 18);
    // These settings are several times faster than the defaults, and make the files of rendered
    // pictures only a little larger.
    png_set_filter(png_, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png_, Z_RLE);
    png_set_IHDR(png_, info_, image.width, image.height, is_wide ? 16 : 8,
                 types[image.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (!is_wide) png_set_sRGB(png_, info_, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png_, info_);
    if (is_wide) png_set_swap(png_);
    for (int y = 0; y < image.height; ++y) png_write_row(png_, image.row<unsigned char>(y));
    png_write_end(png_, nullptr);
  }

  static void on_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    auto& self = *static_cast<PngEncoder*>(png_get_io_ptr(png));
    try {
      self.write_({reinterpret_cast<const char*>(bytes), count});
      return;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngEncoder*>(png_get_error_ptr(png));
    self.failure_ = std::make_exception_ptr(
        FileError(self.name_, std::string("cannot encode the PNG: ") + message));
    png_longjmp(png, 1);
  }

  const std::filesystem::path& name_;
  FunctionRef<void(std::string_view)> write_;
  std::exception_ptr failure_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

DecodedImage decode_png(std::string_view bytes, const Decoding& how) {
  std::optional<DecodedImage> direct =
      how.keeps_pixels ? decode_png_directly(bytes, how) : std::nullopt;
  DecodedImage image = direct ? std::move(*direct) : PngDecoder(bytes, how).decode();
  image.orientation = png_orientation(bytes);
  return image;
}

void write_png(const ImageView& image, OutputFile& file) {
  const auto write = [&](std::string_view bytes) { file.write(bytes); };
  PngEncoder(file.name(), write).encode(image);
}

std::string encode_png(const ImageView& image, const std::filesystem::path& name) {
  std::string encoded;
  const auto append = [&](std::string_view bytes) { encoded += bytes; };
  PngEncoder(name, append).encode(image);
  return encoded;
}

}  // namespace trilume
