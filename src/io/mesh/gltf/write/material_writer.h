#pragma once

#include <map>
#include <vector>

#include "trilume/model/model.h"

#include "io/mesh/gltf/write/texture_packing.h"
#include "io/mesh/gltf/write/texture_writer.h"

namespace trilume::gltf_writing {

/// What a primitive offers its material.
struct Surface {
  int uv_sets = 0;
  bool has_colors = false;
  bool has_alpha = false;
  /// Viewers do not light the lines and points that have no normals.
  bool is_lit = true;
  bool has_tangents = false;
};

/// Writes the model's materials, under their own indices. glTF has no switch for whether colours
/// multiply, and no texture without coordinates, so a material whose primitives differ in these
/// gets further copies. Every `material` is an index into the model's, or -1 for none.
class MaterialWriter {
 public:
  MaterialWriter(Document& document, const Model& model);

  bool is_textured(std::int32_t material) const;
  /// Whether a texture takes the place of the surface's vertex or face colours.
  bool hides_colors(std::int32_t material, const Surface& surface) const;

  /// Returns the index in the file of a material on a surface, or -1 if it needs none.
  Index use(std::int32_t material, const Surface& surface);
  /// Writes the materials that no primitive has used.
  void finish();

 private:
  /// All that a material's surface decides of how it is written.
  struct Look {
    std::int32_t material = -1;
    /// The textures that read any later set of texture coordinates are left out.
    int uv_sets = 0;
    /// Whether a texture or vertex colours take the place of the base colour.
    bool is_white = false;
    bool blends = false;
    /// Whether a clear coat's normal map needs the tangents that only the base's can call for.
    bool needs_flat_normal_map = false;

    auto operator<=>(const Look&) const = default;
  };

  bool shows(const Texture& texture, int uv_sets) const;
  bool shows_base_picture(std::int32_t material, int uv_sets) const;
  Look look_of(std::int32_t material, const Surface& surface) const;
  Material material_of(const Look& look) const;
  Json& block(Json& item, std::string_view name);
  void put_factors(Json& item, const Material& material);
  void put_textures(Json& item, const Material& material, int uv_sets);
  void put_base_color(Json& item, const Material& material, const Look& look);
  void put_glossiness(Json& item, const SpecularGlossiness& glossy);
  Json describe(const Look& look);

  Document& document_;
  bool is_from_gltf_;
  std::vector<PackedMaterial> materials_;
  TextureWriter textures_;
  std::map<Look, Index> indices_;
};

}  // namespace trilume::gltf_writing
