#include "trilume/softbody/film.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "trilume/render/render.h"

#include "core/require.h"
#include "render/texture_set.h"
#include "softbody/framing.h"

namespace trilume::softbody {
namespace {

using Meshes = std::vector<std::shared_ptr<const Mesh>>;

/// For bodies with no colour of their own, in turn.
constexpr std::array<Vec3f, 10> palette{{{0.91f, 0.45f, 0.35f},
                                         {0.33f, 0.60f, 0.84f},
                                         {0.95f, 0.76f, 0.32f},
                                         {0.42f, 0.73f, 0.52f},
                                         {0.66f, 0.52f, 0.82f},
                                         {0.30f, 0.74f, 0.76f},
                                         {0.92f, 0.55f, 0.70f},
                                         {0.68f, 0.76f, 0.34f},
                                         {0.68f, 0.50f, 0.38f},
                                         {0.40f, 0.44f, 0.72f}}};
constexpr Vec3f obstacle_grey{0.72f, 0.73f, 0.76f};

bool has_plain_color(const trilume::Material& material) {
  return !names_texture(material) &&
         (material.defined || material.color != trilume::Material{}.color);
}

bool has_colors(const Mesh& mesh) {
  return !mesh.colors.empty() || std::ranges::any_of(mesh.materials, has_plain_color) ||
         (!mesh.uv_triangles.empty() && std::ranges::any_of(mesh.materials, names_texture));
}

/// In sRGB; nothing if the texture cannot be read, or is wholly clear.
std::optional<Vec3f> mean_of_texture(Context& context, const trilume::Material& material) {
  const TextureSet textures(context, {&material}, /*warn_of_missing=*/false);
  const Span<const TextureLevel> levels = textures.of(material).levels;
  if (levels.empty()) return std::nullopt;
  // The coarsest level is one texel.
  const TextureLevel coarsest =
      to_host(context, View<const TextureLevel>(levels.data(), levels.size(), context.device()))
          .back();
  const Texel texel = to_host(context, View<const Texel>(coarsest.texels, 1, context.device()))[0];
  if (texel.alpha == 0) return std::nullopt;
  const Vec3f mean = cast<float>(Vec3i{texel.red, texel.green, texel.blue}) / 255.0f;
  if (!material.multiply_colors) return mean;
  // sRGB is nearly a power law, so a product in it is nearly the product of the lights.
  return Vec3f{mean.x * material.color.x, mean.y * material.color.y, mean.z * material.color.z};
}

/// The one colour that stands for a mesh's materials, on a surface that lacks them.
std::optional<Vec3f> overall_color(Context& context, const Mesh& mesh) {
  for (const Part& part : mesh.parts) {
    if (part.material < 0) continue;
    const trilume::Material& material = mesh.materials[part.material];
    if (has_plain_color(material)) return material.color;
    if (names_texture(material) && !mesh.uv_triangles.empty())
      return mean_of_texture(context, material);
  }
  return std::nullopt;
}

std::optional<InstanceColor> color_of(const Obstacle& obstacle) {
  if (!obstacle.color && has_colors(*obstacle.mesh)) return std::nullopt;
  return InstanceColor{obstacle.color.value_or(obstacle_grey)};
}

/// What a renderer holds on to of a surface, and so must stay as it is for a refit to do.
struct Footprint {
  const Mesh* mesh;
  std::array<const void*, 4> arrays;
  Index triangles;

  explicit Footprint(const Mesh& surface)
      : mesh(&surface),
        arrays{surface.positions.data(), surface.triangles.data(), surface.normals.data(),
               surface.normal_triangles.data()},
        triangles(surface.triangles.size()) {}
  bool operator==(const Footprint&) const = default;
};

Index triangles_in(const Meshes& meshes) {
  Index count = 0;
  for (const auto& mesh : meshes) count += mesh->triangles.size();
  return count;
}

}  // namespace

class Film::State {
 public:
  State(Context& context, const Simulation& simulation, const FilmOptions& options)
      : world_(simulation.world()),
        camera_options_(options.camera),
        camera_(frame_motion(context, simulation, options.camera)),
        overall_colors_(world_.bodies.size()) {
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
    std::vector<Footprint> footprints;
    footprints.reserve(surfaces.size());
    for (const auto& surface : surfaces) footprints.emplace_back(*surface);
    // The renderer would keep normals that it had made itself.
    const bool have_normals = std::ranges::none_of(
        surfaces, [](const auto& surface) { return surface->normal_triangles.empty(); });
    const bool is_unchanged = std::exchange(footprints_, {}) == footprints;
    if (have_normals && is_unchanged) {
      refit(context, surfaces);
    } else {
      build(context, surfaces);
    }
    footprints_ = std::move(footprints);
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

  std::optional<InstanceColor> color_of_body(Context& context, std::size_t index,
                                             const Mesh& surface) {
    const Body& body = world_.bodies[index];
    if (body.color) return InstanceColor{*body.color};
    if (has_colors(surface)) return std::nullopt;
    // A rebuilt surface may lack the materials, but should not change colour.
    std::optional<Vec3f>& color = overall_colors_[index];
    if (!color) color = overall_color(context, *body.mesh);
    if (!color || !is_finite(*color)) color = palette[index % palette.size()];
    return InstanceColor{minimum(maximum(*color, Vec3f{}), Vec3f{1, 1, 1})};
  }

  void build(Context& context, const Meshes& surfaces) {
    Meshes meshes = surfaces;
    options_.instance_colors.clear();
    for (std::size_t i = 0; i < surfaces.size(); ++i)
      options_.instance_colors.push_back(color_of_body(context, i, *surfaces[i]));
    for (const Obstacle& obstacle : world_.obstacles) {
      meshes.push_back(obstacle.mesh);
      options_.instance_colors.push_back(color_of(obstacle));
    }
    renderer_.reset();
    scene_.reset();
    scene_ = std::make_unique<Scene>(context, std::move(meshes));
    renderer_ = std::make_unique<Renderer>(context, *scene_, options_);
    options_.warn_of_missing_textures = false;
  }

  /// Each call to refit also rebuilds the upper tree, so it goes body by body only to spare
  /// obstacles that are most of the scene.
  void refit(Context& context, const Meshes& surfaces) {
    if (2 * triangles_in(surfaces) >= scene_->triangle_count()) return scene_->refit(context);
    for (std::int32_t i = 0; i < std::ssize(surfaces); ++i) scene_->refit(context, i);
  }

  World world_;
  CameraOptions camera_options_;
  Camera camera_;
  /// For each body, from when it is first needed.
  std::vector<std::optional<Vec3f>> overall_colors_;
  RenderOptions options_;
  std::unique_ptr<Scene> scene_;
  std::unique_ptr<Renderer> renderer_;
  /// Of the surfaces in the scene, which keeps them alive; empty after a failure.
  std::vector<Footprint> footprints_;
};

void validate(const FilmOptions& options) {
  trilume::validate(options.camera);
  require(options.samples >= 1 && options.samples <= max_render_samples,
          "samples must be from 1 to {}, not {}", max_render_samples, options.samples);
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
