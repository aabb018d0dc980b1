#pragma once

// Samples the points' field for marching cubes, places the vertices, and smooths the mesh.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/surface/point_field.h"
#include "spatial/cloud/discs.h"
#include "volume/marching_cubes.h"

namespace trilume::softbody {

/// The distance between the grid's nodes, in spacings.
constexpr float node_step = 0.5f;

TRILUME_INLINE Vec3f node_position(const BlockKey& key, Vec3i local) {
  return cast<float>(key.node(local)) * node_step;
}

/// The blocks that a point needs: those round an outer point, or the one that holds an inner one.
struct RequestedBlocks {
  static constexpr float margin = 1;

  Vec3i low{};
  Vec3i size{};

  TRILUME_INLINE RequestedBlocks(const PointFieldView& field, Index i) {
    if (field.depths[i] == PointDepth::out_of_range) return;
    const auto block_at = [&](float shift) {
      const Vec3f p =
          (field.points[i].position + Vec3f{shift, shift, shift}) / (block_side * node_step);
      return cast<std::int32_t>(Vec3f{std::floor(p.x), std::floor(p.y), std::floor(p.z)});
    };
    // A node's cubes start up to a step below it.
    const bool is_outer = field.depths[i] == PointDepth::outer;
    low = block_at(is_outer ? -margin - node_step : 0);
    size = block_at(is_outer ? margin : 0) - low + Vec3i{1, 1, 1};
  }

  TRILUME_INLINE int count() const { return size.x * size.y * size.z; }
  TRILUME_INLINE Vec3i operator[](int k) const {
    return low + Vec3i{k % size.x, k / size.x % size.y, k / size.x / size.y};
  }
};

struct CountRequests {
  PointFieldView field;
  Span<std::uint32_t> counts;

  TRILUME_HD void operator()(Index i) const { counts[i] = RequestedBlocks(field, i).count(); }
};

struct WriteRequests {
  PointFieldView field;
  Span<const std::uint32_t> starts;
  Span<BlockKey> requests;

  TRILUME_HD void operator()(Index i) const {
    const RequestedBlocks blocks(field, i);
    for (int k = 0; k < blocks.count(); ++k)
      requests[Index{starts[i]} + k] = {blocks[k], field.sources[i].piece};
  }
};

/// Flags the blocks that an outer point requested. The others are wholly inside, and are not
/// sampled.
struct FlagOuterBlocks {
  PointFieldView field;
  Span<const std::uint32_t> starts;
  Span<const std::uint32_t> block_of_request;
  Span<std::uint32_t> has_outer_point;

  TRILUME_HD void operator()(Index i) const {
    if (field.depths[i] != PointDepth::outer) return;
    const Index end = i + 1 < starts.size() ? starts[i + 1] : block_of_request.size();
    for (Index k = starts[i]; k < end; ++k) atomic_or(has_outer_point[block_of_request[k]], 1);
  }
};

/// Finds the field's signs at the 2 x 2 x 2 nodes of each octant of each block, from one search.
struct SampleOctants {
  static constexpr Index grain = 256;

  PointFieldView field;
  Span<const BlockKey> keys;
  Span<const std::uint32_t> has_outer_point;
  Span<std::uint8_t> octants;

  TRILUME_HD void operator()(Index i) const {
    if (has_outer_point[i / 8] == 0) {
      octants[i] = 0xFF;
      return;
    }
    constexpr float half = node_step / 2;
    const BlockKey key = keys[i / 8];
    const Vec3f middle =
        node_position(key, corner_offset(static_cast<int>(i % 8)) * 2) + Vec3f{half, half, half};
    const float xs[8] = {-half, half, -half, half, -half, half, -half, half};
    const float ys[8] = {-half, -half, half, half, -half, -half, half, half};
    const float zs[8] = {-half, -half, -half, -half, half, half, half, half};
    float sums[8] = {};
    const float radius = PointFieldView::reach + 1.74f * half;
    field.grid.visit_within(middle, radius, [&](const GridPoint& point, float) {
      const Vec3f offset = point.position - middle;
      const float height = field.height(point, key.label);
      TRILUME_UNROLL
      for (int k = 0; k < 8; ++k) {
        const Vec3f apart = offset - Vec3f{xs[k], ys[k], zs[k]};
        const float q = PointFieldView::falloff(dot(apart, apart));
        sums[k] += height * q * q * q;
      }
    });
    int signs = 0;
    TRILUME_UNROLL
    for (int k = 0; k < 8; ++k) signs |= sums[k] > PointFieldView::isovalue ? 1 << k : 0;
    octants[i] = static_cast<std::uint8_t>(signs);
  }
};

struct SurfaceVertex {
  Vec3f position;
  Vec3f normal;
};

/// Puts each vertex at the root, found by bisection, of the cubic Hermite interpolant of the field
/// along its edge.
struct PlaceVertices {
  static constexpr Index grain = 256;

