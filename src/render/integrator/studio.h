#pragma once

// The lights of the colour picture. They turn with the camera, so that every view is
// lit alike: a soft key light that casts shadows, and a sky and fill light that occlusion dims.

#include <vector>

#include "trilume/render/render.h"

#include "render/integrator/surface.h"

namespace trilume {

/// Pixels in a square of this side use different directions, which the filter then pools.
constexpr int pattern_side = 4;
constexpr int pattern_pixels = pattern_side * pattern_side;

struct Sample {
  /// From the pixel's centre.
  Vec2f offset;
  /// Cosine-weighted about z.
  Vec3f sky_direction;
  /// The share of the occlusion radius that the ray spans, which makes occlusion fade out.
  float sky_reach;
  /// With the middle of the light along z.
  Vec3f key_direction;
};

/// Linear colours, before any shadow.
struct Lighting {
  Vec3f ambient;
  Vec3f key;

  /// By the shares of the sky and of the key light that are seen. Some light always comes back from
  /// whatever hides the sky.
  TRILUME_INLINE Vec3f dimmed(float sky_visibility, float key_visibility) const {
    return ambient * (0.12f + 0.88f * sky_visibility) + key * key_visibility;
  }
};

/// Above a knee, brightness bends toward white instead of clipping.
TRILUME_INLINE Vec3f tone_mapped(Vec3f color) {
  const auto bent = [](float linear) {
    constexpr float knee = 0.8f;
    const float over = maximum(linear - knee, 0.0f);
    return linear - over + over / (1 + over / (1 - knee));
  };
  return {bent(color.x), bent(color.y), bent(color.z)};
}

struct Studio {
  Vec3f up;
  Vec3f to_key;
  Vec3f to_fill;
  /// The floor is where the dot product with `up` is this; NaN when there is none.
  float floor_height;
  float largest_occlusion_radius;

  TRILUME_INLINE Lighting light(Vec3f normal, Vec3f color, Vec3f to_eye) const {
    const auto facing = [&](Vec3f direction) { return maximum(dot(normal, direction), 0.0f); };
    const float skyward = 0.5f + 0.5f * dot(normal, up);
    const Vec3f sky =
        Vec3f{0.21f, 0.19f, 0.18f} * (1 - skyward) + Vec3f{0.40f, 0.44f, 0.51f} * skyward;
    const Vec3f fill = Vec3f{0.17f, 0.18f, 0.21f} * facing(to_fill);
    const float grazing = 1 - facing(to_eye);
    const float sheen = 0.012f + 0.16f * grazing * grazing * grazing * grazing;

    float highlight = facing(normalized(to_key + to_eye));
    for (int k = 0; k < 6; ++k) highlight *= highlight;
    const Vec3f key = Vec3f{0.80f, 0.76f, 0.70f} * facing(to_key);
    return {color * (sky + fill) + Vec3f{sheen, sheen, sheen},
            (color + Vec3f{1, 1, 1} * (0.22f * highlight)) * key};
  }

  /// How far away things still darken a point that is `distance` from the eye.
  TRILUME_INLINE float occlusion_radius(float distance) const {
    return minimum(0.3f * distance, largest_occlusion_radius);
  }
};

/// What the scene stands on, whatever the view.
struct Floor {
  Vec3d up;
  /// Along `up`, from the scene's origin; NaN when there is no floor.
  double height;
};

Floor find_floor(Context& context, const Scene& scene, const RenderOptions& options);

Studio make_studio(const Scene& scene, const Floor& floor, const Camera& camera);

/// Point `k` of `count` on Vogel's spiral over the unit disc.
Vec2f spiral_point(int k, int count);

/// `samples` for each pixel of the pattern in turn. Together they cover the sky and the key light
/// evenly.
std::vector<Sample> make_samples(int samples);

/// Turns a vector about z into one about the unit vector `axis` (Duff et al. 2017).
TRILUME_INLINE Vec3f turned_to(Vec3f axis, Vec3f v) {
  const float sign = axis.z < 0 ? -1.0f : 1.0f;
  const float a = -1 / (sign + axis.z);
  const float b = axis.x * axis.y * a;
  return Vec3f{1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x} * v.x +
         Vec3f{b, sign + axis.y * axis.y * a, -axis.y} * v.y + axis * v.z;
}

}  // namespace trilume
