#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "trilume/ar/augmenter.h"
#include "trilume/video/video_reader.h"

namespace trilume::ar {

/// The files of `augment_video`, of which any may be empty. The path "-" is standard output, as Y4M
/// or CSV.
struct Files {
  /// The frames with the model on them, as `VideoWriter` writes them.
  std::filesystem::path output;
  /// CSV or NPY, with a row for each frame: frame, found, x0, y0, ..., x3, y3, time, rx, ry, rz,
  /// tx, ty, tz, focal, inliers.
  std::filesystem::path poses;
  /// An input, which takes the place of tracking: a table with the columns rx to tz, and perhaps
  /// frame, found and focal. A frame that has no pose there has no model.
  std::filesystem::path use_poses;
  /// Other files that the job has read, such as the model, which no output may overwrite.
  std::vector<std::filesystem::path> other_inputs;
};

/// Throws ArgumentError unless the poses have a source: a target to track, or `use_poses`. Corners
/// must be valid, and cannot go with `use_poses`, since only tracking finds their shape.
void validate(const Files& files, const Target& target);

/// A row of the file `poses`, laid out as its NPY records are. Unless the target was found, the
/// corners, the pose and the focal length are NaN.
struct PoseRow {
  std::int64_t frame;
  std::int64_t found;
  TargetCorners corners;
  double time;
  Pose pose;
  double focal;
  std::int64_t inliers;
};

struct Summary {
  Index frames = 0;
  /// The number of frames in which the target was found, and how often it was then lost.
  Index frames_found = 0;
  Index losses = 0;
  /// The focal length, or NaN if no frame had a pose. For a live stream, it is the last pose's.
  double focal = NAN;
  /// The target's width and height, in metres.
  Vec2<double> target_size{};
};

/// Takes the video to its end. `on_frame` sees each frame with its sighting, and `rows`, if it is
/// given, receives a row for each. To write `output`, a `VideoReader` needs the option `color`. It
/// warns of a target that is never found, and of a focal length that stays a guess.
///
/// If the focal length is to be estimated, a source that can be rewound gets one for all its
/// frames. It is tracked to its end first, and is read again only for `output` or `on_frame`.
///
/// The files appear whole at the end. On a failure, such as a damaged frame, or when it is
/// cancelled, what was done is kept as "NAME.partial.EXT", with a warning, and it throws.
Summary augment_video(Context& context, FrameSource& video, Augmenter& augmenter,
                      const Files& files,
                      const std::function<void(const VideoFrame&, const Sighting&)>& on_frame = {},
                      std::vector<PoseRow>* rows = nullptr);

}  // namespace trilume::ar
