#include "io/mesh/ply/ply_textures.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/surface_look.h"
#include "io/mesh/texture_baker.h"

namespace trilume {

PlyTextures::PlyTextures(Context& context, const Mesh& mesh, const OutputFile& file,
                         WarningList& warnings)
    : mesh_(mesh),
      folder_(file.name().parent_path()),
      warnings_(warnings),
      side_files_(HostMemory(context), file, warnings),
      numbers_(mesh.materials.size(), -1),
      is_textured_(mesh.materials.size()) {
  if (mesh.uvs.empty()) return;
  std::vector<bool> is_used(mesh.materials.size(), mesh.triangles.empty());
  for (const Part& part : mesh.parts) {
    if (part.material >= 0) is_used[part.material] = true;
  }
  TextureBaker baker(HostMemory(context), side_files_);
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (!is_used[i]) continue;
    const Material& material = mesh.materials[i];
    const std::optional<Texture> texture = texture_of(material, TextureSlot::base_color);
    std::optional<Texture> mask = texture_of(material, TextureSlot::opacity);
    if (mask && !(texture && moves_alike(mask->mapping, texture->mapping))) {
      mask.reset();
      is_faithful_ = false;
    }
    if (!texture) continue;
    const std::optional<Texture> baked =
        file.is_stream() ? std::nullopt : baker.self_contained(material, *texture, mask);
    if (!file.is_stream())
      numbers_[i] = add_name(side_files_.add_texture(baked.value_or(*texture), material.name));
    // A material's colour stands in for a missing picture, unless it is only the white of no tint.
    is_textured_[i] =
        numbers_[i] >= 0 && (!is_missing(*texture) || material.color == Vec3f{1, 1, 1});
    const TextureMapping& mapping = texture->mapping;
    moves_uvs_ =
        moves_uvs_ || (numbers_[i] >= 0 && !mesh.triangles.empty() && !moves_alike(mapping, {}));
    is_faithful_ = is_faithful_ && baked && numbers_[i] >= 0 &&
                   mapping.wrap_u == TextureWrap::repeat && mapping.wrap_v == TextureWrap::repeat;
  }
}

std::int32_t PlyTextures::add_name(const std::filesystem::path& picture) {
  if (picture.empty()) return -1;
  const auto [entry, is_new] = number_of_picture_.try_emplace(picture, -1);
  if (!is_new) return entry->second;
  const std::string name = path_from(folder_, picture);
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    warnings_.add("texture name",
                  fmt::format("PLY cannot hold the name {}, so that texture is left "
                              "out",
                              excerpt(name)));
    return -1;
  }
  entry->second = static_cast<std::int32_t>(names_.size());
  names_.push_back(name);
  return entry->second;
}

std::int32_t PlyTextures::material_of(Index triangle) const {
  const auto next = std::ranges::upper_bound(mesh_.parts, triangle, {}, &Part::first_triangle);
  return next == mesh_.parts.begin() ? -1 : std::prev(next)->material;
}

std::int32_t PlyTextures::number_of(Index triangle) const {
  const std::int32_t material = material_of(triangle);
  return material < 0 || !has_all_uvs(mesh_, triangle) ? -1 : numbers_[material];
}

bool PlyTextures::needs_numbers() const {
  for (Index i = 0; i < mesh_.triangles.size() && !names_.empty(); ++i) {
    if (number_of(i) != 0) return true;
  }
  return false;
}

Vec2f PlyTextures::moved_uv(Index triangle, int corner) const {
  const std::int32_t row = mesh_.uv_triangles.data()[triangle][corner];
  if (row < 0) return {};
  if (number_of(triangle) < 0) return mesh_.uvs.data()[row];
  const TextureMapping& mapping = mesh_.materials[material_of(triangle)].texture_mapping;
  return mapped(uvs_of(mesh_, mapping)[row], mapping);
}

}  // namespace trilume
