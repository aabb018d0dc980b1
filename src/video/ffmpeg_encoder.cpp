#include <algorithm>
#include <cmath>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "video/ffmpeg.h"
#include "video/frame_encoder.h"

namespace trilume::video {
namespace {

struct Container {
  std::string_view extension;
  std::string_view muxer;
  std::string_view video;
  /// The encoder for sound whose codec is not among those in `copied`.
  std::string_view sound;
  std::string_view copied;
};

constexpr std::string_view h264 = "-c:v libx264 -preset veryfast -crf 18";
constexpr std::string_view vp9 = "-c:v libvpx-vp9 -crf 28 -b:v 0 -cpu-used 5 -row-mt 1";
constexpr std::string_view aac = "-c:a aac -b:a 192k";
constexpr Container containers[] = {
    {".mp4", "mp4", h264, aac, "aac mp3"},
    {".m4v", "mp4", h264, aac, "aac mp3"},
    {".mov", "mov", h264, aac, "aac mp3"},
    {".mkv", "matroska", h264, aac, "aac mp3 opus vorbis flac"},
    {".webm", "webm", vp9, "-af aformat=channel_layouts=7.1|5.1|stereo|mono -c:a libopus",
     "opus vorbis"}};

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) words.emplace_back(take_word(text));
  return words;
}

class FfmpegEncoder final : public FrameEncoder {
 public:
  FfmpegEncoder(OutputFile& file, const VideoInfo& like, const Container& container)
      : file_(file),
        like_(like),
        container_(container),
        program_(find_ffmpeg(file.name(), "a .y4m file can be written without it")),
        sound_(like.sound_file.empty() ? -1 : open(like.sound_file.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!like.sound_file.empty() && !sound_.is_open())
      throw FileError(like.sound_file, "cannot open: " + system_cause());
  }

  FrameLayout start(int width, int height, double time) override {
    FrameLayout layout{width + width % 2, height + height % 2};
    layout.set_chroma("420");
    layout.matrix = YuvMatrix::bt709;
    first_time_ = time;
    ffmpeg_ = std::make_unique<Ffmpeg>(
        program_, words_of(arguments()),
        std::vector{feed_.theirs.get(), -1, log_.get(), file_.descriptor(), sound_.get()});
    feed_.theirs = FileDescriptor();
    send_all(matroska_header(layout, like_.fps));
    return layout;
  }

  void write(const Context& context, std::string_view planes, double time) override {
    // Two frames cannot share a tick.
    const auto least_step = static_cast<Index>(std::ceil(1e6 / ticks_per_second()));
    const Index wanted = std::llround(1e6 * (time - first_time_));
    if (last_ - wanted > 500'000 && !std::exchange(has_warned_, true)) {
      context.warn(fmt::format(
          "{}: the times go back to {} s, so frames are shown at once until they catch up",
          printable(file_.name().native()), time));
    }
    last_ = std::max(wanted, last_ + least_step);
    send_all(matroska_frame_header(last_, std::ssize(planes)));
    send_all(planes);
  }

  void end() override {
    shutdown(feed_.ours.get(), SHUT_WR);
    const bool succeeded = ffmpeg_->wait();
    // It can fail to end the file, on a full disk, and still report success.
    if (!succeeded || !first_error().empty()) fail();
  }

 private:
  /// The time base. 120,000 ticks a second hold every usual frame rate exactly.
  double ticks_per_second() const { return like_.fps <= 1000 ? 120000 : 1e6; }

  /// ffmpeg's arguments, separated by blanks. No argument holds a blank, or any text of the user's.
  std::string arguments() const {
    std::string text = fmt::format(
        "-loglevel level+error -protocol_whitelist pipe -f matroska -itsoffset {:.6f} -i pipe:0 ",
        std::max(first_time_, 0.0));
    if (sound_.is_open()) {
      const bool can_copy = std::ranges::count(words_of(container_.copied), like_.sound_codec) > 0;
      text += fmt::format("-protocol_whitelist file -i {} -map 0:v -map 1:a:0 {} ", ffmpeg_file(4),
                          can_copy ? "-c:a copy" : container_.sound);
    }
    const auto [across, down] = to_rational(like_.pixel_aspect);
    text += fmt::format(
        "-vf setsar={}/{}:max=65535,"
        "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 "
        "{} -fps_mode passthrough -enc_time_base:v 1/{:.0f} -map_metadata -1 ",
        across, down, container_.video, ticks_per_second());
    // A browser wants the index first, and a pipe cannot go back to write one.
    if (container_.muxer == "mp4" || container_.muxer == "mov")
      text += file_.is_stream() ? "-movflags frag_keyframe+empty_moov " : "-movflags +faststart ";
    text +=
        fmt::format("-f {} -y {}", container_.muxer, file_.is_stream() ? "pipe:3" : ffmpeg_file(3));
    // ffmpeg counts some files' times from the earliest stream that is used, so this dummy output
    // uses both the video and the sound.
    if (sound_.is_open()) text += " -map 1:V:0? -map 1:a:0 -c copy -t 0 -f null -";
    return text;
  }

  void send_all(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = send(feed_.ours.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count > 0) bytes.remove_prefix(count);
      if (count >= 0 || errno == EINTR) continue;
      ffmpeg_->wait();
      fail();
    }
  }

  /// Finds the first logged error about the output, or with `of_any_kind` the first error of all.
  /// Errors in decoding the sound are no reason to lose the video.
  std::string first_error(bool of_any_kind = false) const {
    std::string log(1 << 16, '\0');
    log.resize(std::max<ssize_t>(pread(log_.get(), log.data(), log.size(), 0), 0));
    for (std::string_view rest = log; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      const FfmpegMessage message(line);
      const bool is_about_output = message.text.starts_with("Error writing") ||
                                   message.text.starts_with("Error closing") ||
                                   message.text.starts_with("av_interleaved_write_frame") ||
                                   message.text.starts_with("Unknown encoder");
      if (is_about_output || (of_any_kind && message.is_error)) return printable(message.text);
    }
    return {};
  }

  [[noreturn]] void fail() const {
    std::string said = first_error();
    if (said.empty()) said = first_error(true);
    throw FileError(file_.name(),
                    "ffmpeg could not write it: " + (said.empty() ? "it gave no reason" : said));
  }

  OutputFile& file_;
  const VideoInfo& like_;
  const Container& container_;
  std::string program_;
  FileDescriptor sound_;
  FileDescriptor log_{memfd_create("ffmpeg", MFD_CLOEXEC)};
  Channel feed_ = open_socket();
  std::unique_ptr<Ffmpeg> ffmpeg_;
  double first_time_ = 0;
  /// The last frame's time, in microseconds from the first frame.
  Index last_ = INT32_MIN;
  bool has_warned_ = false;
};

}  // namespace

std::unique_ptr<FrameEncoder> make_ffmpeg_encoder(OutputFile& file, const VideoInfo& like) {
  for (const Container& container : containers) {
    if (container.extension == file.extension())
      return std::make_unique<FfmpegEncoder>(file, like, container);
  }
  return nullptr;
}

}  // namespace trilume::video
