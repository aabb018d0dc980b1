#include <cmath>

#include "video/frame_encoder.h"

namespace trilume::video {
namespace {

enum Id : std::uint32_t {
  ebml = 0x1A45DFA3,
  doc_type = 0x4282,
  segment = 0x18538067,
  info = 0x1549A966,
  timestamp_scale = 0x2AD7B1,
  tracks = 0x1654AE6B,
  track_entry = 0xAE,
  track_number = 0xD7,
  track_type = 0x83,
  codec_id = 0x86,
  default_duration = 0x23E383,
  video = 0xE0,
  pixel_width = 0xB0,
  pixel_height = 0xBA,
  uncompressed_four_cc = 0x2EB524,
  cluster = 0x1F43B675,
  timestamp = 0xE7,
  simple_block = 0xA3,
};

std::string big_endian(std::uint64_t number) {
  std::string bytes(8, '\0');
  for (int i = 0; i < 8; ++i) bytes[7 - i] = static_cast<char>(number >> 8 * i);
  return bytes;
}

/// Makes an EBML element whose content is `start`, and then `more` bytes that the caller appends.
std::string element(Id id, const std::string& start, std::uint64_t more = 0) {
  const std::string name = big_endian(id);
  return name.substr(name.find_first_not_of('\0')) +
         big_endian(1ULL << 56 | (start.size() + more)) + start;
}

std::string number(Id id, Index value) { return element(id, big_endian(value)); }

}  // namespace

std::string matroska_header(const FrameLayout& layout, double fps) {
  constexpr std::uint64_t unknown_size = (1ULL << 56) - 1;
  const std::string picture = number(pixel_width, layout.width) +
                              number(pixel_height, layout.height) +
                              element(uncompressed_four_cc, "I420");
  const std::string track =
      number(track_number, 1) + number(track_type, 1) + element(codec_id, "V_UNCOMPRESSED") +
      number(default_duration, std::llround(1e9 / fps)) + element(video, picture);
  return element(ebml, element(doc_type, "matroska")) + element(segment, "", unknown_size) +
         element(info, number(timestamp_scale, 1000)) +
         element(tracks, element(track_entry, track));
}

std::string matroska_frame_header(Index microseconds, Index plane_bytes) {
  // The block's header says: track 1, no offset from the cluster's time, a key frame.
  const std::string block("\x81\0\0\x80", 4);
  return element(cluster,
                 number(timestamp, microseconds) + element(simple_block, block, plane_bytes),
                 plane_bytes);
}

}  // namespace trilume::video
