// Turns the samples of a TIFF's page into colours, by its photometric interpretation.

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "io/image/pixel_conversion.h"
#include "io/image/tiff_samples.h"

namespace trilume {
namespace {

template <class T>
constexpr T full_scale = std::is_integral_v<T> ? std::numeric_limits<T>::max() : T{1};

void scale_to_full_range(DecodedImage& image, int bits) {
  if (bits >= 8 * image.value_bytes) return;
  const auto scale = [&]<class T>(std::span<T> values) {
    const std::uint32_t most = (1U << bits) - 1;
    std::vector<T> table(most + 1);
    for (std::uint32_t i = 0; i <= most; ++i)
      table[i] = static_cast<T>((i * full_scale<T> + most / 2) / most);
    for (T& value : values) value = table[value];
  };
  image.value_bytes == 1 ? scale(image.values<std::uint8_t>())
                         : scale(image.values<std::uint16_t>());
}

void invert_first_channel(DecodedImage& image) {
  with_value_type(image, [&]<class T>(T) {
    const std::span<T> values = image.values<T>();
    for (std::size_t i = 0; i < values.size(); i += image.channels)
      values[i] = static_cast<T>(full_scale<T> - values[i]);
  });
}

/// Replaces the four inks by red, green and blue, and moves any alpha up behind those.
void inks_to_rgb(DecodedImage& image) {
  with_value_type(image, [&]<class T>(T) {
    constexpr double full = full_scale<T>;
    const std::span<T> values = image.values<T>();
    for (std::size_t i = 0; i < values.size(); i += image.channels) {
      const double light = 1 - values[i + 3] / full;
      for (T& ink : values.subspan(i, 3))
        ink = static_cast<T>((full - ink) * light + (std::is_integral_v<T> ? 0.5 : 0));
      if (image.channels > 4) values[i + 3] = values[i + 4];
    }
  });
}

class TiffPageDecoder {
 public:
  TiffPageDecoder(TiffFile& file, const Decoding& how)
      : file_(file),
        how_(how),
        compression_(file.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE)),
        photometric_(file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {}

  DecodedImage decode() {
    require_image_size(how_.name, file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                       file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
    // The wheel does without JBIG's library, which is under the GPL.
    if (compression_ == COMPRESSION_JBIG || TIFFIsCODECConfigured(compression_) == 0)
      how_.fail(fmt::format("a TIFF with compression {} is not read", compression_));
    if (const auto depth = file_.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH); depth > 1)
      how_.fail(fmt::format("its page is a volume of {} slices; save a page for each", depth));
    file_.forget();
    DecodedImage image = read_colors();
    image.orientation = std::clamp<int>(file_.tag<std::uint16_t>(TIFFTAG_ORIENTATION, 1), 1, 8);
    return image;
  }

 private:
  DecodedImage read_colors() {
    if (compression_ == COMPRESSION_OJPEG) return read_through_rgba();
    switch (photometric_) {
      case PHOTOMETRIC_MINISBLACK:
      case PHOTOMETRIC_MINISWHITE:
        return read_channels(1);
      case PHOTOMETRIC_RGB:
        return read_channels(3);
      case PHOTOMETRIC_SEPARATED:
        return read_channels(4);
      case PHOTOMETRIC_PALETTE:
        return read_indexed();
      case PHOTOMETRIC_YCBCR:
        return read_ycbcr();
      case PHOTOMETRIC_CIELAB:
        // libtiff would give colours that are far from sRGB's.
        how_.fail("a TIFF with Lab colours is not read; convert it to RGB");
      case PHOTOMETRIC_LOGL:
      case PHOTOMETRIC_LOGLUV:
        return read_logarithms();
      default:
        how_.fail(
            fmt::format("a TIFF with photometric interpretation {} is not read", photometric_));
    }
  }

  /// Returns what the first sample after the colours is, if the page says.
  std::optional<int> first_extra() const {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 ? std::optional<int>(kinds[0]) : std::nullopt;
  }

  void require_readable(const TiffSamples& samples, int colors) const {
    constexpr int most_samples = 32;
    if (samples.per_pixel < colors || samples.per_pixel > (colors == 1 ? 4 : most_samples))
      how_.fail(fmt::format("it has {} samples a pixel, which fit no picture", samples.per_pixel));
    if (colors == 4 && file_.tag<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
      how_.fail("its inks are not CMYK");
    if (samples.fit_integers() || samples.is_float()) return;
    if (how_.value_bytes != 0 || colors == 4) {
      how_.fail(
          fmt::format("its {}int{} has no range of brightness, so it is read only in its own type",
                      samples.format == SAMPLEFORMAT_INT ? "" : "u", samples.bits));
    }
  }

  /// An extra sample of no stated kind is alpha beside integer RGB, where Photoshop puts it so.
  /// Otherwise it is data, as in a flow field.
  DecodedImage read_channels(int colors) {
    const TiffSamples samples(file_);
    require_readable(samples, colors);
    DecodedImage image = samples.read(file_, how_);
    if (samples.fit_integers()) scale_to_full_range(image, samples.bits);
    if (photometric_ == PHOTOMETRIC_MINISWHITE && samples.fit_integers())
      invert_first_channel(image);
    const int extra = first_extra().value_or(EXTRASAMPLE_UNSPECIFIED);
    const int extras = samples.per_pixel - colors;
    image.has_alpha =
        extras > 0 && (extra != EXTRASAMPLE_UNSPECIFIED || (colors == 3 && samples.fit_integers()));
    if (!image.has_alpha && colors < 4 && image.channels <= 4) return image;
    const int alphas = image.has_alpha ? 1 : 0;
    if (extras > alphas) how_.warn("the channels after its colours and alpha are left out");
    if (extras > alphas) keep_channels(image, colors + alphas);
    if (alphas == 1 && extra == EXTRASAMPLE_ASSOCALPHA) unpremultiply(image);
    if (colors == 4) {
      inks_to_rgb(image);
      keep_channels(image, 3 + alphas);
    }
    return image;
  }

  DecodedImage read_indexed() {
    const TiffSamples samples(file_);
    std::array<const std::uint16_t*, 3> maps{};
    if (!samples.fit_integers() || samples.per_pixel > 2 ||
        TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 0)
      how_.fail("its palette does not suit its pixels");
    const int count = 1 << samples.bits;
    // The colours have 16 bits, but some writers put 8 in the low byte.
    const bool is_narrow = std::ranges::all_of(
        maps, [&](const std::uint16_t* map) { return *std::max_element(map, map + count) < 256; });
    DecodedImage palette = how_.allocate(count, 1, samples.per_pixel + 2);
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < 3; ++c)
        palette.row(0)[i * palette.channels + c] = maps[c][i] >> (is_narrow ? 0 : 8);
    }
    DecodedImage indices = samples.read(file_, how_);
    return samples.per_pixel == 1 ? apply_palette(indices, palette, how_)
                                  : with_alpha(std::move(indices), samples.bits, palette);
  }

