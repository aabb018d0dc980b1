#pragma once

#include <optional>
#include <string>

#include "video/byte_stream.h"

namespace trilume::video {

/// Checks a file's size for signs that its end is missing, in the formats where ffmpeg may not
/// report that. Returns the evidence in words, or nothing if there is none or the stream is a pipe.
std::optional<std::string> find_truncation(const ByteStream& file);

}  // namespace trilume::video
