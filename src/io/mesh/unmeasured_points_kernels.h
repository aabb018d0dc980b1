#pragma once

#include "core/parallel/kernel.h"
#include "mesh/triangulate/triangulate.h"

namespace trilume {

/// What a row of a `RowSelection` holds if it is dropped.
constexpr std::uint32_t dropped_row = UINT32_MAX;

/// Counts the points that have an infinite coordinate and a finite one, but no NaN.
struct CountPartlyInfinite {
  Span<const Vec3f> positions;

  TRILUME_HD Index operator()(Index i) const {
    const Vec3f p = positions[i];
    const bool has_nan = std::isnan(p.x) || std::isnan(p.y) || std::isnan(p.z);
    const bool has_finite = std::isfinite(p.x) || std::isfinite(p.y) || std::isfinite(p.z);
    return !is_finite(p) && has_finite && !has_nan ? 1 : 0;
  }
};
TRILUME_REDUCTION(CountPartlyInfinite);

struct SelectFinitePoints {
  Span<const Vec3f> positions;
  Span<std::uint32_t> selection;

  TRILUME_HD void operator()(Index i) const {
    selection[i] = is_finite(positions[i]) ? static_cast<std::uint32_t>(i) : dropped_row;
  }
};
TRILUME_KERNEL(SelectFinitePoints);

/// Selects the triangles or segments all of whose points are selected.
struct SelectWholeElements {
  Span<const std::int32_t> indices;
  int corners;
  Span<const std::uint32_t> points;
  Span<std::uint32_t> selection;

  TRILUME_HD void operator()(Index i) const {
    bool is_whole = true;
    for (int k = 0; k < corners; ++k)
      is_whole = is_whole && points[indices[i * corners + k]] != dropped_row;
    selection[i] = is_whole ? static_cast<std::uint32_t>(i) : dropped_row;
  }
};
TRILUME_KERNEL(SelectWholeElements);

/// Drops all of a polygon's fan if any of it is dropped. Such a polygon is left with no corners.
struct DropBrokenPolygons {
  Span<Polygon> polygons;
  Span<std::uint32_t> triangles;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t first = polygons[i].first_triangle;
    const std::uint32_t end = first + polygons[i].corners - 2;
    bool is_whole = true;
    for (std::uint32_t k = first; k < end; ++k) is_whole = is_whole && triangles[k] != dropped_row;
    if (is_whole) return;
    for (std::uint32_t k = first; k < end; ++k) triangles[k] = dropped_row;
    polygons[i].corners = 0;
  }
};
TRILUME_KERNEL(DropBrokenPolygons);

struct RenumberPolygons {
  Span<const std::uint32_t> triangle_ranks;
  Span<Polygon> polygons;

  TRILUME_HD void operator()(Index i) const {
    polygons[i].first_triangle = triangle_ranks[polygons[i].first_triangle];
  }
};
TRILUME_KERNEL(RenumberPolygons);

}  // namespace trilume
