#include <cmath>

#include <fmt/format.h>
#include <sys/socket.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/image/image_reader.h"
#include "video/decoder_log.h"

namespace trilume::video {
namespace {

std::vector<std::string> decoder_arguments(bool from_pipe, int threads, std::size_t memory_limit) {
  // ffmpeg holds several frames, and has made one before it describes any.
  const std::size_t most_pixels = std::min<std::size_t>(memory_limit / 4, INT32_MAX);
  constexpr int most_threads = 16;
  // The log must describe the bytes that are written, but ffmpeg converts every frame to the first
  // one's format, and from 7.1 on to its matrix and range. So a change of format is left to a
  // scaler before `showinfo`, there is none after it, and the colours' tags are made constant once
  // they have been logged. The timestamps are replaced too, so that ffmpeg does not drop frames
  // that share one.
  const std::string filters = fmt::format(
      "scale,format=pix_fmts={},showinfo=checksum=0,setparams=range=pc:colorspace=unknown,"
      "setpts=N/TB",
      raw_formats);
  return {"-loglevel", "repeat+level+info", "-protocol_whitelist", from_pipe ? "pipe" : "file",
          // Without this, ffmpeg would count some files' times from their first picture.
          "-copyts", "-threads", std::to_string(std::min(threads, most_threads)), "-max_pixels",
          std::to_string(most_pixels), "-i", from_pipe ? "pipe:0" : ffmpeg_file(3),
          // This takes the first video stream that is not a cover picture.
          "-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-vf", filters,
          "-noautoscale", "-fps_mode", "passthrough", "-threads", "1", "-f", "rawvideo", "pipe:1"};
}

class FfmpegDecoder final : public FrameDecoder {
 public:
  FfmpegDecoder(ByteStream stream, const DecoderSetting& setting)
      : stream_(std::move(stream)),
        setting_(setting),
        feed_(stream_.is_pipe() ? open_socket() : Channel{FileDescriptor(), FileDescriptor()}),
        ffmpeg_(program_,
                decoder_arguments(stream_.is_pipe(), setting.threads, setting.memory.limit()),
                {feed_.theirs.get(), pixels_.theirs.get(), messages_.theirs.get(),
                 stream_.is_pipe() ? -1 : stream_.descriptor()}) {
    for (Channel* channel : {&feed_, &pixels_, &messages_}) channel->theirs = FileDescriptor();
  }

  bool read(RawFrame& frame) override {
    while (!log_.has_frame() && messages_.ours.is_open()) exchange({});
    if (!log_.has_frame()) {
      finish();
      return false;
    }
    const DecoderLog::Frame logged = std::move(log_.frames.front());
    log_.frames.pop_front();
    if (index_ == 0) start(logged);
    check(logged);
    frame.layout = logged.layout;
    for (std::span<char> room = frame.reserve_bytes(setting_.memory); !room.empty();) {
      if (!pixels_.ours.is_open()) fail_within_frame();
      room = room.subspan(exchange(room));
    }
    frame.time = time_ = steady_time(logged.time);
    frame.progress = log_.duration > 0 ? time_ / log_.duration : 0;
    frame.name = stream_.name();
    ++index_;
    return true;
  }

 private:
  void start(const DecoderLog::Frame& first) {
    info = log_.info;
    format_ = first.format;
    first_layout_ = first.layout;
    std::error_code error;
    if (!info.sound_codec.empty() && !stream_.is_pipe())
      info.sound_file =
          std::filesystem::canonical(fmt::format("/proc/self/fd/{}", stream_.descriptor()), error);
    if (log_.is_hdr && setting_.options.color)
      warn("its colours are HDR, and will look flat, because they are not tone-mapped");
  }

  /// A frame with no time, or after a jump of the clock, follows the last at the frame rate. The
  /// limits are those by which ffmpeg closes the same gaps in the sound.
  double steady_time(double logged) {
    const double expected = index_ == 0 ? 0 : time_ + 1 / info.fps;
    if (std::isnan(logged)) return expected;
    const double late = logged - jumps_ - expected;
    if (log_.may_jump && index_ > 0 && (late > 10 || late < -0.5)) jumps_ += late;
    return logged - jumps_;
  }

  void check(const DecoderLog::Frame& logged) {
    if (!logged.damage.empty()) report_damage(fmt::format("at frame {}", index_), logged.damage);
    if (logged.layout.image_values() == 0 || logged.format != format_)
      fail(fmt::format("frame {} is {}, but the first is {}", index_, logged.format, format_));
    // ffmpeg would drop the colours without a word. A change of size has a message of its own.
    if (format_.starts_with("gray") && logged.follows_change &&
        logged.layout.width == first_layout_.width && logged.layout.height == first_layout_.height)
      fail(fmt::format("frame {} has another format than the first, which is grey", index_));
    require_image_size(stream_.name(), logged.layout.width, logged.layout.height);
  }

  /// Waits until one of the channels can be read or written, and serves it. Returns how many bytes
  /// of pixels it has read into `room`.
  std::size_t exchange(std::span<char> room) {
    const bool is_feeding = feed_.ours.is_open();
    pollfd events[] = {{messages_.ours.get(), POLLIN, 0},
                       {room.empty() ? -1 : pixels_.ours.get(), POLLIN, 0},
                       {is_feeding && !unfed_.empty() ? feed_.ours.get() : -1, POLLOUT, 0},
                       {is_feeding && unfed_.empty() ? stream_.descriptor() : -1, POLLIN, 0}};
    setting_.stop.wait_for(events);
    if (events[0].revents != 0) {
      char text[4096];
      log_.add({text, receive(messages_.ours, text)});
    }
    if (events[2].revents != 0) feed();
    if (events[3].revents != 0) {
      unfed_ = stream_.read_some();
      if (unfed_.empty()) feed_.ours = FileDescriptor();
    }
    return events[1].revents != 0 ? receive(pixels_.ours, room) : 0;
  }

