#pragma once

#include <cstdint>
#include <optional>

#include "trilume/image/image.h"
#include "trilume/render/camera.h"

namespace trilume {

constexpr int max_render_samples = 4096;

struct RenderOptions {
  /// Which results to make.
  bool color = true;
  bool depth = false;
  bool normals = false;
  bool ids = false;

  /// Samples for each pixel of the colour picture. More give smoother edges and shadows.
  int samples = 8;
  /// Whether the scene casts a soft shadow on an unseen floor. The maps never show that floor.
  bool floor_shadow = true;
  /// The direction away from the floor; without it, the first mesh's.
  std::optional<Vec3d> up;
  /// Whether the normal map holds the smooth normals of the picture, not the triangles' own.
  bool smooth_normals = false;
};

/// A result that was not asked for is empty. Maps are taken at pixel centres, never averaged.
struct Rendering {
  /// Three channels of sRGB.
  Image<std::uint8_t> color;
  /// Distance along the camera's axis; infinity on the background.
  Image<float> depth;
  /// Three channels: unit vectors in world space, turned toward the camera; zero on the background.
  Image<float> normals;
  /// Two channels, instance and triangle; -1 on the background.
  Image<std::int32_t> ids;
};

/// Draws a scene under studio lights: smooth-shaded, anti-aliased, with ambient occlusion and soft
/// shadows. It reports progress as "rendering". Throws ArgumentError for an impossible camera.
Rendering render(Context& context, const Scene& scene, const Camera& camera,
                 const RenderOptions& options = {});

}  // namespace trilume
