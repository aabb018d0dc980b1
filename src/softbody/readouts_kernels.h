#pragma once

#include "core/parallel/kernel.h"
#include "softbody/solver/boundary_conditions.h"
#include "softbody/solver/rigid.h"

namespace trilume {
namespace softbody {

/// Moves positions from a body's frame to its mesh's coordinates, and volumes to cubic metres.
struct FindPlaces {
  Span<const Rest> rest;
  Span<const Field> u;
  Vec3d offset;
  double cell_volume;
  Span<Vec3f> positions;
  Span<float> volumes;

  TRILUME_HD void operator()(Index i) const {
    positions[i] = cast<float>(offset + cast<double>(rest[i].position) + cast<double>(u[i].value));
    volumes[i] = static_cast<float>(cell_volume * rest[i].fill);
  }
};

/// Fills in the other fields of `Points`. `forces` come in per unit of volume. The Cauchy stress is
/// P F^T / J, and its von Mises measure is sqrt(3/2 s : s), where s is its deviator.
struct DescribePoints {
  static constexpr Index grain = 256;
  BodyView body;
  Motion motion;
  Vec3d home;
  Vec3d frame_velocity;
  bool melts;
  Span<const double> known_temperatures;
  float first_temperature;
  Span<const float> volumes;

  Span<Vec3f> rest, velocities, forces;
  Span<Symmetric> strains, stresses;
  Span<float> von_mises, plastic_strains, temperatures;

  TRILUME_HD void operator()(Index i) const {
    rest[i] = cast<float>(home + cast<double>(body.start[i].position));
    velocities[i] = cast<float>(frame_velocity + cast<double>(motion.v[i].value));
    forces[i] = forces[i] * volumes[i];
    temperatures[i] =
        known_temperatures.empty() ? first_temperature : static_cast<float>(known_temperatures[i]);

    const Mat3f h = body.gradient(i, motion.u);
    Mat3f stress;
    Mat3f strained = h;
    plastic_strains[i] = 0;
    if (body.plastic.empty()) {
      stress = body.elasticity.stress(h);
    } else {
      const RadialReturn flow = body.radial_return(i, motion.u, h);
      const PlasticState state = flow.after();
      stress = flow.stress();
      plastic_strains[i] = state.strain;
      if (melts) strained = state.elastic_gradient(h);
    }
    strains[i] = Symmetric::of(green_strain(strained));
    const float volume = maximum(std::fabs(1 + volume_change(h)), RadialReturn::least_volume);
    const Mat3f cauchy = stress * transpose(plus_identity(h)) * (1 / volume);
    stresses[i] = Symmetric::of(cauchy);
    const Mat3f deviator = cauchy - Mat3f::diagonal(trace(cauchy) / 3);
    von_mises[i] = std::sqrt(1.5f * contract(deviator, deviator));
  }
};

/// Sums a body's volume, momenta and energies, in cells and in the body's frame. The points'
/// stresses must be up to date.
struct SumPoints {
  struct Value {
    double fill = 0;
    Vec3d place{}, velocity{}, angular{};
    double squared_speed = 0;
    double energy = 0;
  };
  static constexpr Index grain = 256;
  BodyView body;
  Motion motion;

  TRILUME_HD Value operator()(Index i) const {
    const double fill = body.rest[i].fill;
    const Vec3d place = cast<double>(body.rest[i].position) + cast<double>(motion.u[i].value);
    const Vec3d v = cast<double>(motion.v[i].value);
    return {
        fill, place * fill, v * fill, cross(place, v) * fill, dot(v, v) * fill, energy(i) * fill};
  }

  TRILUME_INLINE double energy(Index i) const {
    const PointStress point_stress = body.point_stress(i);
    if (point_stress.spring > 0) {
      double sum = 0;
      body.visit_bonds(i, [&](const Bond& bond) {
        const Vec3f du = motion.u[bond.other].value - motion.u[i].value;
        const double stretch = elongation(bond.rest, du, length(bond.rest + du));
        sum += bond.weight * stretch * stretch;
      });
      return 0.5 * point_stress.spring * sum;
    }
    const Mat3f h = body.gradient(i, motion.u);
    const double stored = body.plastic.empty() ? body.elasticity.energy(h)
                                               : body.radial_return(i, motion.u, h).stored_energy();
    return body.moments[i].stress_weight * stored +
           0.5 * point_stress.k * body.misfit(i, motion.u, h);
  }

  TRILUME_HD static Value combine(const Value& a, const Value& b) {
    return {a.fill + b.fill,
            a.place + b.place,
            a.velocity + b.velocity,
            a.angular + b.angular,
            a.squared_speed + b.squared_speed,
            a.energy + b.energy};
  }
};

/// Sums the force and torque with which a pin holds its points, per unit of a cell's volume.
struct SumReaction {
  BodyView body;
  BoundaryConditions boundary;
  Span<const Field> u;
  Span<const Vec3f> forces;
  int pin;
  Vec3d center;

  TRILUME_HD Wrench operator()(Index i) const {
    if (body.traits[i].pin != pin) return {};
    const Vec3f load = fused_add(forces[i] + boundary.pairs.force(boundary.first + i),
                                 boundary.acceleration(body, i), body.density);
    const Vec3d force = cast<double>(BoundaryConditions::by_axis(boundary.pins[pin], -load, {})) *
                        body.rest[i].fill;
    return {force, cross(cast<double>(body.rest[i].position + u[i].value) - center, force)};
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::FindPlaces);
TRILUME_KERNEL(softbody::DescribePoints);
TRILUME_REDUCTION(softbody::SumPoints);
TRILUME_REDUCTION(softbody::SumReaction);

}  // namespace trilume
