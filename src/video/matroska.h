#pragma once

// Just enough of Matroska to hand ffmpeg raw frames, each with its own time.

#include <string>

#include "video/frame_layout.h"

namespace trilume::video {

std::string matroska_header(const FrameLayout& layout, double fps);

/// The bytes that come before a frame's planes.
std::string matroska_frame_header(Index microseconds, Index plane_bytes);

}  // namespace trilume::video
