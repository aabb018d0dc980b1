#pragma once

// Skins a mesh's vertices to the points near them.

#include "core/parallel/kernel.h"
#include "softbody/body_view.h"
#include "softbody/surface/skin.h"
#include "spatial/neighbors/point_grid.h"

namespace trilume {
namespace softbody {

constexpr std::uint32_t no_anchor = UINT32_MAX;

struct ListStartPoints {
  Span<const Start> start;
  Span<GridPoint> points;

  TRILUME_HD void operator()(Index i) const {
    points[i] = {start[i].position, static_cast<std::uint32_t>(i)};
  }
};

struct StartVertices {
  Span<const Vec3f> positions;
  Vec3d offset;
  Span<Vertex> vertices;

  TRILUME_HD void operator()(Index i) const {
    vertices[i] = {cast<float>(cast<double>(positions[i]) + offset), no_anchor};
  }
};

/// Finds each vertex's nearest point, and counts the vertices that still have none within `radius`.
struct FindAnchors {
  static constexpr Index grain = 256;
  PointGridView grid;
  float radius;
  Span<Vertex> vertices;

  TRILUME_HD Index operator()(Index i) const {
    Vertex& vertex = vertices[i];
    if (vertex.anchor != no_anchor) return 0;
    float nearest = INFINITY;
    grid.visit_within(vertex.rest, radius, [&](const GridPoint& point, float squared) {
      if (squared >= nearest) return;
      nearest = squared;
      vertex.anchor = point.index;
    });
    return vertex.anchor == no_anchor ? 1 : 0;
  }
};

/// Binds each vertex to the nearest among its anchor and the points bonded to that, so that it is
/// never bound across a gap or a crack.
struct BindVertices {
  static constexpr Index grain = 256;
  BodyView body;
  Span<Vertex> vertices;
  Span<SkinWeights> bindings;
  /// Whether the anchor moves to the nearest point. A liquid needs that, since its points pass each
  /// other.
  bool follows_nearest;

  TRILUME_HD void operator()(Index i) const {
    constexpr int most = SkinWeights::size + 1;
    const Vertex vertex = vertices[i];
    std::uint32_t points[most]{};
    float squares[most]{};
    int count = 0;
    const auto offer = [&](std::uint32_t point) {
      const Vec3f apart = body.rest[point].position - vertex.rest;
      const float squared = dot(apart, apart);
      if (count == most && squared >= squares[most - 1]) return;
      int k = count < most ? count++ : most - 1;
      for (; k > 0 && squares[k - 1] > squared; --k) {
        points[k] = points[k - 1];
        squares[k] = squares[k - 1];
      }
      points[k] = point;
      squares[k] = squared;
    };
    // A point without a gradient cannot turn the vertex, so it serves only when it is alone.
    if (body.moments[vertex.anchor].stress_weight > 0) offer(vertex.anchor);
    for (const std::uint32_t point : body.bonds.of(vertex.anchor)) {
      if (body.moments[point].stress_weight > 0) offer(point);
    }
    if (count == 0) offer(vertex.anchor);
    if (follows_nearest) vertices[i].anchor = points[0];

    // The weights reach a little beyond the last point, in case all are equally far.
    const float spare = (count == most ? 0.01f : 1) * body.spacing * body.spacing;
    const float reach = 1.001f * squares[count - 1] + spare;
    SkinWeights binding;
    float total = 0;
    for (int k = 0; k < SkinWeights::size; ++k) {
      const float near = k < count ? 1 - squares[k] / reach : 0;
      binding.points[k] = points[k < count ? k : 0];
      binding.weights[k] = near * near * near * body.rest[binding.points[k]].fill;
      total += binding.weights[k];
    }
    for (float& weight : binding.weights) weight /= total;
    bindings[i] = binding;
  }
};

struct FindGradients {
  static constexpr Index grain = 256;
  BodyView body;
  Span<Field> u;
  Span<Mat3f> gradients;

