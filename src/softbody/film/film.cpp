#include "trilume/softbody/film.h"

#include "trilume/softbody/options.h"

#include "core/require.h"
#include "softbody/film/stage.h"

namespace trilume::softbody {
namespace {

void require_one_for_each_body(const Meshes& surfaces, const World& world) {
  require(surfaces.size() == world.bodies.size(),
          "Film: there are {} surfaces, but the film's world has {} bodies", surfaces.size(),
          world.bodies.size());
  for (std::size_t i = 0; i < surfaces.size(); ++i)
    require(surfaces[i] != nullptr, "Film: surface {} is null", i);
}

}  // namespace

struct Film::State {
  explicit State(World filmed) : world(std::move(filmed)), stage(world) {}

  World world;
  Stage stage;
  CameraOptions camera_options;
  Camera camera;
  RenderOptions look;
  /// This is null after a failure.
  std::unique_ptr<Renderer> renderer;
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
  const World& world = simulation.world();
  state_ = std::make_unique<State>(world);
  state_->camera_options = options.camera;
  state_->camera = frame_motion(context, simulation, options.camera);
  state_->look.samples = options.samples;
  state_->look.up = Vec3d{0, 0, 1};
  state_->look.floor_shadow = world.ground.has_value();
  if (world.ground) state_->look.floor_height = world.ground->height;
}

Film::Film(Film&& other) noexcept = default;
Film& Film::operator=(Film&& other) noexcept = default;
Film::~Film() = default;

const Camera& Film::camera() const { return state_->camera; }

void Film::reframe(Context& context, const Meshes& surfaces) {
  require_one_for_each_body(surfaces, state_->world);
  state_->camera = frame_surfaces(context, state_->world, surfaces, state_->camera_options);
}

Image<std::uint8_t> Film::render(Context& context, Simulation& simulation) {
  Meshes surfaces;
  for (int body = 0; body < std::ssize(simulation.world().bodies); ++body)
    surfaces.push_back(simulation.surface(context, body));
  return render(context, surfaces);
}

Image<std::uint8_t> Film::render(Context& context, const Meshes& surfaces) {
  State& film = *state_;
  require_one_for_each_body(surfaces, film.world);
  std::unique_ptr<Renderer> kept = std::move(film.renderer);
  if (film.stage.show(context, surfaces) || !kept) {
    kept.reset();
    film.look.instance_colors = film.stage.colors();
    kept = std::make_unique<Renderer>(context, film.stage.scene(), film.look);
    film.look.warn_of_missing_textures = false;
  }
  film.renderer = std::move(kept);
  return film.renderer->render(context, film.camera).color;
}

}  // namespace trilume::softbody
