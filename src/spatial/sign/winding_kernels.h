#pragma once

#include <cfloat>

#include "core/parallel/kernel.h"
#include "spatial/node_grid.h"
#include "spatial/sign/winding.h"

namespace trilume {

/// A `Moment` in float64, with lengths that are not divided by the radius.
struct MomentSum {
  Vec3d center;
  Vec3d area;
  Vec3d area_by[3];

  TRILUME_INLINE static MomentSum of(const Moment& moment) {
    const double radius = moment.radius;
    const auto widened = [&](Vec3f sum) { return cast<double>(sum) * (radius * radius); };
    return {cast<double>(moment.center),
            widened(moment.area),
            {widened(moment.area_by[0]) * radius, widened(moment.area_by[1]) * radius,
             widened(moment.area_by[2]) * radius}};
  }

  TRILUME_INLINE static MomentSum of(const Corners<float>& triangle) {
    const Corners<double> p = triangle.widened();
    return {(p.a + p.b + p.c) / 3.0, p.area_vector() * 0.5, {}};
  }

  /// `center` must be a float32 point, and everything summed must lie within `reach` of it.
  TRILUME_INLINE Moment narrowed(double reach) const {
    const float radius = maximum(static_cast<float>(reach), FLT_MIN);
    const double per_radius = 1.0 / radius;
    const auto scaled = [&](Vec3d part) { return cast<float>(part * (per_radius * per_radius)); };
    return {cast<float>(center),
            radius,
            scaled(area),
            {scaled(area_by[0] * per_radius), scaled(area_by[1] * per_radius),
             scaled(area_by[2] * per_radius)}};
  }

  TRILUME_INLINE void add(const MomentSum& part) {
    area += part.area;
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      area_by[axis] += part.area_by[axis] + part.area * (part.center - center)[axis];
  }
};

TRILUME_INLINE MomentSum moment_of_item(const MeshView& bvh, const Moment* const* /*meshes*/,
                                        std::uint32_t item) {
  const BvhTriangle triangle = bvh.triangle(item);
  MomentSum sum{cast<double>(triangle.corners.a), {}, {}};
  triangle.piece.cover(triangle.corners,
                       [&](const Corners<float>& part) { sum.add(MomentSum::of(part)); });
  return sum;
}

TRILUME_INLINE MomentSum moment_of_item(const InstancesView& scene, const Moment* const* meshes,
                                        std::uint32_t item) {
  const Placement& placement = scene.placements[scene.instances[item]];
  const Affine<double> m = placement.to_scene.widened();
  const double side = determinant(m) < 0 ? -1 : 1;
  const Affine<double> areas(cofactors(m) * side);
  const MomentSum local = MomentSum::of(meshes[placement.mesh][0]);
  const Affine<double> by{areas.vector(local.area_by[0]), areas.vector(local.area_by[1]),
                          areas.vector(local.area_by[2])};
  return {m.point(local.center),
          areas.vector(local.area),
          {by.transposed_vector(m.x), by.transposed_vector(m.y), by.transposed_vector(m.z)}};
}

/// Computes the moments of one level's nodes, from their items and from the level below.
template <class SceneView>
struct SumMoments {
  static constexpr int block_size = 64;
  static constexpr Index grain = 256;
  SceneView bvh;
  const Moment* const* meshes;
  Index first;
  Span<Moment> moments;

  TRILUME_HD void operator()(Index i) const {
    const WideNode node = bvh.nodes[first + i];
    Box3f box{{}, {}};
    TRILUME_UNROLL
    for (int slot = 0; slot < WideNode::slots; ++slot) {
      if (node.contents & WideNode::every_byte << slot) box = merged(box, slot_offsets(node, slot));
    }
    const Vec3f center = node.corner + box.center();
    // Rounding the centre to float32 shifts it from the middle of the box, so the radius grows to
    // match.
    const Vec3d shift =
        cast<double>(center) - cast<double>(node.corner) - cast<double>(box.center());

    MomentSum sum{cast<double>(center), {}, {}};
    for (int k = 0; k < count_bits(node.child_slots()); ++k)
      sum.add(MomentSum::of(moments[node.first_child + k]));
    for (PendingItems items = PendingItems::of(node, node.contents); !items.empty();)
      sum.add(moment_of_item(bvh, meshes, items.take()));
    moments[first + i] = sum.narrowed(length(cast<double>(box.size()) * 0.5 + absolute(shift)));
  }
};
TRILUME_KERNEL(SumMoments<MeshView>);
TRILUME_KERNEL(SumMoments<InstancesView>);

}  // namespace trilume
