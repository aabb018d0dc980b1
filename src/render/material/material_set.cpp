#include "render/material/material_set.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "core/parallel/parallel.h"
#include "core/warning_list.h"
#include "render/material/texture_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// The sRGB colours that are given, in turn, to meshes that have none.
constexpr std::array<Vec3f, 5> default_colors{{{0.87f, 0.60f, 0.44f},
                                               {0.45f, 0.63f, 0.80f},
                                               {0.56f, 0.73f, 0.52f},
                                               {0.89f, 0.77f, 0.42f},
                                               {0.69f, 0.56f, 0.78f}}};

/// The meshes that some instance shows in their own colours.
std::set<std::int32_t> meshes_with_own_colors(const Scene& scene, const RenderOptions& options) {
  std::set<std::int32_t> meshes;
  for (std::size_t i = 0; i < scene.instances().size(); ++i) {
    if (options.instance_colors.empty() || !options.instance_colors[i])
      meshes.insert(scene.instances()[i].mesh);
  }
  return meshes;
}

std::vector<const Material*> textured_materials(const Scene& scene, const RenderOptions& options) {
  std::vector<const Material*> materials;
  std::set<const Material*> seen;
  for (const std::int32_t index : meshes_with_own_colors(scene, options)) {
    const Mesh& mesh = *scene.meshes()[index];
    for (const Part& part : mesh.parts) {
      if (part.material < 0 || mesh.uv_triangles.empty()) continue;
      const Material* material = &mesh.materials[part.material];
      if (has_drawn_texture(*material) && seen.insert(material).second)
        materials.push_back(material);
    }
  }
  if (!options.color)
    std::erase_if(materials, [](const Material* material) { return !may_have_alpha(*material); });
  return materials;
}

/// Exporters disagree on which way opacity runs, and a blank picture would not say so.
void warn_of_invisible_meshes(const Context& context, const Scene& scene,
                              const RenderOptions& options) {
  std::map<std::int32_t, bool> is_visible;
  for (const std::int32_t index : meshes_with_own_colors(scene, options)) {
    const Mesh& mesh = *scene.meshes()[index];
    if (mesh.triangles.empty()) continue;
    const auto is_clear = [&](const Part& part) {
      return part.material >= 0 && mesh.materials[part.material].opacity == 0;
    };
    is_visible[scene.state().model_of(index)] |=
        mesh.parts.empty() || !std::ranges::all_of(mesh.parts, is_clear);
  }
  WarningList warnings;
  for (const auto& [model, shows] : is_visible) {
    if (shows) continue;
    warnings.add(
        fmt::format("mesh {} is invisible: all its materials have an opacity of 0", model));
  }
  warnings.give(context);
}

Span<const Vec4f> drawn_face_colors(const Mesh& mesh) {
  return mesh.colors.empty() ? Span<const Vec4f>(mesh.face_colors) : Span<const Vec4f>();
}

float most_transparency(Context& context, const Mesh& mesh) {
  const MostTransparency body{mesh.alphas, drawn_face_colors(mesh)};
  const Index count = body.alphas.size() + body.face_colors.size();
  return count == 0 ? 0 : reduce(context, count, body);
}

}  // namespace

MaterialSet::MaterialSet(Context& context, const Scene& scene, const RenderOptions& options)
    : textures_(context, textured_materials(scene, options), options.warn_of_missing_textures),
      opacity_(options.opacity),
      is_see_through_(options.opacity < 1),
      has_holes_(options.opacity == 0) {
  warn_of_invisible_meshes(context, scene, options);
  std::vector<RenderMaterial> materials;
  std::vector<MeshMaterials> meshes;
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes()) {
    const Vec3f default_color =
        default_colors[scene.state().model_of(meshes.size()) % default_colors.size()];
    // This maps the index of each of the mesh's materials to its index in `materials`.
    std::map<std::int32_t, std::int32_t> places;
    std::vector<MaterialRun> runs;
    const float transparency = most_transparency(context, *mesh);
    const auto add_run = [&](const Part& part) {
      const auto [place, is_new] = places.emplace(part.material, materials.size());
      const Material none;
      if (is_new)
        materials.push_back(
            convert_material(*mesh, part.material < 0 ? none : mesh->materials[part.material],
                             default_color, transparency));
      if (runs.empty() || runs.back().material != place->second)
        runs.push_back({static_cast<std::int32_t>(part.first_triangle), place->second});
    };
    add_run({});
    std::ranges::for_each(mesh->parts, add_run);
    meshes.push_back({mesh->positions, mesh->triangles, mesh->colors, mesh->alphas,
                      drawn_face_colors(*mesh), mesh->uv_triangles,
                      runs_.emplace_back(to_device(context, runs))});
  }
  materials_ = to_device(context, materials);
  meshes_ = to_device(context, meshes);

  std::vector<Rgba> overrides;
  for (const std::optional<InstanceColor>& given : options.instance_colors) {
    overrides.push_back(given ? Rgba{srgb_to_linear(given->color), given->opacity} : Rgba{{}, -1});
    if (given && given->opacity < 1) is_see_through_ = true;
    if (given && given->opacity == 0) has_holes_ = true;
  }
  instance_colors_ = to_device(context, overrides);
}

RenderMaterial MaterialSet::convert_material(const Mesh& mesh, const Material& material,
                                             Vec3f default_color, float transparency) {
  const TextureSet::Texture texture = textures_.of(material);
  const Vec3f color = material.color;
  // Beside a texture, white only means that there is no tint, so it is no colour to fall back on.
  const bool is_blank = names_texture(material) && color == Vec3f{1, 1, 1} &&
                        !(material.multiply_colors && !texture.levels.empty());
  const bool has_color = (material.defined || color != Material{}.color) && is_finite(color);
  const float opacity = ramp(material.opacity);
  const bool takes_color_alpha = transparency > 0 && material.texture_alpha != TextureAlpha::ignore;
  const float least_opacity = opacity * (takes_color_alpha ? 1 - transparency : 1);
  const float cutoff =
      material.texture_alpha == TextureAlpha::cut_out ? std::fmax(material.alpha_cutoff, 0.0f) : -1;
  if (least_opacity == 0 || least_opacity < cutoff) has_holes_ = true;
  if (least_opacity < 1 || least_opacity < cutoff) is_see_through_ = true;
  return {
      .rgba = {srgb_to_linear(has_color && !is_blank ? color : default_color), opacity},
      .textures = {bind(mesh, texture), bind(mesh, textures_.of(material, TextureSlot::opacity))},
      .multiply_colors = material.multiply_colors,
      .takes_color_alpha = takes_color_alpha,
      .alpha_cutoff = cutoff};
}

BoundTexture MaterialSet::bind(const Mesh& mesh, const TextureSet::Texture& texture) {
  if (texture.has_alpha) is_see_through_ = has_holes_ = true;
  const std::int32_t set = texture.mapping.uv_set;
  const bool is_extra = set > 0 && set <= std::ssize(mesh.extra_uvs);
  return {texture.view(), is_extra ? mesh.extra_uvs[set - 1] : mesh.uvs};
}

MaterialsView MaterialSet::view(const Scene& scene) const {
  return {meshes_, materials_, instance_colors_, scene.state().placements, opacity_};
}

}  // namespace trilume
