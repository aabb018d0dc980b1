#pragma once

// How much of the sky and of the key light reaches the model and the ground.

#include "core/math/srgb.h"
#include "core/parallel/atomic.h"
#include "core/span.h"

namespace trilume::ar {

/// Fixed-point sums for the sky and for the key light. Each holds the weight of its lit samples in
/// the high 32 bits, and that of all its samples in the low ones.
struct alignas(16) VisibilitySums {
  static constexpr float unit = 256;
  std::uint64_t of[2];
};

/// A grid of light visibility round the model. Each node has sums for each of the six ways that a
/// surface can face, so that light does not leak from one side of a wall to the other.
struct VisibilityGrid {
  static constexpr int faces = 6;

  Vec3f low;
  float per_cell;
  Vec3i nodes;
  Span<VisibilitySums> sums;

  /// Calls `visit(sum, weight)` for the eight nodes round a point.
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
      visit(sums[first + (z * nodes.y + y) * nodes.x + x], (x != 0 ? past.x : 1 - past.x) *
                                                               (y != 0 ? past.y : 1 - past.y) *
                                                               (z != 0 ? past.z : 1 - past.z));
    }
  }

  TRILUME_INLINE void add(Vec3f point, Vec3f normal, int light, float seen) const {
    TRILUME_NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      // The threshold is under the 0.58 from which `visibility` may pick this axis, so that it
      // finds samples all round.
      const float share = VisibilitySums::unit * (std::fabs(normal[axis]) - 0.35f);
      if (share <= 0) continue;
      around(point, axis, normal[axis] < 0, [&](VisibilitySums& sum, float weight) {
        const auto all = static_cast<std::uint32_t>(weight * share);
        const auto lit = static_cast<std::uint32_t>(weight * share * seen);
        if (all > 0) atomic_add(sum.of[light], std::uint64_t{lit} << 32 | all);
      });
    }
  }

  /// Returns the visible shares of the sky and of the key light. Where no ray came by, both are 1.
  TRILUME_INLINE Vec2f visibility(Vec3f point, Vec3f normal) const {
    const Vec3f size = absolute(normal);
    const int axis = size.x > maximum(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    float lit[2] = {1, 1};
    float all[2] = {1, 1};
    around(point, axis, normal[axis] < 0, [&](const VisibilitySums& sum, float weight) {
      TRILUME_UNROLL
      for (int light = 0; light < 2; ++light) {
        lit[light] += weight * static_cast<float>(static_cast<std::int32_t>(sum.of[light] >> 32));
        all[light] += weight * static_cast<float>(static_cast<std::int32_t>(sum.of[light]));
      }
    });
    return {lit[0] / all[0], lit[1] / all[1]};
  }
};

/// Texels of the plane z = 0.
struct GroundGrid {
  /// The outer corner of the first texel.
  Vec2f low;
  float per_texel;
  Vec2i texels;

  TRILUME_INLINE Vec2f place_of(Vec3f point) const {
    return {(point.x - low.x) * per_texel, (point.y - low.y) * per_texel};
  }
  /// Whether a place lies at least `margin` texels inside the grid, as NaN never does.
  TRILUME_INLINE bool is_within(Vec2f place, float margin) const {
    return place.x >= margin && place.y >= margin &&
           place.x < static_cast<float>(texels.x) - margin &&
           place.y < static_cast<float>(texels.y) - margin;
  }
};

struct ShadowsView {
  VisibilityGrid model;
  GroundGrid ground;
  /// The factor by which each texel darkens the frame's sRGB values. It is empty for no shadow.
  Span<const float> shade;
  /// No shadow falls farther from the origin than this, along x and along y.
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
