// Writes TIFF with libtiff, in strips that are compressed without loss.

#include <algorithm>

#include "io/image/image_writer.h"
#include "io/image/memory_file.h"
#include "io/image/tiff_file.h"

namespace trilume {
namespace {

void describe_tiff_page(TIFF* tiff, const ImageShape& shape, ScalarType type, int strip_rows) {
  const int colors = shape.channels < 3 ? 1 : 3;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape.height);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_rows);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(type)));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               type == ScalarType::float32 ? SAMPLEFORMAT_IEEEFP
               : type == ScalarType::int32 ? SAMPLEFORMAT_INT
                                           : SAMPLEFORMAT_UINT);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colors == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  if (shape.channels > colors) {
    const std::uint16_t extra =
        shape.has_alpha || size_of(type) <= 2 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &extra);
  }
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
  // Many readers lack the predictor for 32 bits.
  if (size_of(type) <= 2) TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

}  // namespace

void write_tiff(std::string_view values, ScalarType type, const ImageShape& shape,
                const HostMemory& memory, OutputFile& file) {
  constexpr std::size_t strip_bytes = 1 << 18;
  constexpr std::size_t most_classic_bytes = 4'000'000'000;
  const Reservation room = memory.reserve(values.size());
  MemoryFile encoded;
  const auto write = [&](Index offset, std::span<char> bytes) {
    encoded.position = offset;
    encoded.write({bytes.data(), bytes.size()});
  };
  TiffFile tiff(values.size() > most_classic_bytes ? "w8" : "w", 0, write, memory.limit());
  const auto check = [&](bool is_done) {
    if (!is_done) throw FileError(file.name(), "cannot encode the TIFF: " + tiff.cause());
  };
  check(tiff.get() != nullptr);
  const std::size_t row_bytes = values.size() / shape.height;
  const std::size_t rows = std::clamp<std::size_t>(strip_bytes / row_bytes, 1, shape.height);
  describe_tiff_page(tiff.get(), shape, type, static_cast<int>(rows));
  for (std::uint32_t number = 0; !values.empty(); ++number) {
    // libtiff may alter what it is given.
    std::string strip(values.substr(0, rows * row_bytes));
    values.remove_prefix(strip.size());
    check(TIFFWriteEncodedStrip(tiff.get(), number, strip.data(), std::ssize(strip)) >= 0);
  }
  check(TIFFFlush(tiff.get()) != 0);
  file.write(encoded.bytes);
}

}  // namespace trilume
