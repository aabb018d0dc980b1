#pragma once

// Finds what points may touch soon: other points, and obstacles.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/solver/boundary_conditions.h"
#include "spatial/neighbors/point_grid.h"
#include "spatial/point/point_traversal.h"

namespace trilume {
namespace softbody {

/// Returns a point's position in the first body's frame.
TRILUME_INLINE Vec3f shared_place(const PairsView& pairs, Index i) {
  return pairs.bodies[pairs.traits[i].body].offset +
         (pairs.rest[i].position + pairs.motion.u[i].value);
}

struct FlagTouching {
  PairsView pairs;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const {
    const ContactBody& own = pairs.bodies[pairs.traits[i].body];
    const bool is_chosen = can_touch(pairs.start[i].depth / own.spacing,
                                     own.bonds.sizes[i - own.first], own.has_melted);
    flags[i] = is_chosen ? 1 : 0;
  }
};

/// Lists the points that can touch, and estimates the surface normal at each.
struct ListTouching {
  static constexpr int block_size = 64;
  static constexpr Index grain = 512;
  PairsView pairs;
  Span<const std::uint32_t> chosen;
  Span<GridPoint> points;
  Span<Vec3f> normals;

  TRILUME_HD void operator()(Index k) const {
    const std::uint32_t i = chosen[k];
    points[k] = {shared_place(pairs, i), i};

    // A point at a surface has its bonds to one side.
    const ContactBody& own = pairs.bodies[pairs.traits[i].body];
    const BodyView body{
        .falloff = 1 / (support_radius * support_radius * own.spacing * own.spacing),
        .rest = {&pairs.rest[own.first], own.bonds.sizes.size()},
        .bonds = own.bonds};
    const Vec3f u = pairs.motion.u[i].value;
    Vec3f at_rest{};
    Vec3f now{};
    float total = 0;
    body.visit_bonds(i - own.first, [&](const Bond& bond) {
      total += bond.weight;
      at_rest = fused_add(at_rest, bond.rest, bond.weight);
      now = fused_add(now, bond.rest + (pairs.motion.u[own.first + bond.other].value - u),
                      bond.weight);
    });
    const float first_moment = length(at_rest) / own.spacing;
    // On a flat surface that is 0.29 of the total, and along an edge 0.47.
    const float flat = minimum(0.3f * total / first_moment, 1.0f);
    const float cubed = flat * flat * flat;
    normals[i] = first_moment > 0.25f ? normalized(now) * -(cubed * cubed * flat * flat) : Vec3f{};
  }
};

/// Finds the entries of the Verlet lists.
struct PairFinder {
  PairsView pairs;
  PointGridView grid;
  float largest_spacing;
  float margin;

  /// Point i must be one that `can_touch`.
  template <class Take>
  TRILUME_INLINE void find(Index i, const Take& take, Share share = {}) const {
    const std::uint16_t number = pairs.traits[i].body;
    const ContactBody& own = pairs.bodies[number];
    const Vec3f place = shared_place(pairs, i);
    // Points that have blown up all share one cell of the grid.
    if (!(length(place) < 1e8f * own.spacing)) return;
    const auto consider = [&](const GridPoint& point, float squared) {
      const std::uint16_t other = pairs.traits[point.index].body;
      const float range = touch_reach * maximum(own.spacing, pairs.bodies[other].spacing) + margin;
      if (squared < range * range &&
          (other != number || may_meet(own, i, point.index, point.position - place)))
        take(point.index);
    };
    grid.visit_within(place, touch_reach * largest_spacing + margin, consider, share);
  }

  /// Returns whether two points of one body may collide. `way` goes from the first to the second.
  TRILUME_INLINE bool may_meet(const ContactBody& body, Index i, std::uint32_t j, Vec3f way) const {
    if (!body.self_contact || i == j) return false;
    const Vec3f apart = pairs.rest[j].position - pairs.rest[i].position;
    const float squared = dot(apart, apart);
    const float reach = support_radius * body.spacing;
    const bool is_in_reach = squared < reach * reach;
    if (is_in_reach ? !body.has_all_bonds : body.has_melted)
      return !body.bonds.of(i - body.first).holds(j - body.first);
    if (is_in_reach) return false;
    // The material between close points keeps them apart, unless they face each other over a fold.
    const float close = close_at_rest * body.spacing;
    return !body.is_whole || squared > close * close ||
           dot(normalized(pairs.normals[i]) - normalized(pairs.normals[j]), way) >
               0.7f * length(way);
  }
};

/// This is `SizeLists` with `parts` threads for each point that can touch: a search is long, and
/// there are too few of them to fill a GPU.
struct CountPairs {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  PairFinder finder;
  Span<const std::uint32_t> touching;
  int parts;
  Span<std::uint32_t> sizes;

