#pragma once

// A triangle as transport sees it, and where a photon stands after meeting it.
//
// No photon leaks through a face, because none is left within rounding of the one that it meets.
// The hit point is rebuilt from its barycentric coordinates, so the length of the flight adds no
// error. It is then offset from the plane by a bound on all the rounding between there and the next
// ray's test (as in Pharr, Jakob and Humphreys, Physically Based Rendering, "Managing Rounding
// Error"), and moved clear of the edges, where another face may stand.

#include "photon/transport/sampling.h"
#include "spatial/ray/ray.h"
#include "spatial/scene_view.h"

namespace trilume::photon {

/// A triangle with its materials and surface, in its mesh's coordinates.
struct alignas(16) Facet {
  Vec3f a;
  /// The size that bounds its rounding errors: twice its farthest corner's distance from zero, plus
  /// its longest edge.
  float scale;
  Vec3f b;
  /// One over the triangle's least altitude, or 0 if it has no area.
  float per_altitude;
  Vec3f c;
  std::uint16_t inside;
  std::uint16_t outside;
  /// The outward unit normal, or zero if it has no area.
  Vec3f normal;
  std::uint16_t surface;
  /// The index of its solid among those that share its mesh.
  std::uint16_t solid;
};

/// One placement of one solid.
struct alignas(16) PlacedSolid {
  /// An index into the detector's channels, or -1.
  std::int32_t channel;
  float efficiency;
  std::int32_t solid;
  std::int32_t placement;
};

/// Where a solid lies in the scene. Solids with the same placements share a mesh, so that a ray
/// enters a sensor's envelopes once.
struct SolidPlace {
  std::int32_t mesh;
  std::int32_t first_instance;
  /// The index of its first triangle within that mesh.
  std::int32_t first_triangle;
};

/// The indices of an instance's first facet and first placed solid.
struct alignas(8) InstanceStart {
  std::uint32_t facet;
  std::uint32_t placed;
};

struct GeometryView {
  const trilume::Placement* placements;
  const InstanceStart* starts;
  const Facet* facets;
  const PlacedSolid* placed_solids;

  TRILUME_INLINE const Facet& facet(std::int32_t instance, std::int32_t triangle) const {
    return facets[starts[instance].facet + triangle];
  }
  TRILUME_INLINE std::uint32_t placed_index(std::int32_t instance, const Facet& met) const {
    return starts[instance].placed + met.solid;
  }
  TRILUME_INLINE const PlacedSolid& placed(std::int32_t instance, std::int32_t triangle) const {
    return placed_solids[placed_index(instance, facet(instance, triangle))];
  }
};

/// A hit collector that keeps the nearest hit that passes from one side to the other, with its
/// side.
struct CrossingHit {
  Hit best;

  TRILUME_INLINE static CrossingHit up_to(float t_max) { return {{.t = t_max}}; }
  TRILUME_INLINE const float& t_max() const { return best.t; }
  TRILUME_INLINE bool add(const Hit& hit) {
    if (hit.crossing != 0 && comes_before(hit, best)) best = hit;
    return false;
  }
  TRILUME_INLINE Hit result() const { return best; }
};

/// A bound on the rounding error of a point on a facet. Faces nearer to each other than this cannot
/// be told apart.
TRILUME_INLINE float clearance_at(Vec3f point, const Facet& facet) {
  const Vec3f size = absolute(point);
  return 0x1p-22f * (0.5f * (max_component(size) + size.x + size.y + size.z) + facet.scale);
}

/// The point where a ray meets a facet, and safe origins for the next ray, in the scene's
/// coordinates.
class SurfaceInteraction {
 public:
  TRILUME_INLINE SurfaceInteraction(const Facet& facet, const Affine<float>& to_scene,
                                    const Hit& hit, Vec3f direction)
      : facet_(facet), to_scene_(to_scene), uv_(hit.uv) {
    point =
        to_scene.point(facet.a + weighted_sum(facet.b - facet.a, uv_.x, facet.c - facet.a, uv_.y));
    normal = facet.per_altitude == 0 ? -direction
                                     : renormalized(renormalized(to_scene.vector(facet.normal))) *
                                           static_cast<float>(-hit.crossing);
    cosine = minimum(maximum(-fused_dot(direction, normal), 0x1p-22f), 1.0f);
    clearance = clearance_at(point, facet);
  }

  /// Where the photon stands after an event in the bulk, `along` a flight of `distance`. One that
  /// ends on an edge may run along the face beyond it, so it is bent a little away; but not among
  /// triangles so small that this could take it through a ridge.
  TRILUME_INLINE Vec3f on_the_way(Vec3f start, Vec3f direction, float distance, float along) const {
    along = minimum(along, distance - 2 * clearance / cosine);
    if (along <= 0) return start;
    const Vec3f bend =
        clearance * facet_.per_altitude < 1 / 128.0f ? off_edges(clearance) : Vec3f{};
    return start + weighted_sum(bend, along / distance, direction, along);
  }

  /// Where the photon stands after a reflection: back along its flight, which is known to be free,
  /// even in a wedge. A grazing flight may have passed within rounding of a ridge, so it is not
  /// retraced.
  TRILUME_INLINE Vec3f near_side(Vec3f start, Vec3f direction, float distance) const {
    if (cosine < 0.25f) return lifted(clearance);
    const float back = clearance / cosine;
    if (back >= distance) return start;
    return point + weighted_sum(off_edges(4 * clearance), 1 - back / distance, direction, -back);
  }

  /// Where the photon stands after it has crossed.
  TRILUME_INLINE Vec3f far_side() const { return lifted(-clearance); }

  Vec3f point;
  /// The unit normal on the photon's side.
  Vec3f normal;
  float cosine;
  float clearance;

 private:
  /// The point, offset along the normal. It keeps far from the edges, because a neighbouring face
  /// may form a wedge of a few degrees on that side.
  TRILUME_INLINE Vec3f lifted(float height) const {
    return point + weighted_sum(off_edges(32 * clearance), 1, normal, height);
  }

  /// The move within the plane that leaves at least half of `margin` to each edge.
  TRILUME_INLINE Vec3f off_edges(float margin) const {
    const Vec3f weights{1 - uv_.x - uv_.y, uv_.x, uv_.y};
    if (minimum(weights.x, minimum(weights.y, weights.z)) >= margin * facet_.per_altitude)
      return {};
    return to_scene_.vector(move_inward(facet_, weights, margin));
  }

  /// Moves inward from each edge by half of what the margin lacks there. Near a sharp corner that
  /// leads towards the middle, and never out of the triangle.
  TRILUME_NOINLINE static Vec3f move_inward(const Facet& facet, Vec3f weights, float margin) {
    const float twice_area = length(cross(facet.b - facet.a, facet.c - facet.a));
    margin = minimum(margin, 0.25f * twice_area * facet.per_altitude);
    const auto push = [&](Vec3f edge, float weight) {
      const float size = length(edge);
      const float lack = margin - weight * twice_area / size;
      return lack > 0 && size > 0 ? cross(facet.normal, edge) * (0.5f * lack / size) : Vec3f{};
    };
    return push(facet.c - facet.b, weights.x) + push(facet.a - facet.c, weights.y) +
           push(facet.b - facet.a, weights.z);
  }

  const Facet& facet_;
  const Affine<float>& to_scene_;
  Vec2f uv_;
};

}  // namespace trilume::photon