  PointFieldView field;
  Span<const BlockKey> keys;
  Span<const VertexEdge> vertex_edges;
  Span<SurfaceVertex> vertices;

  TRILUME_HD void operator()(Index i) const {
    const VertexEdge edge = vertex_edges[i];
    const BlockKey key = keys[edge.block];
    const Vec3f start = node_position(key, node_of_bit(edge.node));
    const Vec3f step = cast<float>(corner_offset(1 << edge.axis)) * node_step;
    FieldSample low{-PointFieldView::isovalue, {}};
    FieldSample high = low;
    const float radius = PointFieldView::reach + node_step / 2;
    field.grid.visit_within(start + step / 2, radius, [&](const GridPoint& point, float) {
      const float height = field.height(point, key.label);
      PointFieldView::add_kernel(point.position - start, height, low);
      PointFieldView::add_kernel(point.position - start - step, height, high);
    });
    const float rise = high.excess - low.excess;
    const float low_bend = dot(low.gradient, step) - rise;
    const float high_bend = rise - dot(high.gradient, step);
    float t = 0.5f;
    for (int halving = 2; halving < 12; ++halving) {
      const float excess = low.excess + t * (rise + (1 - t) * ((1 - t) * low_bend + t * high_bend));
      t += ((excess > 0) == edge.starts_inside ? 1.0f : -1.0f) / static_cast<float>(1 << halving);
    }
    const Vec3f normal = -normalized(low.gradient * (1 - t) + high.gradient * t);
    const Vec3f outward = normalized(edge.starts_inside ? step : -step);
    vertices[i] = {start + step * t, normal == Vec3f{} ? outward : normal};
  }
};

/// How much two neighbours exchange in a step of smoothing. It falls where the surface turns
/// sharply, which keeps edges and small drops.
struct Smoothing {
  static constexpr float most = 0.22f;
  float least;
  /// The squared difference between their first normals at which it has fallen halfway.
  float sharp_turn;

  TRILUME_INLINE float exchange(Vec3f first_turn) const {
    const float sharpness = dot(first_turn, first_turn) / sharp_turn;
    return least + (most - least) / (1 + sharpness * sharpness);
  }
};

/// One step of feature-preserving Laplacian smoothing. Normals diffuse to their neighbours, and a
/// vertex rises toward where a sphere through each neighbour, with those normals, would put it, so
/// that balls do not shrink. It slides toward all neighbours alike, or edges would lose their
/// vertices to the faces beside them.
struct SmoothVertices {
  static constexpr Index grain = 2048;

  Smoothing smoothing;
  Span<const std::int32_t> neighbours;
  Span<const SurfaceVertex> first;
  Span<const SurfaceVertex> from;
  Span<SurfaceVertex> to;

  TRILUME_HD void operator()(Index i) const {
    const SurfaceVertex vertex = from[i];
    SurfaceVertex next = vertex;
    TRILUME_UNROLL
    for (int k = 0; k < Isosurface::neighbours_per_vertex; ++k) {
      const Index j = neighbours[i * Isosurface::neighbours_per_vertex + k];
      const float weight = smoothing.exchange(first[j].normal - first[i].normal);
      const Vec3f apart = from[j].position - vertex.position;
      const Vec3f turn = from[j].normal - vertex.normal;
      const float rise = dot(apart, vertex.normal);
      next.position += vertex.normal * ((rise + dot(apart, turn) / 2) * weight) +
                       (apart - vertex.normal * rise) * smoothing.least;
      next.normal += turn * weight;
    }
    to[i] = {next.position, normalized(next.normal)};
  }
};

struct WriteSurfaceVertices {
  Span<const SurfaceVertex> vertices;
  float spacing;
  Span<Vec3f> positions;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index i) const {
    positions[i] = vertices[i].position * spacing;
    normals[i] = vertices[i].normal;
  }
};

struct LayDiscs {
  /// This is enough to reach the middle of any polygon in a cube.
  static constexpr float radius = 1.2f * node_step;

  Span<const SurfaceVertex> vertices;
  float spacing;
  Span<Disc> discs;

  TRILUME_HD void operator()(Index i) const {
    discs[i] = {vertices[i].position * spacing, vertices[i].normal, radius * spacing};
  }
};

}  // namespace trilume::softbody

namespace trilume {
TRILUME_KERNEL(softbody::CountRequests);
TRILUME_KERNEL(softbody::WriteRequests);
TRILUME_KERNEL(softbody::FlagOuterBlocks);
TRILUME_KERNEL(softbody::SampleOctants);
TRILUME_KERNEL(softbody::PlaceVertices);
TRILUME_KERNEL(softbody::SmoothVertices);
TRILUME_KERNEL(softbody::WriteSurfaceVertices);
TRILUME_KERNEL(softbody::LayDiscs);
}  // namespace trilume
