#pragma once

// Area-weighted sampling of a surface. An instance, a run of triangles and a triangle are each
// drawn by inverting the cumulative distribution function (CDF) of their areas.

#include "trilume/core/box.h"

#include "core/math/affine.h"
#include "core/math/bisect.h"
#include "core/math/random.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

enum class SampleStream : std::uint8_t { surface, near_surface, box };

struct SampleSequence {
  std::uint64_t seed;
  SampleStream stream;
  Index first;

  TRILUME_INLINE Random operator[](Index i) const {
    return {seed, static_cast<std::uint64_t>(stream), first + i};
  }
};

/// Draws an index with a probability proportional to its weight, from the weights' cumulative sums.
TRILUME_INLINE Index draw_by_weight(const double* sums, Index count, Random& random) {
  const double target = random.uniform() * sums[count - 1];
  return first_where(count - 1, [=](Index i) { return sums[i] > target; });
}

/// The areas of a mesh's triangles under one transform. They are summed in fixed runs, and the runs
/// in order, so that the rounding never depends on the schedule.
struct AreaTable {
  static constexpr Index run = 64;
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Affine<double> stretch;
  /// The index of this table's first run among the runs of all tables.
  Index first_run;

  TRILUME_INLINE Index runs() const { return divide_up(triangles.size(), run); }
  TRILUME_INLINE Index run_length(Index own_run) const {
    return minimum(run, triangles.size() - own_run * run);
  }
};

TRILUME_INLINE Vec3d stretched_area_vector(const Affine<double>& stretch,
                                           const Corners<double>& p) {
  return cross(stretch.vector(p.b - p.a), stretch.vector(p.c - p.a));
}

/// Returns twice the area of triangle k of a run.
TRILUME_INLINE double area_in_run(const AreaTable& table, Index run, Index k) {
  const Vec3i triangle = table.triangles[run * AreaTable::run + k];
  return length(
      stretched_area_vector(table.stretch, corners_of<double>(table.positions, triangle)));
}

/// Draws the same triangle of a run as `draw_by_weight` would, without the stored sums.
TRILUME_INLINE Index draw_in_run(const AreaTable& table, Index run, Random& random) {
  const Index count = table.run_length(run);
  double total = 0;
  for (Index k = 0; k < count; ++k) total += area_in_run(table, run, k);
  const double target = random.uniform() * total;
  double sum = 0;
  for (Index k = 0; k < count - 1; ++k) {
    sum += area_in_run(table, run, k);
    if (sum > target) return k;
  }
  return count - 1;
}

struct SumAreaRuns {
  static constexpr Index grain = 64;
  Span<const AreaTable> tables;
  /// The triangles' cumulative areas, which restart with each run. It may be empty.
  Span<double> triangle_sums;
  Span<double> run_areas;

  TRILUME_HD void operator()(Index i) const {
    const AreaTable& table = tables[first_where(
        tables.size() - 1, [&](Index t) { return tables[t].first_run + tables[t].runs() > i; })];
    const Index own_run = i - table.first_run;
    double sum = 0;
    for (Index k = 0; k < table.run_length(own_run); ++k) {
      sum += area_in_run(table, own_run, k);
      if (!triangle_sums.empty()) triangle_sums[i * AreaTable::run + k] = sum;
    }
    run_areas[i] = sum;
  }
};
TRILUME_KERNEL(SumAreaRuns);

struct SampledInstance {
  /// The transform from the mesh's `positions` to the coordinates of the scene's files.
  Affine<double> place;
  std::int32_t table;
  bool mirrors;
};

template <class Real>
struct DrawSurfaceSamples {
  static constexpr Index grain = 1024;
  SampleSequence sequence;
  double sigma;
  Span<const SampledInstance> instances;
  Span<const AreaTable> tables;
  Span<const double> instance_sums;
  /// The runs' cumulative areas, which restart with each table.
  Span<const double> run_sums;
  /// This may be empty.
  Span<const double> triangle_sums;

  Span<Vec3<Real>> point;
  Span<std::int32_t> triangle;
  Span<std::int32_t> instance;
  Span<Vec2f> uv;
  Span<Vec3f> normal;

  TRILUME_HD void operator()(Index i) const {
    Random random = sequence[i];
    const Index chosen = draw_by_weight(instance_sums.data(), instance_sums.size(), random);
    const SampledInstance& placed = instances[chosen];
    const AreaTable& table = tables[placed.table];
    const Index run = draw_by_weight(&run_sums[table.first_run], table.runs(), random);
    const Index in_run =
        triangle_sums.empty()
            ? draw_in_run(table, run, random)
            : draw_by_weight(&triangle_sums[(table.first_run + run) * AreaTable::run],
                             table.run_length(run), random);
    const Index face = run * AreaTable::run + in_run;
    // A uniform point of the parallelogram, folded into the triangle, gives uniform barycentric
    // coordinates (Turk 1990, "Generating Random Points in Triangles").
    float u = random.uniform_float();
    float v = random.uniform_float();
    if (u > 1 - v) {
      u = 1 - u;
      v = 1 - v;
    }
    const Corners<double> p = corners_of<double>(table.positions, table.triangles[face]);
    Vec3d place = placed.place.point(p.a + (p.b - p.a) * u + (p.c - p.a) * v);
    if (sigma > 0) {
      const Vec2<double> across = random.gaussian_pair();
      place += Vec3d{across.x, across.y, random.gaussian_pair().x} * sigma;
    }
    const Vec3d facing = normalized(stretched_area_vector(placed.place, p));
    point[i] = cast<Real>(place);
    triangle[i] = static_cast<std::int32_t>(face);
    instance[i] = static_cast<std::int32_t>(chosen);
    uv[i] = {u, v};
    normal[i] = cast<float>(placed.mirrors ? -facing : facing) + Vec3f{};  // -0 becomes 0
  }
};
TRILUME_KERNEL(DrawSurfaceSamples<float>);
TRILUME_KERNEL(DrawSurfaceSamples<double>);

template <class Real>
struct DrawBoxSamples {
  SampleSequence sequence;
  Box3d box;
  Span<Vec3<Real>> points;

  TRILUME_HD void operator()(Index i) const {
    Random random = sequence[i];
    Vec3d fractions{};
    for (int axis = 0; axis < 3; ++axis) fractions.set(axis, random.uniform());
    points[i] = cast<Real>(box.min + box.size() * fractions);
  }
};
TRILUME_KERNEL(DrawBoxSamples<float>);
TRILUME_KERNEL(DrawBoxSamples<double>);

}  // namespace trilume
