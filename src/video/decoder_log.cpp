#include "video/decoder_log.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"

namespace trilume::video {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

/// Returns the word that follows `key`, which is empty if the text does not have the key.
std::string_view word_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  std::string_view rest = at == text.npos ? "" : text.substr(at + key.size());
  return take_word(rest);
}

/// Consumes a number and the character after it. Returns NaN if there is no number.
double take_number(std::string_view& text) {
  double number = NAN;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.begin() + 1, text.size()));
  return number;
}

void read_ratio(std::string_view text, double& ratio) {
  const double top = take_number(text);
  const double bottom = take_number(text);
  if (top > 0 && bottom > 0) ratio = top / bottom;
}

FrameLayout layout_of(std::string_view format, std::string_view size) {
  const auto take_side = [&] {
    const double side = take_number(size);
    return side > 0 && side <= INT32_MAX ? static_cast<int>(side) : 0;
  };
  FrameLayout layout{take_side(), take_side(), format.starts_with("rgb") ? 3 : 1};
  layout.is_full_range = format.starts_with("yuvj");
  if (format.starts_with("yuv")) layout.set_chroma(format.substr(layout.is_full_range ? 4 : 3, 3));
  layout.set_bits(format.ends_with("10le") ? 10 : format.ends_with("le") ? 16 : 8);
  return layout;
}

void keep_first(std::string& kept, std::string_view text) {
  if (kept.empty()) kept = printable(trimmed(text));
}

}  // namespace

void DecoderLog::add(std::string_view bytes) {
  unread_ += bytes;
  std::size_t begin = 0;
  for (std::size_t end = 0; (end = unread_.find('\n', begin)) != unread_.npos; begin = end + 1)
    read_line(std::string_view(unread_).substr(begin, end - begin));
  unread_.erase(0, begin);
}

/// Once decoding has begun, one thread's message can land within another's line, and lose its tags,
/// so keys are looked for anywhere. The file's own text, such as its title, all comes before that.
void DecoderLog::read_line(std::string_view line) {
  const FfmpegMessage message(line);
  if (message.is_error || message.is_warning || is_decoding_) read_problem(message);
  if (!is_decoding_) return read_header(message.text);
  read_ratio(word_after(line, "config in time_base:"), tick_);
  if (has_had_frame_ && has_any(line, {"config in time_base:"})) has_changed_ = true;
  if (!has_had_frame_) read_ratio(word_after(line, ", frame_rate:"), info.fps);
  if (has_any(line, {" pts_time:"})) read_frame(line);
  if (awaits_colors_) read_colors(line);
}

void DecoderLog::read_header(std::string_view text) {
  is_decoding_ = text.starts_with("Stream mapping:");
  if (text.starts_with("  Duration: ")) {
    std::string_view clock = word_after(text, "Duration:");
    double seconds = 0;
    for (int part = 0; part < 3; ++part) seconds = 60 * seconds + take_number(clock);
    duration = seconds > 0 ? seconds : 0;
    std::string_view first = word_after(text, ", start:");
    if (!first.empty()) start = take_number(first);
  }
  if (text.starts_with("Input #0, mpeg")) may_jump = true;
  if (trimmed(text).starts_with("Stream #0:") && info.sound_codec.empty()) {
    const std::string_view codec = word_after(text, ": Audio:");
    info.sound_codec = codec.substr(0, codec.find(','));
  }
}

void DecoderLog::read_problem(const FfmpegMessage& message) {
  const std::string_view text = message.text;
  // This is about the raw frames' own timestamps, which start again whenever the format changes.
  if (has_any(text, {"increasing dts to muxer"})) return;
  if (message.is_error) keep_first(failure, text);
  if (message.is_error && has_any(text, {"exceeds specified max pixel count"}))
    has_refused_size = true;
  const auto from_any = [&](std::initializer_list<std::string_view> parts) {
    std::size_t first = text.size();
    for (const std::string_view part : parts) first = std::min(first, text.find(part));
    return text.substr(first);
  };
  const std::string_view cut = from_any({"partial file", "File ended prematurely", "overread ",
                                         "Packet corrupt", "corrupt input packet"});
  const std::string_view patched = from_any({"corrupt decoded frame"});
  const std::string_view dropped =
      from_any({"Error while decoding", "Decoding error", "Error submitting packet"});
  if (!cut.empty()) {
    keep_first(missing_bytes, cut);
  } else if (!patched.empty()) {
    keep_first(damage, patched);
  } else if (!dropped.empty()) {
    // A clip that was cut from a longer one often starts with packets that cannot be decoded.
    keep_first(has_had_frame_ ? damage : complaint, dropped);
  } else if (message.is_error && is_decoding_) {
    keep_first(complaint, text);
  }
}

void DecoderLog::read_frame(std::string_view text) {
  has_refused_size = false;
  const std::string_view format = word_after(text, " fmt:");
  std::string_view ticks = word_after(text, " pts:");
  const double time = take_number(ticks) / (1 / tick_);
  frames.push_back({layout_of(format, word_after(text, " s:")), std::string(format),
                    start == 0 ? time : std::round(1e6 * (time - start)) / 1e6,
                    std::exchange(damage, {}), has_changed_});
  if (!std::exchange(has_had_frame_, true))
    read_ratio(word_after(text, " sar:"), info.pixel_aspect);
  awaits_colors_ = true;
}

/// A frame that names no colour matrix is BT.601, as it is in ffmpeg itself.
void DecoderLog::read_colors(std::string_view text) {
  FrameLayout& layout = frames.back().layout;
  if (has_any(text, {"color_range:pc"})) layout.is_full_range = true;
  if (has_any(text, {"color_space:bt709", "color_space:smpte240m"}))
    layout.matrix = YuvMatrix::bt709;
  if (has_any(text, {"color_space:bt2020"})) layout.matrix = YuvMatrix::bt2020;
  if (has_any(text, {"color_trc:smpte2084", "color_trc:arib-std-b67"})) is_hdr = true;
  awaits_colors_ = !has_any(text, {"color_trc:"});
}

}  // namespace trilume::video