  TRILUME_HD void operator()(Index i) const { gradients[i] = body.gradient(i, u); }
};

/// Writes the deformed vertices into `positions`, or if that is empty, into their own places at
/// rest.
struct DeformVertices {
  static constexpr Index grain = 1024;
  Span<const Rest> rest;
  Span<const Field> u;
  Span<const Mat3f> gradients;
  Span<const SkinWeights> bindings;
  Span<Vertex> vertices;
  Vec3d offset;
  Span<Vec3f> positions;

  TRILUME_HD void operator()(Index i) const {
    const Vec3f place = vertices[i].rest;
    const SkinWeights binding = bindings[i];
    Vec3f move{};
    for (int k = 0; k < SkinWeights::size; ++k) {
      const std::uint32_t j = binding.points[k];
      move = fused_add(move, u[j].value + gradients[j] * (place - rest[j].position),
                       binding.weights[k]);
    }
    if (positions.empty()) {
      vertices[i].rest = place + move;
    } else {
      positions[i] = cast<float>(offset + cast<double>(place) + cast<double>(move));
    }
  }
};

/// Transforms each normal by cof F, which is parallel to F^-T.
struct DeformNormals {
  static constexpr Index grain = 1024;
  Span<const Mat3f> gradients;
  Span<const SkinWeights> bindings;
  Span<const std::uint32_t> vertices;
  Span<const Vec3f> rest_normals;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    const SkinWeights binding = bindings[vertices[i]];
    Mat3f h{};
    for (int k = 0; k < SkinWeights::size; ++k)
      h = h + gradients[binding.points[k]] * binding.weights[k];
    normals[i] = normalized(cofactors(plus_identity(h)) * rest_normals[i]);
  }
};

/// Gives each corner the mesh's own normal, where it has one.
struct PreferGivenNormals {
  Span<const Vec3i> indices;
  Span<const Vec3f> given;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    const std::int32_t index = indices[i / 3][static_cast<int>(i % 3)];
    if (index >= 0) normals[i] = given[index];
  }
};

/// Makes one normal for each set of equal corners.
struct ShareNormals {
  Span<const Vec3i> triangles;
  Span<const Vec3f> old_normals;
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  Span<std::uint32_t> indices;
  Span<std::uint32_t> vertices;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t old = indices[i];
    indices[i] = ranks[firsts[i]];
    if (firsts[i] != i) return;
    vertices[ranks[i]] = static_cast<std::uint32_t>(triangles[i / 3][static_cast<int>(i % 3)]);
    normals[ranks[i]] = old_normals[old];
  }
};

struct FlagWholeTriangles {
  Span<const Vec3i> triangles;
  Span<const Vertex> vertices;
  Span<const std::int32_t> pieces;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const {
    const auto piece = [&](int corner) { return pieces[vertices[triangles[i][corner]].anchor]; };
    flags[i] = piece(0) == piece(1) && piece(0) == piece(2) ? 1 : 0;
  }
};

struct KeepTriangles {
  Span<const std::uint32_t> kept;
  Span<const Vec3i> all;
  Span<Vec3i> some;

  TRILUME_HD void operator()(Index i) const { some[i] = all[kept[i]]; }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::ListStartPoints);
TRILUME_KERNEL(softbody::StartVertices);
TRILUME_REDUCTION(softbody::FindAnchors);
TRILUME_KERNEL(softbody::BindVertices);
TRILUME_KERNEL(softbody::FindGradients);
TRILUME_KERNEL(softbody::DeformVertices);
TRILUME_KERNEL(softbody::DeformNormals);
TRILUME_KERNEL(softbody::PreferGivenNormals);
TRILUME_KERNEL(softbody::ShareNormals);
TRILUME_KERNEL(softbody::FlagWholeTriangles);
TRILUME_KERNEL(softbody::KeepTriangles);

}  // namespace trilume
