#include <array>
#include <csetjmp>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <jpeglib.h>

#include "trilume/core/error.h"

#include "io/image/image_writer.h"

namespace trilume {
namespace {

/// libjpeg reports a failure by `longjmp`, and no exception may pass through it.
class JpegEncoder {
 public:
  explicit JpegEncoder(OutputFile& file) : file_(file) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = [](j_common_ptr, int) {};
  }
  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;
  ~JpegEncoder() { jpeg_destroy_compress(&jpeg_); }

  void encode(const ImageView& image) {
    if (setjmp(on_failure_) != 0) std::rethrow_exception(failure_);
    write_rows(image);
    write_block(block_.size() - destination_.free_in_buffer);
  }

 private:
  void write_rows(const ImageView& image) {
    constexpr int quality = 95;
    jpeg_create_compress(&jpeg_);
    jpeg_.dest = &destination_;
    jpeg_.image_width = image.width;
    jpeg_.image_height = image.height;
    jpeg_.input_components = image.channels;
    jpeg_.in_color_space = image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    // Colour is kept at full resolution, with no chroma subsampling (4:4:4).
    jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&jpeg_, TRUE);
    for (int y = 0; y < image.height; ++y) {
      auto* row = const_cast<unsigned char*>(image.row<unsigned char>(y));
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_compress(&jpeg_);
  }

  void write_block(std::size_t bytes) {
    file_.write({reinterpret_cast<const char*>(block_.data()), bytes});
    destination_.next_output_byte = block_.data();
    destination_.free_in_buffer = block_.size();
  }

  static boolean on_full_block(j_compress_ptr jpeg) {
    auto& self = *static_cast<JpegEncoder*>(jpeg->client_data);
    try {
      self.write_block(self.block_.size());
      return TRUE;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    std::longjmp(self.on_failure_, 1);
  }

  static void on_error(j_common_ptr jpeg) {
    auto& self = *static_cast<JpegEncoder*>(jpeg->client_data);
    std::array<char, JMSG_LENGTH_MAX> message{};
    jpeg->err->format_message(jpeg, message.data());
    self.failure_ = std::make_exception_ptr(
        FileError(self.file_.name(), std::string("cannot encode the JPEG: ") + message.data()));
    std::longjmp(self.on_failure_, 1);
  }

  OutputFile& file_;
  std::vector<unsigned char> block_ = std::vector<unsigned char>(1 << 18);
  std::exception_ptr failure_;
  std::jmp_buf on_failure_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{block_.data(), block_.size(), [](j_compress_ptr) {},
                                    on_full_block, [](j_compress_ptr) {}};
  jpeg_compress_struct jpeg_{};
};

}  // namespace

void write_jpeg(const ImageView& image, OutputFile& file) { JpegEncoder(file).encode(image); }

}  // namespace trilume
