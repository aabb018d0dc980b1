// Reads and writes EXR with OpenEXR. Every file is given 0 threads, so the library starts none, and
// a forked child works.

#include <algorithm>
#include <array>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>

#include "core/text.h"
#include "io/image/exr_layout.h"
#include "io/image/image_writer.h"
#include "io/image/memory_file.h"
#include "io/image/pixel_conversion.h"

namespace trilume {
namespace {

class ExrInput final : public Imf::IStream {
 public:
  explicit ExrInput(std::string_view bytes) : IStream("EXR"), bytes_(bytes) {}

  bool read(char* bytes, int count) override {
    if (count < 0 || position_ > bytes_.size() ||
        static_cast<std::size_t>(count) > bytes_.size() - position_) {
      is_cut_short = true;
      throw Iex::InputExc("the file is cut short");
    }
    position_ += bytes_.copy(bytes, count, position_);
    return position_ < bytes_.size();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

  bool is_cut_short = false;

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

class ExrOutput final : public Imf::OStream {
 public:
  ExrOutput() : OStream("EXR") {}

  void write(const char* bytes, int count) override { file.write({bytes, bytes + count}); }
  std::uint64_t tellp() override { return file.position; }
  void seekp(std::uint64_t position) override { file.position = position; }

  MemoryFile file;
};

/// Describes interleaved floats that cover a window. Channels with no name are passed over.
Imf::FrameBuffer exr_frame(const float* values, const std::vector<std::string>& channels,
                           const Imath::Box2i& window) {
  const std::size_t pixel_bytes = channels.size() * sizeof(float);
  Imf::FrameBuffer frame;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    if (channels[c].empty()) continue;
    frame.insert(channels[c], Imf::Slice::Make(Imf::FLOAT, values + c, window, pixel_bytes,
                                               pixel_bytes * (window.size().x + 1)));
  }
  return frame;
}

/// The picture is the display window, unless that would cut off some of the data.
Imath::Box2i exr_picture_window(const Imf::Header& header) {
  const Imath::Box2i& data = header.dataWindow();
  const Imath::Box2i& display = header.displayWindow();
  return display.intersects(data.min) && display.intersects(data.max) ? display : data;
}

/// Has OpenEXR make colours of luminance and chroma.
void read_exr_chroma(ExrInput& input, const ExrLayout& layout, const Imath::Box2i& window,
                     DecodedImage& image, const Decoding& how) {
  if (layout.part != 0) how.fail("luminance and chroma are read only from the first part");
  input.seekg(0);
  Imf::RgbaInputFile file(input, layout.layer, 0);
  const Imath::Box2i data = file.dataWindow();
  // OpenEXR filters the chroma over about 32 rows.
  const Reservation rows = how.memory.reserve(image.width, 40 * sizeof(Imf::Rgba));
  std::vector<Imf::Rgba> row(data.size().x + 1);
  file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), Imath::V2i(data.min.x, 0), 1), 1, 0);
  for (int y = data.min.y; y <= data.max.y; ++y) {
    file.readPixels(y);
    float* out = reinterpret_cast<float*>(image.row(y - window.min.y)) +
                 (data.min.x - window.min.x) * image.channels;
    for (const Imf::Rgba& pixel : row)
      out = std::copy_n(std::array<float, 4>{pixel.r, pixel.g, pixel.b, pixel.a}.begin(),
                        image.channels, out);
  }
}

DecodedImage read_exr_pixels(ExrInput& input, const ExrLayout& layout, const Decoding& how) {
  Imf::MultiPartInputFile file(input, 0, false);
  const Imf::Header& header = file.header(layout.part);
  const Imath::Box2i window = exr_picture_window(header);
  DecodedImage image =
      how.allocate(Index{window.max.x} - window.min.x + 1, Index{window.max.y} - window.min.y + 1,
                   static_cast<int>(layout.channels.size()), sizeof(float));
  if (window != header.dataWindow() || std::ranges::count(layout.channels, "") > 0)
    std::ranges::fill(image.values<float>(), 0.0f);
  if (layout.has_chroma) {
    read_exr_chroma(input, layout, window, image, how);
  } else {
    Imf::InputPart part(file, layout.part);
    part.setFrameBuffer(exr_frame(image.values<float>().data(), layout.channels, window));
    part.readPixels(header.dataWindow().min.y, header.dataWindow().max.y);
  }
  image.has_alpha = false;
  image.is_premultiplied = layout.is_premultiplied;
  return image;
}

/// Floats that were filtered from integers keep the integers' scale, and so are not light.
bool has_unit_alpha(const ImageView& image) {
  if (!image.has_alpha) return false;
  const std::span values(image.row<float>(0), Index{image.row_values()} * image.height);
  // A sharp filter may overshoot 1 a little.
  constexpr float most = 2;
  for (std::size_t i = image.channels - 1; i < values.size(); i += image.channels) {
    if (values[i] > most) return false;
  }
  return true;
}

DecodedImage premultiplied(const ImageView& image, const HostMemory& memory) {
  DecodedImage product{image.width, image.height, image.channels, sizeof(float)};
  product.allocate(memory);
  const float* straight = image.row<float>(0);
  const std::span<float> values = product.values<float>();
  for (std::size_t i = 0; i < values.size(); i += image.channels) {
    const float alpha = values[i + image.channels - 1] = straight[i + image.channels - 1];
    for (int c = 0; c < image.channels - 1; ++c) values[i + c] = straight[i + c] * alpha;
  }
  return product;
}

std::vector<std::string> exr_channel_names(const ImageView& image) {
  if (image.channels == 1) return {"Y"};
  if (image.channels == 2) return {image.has_alpha ? "Y" : "R", image.has_alpha ? "A" : "G"};
  if (image.channels == 3) return {"R", "G", "B"};
  return {"R", "G", "B", "A"};
}

void encode_exr(const ImageView& image, const float* values, ExrOutput& output) {
  Imf::Header header(image.width, image.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  const std::vector<std::string> channels = exr_channel_names(image);
  for (const std::string& name : channels) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
  Imf::OutputFile file(output, header, 0);
  file.setFrameBuffer(exr_frame(values, channels, header.dataWindow()));
  file.writePixels(image.height);
}

}  // namespace

DecodedImage decode_exr(std::string_view bytes, const Decoding& how) {
  const ExrLayout layout = read_exr_layout(bytes, how);
  ExrInput input(bytes);
  DecodedImage image;
  try {
    image = read_exr_pixels(input, layout, how);
  } catch (const Iex::BaseExc& error) {
    how.fail("cannot decode the EXR: " +
             (input.is_cut_short ? "the file is cut short" : printable(error.what())));
  }
  if (layout.has_integers && std::ranges::max(image.values<float>()) > 1 << 24)
    how.warn("some of its integers are too large for float32, and are rounded");
  return image;
}

void write_exr(const ImageView& image, const HostMemory& memory, OutputFile& file) {
  if (image.type != ScalarType::float32)
    return write_exr(to_linear_light(image, memory).view(), memory, file);
  const DecodedImage product =
      has_unit_alpha(image) ? premultiplied(image, memory) : DecodedImage();
  const Reservation room = memory.reserve(Index{image.row_values()} * image.height, sizeof(float));
  ExrOutput output;
  try {
    encode_exr(image, (product.bytes ? product.view() : image).row<float>(0), output);
  } catch (const Iex::BaseExc& error) {
    throw FileError(file.name(), "cannot encode the EXR: " + printable(error.what()));
  }
  file.write(output.file.bytes);
}

}  // namespace trilume
