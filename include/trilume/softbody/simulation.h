#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "trilume/core/error.h"
#include "trilume/softbody/world.h"

namespace trilume::softbody {

namespace detail {
struct State;
}

/// A run has blown up. `what()` says when, where, and what may help.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// A symmetric tensor, in the order xx, yy, zz, xy, yz, zx.
using Symmetric3f = std::array<float, 6>;

/// A body's points, always in the same order.
struct Points {
  /// `rest` and `position` are relative to it. It is the origin of the body's mesh, which is zero
  /// unless that lies far away.
  Vec3d origin{};
  /// Where each point started, and where it is.
  Buffer<Vec3f> rest;
  Buffer<Vec3f> position;
  Buffer<Vec3f> velocity;
  /// The sum of the forces from its bonds.
  Buffer<Vec3f> force;
  Buffer<float> volume;
  /// The Green strain. In a material that can melt, it is only the elastic part.
  Buffer<Symmetric3f> strain;
  /// The Cauchy stress, and its von Mises measure.
  Buffer<Symmetric3f> stress;
  Buffer<float> von_mises;
  Buffer<float> plastic_strain;
  Buffer<float> temperature;
  /// The connected component: points that bonds join have one number. They count from 0.
  Buffer<std::int32_t> piece;

  Index size() const { return position.size(); }
};

/// Sums over a body.
struct Measures {
  double volume = 0;
  double mass = 0;
  Vec3d center_of_mass{};
  Vec3d momentum{};
  /// The angular momentum about the centre of mass.
  Vec3d angular_momentum{};
  double kinetic_energy = 0;
  double elastic_energy = 0;
  /// The bounding box of its points.
  Box3d bounds;
  Index pieces = 1;
  Index broken_bonds = 0;
  Index molten_points = 0;
};

/// What a pin exerts to hold its points still against their bonds, weight and forces, and against
/// the points that they touch.
struct Reaction {
  Vec3d force{};
  /// The torque about the pin's centre.
  Vec3d torque{};
};

/// New values for a body's points, on the context's device. An empty array changes nothing.
struct PointValues {
  /// Displacements are measured from where each point started.
  View<const Vec3f> displacement;
  View<const Vec3f> velocity;
  View<const float> temperature;
};

/// Soft bodies in motion. The same calls on the same device give the same bytes. All methods throw
/// ArgumentError for a bad argument, and need a context on the device that made the simulation.
class Simulation {
 public:
  /// Fills each body's mesh with points, reporting progress as "sampling". A value that cannot work
  /// is refused with one that would. It warns of parts that are too thin for the spacing, and of a
  /// run that would take hours.
  Simulation(Context& context, World world);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Goes on to a later time, which may be past the world's duration, reporting progress as
  /// "simulating". After `Cancelled` it stands at some time on the way, and can go on. After
  /// `Diverged` it cannot.
  void advance_to(Context& context, double time);

  const World& world() const;
  Device device() const;
  double time() const;
  /// Returns how many steps have been taken.
  Index steps() const;
  /// Returns the longest step that the integrator would take now.
  double time_step() const;
  Index point_count(int body) const;

  Points points(Context& context, int body);
  Measures measure(Context& context, int body);
  Reaction reaction(Context& context, int body, int pin);

  /// Returns the body's surface as it is now. While that is its own mesh and whole, every call
  /// returns the same object, with new `positions` and `normals`: a `Scene` that holds it needs
  /// only a refit. Otherwise each call makes another.
  std::shared_ptr<const Mesh> surface(Context& context, int body);

  void set_points(Context& context, int body, const PointValues& values);
  void set_gravity(Vec3d gravity);
  /// Replaces the rest of a pin's path by a move from where it is now.
  void move_pin(int body, int pin, const Keyframe& target);
  /// Cuts now, whatever `cut.time` is.
  void cut(Context& context, int body, const Cut& cut);

 private:
  std::unique_ptr<detail::State> state_;
};

}  // namespace trilume::softbody
