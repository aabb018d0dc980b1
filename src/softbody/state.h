#pragma once

// All that a `Simulation` holds.

#include <optional>
#include <vector>

#include "trilume/softbody/simulation.h"
#include "trilume/spatial/scene.h"

#include "softbody/solver/pin_track.h"
#include "softbody/solver/surroundings.h"
#include "softbody/solver/survey_kernels.h"
#include "softbody/surface/skin.h"

namespace trilume::softbody {

/// What a body's points are measured from. It moves steadily between surveys.
struct Frame {
  double time = 0;
  Vec3d offset{};
  Vec3d velocity{};

  Vec3d at(double when) const { return offset + velocity * (when - time); }
};

struct BodyState {
  const Body* given = nullptr;
  int number = 0;
  /// Its range in the arrays that all bodies share.
  Index first = 0;
  Index count = 0;
  /// The middle of its mesh's bounds, where its frame starts.
  Vec3d home{};
  Frame frame;

  Lists bonds;
  Buffer<Moment> moments;
  Buffer<PlasticState> plastic;
  std::array<Buffer<Field>, 3> messages;
  /// Empty while every point has the body's first temperature.
  Buffer<double> temperatures;
  /// Empty when there are no obstacles.
  Buffer<Walls> walls;

  std::vector<PinTrack> pins;
  /// Of the points that each force acts on.
  std::vector<double> loaded_masses;
  /// Those still to come, the next one last.
  std::vector<Cut> cuts;

  Survey survey;
  /// Whether bonds were left out, across a gap in its mesh.
  bool has_gaps = false;
  bool has_melted = false;
  /// At the survey before the last.
  bool was_molten = false;
  bool was_warned_of_crushing = false;
  /// Whether a point lacks a gradient, and has springs in its place.
  bool has_springs = false;
  /// How many times its bonds have changed, and the pieces that they made when last asked.
  Index bonds_version = 0;
  Index pieces_version = -1;
  Buffer<std::int32_t> pieces;
  Index piece_count = 1;
  std::optional<Skin> skin;

  const Material& material() const { return given->material; }
  bool is_whole() const { return !has_melted && survey.counters.dropped_ends == 0; }
  double cell_volume() const { return given->spacing * given->spacing * given->spacing; }
  Vec3d origin_at(double time) const { return home + frame.at(time); }
  /// Round the velocities of its points.
  Box3d velocities() const;
  double top_speed() const;
  Box3d bounds_at(double time) const;
};

bool melts(const Material& material);
/// Whether it yields or melts.
bool flows(const Material& material);
Elasticity elasticity_of(const Material& material);
/// Of pressure waves.
double sound_speed(const Material& material);
/// In seconds; 0 for a body that has nothing molten.
double liquid_damping(const BodyState& body);

/// A box of the world, relative to `origin`.
Box3f relative_to(const Box3d& box, Vec3d origin);

/// Which points may touch each other or an obstacle, and how stale that is.
struct Contacts {
  Buffer<Partner> partners;
  double partners_time = 0;
  /// The points that can touch, and the sum of the versions of the bonds that they were found from.
  Buffer<std::uint32_t> touching;
  Index touching_version = -1;
  Buffer<Vec3f> normals;
  Buffer<Vec3f> slips;
  Lists near;
  /// At most, since the lists or the walls were found.
  double pair_travel = INFINITY;
  double wall_travel = INFINITY;

  std::optional<Scene> obstacles;
  Buffer<Finish> finishes;
};

namespace detail {

struct State {
  World world;
  Device device;
  double time = 0;
  Index steps = 0;
  /// Verlet's velocities are this many seconds behind, until `advance_to` returns.
  double kick_owed = 0;
  /// The implicit step is shortened to this after one has failed.
  double trusted_step = INFINITY;
  /// Fewer than `block_steps` while a liquid changes fast.
  int liquid_steps = INT32_MAX;
  /// The automatic step before anything had moved.
  double first_step = 0;
  /// Why it cannot go on.
  std::string divergence;

  std::vector<BodyState> bodies;
  Buffer<Rest> rest;
  Buffer<Start> start;
  Buffer<Traits> traits;
  /// The present, and room for the next.
  std::array<Buffer<Field>, 2> u, v;
  /// One for each body.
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

/// A body's part of what all bodies share.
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
