#pragma once

#include <vector>

#include "trilume/render/render.h"

#include "render/material/paint.h"
#include "render/material/texture_set.h"

namespace trilume {

/// Owns what a `PaintsView` points to, apart from the scene, whose meshes must be valid. Without a
/// colour picture in the options, it leaves out the textures that cannot make holes.
class PaintSet {
 public:
  PaintSet(Context& context, const Scene& scene, const RenderOptions& options);

  PaintsView view(const Scene& scene) const;
  /// Whether a ray may have to go on past its first hit.
  bool is_see_through() const { return is_see_through_; }
  /// Whether some surface may be wholly clear somewhere.
  bool has_holes() const { return has_holes_; }

 private:
  Paint make_paint(const Material& material, Vec3f clay);

  TextureSet textures_;
  std::vector<Buffer<PaintRun>> runs_;
  Buffer<Paint> paints_;
  Buffer<MeshPaint> meshes_;
  Buffer<Tint> instance_tints_;
  float opacity_;
  bool is_see_through_;
  bool has_holes_;
};

}  // namespace trilume
