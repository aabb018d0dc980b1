#pragma once

// The option table of the video reader; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/video/video_reader.h"

namespace trilume {

// clang-format off
void option_rows(VideoOptions& o, auto& row) {
  row(o.color, {.name = "color"});
  row(o.fps, {.name = "fps", .range = {{1e-6, 1e9, "from 1e-6 to 1e9"}}, .value = "N",
      .help = "In place of a video's own times, or of 30 for pictures"});
  row(o.allow_damage, {.name = "allow_damage",
      .help = "Go on past damage that ffmpeg can patch up, with a warning"});
  row(o.srgb, {.name = "srgb"});
}
// clang-format on

}  // namespace trilume
