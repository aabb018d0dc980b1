#pragma once

// Turns the frames of a run into its output files.

#include "trilume/io/numbered_name.h"
#include "trilume/io/output_guard.h"
#include "trilume/softbody/files.h"
#include "trilume/video/video_writer.h"

#include "io/file/output_file.h"

namespace trilume::softbody {

class Recorder {
 public:
  /// Checks every output, for a valid world. Throws FileError and ArgumentError.
  Recorder(const World& world, const OutputFiles& outputs, const FilmOptions& film,
           StageCallback on_stage);

  /// Takes the simulation's state as the next frame.
  void record(Context& context, Simulation& simulation);
  /// Writes and closes the outputs, after the last frame.
  void finish(Context& context);
  /// Keeps what was recorded before a failure. It takes the place of `finish`, or of what is left
  /// of it.
  void keep_partial(Context& context);

 private:
  enum class Kind : std::uint8_t { surface, points, picture };

  /// An output that shows one frame to a file.
  struct Still {
    Kind kind;
    std::filesystem::path path;
    std::optional<NumberedName> numbered;
    /// The file is open from the start until the last frame is in it. It is null for a numbered
    /// output.
    std::unique_ptr<OutputFile> file;
  };

  /// As much of a state as the outputs need.
  struct Frame {
    double time = 0;
    std::vector<std::shared_ptr<const Mesh>> surfaces;
    std::vector<Points> points;
    /// The picture is empty until it is needed.
    Image<std::uint8_t> picture;
  };

  void add_still(Kind kind, const std::filesystem::path& path);
  bool has(Kind kind) const;
  bool draws_every_frame() const;

  Frame capture(Context& context, Simulation& simulation) const;
  const Image<std::uint8_t>& picture_of(Context& context, Frame& frame);
  void warn_of_lost_body(Context& context, const Frame& frame);
  void write(Context& context, Kind kind, Frame& frame, OutputFile& file);
  void end_stage(std::string_view stage) const;

  World world_;
  FilmOptions film_options_;
  StageCallback on_stage_;
  OutputGuard guard_;
  std::vector<Still> stills_;
  std::optional<VideoWriter> video_;
  std::unique_ptr<Film> film_;
  bool has_lost_body_ = false;
  Index frames_ = 0;
  /// The last good frame, which shares nothing with the simulation.
  std::optional<Frame> last_;
};

}  // namespace trilume::softbody
