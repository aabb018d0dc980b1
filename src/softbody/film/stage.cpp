#include "softbody/film/stage.h"

#include <algorithm>
#include <utility>

#include "render/material/texture_set.h"

namespace trilume::softbody {
namespace {

/// Bodies with no colour of their own take these in turn.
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

/// Returns the mean colour in sRGB, or nothing if the texture cannot be read or is wholly clear.
std::optional<Vec3f> mean_of_texture(Context& context, const trilume::Material& material) {
  const TextureSet textures(context, {&material}, /*warn_of_missing=*/false);
  const Span<const MipLevel> levels = textures.of(material).levels;
  if (levels.empty()) return std::nullopt;
  // The coarsest level is one texel.
  const MipLevel coarsest =
      to_host(context, View<const MipLevel>(levels.data(), levels.size(), context.device())).back();
  const Texel texel = to_host(context, View<const Texel>(coarsest.texels, 1, context.device()))[0];
  if (texel.alpha == 0) return std::nullopt;
  const Vec3f mean = cast<float>(Vec3i{texel.red, texel.green, texel.blue}) / 255.0f;
  if (!material.multiply_colors) return mean;
  // sRGB is nearly a power law, so a product in it is nearly the product of the lights.
  return Vec3f{mean.x * material.color.x, mean.y * material.color.y, mean.z * material.color.z};
}

/// Returns the one colour that stands for a mesh's materials, on a surface that lacks them.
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

Index triangles_in(const Meshes& meshes) {
  Index count = 0;
  for (const auto& mesh : meshes) count += mesh->triangles.size();
  return count;
}

}  // namespace

bool Stage::show(Context& context, const Meshes& surfaces) {
  std::vector<Footprint> footprints;
  footprints.reserve(surfaces.size());
  for (const auto& surface : surfaces) footprints.emplace_back(*surface);
  // A renderer would keep normals that it had made itself.
  const bool have_normals = std::ranges::none_of(
      surfaces, [](const auto& surface) { return surface->normal_triangles.empty(); });
  const bool is_unchanged = std::exchange(footprints_, {}) == footprints;
  const bool refits = have_normals && is_unchanged;
  refits ? refit(context, surfaces) : build(context, surfaces);
  footprints_ = std::move(footprints);
  return !refits;
}

std::optional<InstanceColor> Stage::color_of_body(Context& context, std::size_t index,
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

void Stage::build(Context& context, const Meshes& surfaces) {
  Meshes meshes = surfaces;
  // A surface that has lost all its triangles keeps its positions, but is no cloud to draw.
  for (std::shared_ptr<const Mesh>& mesh : meshes) {
    if (mesh->triangles.empty()) mesh = std::make_shared<const Mesh>(Mesh{.up = mesh->up});
  }
  colors_.clear();
  for (std::size_t i = 0; i < surfaces.size(); ++i)
    colors_.push_back(color_of_body(context, i, *surfaces[i]));
  for (const Obstacle& obstacle : world_.obstacles) {
    meshes.push_back(obstacle.mesh);
    colors_.push_back(color_of(obstacle));
  }
  scene_.reset();
  scene_ = std::make_unique<Scene>(context, std::move(meshes));
}

/// Each refit also rebuilds the top-level BVH, so this goes body by body only to spare obstacles
/// that are most of the scene.
void Stage::refit(Context& context, const Meshes& surfaces) {
  if (2 * triangles_in(surfaces) >= scene_->triangle_count()) return scene_->refit(context);
  for (std::int32_t i = 0; i < std::ssize(surfaces); ++i) scene_->refit(context, i);
}

}  // namespace trilume::softbody
