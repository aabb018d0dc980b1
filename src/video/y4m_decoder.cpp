// Reads YUV4MPEG2 (Y4M). A file has a line of tags, and then for each frame a line that starts with
// FRAME, followed by the frame's planes.

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/image/image_reader.h"
#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

/// Parses a count. Returns -1 for anything but digits.
int to_count(std::string_view text) {
  int count = -1;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), count);
  return stop == text.end() && count >= 0 ? count : -1;
}

class Y4mDecoder final : public FrameDecoder {
 public:
  Y4mDecoder(ByteStream stream, HostMemory memory)
      : stream_(std::move(stream)), memory_(std::move(memory)) {
    read_sampling("420");
    const std::string header = read_line("the header");
    for (std::string_view tags = std::string_view(header).substr(y4m_magic.size() - 1);
         !tags.empty();) {
      const std::string_view tag = take_word(tags);
      if (!tag.empty() && !read_tag(tag[0], tag.substr(1)))
        fail(fmt::format("the header has {}, which cannot be read", excerpt(tag)));
    }
    if (layout_.width == 0 || layout_.height == 0) fail("the header gives no width or no height");
    require_image_size(stream_.name(), layout_.width, layout_.height);
  }

  bool read(RawFrame& frame) override {
    if (stream_.peek(1).empty()) return false;
    constexpr std::string_view mark = "FRAME";
    if (!mark.starts_with(stream_.peek(mark.size())))
      fail(
          fmt::format("frame {} does not start with FRAME: the file is damaged, or its header "
                      "gives the wrong size",
                      index_));
    read_line(fmt::format("frame {}", index_));
    frame.layout = layout_;
    const std::span<char> bytes = frame.reserve_bytes(memory_);
    const std::size_t count = stream_.read(bytes);
    if (count < bytes.size())
      fail(fmt::format("the video is cut short: frame {} has {} of its {} bytes", index_, count,
                       bytes.size()));
    if (!layout_.has_chroma && layout_.bits % 8 != 0) widen(frame);
    frame.time = static_cast<double>(index_++) / info.fps;
    frame.progress = stream_.progress();
    frame.name = stream_.name();
    return true;
  }

 private:
  /// Grey of 9 to 15 bits takes the whole range of 16, as it does from ffmpeg.
  static void widen(RawFrame& frame) {
    const std::uint32_t most = (1U << frame.layout.bits) - 1;
    for (std::uint16_t& value : std::span(reinterpret_cast<std::uint16_t*>(frame.bytes.get()),
                                          frame.layout.image_values()))
      value = (std::min<std::uint32_t>(value, most) * UINT16_MAX + most / 2) / most;
    frame.layout.bits = 16;
  }

  std::string read_line(std::string_view place) {
    constexpr std::size_t longest = 4096;
    std::string line;
    for (char letter = 0; line.size() < longest; line += letter) {
      if (stream_.read({&letter, 1}) == 0) fail(fmt::format("the video is cut short in {}", place));
      if (letter == '\n') return line;
    }
    fail(fmt::format("{} has a line of more than {} bytes", place, longest));
  }

  bool read_tag(char kind, std::string_view value) {
    if (kind == 'W' || kind == 'H') {
      int& side = kind == 'W' ? layout_.width : layout_.height;
      side = to_count(value);
      return side > 0;
    }
    if (kind == 'F') return read_ratio(value, info.fps);
    if (kind == 'A') return read_ratio(value, info.pixel_aspect);
    if (kind == 'C') return read_sampling(value);
    if (kind == 'X' && value == "COLORRANGE=FULL") layout_.is_full_range = true;
    return true;
  }

  /// Parses a ratio such as "30000:1001". "0:0" means unknown, and leaves `ratio` as it is.
  static bool read_ratio(std::string_view text, double& ratio) {
    const std::size_t colon = text.find(':');
    if (colon == text.npos) return false;
    const int top = to_count(text.substr(0, colon));
    const int bottom = to_count(text.substr(colon + 1));
    if (top > 0 && bottom > 0) ratio = static_cast<double>(top) / bottom;
    return top == 0 || (top > 0 && bottom > 0);
  }

  /// Parses a colour space's name, such as "420jpeg", "444p10" or "mono16".
  bool read_sampling(std::string_view name) {
    const bool is_mono = name.starts_with("mono");
    if (!layout_.set_chroma(name.substr(0, 3)) && !is_mono) return false;
    const std::string_view rest = name.substr(is_mono ? 4 : 3);
    const bool is_bytes = rest.empty() || rest == "jpeg" || rest == "mpeg2" || rest == "paldv";
    layout_.set_bits(is_bytes ? 8 : to_count(rest.substr(rest.starts_with('p') ? 1 : 0)));
    return layout_.bits >= 8 && layout_.bits <= 16;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(stream_.name(), 0, cause);
  }

  ByteStream stream_;
  HostMemory memory_;
  FrameLayout layout_;
  Index index_ = 0;
};

}  // namespace

std::unique_ptr<FrameDecoder> open_y4m(ByteStream stream, const DecoderSetting& setting) {
  return std::make_unique<Y4mDecoder>(std::move(stream), setting.memory);
}

}  // namespace trilume::video
