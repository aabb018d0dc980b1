#pragma once

// All that a `Simulation` holds.

#include <optional>
#include <vector>

#include "trilume/softbody/simulation.h"
#include "trilume/spatial/scene.h"

#include "core/warning_gatherer.h"
#include "softbody/solver/boundary_conditions.h"
#include "softbody/solver/pin_track.h"
#include "softbody/solver/statistics_kernels.h"
#include "softbody/surface/skin.h"

namespace trilume::softbody {

/// The moving frame in which a body's points are given. Its velocity is constant during a block of
/// steps.
struct Frame {
  double time = 0;
  Vec3d offset{};
  Vec3d velocity{};

  Vec3d at(double when) const { return offset + velocity * (when - time); }
};

struct BodyState {
  const Body* given = nullptr;
  int number = 0;
  /// The range of its points in the arrays that all bodies share.
  Index first = 0;
  Index count = 0;
  /// The middle of its mesh's bounds, where its frame starts.
  Vec3d home{};
  Frame frame;

  NeighborLists bonds;
  Buffer<Moment> moments;
  Buffer<PlasticState> plastic;
  std::array<Buffer<Field>, 3> point_stresses;
  /// This is empty while every point has the body's initial temperature.
  Buffer<double> temperatures;
  /// This is empty when there are no obstacles.
  Buffer<Walls> walls;

  std::vector<PinTrack> pins;
  /// For each force, the mass of the points that it acts on.
  std::vector<double> loaded_masses;
  /// The cuts that are still to come, with the next one last.
  std::vector<Cut> cuts;

  StepStatistics stats;
  /// Whether bonds were left out, across a gap in its mesh.
  bool has_gaps = false;
  bool has_melted = false;
  /// Whether any point was molten one block of steps before `stats` were gathered.
  bool was_molten = false;
  bool was_warned_of_crushing = false;
  /// Whether a point lacks a gradient, and has springs in its place.
  bool has_springs = false;
  /// How many times its bonds have changed, and the version for which `pieces` were last found.
  Index bonds_version = 0;
  Index pieces_version = -1;
  Buffer<std::int32_t> pieces;
  Index piece_count = 1;
  std::optional<Skin> skin;

  const Material& material() const { return given->material; }
  bool is_whole() const { return !has_melted && stats.counters.broken_ends == 0; }
  double cell_volume() const { return given->spacing * given->spacing * given->spacing; }
  Vec3d origin_at(double time) const { return home + frame.at(time); }
  /// Returns a box round the velocities of its points.
  Box3d velocities() const;
  double top_speed() const;
  Box3d bounds_at(double time) const;
};

bool melts(const Material& material);
/// Returns whether the material yields or melts.
bool flows(const Material& material);
Elasticity elasticity_of(const Material& material);
/// Returns the speed of pressure waves, sqrt((lambda + 2 mu) / density).
double sound_speed(const Material& material);
/// Returns the damping of its liquid in seconds, or 0 for a body that has nothing molten.
double liquid_damping(const BodyState& body);

/// Returns a box of the world relative to `origin`.
Box3f relative_to(const Box3d& box, Vec3d origin);

/// Which points may touch each other or an obstacle, and how stale that knowledge is.
struct Contacts {
  Buffer<ContactBody> bodies;
  double bodies_time = 0;
  /// The points that can touch, and the sum of the versions of the bonds that they were found from.
  Buffer<std::uint32_t> touching;
  Index touching_version = -1;
  Buffer<Vec3f> normals;
  Buffer<Vec3f> slips;
  /// The Verlet lists: for each point, those that it may touch before the next search.
  NeighborLists near;
  /// Upper bounds on how far points have moved since the lists, and the walls, were found.
  double pair_travel = INFINITY;
  double wall_travel = INFINITY;

  std::optional<Scene> obstacles;
  Buffer<WallProperties> obstacle_properties;
};

namespace detail {

struct State {
  World world;
  Device device;
  double time = 0;
  Index steps = 0;
  /// Verlet's velocities are this many seconds behind, until `advance_to` returns.
  double velocity_lag = 0;
  /// The longest implicit step to try. It is halved after a failure, and grows again.
  double implicit_step_limit = INFINITY;
  /// The most steps in a block, which is fewer than `block_steps` while a liquid changes fast.
  int liquid_steps = INT32_MAX;
  /// The automatic step before anything had moved.
  double first_step = 0;
  /// The message that says why the run cannot go on. It is empty until the run diverges.
  std::string divergence;
  WarningGatherer warnings;

  std::vector<BodyState> bodies;
  Buffer<Rest> rest;
  Buffer<Start> start;
  Buffer<Traits> traits;
  /// The displacements and velocities now, and room for those of the next step.
  std::array<Buffer<Field>, 2> u, v;
  /// There is one for each body.
  Buffer<Counters> counters;
  Contacts contacts;

  Index size() const { return rest.size(); }
  Motion now() { return {u[0], v[0]}; }
  Motion next() { return {u[1], v[1]}; }
  void step_forward() {
    std::swap(u[0], u[1]);
    std::swap(v[0], v[1]);
  }
  BodyView view(BodyState& body);
  bool has_walls() const { return world.ground || !world.obstacles.empty(); }
};

}  // namespace detail

using detail::State;

/// Returns a body's part of an array that all bodies share.
template <class T>
Span<T> part_of(const BodyState& body, Span<T> all) {
  return {all.data() + body.first, body.count};
}
template <class T>
Span<T> part_of(const BodyState& body, Buffer<T>& all) {
  return part_of(body, Span<T>(all));
}
inline Motion part_of(const BodyState& body, const Motion& all) {
  return {part_of(body, all.u), part_of(body, all.v)};
}

}  // namespace trilume::softbody
