#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "trilume/track/tracker.h"
#include "trilume/video/video_reader.h"

namespace trilume {

/// The files that `track_video` writes. Any path may be empty. The path "-" is standard output, as
/// CSV or Y4M.
struct TrackFiles {
  /// A CSV or NPY table with the columns frame, id, x, y and time. It has a row for each live track
  /// in each frame, ordered by frame and id.
  std::filesystem::path output;
  /// A CSV table with the columns frame, id, x, y and reason. It has a row for each track that
  /// ended, with its last frame and position.
  std::filesystem::path lost;
  /// A video of the frames with the tracks drawn on them, in a format that `VideoWriter` writes.
  std::filesystem::path draw;
  /// Other files that the job has read, such as the mask, which no output may overwrite.
  std::vector<std::filesystem::path> other_inputs;
};

struct TrackSummary {
  Index frames = 0;
  /// How many ids there have been.
  Index tracks = 0;
  /// The number of live tracks, summed over the frames.
  Index rows = 0;

  /// How many tracks ended for each reason.
  Index left_image = 0;
  Index too_little_texture = 0;
  Index failed_backward_check = 0;
  Index changed_appearance = 0;
};

/// The columns of a table of tracks, on the host.
struct TrackRows {
  std::vector<std::int64_t> frames;
  std::vector<std::int64_t> ids;
  std::vector<Vec2f> positions;

  Index size() const { return std::ssize(ids); }
};

/// The rows of the files `output` and `lost`, in memory.
struct TrackTables {
  /// A row for each live track in each frame, and the time of each row's frame.
  TrackRows live;
  std::vector<double> times;
  /// A row for each track that ended, with its last frame and position, and why each ended.
  TrackRows lost;
  std::vector<TrackStatus> reasons;
};

/// The status as files spell it, such as "left_image".
std::string_view name_of(TrackStatus status);

/// Loads the points at which tracks start, from a table with the columns x and y or an NPY array of
/// N x 2. Each must lie in a frame of the given size. Throws FileError.
std::vector<Vec2f> load_track_points(Context& context, const std::filesystem::path& path, int width,
                                     int height);

/// Loads a mask of the given size onto the CPU, from a picture or an NPY array. The mask is 0 where
/// the picture is black or transparent. Throws FileError.
Image<std::uint8_t> load_track_mask(const Context& context, const std::filesystem::path& path,
                                    int width, int height);

/// Tracks the video to its end. `on_frame` sees each frame with its tracks. `tables`, if it is
/// given, receives every row. To `draw`, a `VideoReader` needs the option `color`.
///
/// The files appear whole at the end. On a failure, such as a damaged frame, or when it is
/// cancelled, what was done is kept as "NAME.partial.EXT", with a warning, and it throws.
TrackSummary track_video(Context& context, FrameSource& video, Tracker& tracker,
                         const TrackFiles& files,
                         const std::function<void(const VideoFrame&, const Tracks&)>& on_frame = {},
                         TrackTables* tables = nullptr);

}  // namespace trilume
