#pragma once

#include "core/math/portable_math.h"
#include "core/parallel/kernel.h"
#include "softbody/surface/point_field.h"
#include "spatial/neighbors/spread.h"

namespace trilume::softbody {

struct FindUnfitPoint : FindFirst {
  Span<const Vec3f> positions;
  Span<const float> volumes;

  TRILUME_HD Value operator()(Index i) const {
    return {is_finite(positions[i]) && volumes[i] > 0 && volumes[i] < INFINITY ? none : i};
  }
};

struct ScaleToSpacings {
  Span<const Vec3f> positions;
  float spacing;
  Span<GridPoint> points;

  TRILUME_HD void operator()(Index i) const {
    points[i] = {positions[i] / spacing, static_cast<std::uint32_t>(i)};
  }
};

/// Smoothing would wipe out drops, threads and corners, so a point with few neighbours weighs more
/// than its volume: enough that, were it alone, its surface would be a ball of that volume.
struct WeighFieldPoints {
  using Field = PointFieldView;
  static constexpr Index grain = 256;
  static constexpr float range = 1 << 22;

  PointGridView grid;
  Span<const GridPoint> points;
  Span<const float> volumes;
  Span<const std::int32_t> pieces;
  float spacing;
  Span<FieldSource> sources;
  Span<PointDepth> depths;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f position = points[i].position;
    const std::int32_t piece = pieces.empty() ? 0 : pieces[i];
    if (!(max_component(absolute(position)) < range)) {
      sources[i] = {0, piece};
      depths[i] = PointDepth::out_of_range;
      return;
    }
    const float per_volume = 1 / (spacing * spacing * spacing);
    float filled = 0;
    Vec3f moment{};
    Spread spread;
    grid.visit_within(position, Field::reach, [&](const GridPoint& other, float squared) {
      if (!pieces.empty() && pieces[other.index] != piece) return;
      const float q = Field::falloff(squared);
      const float share = volumes[other.index] * (per_volume * Field::peak) * (q * q * q);
      filled += share;
      moment += (other.position - position) * share;
      spread.add(other.position - position, share);
    });
    const float volume = volumes[i] * per_volume;
    const float q = Field::falloff(squared_drop_radius(volume));
    const float gain = maximum(Field::isovalue / (q * q * q * filled), 1.0f);
    sources[i] = {Field::peak * volume * gain, piece};
    // A crowded sheet is as full and as balanced as the inside of a body, but has no depth.
    const bool has_depth = spread.determinant() > 0.02f * filled * filled * filled;
    const bool is_inner = filled > 0.85f && length(moment) < 0.08f * filled && has_depth;
    depths[i] = is_inner ? PointDepth::inner : PointDepth::outer;
  }

  /// Returns the squared radius of a ball of this volume. The volume is clamped, since a smaller
  /// drop could slip between the nodes of the grid.
  TRILUME_INLINE static float squared_drop_radius(float volume) {
    constexpr float unit_ball = 4.1887902f;
    const float cubed = minimum(maximum(volume, 0.4f), 4.0f) / unit_ball;
    return portable_exp(portable_log(cubed) * (2.0f / 3));
  }
};

}  // namespace trilume::softbody

namespace trilume {
TRILUME_REDUCTION(softbody::FindUnfitPoint);
TRILUME_KERNEL(softbody::ScaleToSpacings);
TRILUME_KERNEL(softbody::WeighFieldPoints);
}  // namespace trilume
