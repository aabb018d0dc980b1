#pragma once

// What a simulation starts from, in SI units, with z up and angles in degrees. Meshes are taken
// where they stand, and must be on the context's device.

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/mesh/mesh.h"
#include "trilume/softbody/material.h"

namespace trilume::softbody {

constexpr Box3d everywhere{Box3d{}.max, Box3d{}.min};

/// Where a pin is at one time, relative to where it started.
struct Keyframe {
  double time = 0;
  Vec3d translate{};
  /// The rotation is about x, then y, then z, through the pin's centre.
  Vec3d rotate{};
};

/// Holds the points that start in a box. Of several pins round a point, the last has it.
struct Pin {
  Box3d box;
  /// Along an axis that is false, the points are free.
  std::array<bool, 3> axes{true, true, true};
  /// The pin moves at constant speed from each keyframe to the next, starting from rest at time 0,
  /// and stays at the last. Times must be positive and rise.
  std::vector<Keyframe> path;
  /// A steady motion, which adds to the path.
  Vec3d velocity{};
  /// The point that it turns about. The default is the centre of mass of the pin's points.
  std::optional<Vec3d> center;
  /// The time at which it lets go.
  double release = INFINITY;
};

/// A total force in newtons, shared by mass among the points that start in a box.
struct Force {
  Box3d box = everywhere;
  Vec3d force{};
  double start = 0;
  double stop = INFINITY;
};

/// At one time, breaks every bond of a body that passes through a disc.
struct Cut {
  double time = 0;
  Vec3d center{};
  Vec3d normal{0, 0, 1};
  double radius = INFINITY;
};

enum class Surface : std::uint8_t {
  /// The surface is `mesh` until the body first breaks or melts, and `rebuilt` from then on.
  automatic,
  /// The body's own mesh, carried along. Triangles that span two pieces are dropped.
  mesh,
  /// A mesh that is made afresh round the points, by marching cubes.
  rebuilt,
  /// A small disc for each point on the outside.
  surfels,
};

struct Body {
  /// The name in messages and outputs. The default is "body N".
  std::string name;
  std::shared_ptr<const Mesh> mesh;
  /// The distance between the points that fill the mesh.
  double spacing = 0;
  Material material;
  /// Linear drag, in 1/s. It adds a force of -drag * mass * velocity.
  double drag = 0;
  /// The coefficient of friction against bodies, where the lesser of the two counts.
  double friction = 0.3;
  /// Whether its parts collide with each other.
  bool self_contact = true;

  Vec3d velocity{};
  /// The initial angular velocity about its centre of mass, in degrees a second.
  Vec3d spin{};
  double temperature = 20;

  std::vector<Pin> pins;
  std::vector<Force> forces;
  std::vector<Cut> cuts;

  Surface surface = Surface::automatic;
  /// Whether its own mesh gets more vertices, after those that it has, until no edge is longer than
  /// two spacings. An edge stays straight however the body bends.
  bool refine = false;
  /// An sRGB colour from 0 to 1, which pictures show in place of the mesh's own.
  std::optional<Vec3f> color;
};

/// The plane z = `height`, which is solid below.
struct Ground {
  double height = 0;
  double friction = 0.3;
  /// Points that touch it take this temperature.
  std::optional<double> temperature;
};

/// A mesh that stays put. It may be open, and both of its sides are solid.
struct Obstacle {
  std::shared_ptr<const Mesh> mesh;
  double friction = 0.3;
  std::optional<double> temperature;
  std::optional<Vec3f> color;
};

/// Brings whatever is in a box to a temperature.
struct Heater {
  Box3d box = everywhere;
  double temperature = 0;
  /// The difference in temperature falls as exp(-rate * time), with the rate in 1/s.
  double rate = INFINITY;
  double start = 0;
  double stop = INFINITY;
};

enum class Integrator : std::uint8_t {
  verlet,
  /// Symplectic Euler, which updates the velocity first and then the position.
  euler,
  rk4,
  /// Backward Euler. Its steps may be of any length, but it damps all that is faster than they are.
  implicit,
};

struct World {
  /// The simulated time, in seconds.
  double duration = 1;
  double fps = 30;
  Vec3d gravity{0, 0, -9.81};
  Integrator integrator = Integrator::verlet;
  /// The longest step. The default is the stable one that the CFL condition gives, or with the
  /// implicit integrator, a frame.
  std::optional<double> time_step;

  std::optional<Ground> ground;
  std::vector<Body> bodies;
  std::vector<Obstacle> obstacles;
  std::vector<Heater> heaters;
};

/// Frame 0 is the start, and the last is at `duration`, even if that is less than a whole frame
/// after the one before.
Index frame_count(const World& world);
double frame_time(const World& world, Index frame);

}  // namespace trilume::softbody
