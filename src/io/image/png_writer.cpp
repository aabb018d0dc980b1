#include <array>
#include <exception>
#include <string>

#include <png.h>
#include <zlib.h>

#include "trilume/core/error.h"

#include "io/image/image_writer.h"

namespace trilume {
namespace {

/// libpng reports a failure by `longjmp`, and no exception may pass through it.
class PngEncoder {
 public:
  explicit PngEncoder(OutputFile& file)
      : file_(file),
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
      self.file_.write({reinterpret_cast<const char*>(bytes), count});
      return;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& self = *static_cast<PngEncoder*>(png_get_error_ptr(png));
    self.failure_ = std::make_exception_ptr(
        FileError(self.file_.name(), std::string("cannot encode the PNG: ") + message));
    png_longjmp(png, 1);
  }

  OutputFile& file_;
  std::exception_ptr failure_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

void write_png(const ImageView& image, OutputFile& file) { PngEncoder(file).encode(image); }

}  // namespace trilume
