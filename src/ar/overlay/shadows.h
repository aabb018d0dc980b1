#pragma once

// Bakes ambient occlusion and the key light's visibility. The lights are fixed to the target, so a
// rigid model's are baked once, and a frame needs no rays but the camera's. Beams of parallel rays
// from all over the sky and the key light go through the model. Every crossing of a surface is a
// sample, lit or not, and their density follows Lambert's cosine law. The work does not grow with
// the triangles, and leaves no noise to flicker.

#include "trilume/ar/augmenter.h"

#include "ar/overlay/shadows_view.h"
#include "render/integrator/surface.h"
#include "render/material/material_set.h"

namespace trilume::ar {

/// A scene of one mesh in the target's coordinates, with what shading it needs.
struct ShadedModel {
  ShadedModel(Context& context, const Scene& shown, const RenderOptions& options)
      : scene(shown),
        surfaces(context, shown, /*smooth=*/true),
        materials(context, shown, options) {}

  const Scene& scene;
  Surfaces surfaces;
  MaterialSet materials;
};

struct ShadowDetail {
  /// The number of grid cells along the model's longest side.
  int cells;
  int sky_beams;
  int key_beams;
};

class Shadows {
 public:
  /// `size` is the model's longest side. The lattice keeps its place as a soft model moves.
  Shadows(const ModelOptions& options, double size, ShadowDetail detail);

  void update(Context& context, const ShadedModel& shaded);

  ShadowsView view(Vec2<double> target_size) const;
  /// Returns a box that holds all of the shadow on the ground, and is empty if there is none.
  const Box3d& ground_bounds() const { return ground_bounds_; }

 private:
  void place_grids(Context& context, const Box3d& box, double cell);

  ShadowDetail detail_;
  double size_;
  ShadowReach reach_;
  /// The direction toward each beam's light, scaled to a z of 1. The sky's beams come first.
  std::vector<Vec3d> slants_;

  Buffer<VisibilitySums> sums_;
  Buffer<std::uint32_t> darkness_;
  Buffer<float> shade_;
  ShadowsView view_{};
  Box3d ground_bounds_;
};

}  // namespace trilume::ar
