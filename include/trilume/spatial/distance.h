#pragma once

#include <cmath>
#include <cstdint>

#include "trilume/mesh/check.h"
#include "trilume/spatial/scene.h"

namespace trilume {

/// How inside is told from outside.
enum class SignRule : std::uint8_t {
  /// Uses the rule that `choose_sign_rule` gives.
  automatic,
  /// A point is inside if the signed crossings of a ray from it do not cancel. Each crossing counts
  /// exactly once, with the sign of the way that its triangle faces. Overlapping parts form a
  /// union. This rule suits closed meshes.
  crossings,
  /// A point is inside if its generalised winding number (Barill et al. 2018) exceeds a half in
  /// magnitude. This rule suits open meshes.
  winding,
  /// A point is inside if none of 128 rays in fixed directions escapes from it. This rule suits
  /// flipped or doubled faces, but it fills cavities.
  visibility,
  /// Each shell, or connected piece of surface, is decided on its own: cracks are joined, duplicate
  /// faces are dropped, and faces are turned to agree. A shell that lies wholly within another and
  /// faces the other way is a cavity, and all others form a union. This rule suits any mesh.
  shells,
};

/// Returns `crossings` where that gives the answers of `shells`, as it does for closed shells that
/// all face outward, and otherwise `shells`. A scene keeps what this finds until it changes.
SignRule choose_sign_rule(Context& context, const Scene& scene);
/// Returns the rule for a scene of this one mesh, without building the scene.
SignRule choose_sign_rule(Context& context, const Mesh& mesh);
/// Returns the rule for a mesh of one shell that has these faults.
SignRule sign_rule_for(const MeshCheck& check);

struct DistanceOptions {
  /// Whether distances are negative inside. Naming a rule in `sign` also makes them signed.
  bool is_signed = false;
  SignRule sign = SignRule::automatic;
  /// The search stops at this distance, which makes far points much cheaper. Points beyond it get
  /// an infinite distance, with the right sign.
  double max_distance = INFINITY;
};

/// Where `distance` writes, one element for each point. An array that is not wanted may be empty.
template <class Real>
struct BasicDistancesView {
  /// The distance is infinite when no triangle is within reach, and NaN for a point that is not
  /// finite.
  View<float> distance;
  /// The closest triangle within its mesh, and its instance; -1 for none.
  View<std::int32_t> triangle;
  View<std::int32_t> instance;
  /// The closest point, in the coordinates of the scene's files; NaN for none.
  View<Vec3<Real>> point;
  /// The closest point's barycentric coordinates, which are the weights of the triangle's second
  /// and third vertex; zero for none.
  View<Vec2f> uv;
};

/// Owns the arrays of a `BasicDistancesView`.
template <class Real>
struct BasicDistances {
  Buffer<float> distance;
  Buffer<std::int32_t> triangle;
  Buffer<std::int32_t> instance;
  Buffer<Vec3<Real>> point;
  Buffer<Vec2f> uv;

  BasicDistancesView<Real> view() { return {distance, triangle, instance, point, uv}; }
};

using DistancesView = BasicDistancesView<float>;
using Distances = BasicDistances<float>;
/// The float64 forms are for scenes whose origin is not zero.
using DistancesView64 = BasicDistancesView<double>;
using Distances64 = BasicDistances<double>;

/// Finds the closest point of the scene to each point, which is in the coordinates of the scene's
/// files. At equal distances the lowest instance and then the lowest triangle wins.
Distances distance(Context& context, const Scene& scene, View<const Vec3f> points,
                   const DistanceOptions& options = {});
Distances64 distance(Context& context, const Scene& scene, View<const Vec3d> points,
                     const DistanceOptions& options = {});

/// These overloads write into the caller's arrays.
void distance(Context& context, const Scene& scene, View<const Vec3f> points,
              const DistanceOptions& options, const DistancesView& results);
void distance(Context& context, const Scene& scene, View<const Vec3d> points,
              const DistanceOptions& options, const DistancesView64& results);

/// Returns 1 for each point that is inside, and 0 for the others. A point on the surface, to within
/// float32's rounding, may be either.
Buffer<std::uint8_t> contains(Context& context, const Scene& scene, View<const Vec3f> points,
                              SignRule sign = SignRule::automatic);
Buffer<std::uint8_t> contains(Context& context, const Scene& scene, View<const Vec3d> points,
                              SignRule sign = SignRule::automatic);

/// These overloads write into the caller's array.
void contains(Context& context, const Scene& scene, View<const Vec3f> points, SignRule sign,
              View<std::uint8_t> inside);
void contains(Context& context, const Scene& scene, View<const Vec3d> points, SignRule sign,
              View<std::uint8_t> inside);

/// Evenly spaced points from `box.min` to `box.max`, both included; along an axis with one point,
/// it lies in the middle. Point (i, j, k) is element `(i * size.y + j) * size.z + k` of a result.
struct Grid {
  Box3d box;
  Vec3i size{};
};

/// These overloads query each point of a grid. Both report progress as "measuring".
Buffer<float> distance(Context& context, const Scene& scene, const Grid& grid,
                       const DistanceOptions& options = {});
Buffer<std::uint8_t> contains(Context& context, const Scene& scene, const Grid& grid,
                              SignRule sign = SignRule::automatic);

}  // namespace trilume
