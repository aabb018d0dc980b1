#pragma once

#include "core/parallel/kernel.h"
#include "photon/geometry/facet.h"
#include "spatial/ray/traverse.h"

namespace trilume {
namespace photon {

/// The id of a material or surface: one for all triangles, or one for each.
struct Choice {
  std::uint16_t all;
  Span<const std::uint16_t> each;

  TRILUME_INLINE std::uint16_t operator[](Index i) const { return each.empty() ? all : each[i]; }
};

/// Makes a solid's facets, and copies its triangles into the mesh that it shares.
struct MakeFacets {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Choice inside;
  Choice outside;
  Choice surface;
  std::uint16_t member;
  std::int32_t first_position;
  Span<Vec3i> shared_triangles;
  Span<Facet> facets;

  TRILUME_HD void operator()(Index i) const {
    const Vec3i corners = triangles[i];
    shared_triangles[i] = corners + Vec3i{first_position, first_position, first_position};
    const Vec3d a = cast<double>(positions[corners.x]);
    const Vec3d b = cast<double>(positions[corners.y]);
    const Vec3d c = cast<double>(positions[corners.z]);
    const Vec3d area = cross(b - a, c - a);
    const double longest = maximum(length(b - a), maximum(length(c - b), length(a - c)));
    const double reach = maximum(length(a), maximum(length(b), length(c)));
    const double per_altitude = area == Vec3d{} ? 0 : minimum(longest / length(area), 1e30);
    facets[i] = {cast<float>(a), static_cast<float>(2 * reach + longest),
                 cast<float>(b), static_cast<float>(per_altitude),
                 cast<float>(c), inside[i],
                 outside[i],     cast<float>(normalized(area)),
                 surface[i],     member};
  }
};

/// Casts short rays through some triangles of each placement of one solid, and finds the first
/// probe that meets another face in the same place.
template <class View>
struct FindCoincidence : FindFirst {
  static constexpr Index grain = 1024;
  /// A probe takes a few dozen steps, unless a pile of placements overlaps there. The limit keeps
  /// the work linear in such a pile.
  static constexpr int most_steps = 512;
  View scene;
  GeometryView geometry;
  std::int32_t first_instance;
  std::int32_t first_triangle;
  Index triangles;
  Index probes_each;
  /// When this names a probe, only that one is cast, and the result is the first placed solid that
  /// it meets.
  Index only_probe = none;

  TRILUME_HD Value operator()(Index item) const {
    const Index i = only_probe == none ? item : only_probe;
    const Index placement = i / probes_each;
    const auto instance = static_cast<std::int32_t>(first_instance + placement);
    const auto triangle = static_cast<std::int32_t>(
        first_triangle + (i % probes_each * triangles / probes_each + placement) % triangles);
    const Facet& facet = geometry.facet(instance, triangle);
    const Affine<float>& to_scene = geometry.placements[instance].to_scene;
    const Vec3f point = to_scene.point(facet.a * 0.29f + facet.b * 0.33f + facet.c * 0.38f);
    const Vec3f normal = to_scene.vector(facet.normal);
    const float clearance = clearance_at(point, facet);
    if (facet.per_altitude == 0 || 32 * clearance * facet.per_altitude > 1) return {};

    const Ray probe{point - normal * (2 * clearance), normal, 0, 4 * clearance, triangle, instance};
    Index placed = none;
    const auto visit = [&](const Hit& hit) {
      const Facet& other = geometry.facet(hit.instance, hit.triangle);
      const Vec3f its_normal = geometry.placements[hit.instance].to_scene.vector(other.normal);
      if (std::fabs(dot(normal, its_normal)) > 0.999f)
        placed = minimum<Index>(placed, geometry.placed_index(hit.instance, other));
      return placed != none && only_probe == none;
    };
    typename RayTraversal<View>::Memory memory;
    RayTraversal<View> traversal;
    traversal.start(scene, probe, memory);
    for (int step = 0; only_probe != none || step < most_steps; ++step) {
      if (traversal.at_item()) {
        if (traversal.visit_item(scene, probe.t_max, memory, visit)) return {i};
      } else if (traversal.done()) {
        break;
      } else {
        traversal.visit_node(scene, probe.t_max, memory);
      }
    }
    return {placed};
  }
};

}  // namespace photon

TRILUME_KERNEL(photon::MakeFacets);
TRILUME_REDUCTION(photon::FindCoincidence<MeshView>);
TRILUME_REDUCTION(photon::FindCoincidence<InstancesView>);

}  // namespace trilume
