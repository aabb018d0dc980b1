#include "io/image/tiff_samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <Imath/half.h>
#include <fmt/format.h>

#include "io/image/pixel_conversion.h"

namespace trilume {
namespace {

/// Returns whether float32 holds every integer among them exactly.
template <class T>
bool convert_to_floats(const unsigned char* stored, Index count, float* floats) {
  bool is_exact = true;
  for (Index i = 0; i < count; ++i) {
    T value;
    std::memcpy(static_cast<void*>(&value), stored + i * sizeof(T), sizeof(T));
    floats[i] = static_cast<float>(value);
    if constexpr (std::is_integral_v<T>)
      is_exact &= static_cast<long double>(floats[i]) == static_cast<long double>(value);
  }
  return is_exact;
}

using FloatConverter = bool (*)(const unsigned char*, Index, float*);

/// Returns null for a type that is not read.
FloatConverter float_converter(const TiffSamples& samples) {
  struct Entry {
    int format;
    int bits;
    FloatConverter convert;
  };
  constexpr Entry entries[] = {{SAMPLEFORMAT_IEEEFP, 16, convert_to_floats<Imath::half>},
                               {SAMPLEFORMAT_IEEEFP, 32, convert_to_floats<float>},
                               {SAMPLEFORMAT_IEEEFP, 64, convert_to_floats<double>},
                               {SAMPLEFORMAT_INT, 8, convert_to_floats<std::int8_t>},
                               {SAMPLEFORMAT_INT, 16, convert_to_floats<std::int16_t>},
                               {SAMPLEFORMAT_INT, 32, convert_to_floats<std::int32_t>},
                               {SAMPLEFORMAT_INT, 64, convert_to_floats<std::int64_t>},
                               {SAMPLEFORMAT_UINT, 32, convert_to_floats<std::uint32_t>},
                               {SAMPLEFORMAT_UINT, 64, convert_to_floats<std::uint64_t>}};
  for (const auto& [format, bits, convert] : entries) {
    if (format == samples.format && bits == samples.bits) return convert;
  }
  return nullptr;
}

/// Reads a page a block at a time. A block is a strip or a tile, of all samples or of one plane.
class TiffBlockReader {
 public:
  TiffBlockReader(TiffFile& file, const TiffSamples& samples, const Decoding& how)
      : file_(file),
        samples_(samples),
        how_(how),
        to_floats_(float_converter(samples)),
        is_tiled_(TIFFIsTiled(file.get()) != 0),
        planes_(file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE
                    ? samples.per_pixel
                    : 1) {
    std::tie(block_width_, block_height_) = tiff_block_size(file, how);
    block_row_bytes_ = (Index{block_width_} * samples.per_pixel / planes_ * samples.bits + 7) / 8;
  }

  DecodedImage read() {
    const int value_bytes = to_floats_ != nullptr ? 4 : samples_.bits > 8 ? 2 : 1;
    image_ = how_.allocate(file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                           file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), samples_.per_pixel,
                           value_bytes);
    is_verbatim_ = samples_.bits == 8 * value_bytes && (value_bytes < 4 || samples_.is_float());
    if (is_tiled_ || planes_ > 1 || !is_verbatim_) {
      block_ = {block_width_, block_height_, samples_.per_pixel / planes_, (samples_.bits + 7) / 8};
      block_.allocate(how_.memory);
      row_ = how_.allocate(block_width_, 1, 1, value_bytes);
    }
    std::uint32_t number = 0;
    for (int plane = 0; plane < planes_; ++plane) {
      for (int top = 0; top < image_.height; top += block_height_) {
        for (int left = 0; left < image_.width; left += block_width_)
          read_block(number++, plane, top, left);
      }
    }
    if (!is_exact_) how_.warn("some of its integers are too large for float32, and are rounded");
    return std::move(image_);
  }

 private:
  void read_block(std::uint32_t number, int plane, int top, int left) {
    const int rows = std::min(block_height_, image_.height - top);
    const int columns = std::min(block_width_, image_.width - left);
    unsigned char* stored = block_.bytes ? block_.row(0) : image_.row(top);
    const Index size = block_row_bytes_ * (is_tiled_ ? block_height_ : rows);
    if (TIFFGetStrileOffset(file_.get(), number) == 0)
      how_.fail(fmt::format("the TIFF lacks its {} {}", is_tiled_ ? "tile" : "strip", number));
    const auto decode = is_tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    if (decode(file_.get(), number, stored, size) != size || file_.has_failed())
      fail_in_tiff(file_, how_);
    for (int y = 0; block_.bytes && y < rows; ++y) {
      unsigned char* pixels = image_.row(top + y) + left * image_.channels * image_.value_bytes;
      const unsigned char* row = stored + y * block_row_bytes_;
      planes_ == 1 ? unpack(row, Index{columns} * image_.channels, pixels)
                   : scatter(row, columns, plane, pixels);
    }
  }

  void unpack(const unsigned char* stored, Index count, unsigned char* values) {
    if (is_verbatim_) {
      std::copy_n(stored, count * image_.value_bytes, values);
    } else if (to_floats_ != nullptr) {
      is_exact_ &= to_floats_(stored, count, reinterpret_cast<float*>(values));
    } else if (image_.value_bytes == 1) {
      unpack_bits(stored, samples_.bits, count, values);
    } else {
      unpack_bits(stored, samples_.bits, count, reinterpret_cast<std::uint16_t*>(values));
    }
  }

  void scatter(const unsigned char* stored, int count, int plane, unsigned char* pixels) {
    unpack(stored, count, row_.row(0));
    with_value_type(row_, [&]<class T>(T) {
      const T* from = row_.values<T>().data();
      T* to = reinterpret_cast<T*>(pixels) + plane;
      for (int x = 0, step = planes_; x < count; ++x) to[x * step] = from[x];
    });
  }

  TiffFile& file_;
  const TiffSamples& samples_;
  const Decoding& how_;
  FloatConverter to_floats_;
  bool is_tiled_;
  int planes_;
  int block_width_ = 0;
  int block_height_ = 0;
  Index block_row_bytes_ = 0;
  bool is_verbatim_ = false;
  bool is_exact_ = true;
  DecodedImage image_;
  /// These are empty where the strips can be decoded straight into the picture.
  DecodedImage block_;
  DecodedImage row_;
};

}  // namespace

TiffSamples::TiffSamples(const TiffFile& file)
    : per_pixel(file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
      bits(file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
      format(file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)) {
  if (format == SAMPLEFORMAT_VOID) format = SAMPLEFORMAT_UINT;
}

DecodedImage TiffSamples::read(TiffFile& file, const Decoding& how) const {
  if (float_converter(*this) == nullptr && (format != SAMPLEFORMAT_UINT || bits < 1 || bits > 16))
    how.fail(fmt::format("a TIFF of {} bits with sample format {} is not read", bits, format));
  return TiffBlockReader(file, *this, how).read();
}

std::pair<int, int> tiff_block_size(const TiffFile& file, const Decoding& how) {
  const bool is_tiled = TIFFIsTiled(file.get()) != 0;
  const Index width = file.tag<std::uint32_t>(is_tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH);
  const Index height = is_tiled
                           ? file.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                           : std::min(file.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX),
                                      file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  if (std::min(width, height) < 1 || std::max(width, height) > max_image_file_side ||
      width * height > max_image_file_pixels) {
    how.fail(fmt::format("its {} cannot be {}x{}", is_tiled ? "tiles" : "strips", width, height));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace trilume
