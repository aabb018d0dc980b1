// Reads and writes JPEG with libjpeg, which reports a failure by `longjmp`. No exception may pass
// through it.

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <deque>
#include <exception>
#include <string>
#include <vector>

#include <jpeglib.h>
// This header needs the one above it.
#include <jerror.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/image/image_reader.h"
#include "io/image/image_writer.h"

namespace trilume {
namespace {

/// The DCT blocks of one component. Each row is zeroed when it is first used.
struct Coefficients {
  Coefficients(int width, int height, const HostMemory& memory)
      : blocks{width, height, DCTSIZE2, sizeof(JCOEF)} {
    blocks.allocate(memory);
    rows.reserve(height);
  }

  JBLOCKARRAY rows_from(std::size_t first, std::size_t count) {
    while (rows.size() < first + count) {
      unsigned char* row = blocks.row(static_cast<int>(rows.size()));
      std::fill_n(row, blocks.row_bytes(), 0);
      rows.push_back(reinterpret_cast<JBLOCKROW>(row));
    }
    return &rows[first];
  }

  DecodedImage blocks;
  std::vector<JBLOCKROW> rows;
};

class JpegDecoder {
 public:
  JpegDecoder(std::string_view bytes, const Decoding& how)
      : bytes_(bytes),
        memory_(how.memory),
        name_(how.name),
        image_{.keeps_pixels = how.keeps_pixels} {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  DecodedImage decode() {
    if (setjmp(on_failure_) != 0) std::rethrow_exception(failure_);
    read_header();
    read_rows();
    return std::move(image_);
  }

 private:
  void read_header() {
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    require_image_size(name_, jpeg_.image_width, jpeg_.image_height);
    for (auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<char*>(marker->data), marker->data_length);
      if (!data.starts_with(exif_prefix)) continue;
      image_.orientation = exif_orientation(data);
      break;
    }
  }

  void read_rows() {
    if (jpeg_.out_color_space == JCS_UNKNOWN) fail("its colours are not grey, RGB or CMYK");
    const bool is_cmyk = jpeg_.out_color_space == JCS_CMYK;
    jpeg_.mem->request_virt_barray = on_coefficients;
    jpeg_.mem->access_virt_barray = on_coefficient_rows;
    jpeg_start_decompress(&jpeg_);
    image_.width = static_cast<int>(jpeg_.output_width);
    image_.height = static_cast<int>(jpeg_.output_height);
    image_.channels = is_cmyk ? 3 : jpeg_.output_components;
    image_.allocate(memory_);
    if (is_cmyk) inks_.resize(4 * jpeg_.output_width);
    for (int y = 0; y < image_.height; ++y) {
      unsigned char* row = is_cmyk ? inks_.data() : image_.row(y);
      jpeg_read_scanlines(&jpeg_, &row, 1);
      if (is_cmyk) convert_inks(image_.row(y));
    }
    jpeg_finish_decompress(&jpeg_);
  }

  /// libjpeg needs all the coefficients of a picture that has several scans, as a progressive one
  /// does. We hold them for it, so that they are counted, and lie in huge pages.
  static jvirt_barray_ptr on_coefficients(j_common_ptr jpeg, int /*pool*/, boolean /*is_zeroed*/,
                                          JDIMENSION width, JDIMENSION height,
                                          JDIMENSION /*most*/) {
    JpegDecoder& decoder = self(jpeg);
    try {
      return reinterpret_cast<jvirt_barray_ptr>(&decoder.coefficients_.emplace_back(
          static_cast<int>(width), static_cast<int>(height), decoder.memory_));
    } catch (...) {
      decoder.failure_ = std::current_exception();
    }
    std::longjmp(decoder.on_failure_, 1);
  }

  static JBLOCKARRAY on_coefficient_rows(j_common_ptr jpeg, jvirt_barray_ptr array,
                                         JDIMENSION first, JDIMENSION count,
                                         boolean /*is_written*/) {
    auto& coefficients = *reinterpret_cast<Coefficients*>(array);
    if (first + count > static_cast<JDIMENSION>(coefficients.blocks.height))
      self(jpeg).fail("a scan goes past the picture");
    return coefficients.rows_from(first, count);
  }

  void convert_inks(unsigned char* rgb) const {
    // Adobe's files hold the light that each ink lets through, and others the amount of ink.
    const auto light = [&](int i) { return jpeg_.saw_Adobe_marker ? inks_[i] : 255 - inks_[i]; };
    for (int x = 0; x < image_.width; ++x) {
      for (int c = 0; c < 3; ++c)
        rgb[3 * x + c] = (light(4 * x + c) * light(4 * x + 3) + 127) / 255;
    }
  }

  /// After most warnings, libjpeg makes up the pixels that it cannot decode.
  bool is_harmless_warning() const {
    const int code = errors_.msg_code;
    if (code != JWRN_EXTRANEOUS_DATA) return code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
    // Bytes left over from a scan mean that it was misread, unless they are a camera's padding.
    const unsigned char* end = jpeg_.src->next_input_byte;
    const Index offset = reinterpret_cast<const char*>(end) - bytes_.data();
    const Index count = errors_.msg_parm.i[0];
    return jpeg_.input_scan_number == 0 ||
           (count <= offset && std::count(end - count, end, 0) == count);
  }

  [[noreturn]] void fail(const char* cause) {
    failure_ = std::make_exception_ptr(
        ParseError(name_, 0, "cannot decode the JPEG: " + printable(cause)));
    std::longjmp(on_failure_, 1);
  }

  static JpegDecoder& self(j_common_ptr jpeg) {
    return *static_cast<JpegDecoder*>(jpeg->client_data);
  }

  static void on_error(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    jpeg->err->format_message(jpeg, message.data());
    self(jpeg).fail(jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file is cut short"
                                                         : message.data());
  }

  static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && !self(jpeg).is_harmless_warning()) on_error(jpeg);
  }

  /// Each scan is a pass over the whole picture, however few its bytes. Encoders write about ten.
  static void on_progress(j_common_ptr jpeg) {
    if (self(jpeg).jpeg_.input_scan_number > 500) self(jpeg).fail("it has more than 500 scans");
  }

  std::string_view bytes_;
  const HostMemory& memory_;
  const std::filesystem::path& name_;
  DecodedImage image_;
  std::deque<Coefficients> coefficients_;
  std::vector<unsigned char> inks_;
  std::exception_ptr failure_;
  std::jmp_buf on_failure_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = on_progress};
  jpeg_decompress_struct jpeg_{};
};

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

DecodedImage decode_jpeg(std::string_view bytes, const Decoding& how) {
  return JpegDecoder(bytes, how).decode();
}

void write_jpeg(const ImageView& image, OutputFile& file) { JpegEncoder(file).encode(image); }

}  // namespace trilume
