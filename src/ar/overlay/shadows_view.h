#pragma once

// How much of the sky and of the key light reaches the model and the ground.

#include "core/parallel/atomic.h"
#include "core/span.h"
#include "render/material/srgb.h"

namespace trilume::ar {

/// For the sky and then the key light: the weight that was lit, above all the weight.
struct alignas(16) LightTally {
  static constexpr float unit = 256;
  std::uint64_t of[2];
};

/// Each node has a tally for each of the six ways that a surface can face, so that light does not
/// leak from one side of a wall to the other.
struct LightGrid {
  static constexpr int faces = 6;

  Vec3f low;
  float per_cell;
  Vec3i nodes;
  Span<LightTally> tallies;

  /// Calls `visit(tally, weight)` for the eight nodes round a point.
  template <class Visit>
  TRILUME_INLINE void around(Vec3f point, int axis, bool is_negative, const Visit& visit) const {
    const Vec3f last = cast<float>(nodes) - Vec3f{1.01f, 1.01f, 1.01f};
    const Vec3f at = minimum(maximum((point - low) * per_cell, Vec3f{}), last);
    const Vec3i cell = cast<std::int32_t>(at);
    const Vec3f past = at - cast<float>(cell);
    const int face = 2 * axis + (is_negative ? 1 : 0);
    const int first = ((face * nodes.z + cell.z) * nodes.y + cell.y) * nodes.x + cell.x;
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k) {
      const int x = k & 1;
      const int y = k >> 1 & 1;
      const int z = k >> 2;
      visit(tallies[first + (z * nodes.y + y) * nodes.x + x], (x != 0 ? past.x : 1 - past.x) *
                                                                  (y != 0 ? past.y : 1 - past.y) *
                                                                  (z != 0 ? past.z : 1 - past.z));
    }
  }

  TRILUME_INLINE void add(Vec3f point, Vec3f normal, int light, float seen) const {
    TRILUME_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      // Under the 0.58 from which `seen` may pick this axis, so that it finds samples all round.
      const float share = LightTally::unit * (std::fabs(normal[axis]) - 0.35f);
      if (share <= 0) continue;
      around(point, axis, normal[axis] < 0, [&](LightTally& tally, float weight) {
        const auto all = static_cast<std::uint32_t>(weight * share);
        const auto lit = static_cast<std::uint32_t>(weight * share * seen);
        if (all > 0) atomic_add(tally.of[light], std::uint64_t{lit} << 32 | all);
      });
    }
  }

  /// The shares of the sky and of the key light. Where no ray came by, all is seen.
  TRILUME_INLINE Vec2f seen(Vec3f point, Vec3f normal) const {
    const Vec3f size = absolute(normal);
    const int axis = size.x > maximum(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    float lit[2] = {1, 1};
    float all[2] = {1, 1};
    around(point, axis, normal[axis] < 0, [&](const LightTally& tally, float weight) {
      TRILUME_UNROLL
      for (int light = 0; light < 2; ++light) {
        lit[light] += weight * static_cast<float>(static_cast<std::int32_t>(tally.of[light] >> 32));
        all[light] += weight * static_cast<float>(static_cast<std::int32_t>(tally.of[light]));
      }
    });
    return {lit[0] / all[0], lit[1] / all[1]};
  }
};

/// Texels of the plane z = 0.
struct GroundGrid {
  /// The outer corner of the first.
  Vec2f low;
  float per_texel;
  Vec2i texels;

  TRILUME_INLINE Vec2f place_of(Vec3f point) const {
    return {(point.x - low.x) * per_texel, (point.y - low.y) * per_texel};
  }
  /// NaN is not.
  TRILUME_INLINE bool is_within(Vec2f place, float margin) const {
    return place.x >= margin && place.y >= margin &&
           place.x < static_cast<float>(texels.x) - margin &&
           place.y < static_cast<float>(texels.y) - margin;
  }
};

struct ShadowsView {
  LightGrid model;
  GroundGrid ground;
  /// What the frame's sRGB values are multiplied by; empty for no shadow.
  Span<const float> shade;
  /// None falls farther from the origin, along x and y.
  Vec2f limit;

  TRILUME_INLINE float shade_at(Vec3f point) const {
    const Vec2f place = ground.place_of(point);
    if (shade.empty() || !ground.is_within(place, 1)) return 1;
    const Vec2i texel{static_cast<int>(place.x - 0.5f), static_cast<int>(place.y - 0.5f)};
    const auto along = [&](int row) {
      const float* pair = &shade[row * ground.texels.x + texel.x];
      return pair[0] + (pair[1] - pair[0]) * (place.x - 0.5f - static_cast<float>(texel.x));
    };
    const float upper = along(texel.y);
    const float value =
        upper + (along(texel.y + 1) - upper) * (place.y - 0.5f - static_cast<float>(texel.y));
    const float inside = minimum(limit.x - std::fabs(point.x), limit.y - std::fabs(point.y));
    return 1 + (value - 1) * ramp(inside * ground.per_texel + 0.5f);
  }
};

}  // namespace trilume::ar