  /// Reads what the pipe has, and closes it at its end.
  static std::size_t receive(FileDescriptor& pipe, std::span<char> room) {
    const ssize_t count = ::read(pipe.get(), room.data(), room.size());
    if (count == 0 || (count < 0 && errno != EINTR)) pipe = FileDescriptor();
    return std::max<ssize_t>(count, 0);
  }

  void feed() {
    const ssize_t count =
        send(feed_.ours.get(), unfed_.data(), unfed_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count > 0) unfed_.erase(0, count);
    if (count < 0 && errno != EINTR && errno != EAGAIN) feed_.ours = FileDescriptor();
  }

  void finish() {
    const bool succeeded = ffmpeg_.wait();
    if (log_.has_refused_size) {
      throw OutOfMemory(
          fmt::format("out of memory on cpu: its frames are too large to decode (the limit is {})",
                      describe_bytes(setting_.memory.limit())));
    }
    const std::string said = log_.failure.empty() ? "it gave no reason" : log_.failure;
    if (said.starts_with("Unrecognized option")) fail("this needs ffmpeg 5.1 or later");
    if (said.find("matches no streams") != std::string::npos) fail("it has no video");
    if (index_ == 0 && (!succeeded || !log_.failure.empty())) {
      fail(
          fmt::format("this is not a video that ffmpeg can read, or it is cut short{} (ffmpeg: {})",
                      stream_.is_pipe() ? "; an MP4 may need to be a file, not a pipe" : "", said));
    }
    const std::string place = fmt::format("after {} frames", index_);
    if (!log_.missing_bytes.empty()) report_damage(place, log_.missing_bytes);
    if (!log_.damage.empty()) report_damage(place, log_.damage);
    if (!succeeded) fail(fmt::format("ffmpeg failed {}: {}", place, said));
    if (const auto sign = find_truncation(stream_)) report_damage(place, *sign, "");
    if (has_warned_of_damage_) return;
    if (!log_.complaint.empty()) warn("ffmpeg decoded it, but said: " + log_.complaint);
    const double end = time_ + jumps_ + 1 / info.fps;
    if (!reaches_duration(log_.start + end) && !has_longer_stream()) {
      warn(fmt::format("its frames end at {:.1f} s, but it lasts {:.1f} s, so it may be cut short",
                       end, log_.duration));
    }
  }

  /// Whether a time by the file's own clock is near its stated end. Most formats count the duration
  /// from the file's start, but some, such as Matroska, count it from zero.
  bool reaches_duration(double time) const {
    const double slack = std::max(1.0, 0.02 * log_.duration);
    return log_.duration == 0 || time - log_.start >= log_.duration - slack ||
           std::fabs(time - log_.duration) <= slack;
  }

  /// Whether the duration is that of the sound, of subtitles or of a last frame that is held. A
  /// pipe cannot be read again, so there any sound is taken to be the reason.
  bool has_longer_stream() const {
    if (stream_.is_pipe()) return !info.sound_codec.empty();
    return reaches_duration(end_of_streams(program_, stream_, setting_.stop));
  }

  [[noreturn]] void fail_within_frame() {
    while (messages_.ours.is_open()) exchange({});
    finish();
    fail(fmt::format("ffmpeg ended within frame {}", index_));
  }

  void report_damage(std::string_view place, std::string_view said,
                     std::string_view speaker = "ffmpeg: ") {
    const std::string cause =
        fmt::format("the video is cut short or damaged {} ({}{})", place, speaker, said);
    if (!setting_.options.allow_damage) fail(cause);
    if (!std::exchange(has_warned_of_damage_, true)) warn(cause);
  }

  void warn(const std::string& text) const { setting_.warn(at_line(stream_.name(), 0, text)); }
  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(stream_.name(), 0, cause);
  }

  ByteStream stream_;
  const DecoderSetting& setting_;
  /// A piped input is relayed through this channel, because its first bytes have been read already.
  Channel feed_;
  std::string unfed_ = stream_.read_some();
  Channel pixels_ = open_pipe();
  Channel messages_ = open_pipe();
  std::string program_ =
      find_ffmpeg(stream_.name(), "Y4M files and folders of pictures can be read without it");
  Ffmpeg ffmpeg_;
  DecoderLog log_;
  std::string format_;
  FrameLayout first_layout_;
  Index index_ = 0;
  double time_ = 0;
  double jumps_ = 0;
  bool has_warned_of_damage_ = false;
};

}  // namespace

std::unique_ptr<FrameDecoder> open_with_ffmpeg(ByteStream stream, const DecoderSetting& setting) {
  if (is_playlist(stream)) {
    throw ParseError(stream.name(), 0,
                     "this is a playlist, and the files that it names are not opened; if you trust "
                     "it, have ffmpeg join them into one video first");
  }
  return std::make_unique<FfmpegDecoder>(std::move(stream), setting);
}

}  // namespace trilume::video
