// Reads and writes WebP with libwebp.

#include <array>

#include <fmt/format.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include "core/text.h"
#include "io/image/byte_cursor.h"
#include "io/image/image_writer.h"
#include "io/image/pixel_conversion.h"
#include "io/image/webp_frames.h"

namespace trilume {
namespace {

void require_webp_success(VP8StatusCode status, const Decoding& how) {
  if (status == VP8_STATUS_OK) return;
  if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  how.fail(fmt::format("cannot decode the WebP: {}", status == VP8_STATUS_NOT_ENOUGH_DATA
                                                         ? "the file is cut short"
                                                         : "its data is damaged"));
}

WebPBitstreamFeatures webp_features(std::string_view bytes, const Decoding& how) {
  constexpr std::size_t riff_header_bytes = 8;
  if (little_endian(bytes.substr(4, 4)) > bytes.size() - riff_header_bytes)
    require_webp_success(VP8_STATUS_NOT_ENOUGH_DATA, how);
  WebPBitstreamFeatures features{};
  require_webp_success(WebPGetFeatures(unsigned_bytes(bytes), bytes.size(), &features), how);
  require_image_size(how.name, features.width, features.height);
  return features;
}

int webp_orientation(std::string_view bytes) {
  const WebPData data{unsigned_bytes(bytes), bytes.size()};
  const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(WebPDemux(&data),
                                                                    WebPDemuxDelete);
  WebPChunkIterator exif{};
  if (!chunks || WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) == 0) return 1;
  return exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
}

/// Fills libwebp's words of alpha, red, green and blue.
void pack_argb(const ImageView& image, WebPPicture& picture) {
  const int step = image.channels < 3 ? 0 : 1;
  for (int y = 0; y < image.height; ++y) {
    const auto* pixel = image.row<std::uint8_t>(y);
    std::uint32_t* row = picture.argb + Index{y} * picture.argb_stride;
    for (int x = 0; x < image.width; ++x, pixel += image.channels) {
      const std::uint32_t alpha = image.channels % 2 == 0 ? pixel[image.channels - 1] : 255;
      row[x] = alpha << 24 | pixel[0] << 16 | pixel[step] << 8 | pixel[2 * step];
    }
  }
}

}  // namespace

WebpFrames::WebpFrames(std::string_view bytes, const Decoding& how)
    : how_(how), orientation_(webp_orientation(bytes)), decoder_(nullptr, WebPAnimDecoderDelete) {
  const WebPBitstreamFeatures features = webp_features(bytes, how);
  width_ = features.width;
  height_ = features.height;
  has_alpha_ = features.has_alpha != 0;
  // libwebp holds this canvas, the last one, and the frame that it is decoding.
  canvases_ = how.memory.reserve(Index{width_} * height_, 3 * 4);
  const WebPData data{unsigned_bytes(bytes), bytes.size()};
  decoder_.reset(WebPAnimDecoderNew(&data, nullptr));
  WebPIterator frame{};
  if (!decoder_ || WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(decoder_.get()), 1, &frame) == 0)
    require_webp_success(VP8_STATUS_BITSTREAM_ERROR, how);
  // Browsers show a frame that has no duration for a tenth of a second.
  do {
    starts_.push_back(starts_.back() + (frame.duration > 0 ? frame.duration : 100));
  } while (WebPDemuxNextFrame(&frame) != 0);
}

DecodedImage WebpFrames::read() {
  std::uint8_t* canvas = nullptr;
  int end_time = 0;
  if (WebPAnimDecoderGetNext(decoder_.get(), &canvas, &end_time) == 0)
    require_webp_success(VP8_STATUS_BITSTREAM_ERROR, how_);
  DecodedImage image = how_.allocate(width_, height_, 4);
  std::copy_n(canvas, image.row_bytes() * height_, image.row(0));
  if (!has_alpha_) keep_channels(image, 3);
  image.orientation = orientation_;
  return image;
}

DecodedImage decode_webp(std::string_view bytes, const Decoding& how) {
  if (is_animated_webp(bytes)) {
    WebpFrames frames(bytes, how);
    if (frames.count() > 1) {
      how.warn(fmt::format("only the first of its {} is read; a video reader gives them all",
                           counted(frames.count(), "frame")));
    }
    return frames.read();
  }
  const WebPBitstreamFeatures features = webp_features(bytes, how);
  DecodedImage image = how.allocate(features.width, features.height, features.has_alpha ? 4 : 3);
  // libwebp holds a word for each pixel of a lossless picture, or of a lossy one's alpha.
  constexpr int lossy = 1;
  const Reservation words = how.memory.reserve(
      Index{image.width} * image.height, features.format == lossy && !image.has_alpha ? 0 : 4);
  WebPDecoderConfig config;
  WebPInitDecoderConfig(&config);
  config.output.colorspace = image.has_alpha ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {image.row(0), static_cast<int>(image.row_bytes()),
                          image.row_bytes() * image.height};
  require_webp_success(WebPDecode(unsigned_bytes(bytes), bytes.size(), &config), how);
  image.orientation = webp_orientation(bytes);
  return image;
}

void write_webp(const ImageView& image, const HostMemory& memory, OutputFile& file) {
  if (std::max(image.width, image.height) > WEBP_MAX_DIMENSION) {
    throw FileError(file.name(),
                    fmt::format("WebP holds {} pixels on a side, and the image is {}x{}",
                                WEBP_MAX_DIMENSION, image.width, image.height));
  }
  constexpr int working_bytes_per_pixel = 32;
  const Reservation room =
      memory.reserve(Index{image.width} * image.height, working_bytes_per_pixel);
  WebPConfig config;
  WebPPicture picture;
  WebPMemoryWriter encoded;
  WebPMemoryWriterInit(&encoded);
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    throw FileError(file.name(), "cannot encode the WebP: libwebp is of another version");
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> pixels(&picture, WebPPictureFree);
  const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> bytes(&encoded,
                                                                             WebPMemoryWriterClear);
  WebPConfigLosslessPreset(&config, 1);
  config.exact = 1;  // keeps the colours of transparent pixels
  picture.use_argb = 1;
  picture.width = image.width;
  picture.height = image.height;
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &encoded;
  if (WebPPictureAlloc(&picture) == 0) throw std::bad_alloc();
  pack_argb(image, picture);
  if (WebPEncode(&config, &picture) == 0) {
    throw FileError(file.name(), fmt::format("cannot encode the WebP: libwebp's error {}",
                                             static_cast<int>(picture.error_code)));
  }
  file.write({reinterpret_cast<const char*>(encoded.mem), encoded.size});
}

}  // namespace trilume
