#include <algorithm>
#include <map>
#include <sstream>

#include "video/ffmpeg.h"
#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

/// Reads the lines of ffmpeg's format `framecrc`: "#tb STREAM: A/B" for each stream's time base,
/// and then "STREAM, DTS, PTS, DURATION, ..." for each packet.
class PacketList {
 public:
  void add(std::string line) {
    const bool is_time_base = line.starts_with("#tb ");
    std::ranges::replace_if(line, [](char c) { return c == ',' || c == ':' || c == '/'; }, ' ');
    std::istringstream fields(line.substr(is_time_base ? 4 : 0));
    fields.imbue(std::locale::classic());
    int stream = 0;
    double first = 0;
    double second = 0;
    if (!(fields >> stream >> first >> second)) return;
    if (is_time_base) ticks_[stream] = first / second;
    if (double duration = 0; fields >> duration)
      end = std::max(end, (std::max(first, second) + duration) * ticks_[stream]);
  }

  double end = 0;

 private:
  std::map<int, double> ticks_;
};

}  // namespace

double end_of_streams(const std::string& program, const ByteStream& file, const StopSignal& stop) {
  Channel list = open_pipe();
  const Ffmpeg ffmpeg(
      program,
      {"-protocol_whitelist", "file", "-copyts", "-i", ffmpeg_file(3), "-map", "0:V", "-map",
       "0:a?", "-map", "0:s?", "-c", "copy", "-f", "framecrc", "pipe:1"},
      {-1, list.theirs.get(), -1, file.descriptor()});
  list.theirs = FileDescriptor();
  PacketList packets;
  std::string line;
  while (true) {
    pollfd event{list.ours.get(), POLLIN, 0};
    stop.wait_for({&event, 1});
    char text[4096];
    const ssize_t count = ::read(list.ours.get(), text, sizeof(text));
    if (count == 0 || (count < 0 && errno != EINTR)) return packets.end;
    for (const char c : std::string_view(text, std::max<ssize_t>(count, 0))) {
      if (c == '\n') {
        packets.add(std::exchange(line, {}));
      } else {
        line += c;
      }
    }
  }
}

}  // namespace trilume::video
