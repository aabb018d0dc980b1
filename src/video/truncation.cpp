#include <algorithm>

#include <fmt/format.h>

#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

std::string bytes_at(const ByteStream& file, Index offset, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(pread(file.descriptor(), bytes.data(), count, offset), 0));
  return bytes;
}

Index big_endian(std::string_view bytes) {
  Index number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

/// Finds where the RIFF chunks of an AVI file should end. Returns 0 for a file that was written to
/// a pipe, whose chunks have no sizes.
Index end_of_riff(const ByteStream& file) {
  Index end = 0;
  for (std::string head; (head = bytes_at(file, end, 8)).size() == 8 && head.starts_with("RIFF");) {
    std::ranges::reverse(head);
    const Index size = big_endian(head.substr(0, 4));
    if (size == 0 || size == UINT32_MAX) return 0;
    end += 8 + size;
  }
  return end;
}

/// Finds where the boxes of an MP4 or MOV file should end. A size of 1 means that a 64-bit size
/// follows, and a size of 0 that the box runs to the end of the file.
Index end_of_boxes(const ByteStream& file) {
  Index end = 0;
  for (std::string head; (head = bytes_at(file, end, 16)).size() >= 8;) {
    if (!std::ranges::all_of(head.substr(4, 4), [](char c) { return c >= 'a' && c <= 'z'; })) break;
    Index size = big_endian(head.substr(0, 4));
    if (size == 1 && head.size() == 16) size = big_endian(head.substr(9));
    if (size < 8) break;
    end += size;
  }
  return end;
}

/// Whether the file is an MPEG transport stream with packets of this size, judged by the sync byte.
bool has_packets_of(const ByteStream& file, Index size) {
  // Packets of 192 bytes start with a timestamp, before the sync byte.
  const auto is_marked = [&](Index packet) {
    return bytes_at(file, packet * size + size - 188, 1) == "G";
  };
  return is_marked(0) && is_marked(1) && is_marked(2) && is_marked(3);
}

}  // namespace

std::optional<std::string> find_truncation(const ByteStream& file) {
  if (file.is_pipe()) return {};
  const std::string start = bytes_at(file, 0, 8);
  const Index end = start.ends_with("ftyp") ? end_of_boxes(file) : end_of_riff(file);
  if (end > file.size()) return fmt::format("it has {} of its {} bytes", file.size(), end);
  if (start.starts_with("GIF8")) {
    const std::string tail = bytes_at(file, std::max<Index>(file.size() - 2, 0), 2);
    if (tail != std::string_view("\0;", 2)) return "it lacks a GIF's last bytes";
  }
  for (const Index size : {188, 192}) {
    if (has_packets_of(file, size) && file.size() % size != 0) return "it ends within a packet";
  }
  return {};
}

}  // namespace trilume::video
