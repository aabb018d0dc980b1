#include "trilume/softbody/film.h"

#include "trilume/softbody/options.h"

#include "core/require.h"
#include "softbody/film/framing.h"
#include "softbody/film/stage.h"

namespace trilume::softbody {

class Film::State {
 public:
  State(Context& context, const Simulation& simulation, const FilmOptions& options)
      : world_(simulation.world()),
        camera_options_(options.camera),
        camera_(frame_motion(context, simulation, options.camera)),
        stage_(world_) {
    options_.samples = options.samples;
    options_.up = Vec3d{0, 0, 1};
    options_.floor_shadow = world_.ground.has_value();
    if (world_.ground) options_.floor_height = world_.ground->height;
  }

  const Camera& camera() const { return camera_; }

  void reframe(Context& context, const Meshes& surfaces) {
    require_one_for_each_body(surfaces);
    camera_ = frame_surfaces(context, world_, surfaces, camera_options_);
  }

  Image<std::uint8_t> render(Context& context, const Meshes& surfaces) {
    require_one_for_each_body(surfaces);
    std::unique_ptr<Renderer> kept = std::move(renderer_);
    if (stage_.show(context, surfaces) || !kept) {
      kept.reset();
      options_.instance_colors = stage_.colors();
      kept = std::make_unique<Renderer>(context, stage_.scene(), options_);
      options_.warn_of_missing_textures = false;
    }
    renderer_ = std::move(kept);
    return renderer_->render(context, camera_).color;
  }

 private:
  void require_one_for_each_body(const Meshes& surfaces) const {
    require(surfaces.size() == world_.bodies.size(),
            "Film: there are {} surfaces, but the film's world has {} bodies", surfaces.size(),
            world_.bodies.size());
    for (std::size_t i = 0; i < surfaces.size(); ++i)
      require(surfaces[i] != nullptr, "Film: surface {} is null", i);
  }

  World world_;
  CameraOptions camera_options_;
  Camera camera_;
  Stage stage_;
  RenderOptions options_;
  /// This is null after a failure.
  std::unique_ptr<Renderer> renderer_;
};

void validate(const FilmOptions& options) {
  trilume::validate(options.camera);
  if (const std::string fault = range_fault(options); !fault.empty()) throw ArgumentError(fault);
}

Film::Film(Context& context, const Simulation& simulation, const FilmOptions& options) {
  validate(options);
  require(simulation.device() == context.device(),
          "Film: the simulation is on {}, but the context is on {}", simulation.device().name(),
          context.device().name());
  state_ = std::make_unique<State>(context, simulation, options);
}

Film::Film(Film&& other) noexcept = default;
Film& Film::operator=(Film&& other) noexcept = default;
Film::~Film() = default;

const Camera& Film::camera() const { return state_->camera(); }

void Film::reframe(Context& context, const Meshes& surfaces) { state_->reframe(context, surfaces); }

Image<std::uint8_t> Film::render(Context& context, Simulation& simulation) {
  Meshes surfaces;
  for (int body = 0; body < std::ssize(simulation.world().bodies); ++body)
    surfaces.push_back(simulation.surface(context, body));
  return render(context, surfaces);
}

Image<std::uint8_t> Film::render(Context& context, const Meshes& surfaces) {
  return state_->render(context, surfaces);
}

}  // namespace trilume::softbody
