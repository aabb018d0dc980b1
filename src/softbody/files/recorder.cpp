#include "softbody/files/recorder.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/mesh/measure.h"

#include "core/text.h"
#include "io/image/image_writer.h"
#include "io/mesh/mesh_formats.h"
#include "softbody/files/frame_files.h"
#include "softbody/film/framing.h"
#include "softbody/setup/checks.h"

namespace trilume::softbody {
namespace {

namespace fs = std::filesystem;

constexpr Index most_numbered_files = 1'000'000;

}  // namespace

Recorder::Recorder(const World& world, const OutputFiles& outputs, const FilmOptions& film,
                   StageCallback on_stage)
    : world_(world), film_options_(film), on_stage_(std::move(on_stage)) {
  validate(film);
  for (const fs::path& input : outputs.inputs) {
    std::error_code error;  // a scene lists its missing textures too
    if (fs::exists(input, error)) guard_.add_inputs({input});
  }
  for (const Body& body : world.bodies) guard_.add_companions(companions_of({}, *body.mesh));
  for (const Obstacle& obstacle : world.obstacles)
    guard_.add_companions(companions_of({}, *obstacle.mesh));
  add_still(Kind::points, outputs.points);
  add_still(Kind::picture, outputs.picture);
  add_still(Kind::surface, outputs.surface);
  if (outputs.video.empty()) return;
  if (NumberedName::parse(outputs.video))
    throw FileError(outputs.video, "a video is one file, so its name takes no frame number");
  guard_.add_output_with_partial(outputs.video);
  video_.emplace(outputs.video, VideoInfo{.fps = world.fps});
}

void Recorder::add_still(Kind kind, const fs::path& path) {
  if (path.empty()) return;
  Still still{kind, path, NumberedName::parse(path)};
  if (still.numbered) {
    const Index frames = frame_count(world_);
    if (frames > most_numbered_files)
      throw FileError(path, fmt::format("this would be {} files, and the limit is {}", frames,
                                        most_numbered_files));
    for (Index frame = 0; frame < frames; ++frame) guard_.add_output(still.numbered->with(frame));
  } else {
    guard_.add_output_with_partial(path);
  }
  auto file = std::make_unique<OutputFile>(still.numbered ? still.numbered->with(0) : path);
  if (kind == Kind::surface) output_format(*file, {});
  if (kind == Kind::points) require_point_format(*file);
  if (kind == Kind::picture && named_image_format(*file) == ImageFormat::pgm)
    throw FileError(path, "PGM cannot hold colours; PNG, JPEG and PPM can");
  if (!still.numbered) still.file = std::move(file);
  stills_.push_back(std::move(still));
}

bool Recorder::has(Kind kind) const { return std::ranges::count(stills_, kind, &Still::kind) > 0; }

bool Recorder::draws_every_frame() const {
  return video_ || std::ranges::any_of(stills_, [](const Still& still) {
           return still.kind == Kind::picture && still.numbered;
         });
}

void Recorder::end_stage(std::string_view stage) const {
  if (on_stage_) on_stage_(stage);
}

Recorder::Frame Recorder::capture(Context& context, Simulation& simulation) const {
  Frame frame{simulation.time()};
  for (int body = 0; body < std::ssize(world_.bodies); ++body) {
    if (film_ || has(Kind::surface)) frame.surfaces.push_back(simulation.surface(context, body));
    if (has(Kind::points)) frame.points.push_back(simulation.points(context, body));
  }
  end_stage("surface");
  return frame;
}

void Recorder::warn_of_lost_body(Context& context, const Frame& frame) {
  for (int body = 0; body < std::ssize(frame.surfaces) && !has_lost_body_; ++body) {
    const Box3d box = triangle_bounds(context, *frame.surfaces[body]);
    if (box.empty() || is_in_view(film_->camera(), box.center())) continue;
    has_lost_body_ = true;
    context.warn(fmt::format(
        "{} leaves the picture at {:.6g} s; to choose the view, set eye and look_at in [camera], "
        "or as options",
        describe_body(world_, body), frame.time));
  }
}

const Image<std::uint8_t>& Recorder::picture_of(Context& context, Frame& frame) {
  if (!frame.picture.empty()) return frame.picture;
  if (!film_options_.camera.eye) {
    if (draws_every_frame()) {
      warn_of_lost_body(context, frame);
    } else {
      film_->reframe(context, frame.surfaces);
    }
  }
  frame.picture = film_->render(context, frame.surfaces);
  end_stage("render");
  return frame.picture;
}

void Recorder::write(Context& context, Kind kind, Frame& frame, OutputFile& file) {
  if (kind == Kind::surface) write_surfaces(context, world_, frame.surfaces, file);
  if (kind == Kind::points) write_point_records(context, frame.points, file);
  if (kind == Kind::picture) {
    write_image(context, picture_of(context, frame), file);
    file.commit();
  }
  end_stage("write");
}

void Recorder::record(Context& context, Simulation& simulation) {
  if (stills_.empty() && !video_) return;
  if (!film_ && (video_ || has(Kind::picture)))
    film_ = std::make_unique<Film>(context, simulation, film_options_);
  Frame frame = capture(context, simulation);
  for (const Still& still : stills_) {
    if (!still.numbered) continue;
    OutputFile file(still.numbered->with(frames_));
    write(context, still.kind, frame, file);
  }
  if (video_) {
    video_->write(context, picture_of(context, frame));
    end_stage("write");
  }
  ++frames_;
  if (std::ranges::none_of(stills_, [](const Still& still) { return still.file != nullptr; }))
    return;
  for (auto& surface : frame.surfaces)
    surface = std::make_shared<const Mesh>(to_device(context, *surface));
  last_ = std::move(frame);
  end_stage("surface");
}

void Recorder::finish(Context& context) {
  for (Still& still : stills_) {
    if (!still.file || !last_) continue;
    write(context, still.kind, *last_, *still.file);
    still.file.reset();
  }
  if (video_) video_->finish();
  end_stage("write");
}

void Recorder::keep_partial(Context& context) {
  if (video_) video_->keep_partial(context);
  if (!last_) return;
  Frame& frame = *last_;
  for (const Still& still : stills_) {
    if (!still.file || still.file->is_stream()) continue;
    try {
      OutputFile file(partial_path(still.path));
      write(context, still.kind, frame, file);
      context.warn(fmt::format("the last good frame, at {:.6g} s, is kept in {}", frame.time,
                               printable(file.name().native())));
    } catch (const Error& error) {
      context.warn(error.what());
    }
  }
}

}  // namespace trilume::softbody