  TRILUME_HD void operator()(Index k) const {
    const std::uint32_t i = touching[k / parts];
    std::uint32_t count = 0;
    finder.find(i, [&](std::uint32_t /*j*/) { ++count; }, {static_cast<int>(k % parts), parts});
    if (count > 0) atomic_add(sizes[i], count);
  }
};

struct UpdateSlips {
  static constexpr int block_size = 64;
  static constexpr Index grain = 1024;
  PairsView pairs;
  Span<const std::uint32_t> touching;
  float dt;

  TRILUME_HD void operator()(Index k) const {
    pairs.slips[touching[k]] = pairs.next_slip(touching[k], dt);
  }
};

/// The distance, in spacings, within which an obstacle is noticed.
constexpr float wall_reach = 1.75f;

/// Approximates the obstacles near each point by planes, from closest-point queries.
template <class SceneView>
struct FindWalls {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  SceneView scene;
  BodyView body;
  Span<const Field> u;
  bool has_melted;
  Vec3d to_obstacles;
  Span<Walls> walls;

  TRILUME_HD void operator()(Index i) const {
    walls[i].count = 0;
    const Vec3d place = to_obstacles + cast<double>(body.rest[i].position + u[i].value);
    if (!can_touch(body.start[i].depth / body.spacing, body.bonds.sizes[i], has_melted) ||
        !(length(place) < 1e17))
      return;

    // Each wall that is found pushes the probe out of its reach, which brings the next into view.
    const double reach = wall_reach * body.spacing;
    Vec3d probe = place;
    TRILUME_NO_UNROLL
    for (int k = 0; k < Walls::most; ++k) {
      const Closest hit = closest_point(scene, probe, 0.99 * reach);
      if (hit.triangle < 0 || !stands_out(walls[i], cast<float>(hit.point))) return;
      const bool has_passed = dot(probe - hit.point, place - hit.point) <= 0;
      const Vec3d normal = normalized((has_passed ? place : probe) - hit.point);
      if (normal == Vec3d{}) return;
      walls[i].planes[k] = {cast<float>(normal), static_cast<float>(dot(normal, hit.point))};
      walls[i].obstacles[k] = hit.instance;
      walls[i].count = k + 1;
      probe += normal * (reach - dot(probe - hit.point, normal));
    }
  }

  TRILUME_INLINE bool stands_out(const Walls& found, Vec3f place) const {
    for (int k = 0; k < found.count; ++k) {
      if (dot(found.planes[k].value, place) - found.planes[k].extra < 0.05f * body.spacing)
        return false;
    }
    return true;
  }
};

/// Finds how far a body reaches into the ground, and into obstacles.
struct MeasureOverlap {
  struct Value {
    float ground = 0;
    float obstacles = 0;
  };
  BodyView body;
  BoundaryConditions boundary;

  TRILUME_HD Value operator()(Index i) const {
    Value overlap;
    boundary.visit_walls(
        body, i, {}, [&](Vec3f normal, float gap, WallProperties /*of*/, bool is_ground) {
          overlap = combine(overlap, is_ground ? Value{-gap, 0} : Value{0, -gap});
          if (is_ground || gap > 0.25f * body.spacing) return;
          // An obstacle may pass between two points.
          body.visit_bonds(i, [&](const Bond& bond) {
            if (length(cross(bond.rest, normal)) < 0.75f * body.spacing)
              overlap = combine(overlap, {0, -(gap + body.radius(i) + dot(normal, bond.rest))});
          });
        });
    return overlap;
  }
  TRILUME_HD static Value combine(Value a, Value b) {
    return {maximum(a.ground, b.ground), maximum(a.obstacles, b.obstacles)};
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::FlagTouching);
TRILUME_KERNEL(softbody::ListTouching);
TRILUME_KERNEL(softbody::CountPairs);
TRILUME_KERNEL(softbody::UpdateSlips);
TRILUME_KERNEL(softbody::WriteLists<softbody::PairFinder>);
TRILUME_KERNEL(softbody::FindWalls<MeshView>);
TRILUME_KERNEL(softbody::FindWalls<InstancesView>);
TRILUME_REDUCTION(softbody::MeasureOverlap);

}  // namespace trilume
