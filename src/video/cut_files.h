#pragma once

#include <optional>
#include <string>

#include "video/byte_stream.h"

namespace trilume::video {

/// How a file's size shows that its end is missing, in the formats where ffmpeg may not say so.
/// Nothing for a pipe.
std::optional<std::string> sign_of_cut(const ByteStream& file);

}  // namespace trilume::video