  /// Applies a palette of four channels to pixels that are an index and an alpha.
  DecodedImage with_alpha(DecodedImage pairs, int bits, const DecodedImage& palette) const {
    if (bits != 8) how_.fail("its palette does not suit its pixels");
    DecodedImage image = how_.allocate(pairs.width, pairs.height, 4);
    const std::span<const std::uint8_t> values = pairs.values<std::uint8_t>();
    for (std::size_t i = 0; i < values.size(); i += 2) {
      std::copy_n(palette.row(0) + 4 * values[i], 3, &image.bytes[2 * i]);
      image.bytes[2 * i + 3] = values[i + 1];
    }
    return image;
  }

  DecodedImage read_ycbcr() {
    if (compression_ != COMPRESSION_JPEG ||
        file_.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE)
      return read_through_rgba();
    TIFFSetField(file_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return read_channels(3);
  }

  DecodedImage read_logarithms() {
    const int colors = photometric_ == PHOTOMETRIC_LOGL ? 1 : 3;
    if (compression_ != COMPRESSION_SGILOG && compression_ != COMPRESSION_SGILOG24)
      how_.fail("its logarithmic colours lack their compression");
    TIFFSetField(file_.get(), TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    DecodedImage image = read_channels(colors);
    if (image.channels == 3 && image.value_bytes == sizeof(float)) xyz_to_rgb(image);
    return image;
  }

  /// Has libtiff make 8-bit colours, in the rows' stored order.
  DecodedImage read_through_rgba() {
    const auto [block_width, block_height] = tiff_block_size(file_, how_);
    const Reservation block = how_.memory.reserve(Index{block_width} * block_height, 8);
    DecodedImage image = how_.allocate(file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                       file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), 4);
    if (TIFFReadRGBAImageOriented(file_.get(), image.width, image.height,
                                  image.values<std::uint32_t>().data(),
                                  file_.tag<std::uint16_t>(TIFFTAG_ORIENTATION, 1), 1) == 0 ||
        file_.has_failed())
      fail_in_tiff(file_, how_);
    keep_channels(image, TiffSamples(file_).per_pixel == 1 ? 1 : 3);
    return image;
  }

  TiffFile& file_;
  const Decoding& how_;
  std::uint16_t compression_;
  int photometric_;
};

}  // namespace

DecodedImage read_tiff_page(TiffFile& file, const Decoding& how) {
  return TiffPageDecoder(file, how).decode();
}

}  // namespace trilume
