// Recognises the formats whose demuxers open other files. ffmpeg knows them by their contents, and
// the protocol that lets it read the input would let it read those files too.

#include <algorithm>

#include "core/text.h"
#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

/// ffmpeg looks at no more of a file than this to tell its format.
constexpr std::size_t most_probed_bytes = 1 << 20;

/// Returns the size of the ID3 tag at the start, which ffmpeg passes over in any file, or 0.
std::size_t id3_tag_bytes(std::string_view start) {
  constexpr std::size_t header_bytes = 10;
  constexpr int has_footer = 0x10;
  if (start.size() < header_bytes || !start.starts_with("ID3")) return 0;
  std::size_t size = 0;
  for (const char byte : start.substr(6, 4)) size = size << 7 | (byte & 0x7F);
  return size + header_bytes * ((start[5] & has_footer) != 0 ? 2 : 1);
}

}  // namespace

bool is_playlist(ByteStream& stream) {
  // A pipe may be live, so this does not wait for more of one than shows the usual kinds.
  const std::size_t most = stream.is_pipe() ? 8 : most_probed_bytes;
  std::string_view text = stream.peek(std::min<std::size_t>(most, 4096));
  if (text.starts_with("ID3") || text.find('\0') == text.npos) text = stream.peek(most);
  text.remove_prefix(std::min(id3_tag_bytes(text), text.size()));
  const std::string start = lower_case(text.substr(0, text.find('\0')));
  return start.starts_with("#extm3u") || start.starts_with("ffconcat") ||
         start.starts_with("# vobsub index") || start.find("<mpd") != start.npos ||
         start.find("compositionplaylist") != start.npos;
}

}  // namespace trilume::video
