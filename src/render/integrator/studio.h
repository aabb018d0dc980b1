#pragma once

// The lights of the colour picture. They turn with the camera, so that every view is lit alike.
// There is a soft key light that casts shadows, and a sky and a fill light that ambient occlusion
// dims.

#include <vector>

#include "trilume/render/render.h"

#include "render/integrator/surface.h"

namespace trilume {

/// Interleaved sampling (Keller and Heidrich 2001, "Interleaved Sampling"): the pixels in a square
/// of this side use different directions, which the denoising filter then averages.
constexpr int pattern_side = 4;
constexpr int pattern_pixels = pattern_side * pattern_side;

struct Sample {
  /// The sample's offset from the pixel's centre.
  Vec2f offset;
  /// The direction of the ambient occlusion ray, cosine-weighted about z.
  Vec3f sky_direction;
  /// The fraction of the occlusion radius that the ray spans, which makes occlusion fade with
  /// distance.
  float sky_reach;
  /// The direction of the shadow ray, in a frame whose z points at the middle of the key light.
  Vec3f key_direction;
};

/// The light that a surface reflects from each source, in linear colour and before any shadow.
struct Lighting {
  Vec3f ambient;
  Vec3f key;

  /// Applies ambient occlusion and the key light's shadow. Both visibilities run from 0 to 1.
  TRILUME_INLINE Vec3f dimmed(float sky_visibility, float key_visibility) const {
    // Some of the ambient light always bounces back from whatever hides the sky.
    constexpr float bounced = 0.12f;
    constexpr float occludable = 0.88f;
    return ambient * (bounced + occludable * sky_visibility) + key * key_visibility;
  }
};

/// Tone mapping: above a knee, a Reinhard curve, x / (1 + x), bends brightness toward white instead
/// of clipping it.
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
  /// The floor is the plane whose points have this dot product with `up`; NaN when there is no
  /// floor.
  float floor_height;
  float largest_occlusion_radius;

  /// Shades a point: Lambertian reflection of a hemispherical sky, the fill light and the key
  /// light, plus a Blinn-Phong highlight and a Fresnel-like sheen at grazing angles.
  TRILUME_INLINE Lighting light(Vec3f normal, Vec3f color, Vec3f to_eye) const {
    constexpr Vec3f ground_color{0.21f, 0.19f, 0.18f};
    constexpr Vec3f zenith_color{0.40f, 0.44f, 0.51f};
    constexpr Vec3f fill_color{0.17f, 0.18f, 0.21f};
    constexpr Vec3f key_color{0.80f, 0.76f, 0.70f};
    constexpr float base_sheen = 0.012f;
    constexpr float grazing_sheen = 0.16f;
    constexpr float specular_weight = 0.22f;
    constexpr int log2_shininess = 6;

    const auto facing = [&](Vec3f direction) { return maximum(dot(normal, direction), 0.0f); };
    const float skyward = 0.5f + 0.5f * dot(normal, up);
    const Vec3f sky = ground_color * (1 - skyward) + zenith_color * skyward;
    const Vec3f fill = fill_color * facing(to_fill);
    const float grazing = 1 - facing(to_eye);
    const float sheen = base_sheen + grazing_sheen * grazing * grazing * grazing * grazing;

    float highlight = facing(normalized(to_key + to_eye));
    for (int k = 0; k < log2_shininess; ++k) highlight *= highlight;
    const Vec3f key = key_color * facing(to_key);
    return {color * (sky + fill) + Vec3f{sheen, sheen, sheen},
            (color + Vec3f{1, 1, 1} * (specular_weight * highlight)) * key};
  }

  /// Returns how far away an occluder still darkens a point that is `distance` from the eye.
  TRILUME_INLINE float occlusion_radius(float distance) const {
    constexpr float radius_per_distance = 0.3f;
    return minimum(radius_per_distance * distance, largest_occlusion_radius);
  }
};

/// The shadow-catching plane that the scene stands on, which is the same in every view.
struct Floor {
  Vec3d up;
  /// The height along `up` from the scene's origin; NaN when there is no floor.
  double height;
};

Floor find_floor(Context& context, const Scene& scene, const RenderOptions& options);

Studio make_studio(const Scene& scene, const Floor& floor, const Camera& camera);

/// Returns point `k` of `count` on Vogel's golden-angle spiral over the unit disc (Vogel 1979, "A
/// Better Way to Construct the Sunflower Head").
Vec2f spiral_point(int k, int count);

/// Makes `samples` samples for each pixel of the pattern in turn. Together they cover the sky and
/// the key light evenly.
std::vector<Sample> make_samples(int samples);

/// Takes `v` from a frame about z to one about the unit vector `axis` (Duff et al. 2017, "Building
/// an Orthonormal Basis, Revisited").
TRILUME_INLINE Vec3f turned_to(Vec3f axis, Vec3f v) {
  const float sign = axis.z < 0 ? -1.0f : 1.0f;
  const float a = -1 / (sign + axis.z);
  const float b = axis.x * axis.y * a;
  return Vec3f{1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x} * v.x +
         Vec3f{b, sign + axis.y * axis.y * a, -axis.y} * v.y + axis * v.z;
}

}  // namespace trilume
