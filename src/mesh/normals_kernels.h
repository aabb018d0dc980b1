#pragma once

// Angle-weighted vertex normals (Thuermer and Wuethrich 1998, "Computing Vertex Normals from
// Polygonal Facets"), which on a closed mesh are the vertices' pseudonormals:
//
//     n = normalize(sum over the incident triangles of angle_i * n_i).

#include "core/math/portable_math.h"
#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "mesh/corners.h"

namespace trilume {

struct FaceShape {
  Vec3f normal;
  /// The interior angle at each corner. All are zero for a triangle with no area.
  Vec3f angles;
};

TRILUME_INLINE FaceShape face_shape(Span<const Vec3f> positions, Vec3i triangle) {
  const Corners<double> p = corners_of<double>(positions, triangle);
  const Vec3d area = p.area_vector();
  const double size = length(area);
  if (size == 0) return {};
  // The angle between two vectors u and v is atan2(|u x v|, u . v).
  return {cast<float>(area / size),
          {portable_atan2<float>(size, dot(p.b - p.a, p.c - p.a)),
           portable_atan2<float>(size, dot(p.c - p.b, p.a - p.b)),
           portable_atan2<float>(size, dot(p.a - p.c, p.b - p.c))}};
}

struct FindFaceNormals {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    normals[i] = cast<float>(normalized(corners_of<double>(positions, triangles[i]).area_vector()));
  }
};
TRILUME_KERNEL(FindFaceNormals);

/// Adds each triangle's angle-weighted normal to its positions. The sums are in fixed point, so
/// their order does not matter, and 2^30 triangles at one position cannot overflow them.
struct AddNormalsToPositions {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<Vec3<std::uint64_t>> sums;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i triangle = triangles[i];
    const FaceShape face = face_shape(positions, triangle);
    for (int corner = 0; corner < 3; ++corner) {
      const auto share =
          cast<std::uint64_t>(cast<std::int64_t>(face.normal * (face.angles[corner] * 0x1p31f)));
      Vec3<std::uint64_t>& sum = sums[triangle[corner]];
      atomic_add(sum.x, share.x);
      atomic_add(sum.y, share.y);
      atomic_add(sum.z, share.z);
    }
  }
};
TRILUME_KERNEL(AddNormalsToPositions);

struct NormalizeSums {
  Span<const Vec3<std::uint64_t>> sums;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    normals[i] = cast<float>(normalized(cast<double>(cast<std::int64_t>(sums[i]))));
  }
};
TRILUME_KERNEL(NormalizeSums);

/// Finds each triangle's normal and angles, and gives each corner a sort key, its "place": the
/// first position with the same value.
struct DescribeFaces {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<const std::uint32_t> first_equal_position;
  Span<FaceShape> faces;
  Span<std::uint32_t> places;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i triangle = triangles[i];
    faces[i] = face_shape(positions, triangle);
    for (int c = 0; c < 3; ++c) places[3 * i + c] = first_equal_position[triangle[c]];
  }
};
TRILUME_KERNEL(DescribeFaces);

/// Finds where each place's corners start and end in the sorted order.
struct FindPlaceRuns {
  Span<const std::uint32_t> places;
  Span<Vec2<std::uint32_t>> runs;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t place = places[i];
    if (i == 0 || places[i - 1] != place) runs[place].x = static_cast<std::uint32_t>(i);
    if (i + 1 == places.size() || places[i + 1] != place) {
      runs[place].y = static_cast<std::uint32_t>(i + 1);
    }
  }
};
TRILUME_KERNEL(FindPlaceRuns);

/// Averages, for each corner, the normals of the triangles at its place that are within the crease
/// angle. Where thousands of triangles meet, comparing all pairs would take too long. So a corner
/// looks at those within `reach` of it in order, and at an even sample of the rest.
struct SmoothCorners {
  static constexpr Index reach = 64;
  Span<const std::uint32_t> places;
  Span<const std::uint32_t> corners;
  Span<const Vec2<std::uint32_t>> runs;
  Span<const FaceShape> faces;
  float min_cosine;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    const Index begin = runs[places[i]].x;
    const Index end = runs[places[i]].y;
    const Vec3f own = faces[corners[i] / 3].normal;
    const Index near_begin = maximum(begin, i - reach);
    const Index near_end = minimum(end, i + reach);
    Vec3f sum = add_run(own, near_begin, near_end, 1);
    if (near_end - near_begin < end - begin) {
      const Index step = divide_up(end - begin, 2 * reach);
      sum += (add_run(own, begin, near_begin, step) + add_run(own, near_end, end, step)) *
             static_cast<float>(step);
    }
    const Vec3f smooth = cast<float>(normalized(cast<double>(sum)));
    normals[corners[i]] = smooth == Vec3f{} ? own : smooth;
  }

  TRILUME_INLINE Vec3f add_run(Vec3f own, Index begin, Index end, Index step) const {
    Vec3f sum{};
    for (Index j = begin + step / 2; j < end; j += step) {
      const std::uint32_t corner = corners[j];
      const FaceShape& face = faces[corner / 3];
      if (dot(own, face.normal) >= min_cosine) {
        sum += face.normal * face.angles[static_cast<int>(corner % 3)];
      }
    }
    return sum;
  }
};
TRILUME_KERNEL(SmoothCorners);

}  // namespace trilume
