#pragma once

#include <vector>

#include "trilume/render/render.h"

#include "render/material/material.h"
#include "render/material/texture_set.h"

namespace trilume {

/// Owns what a `MaterialsView` points to, apart from the scene, whose meshes must be valid. Without
/// a colour picture in the options, it leaves out the textures that cannot make holes.
class MaterialSet {
 public:
  MaterialSet(Context& context, const Scene& scene, const RenderOptions& options);

  MaterialsView view(const Scene& scene) const;
  /// Whether a ray may have to go on past its first hit.
  bool is_see_through() const { return is_see_through_; }
  /// Whether some surface may be fully transparent somewhere.
  bool has_holes() const { return has_holes_; }

 private:
  /// `transparency` is the most that the mesh's vertex or face colours have.
  RenderMaterial convert_material(const Mesh& mesh, const Material& material, Vec3f default_color,
                                  float transparency);
  BoundTexture bind(const Mesh& mesh, const TextureSet::Texture& texture);

  TextureSet textures_;
  std::vector<Buffer<MaterialRun>> runs_;
  Buffer<RenderMaterial> materials_;
  Buffer<MeshMaterials> meshes_;
  Buffer<Rgba> instance_colors_;
  float opacity_;
  bool is_see_through_;
  bool has_holes_;
};

}  // namespace trilume
