#pragma once

// Temperatures are float64, because a step may change them by a part in a billion.

#include "core/parallel/kernel.h"
#include "softbody/solver/boundary_conditions.h"

namespace trilume {
namespace softbody {

/// A `Heater` during one step, in a body's frame.
struct HeaterStep {
  Box3f box;
  double temperature;
  /// The fraction of the difference in temperature that the step removes.
  double share;
};

/// One forward Euler step of the heat equation, dT/dt = D laplacian(T), where the Laplacian is 6 /
/// tr(A) sum w (T_j - T_i). Heaters and walls then act on the result.
struct ConductHeat {
  static constexpr Index grain = 256;
  BodyView body;
  BoundaryConditions boundary;
  Span<const Field> u;
  Span<const HeaterStep> heaters;
  /// D dt / mu. `Moment::stiffness` supplies the factor 6 mu / tr(A).
  float conduction;
  Span<const double> now;
  Span<double> next;

  TRILUME_HD void operator()(Index i) const {
    double temperature = now[i];
    if (conduction > 0) {
      const float own = body.moments[i].stiffness;
      double gain = 0;
      float total = 0;
      body.visit_bonds(i, [&](const Bond& bond) {
        const float share =
            conduction * bond.weight * minimum(own, body.moments[bond.other].stiffness);
        gain += share * (now[bond.other] - temperature);
        total += share;
      });
      temperature += gain / maximum(total, 1.0f);
    }
    for (const HeaterStep& heater : heaters) {
      if (is_inside(heater.box, body.rest[i].position + u[i].value))
        temperature += (heater.temperature - temperature) * heater.share;
    }
    boundary.visit_walls(body, i, u[i].value,
                         [&](Vec3f /*normal*/, float gap, WallProperties wall, bool /*is_ground*/) {
                           if (gap < 0.25f * body.spacing && !std::isnan(wall.temperature))
                             temperature = wall.temperature;
                         });
    next[i] = temperature;
  }
};

/// Copies `given`, or if that is empty, gives every point the `uniform` temperature.
struct SetTemperatures {
  Span<const float> given;
  double uniform;
  Span<double> temperatures;

  TRILUME_HD void operator()(Index i) const {
    temperatures[i] = given.empty() ? uniform : given[i];
  }
};

/// A liquid's points may have drifted apart, which must not become tension when it sets.
struct RelaxOnFreezing {
  BodyView body;
  Span<Field> u;
  Span<const double> temperatures;
  double liquidus;

  TRILUME_HD void operator()(Index i) const {
    if (u[i].extra > 0 || temperatures[i] >= liquidus) return;
    const Mat3f h = body.gradient(i, u);
    PlasticState& state = body.plastic[i];
    if (volume_change(state.elastic_gradient(h)) > 0)
      state.inverse_plastic = transpose(RadialReturn::inverse_transpose(h)) - Mat3f::diagonal(1);
  }
};

/// The solid fraction falls linearly, from 1 at the solidus to 0 at the liquidus.
struct FindSolidFraction {
  Span<const double> temperatures;
  double solidus;
  double liquidus;
  Span<Field> u;

  TRILUME_HD void operator()(Index i) const {
    const double t = temperatures[i];
    const double share = t >= liquidus  ? 0
                         : t <= solidus ? 1
                                        : (liquidus - t) / (liquidus - solidus);
    u[i].extra = static_cast<float>(share);
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::ConductHeat);
TRILUME_KERNEL(softbody::SetTemperatures);
TRILUME_KERNEL(softbody::RelaxOnFreezing);
TRILUME_KERNEL(softbody::FindSolidFraction);

}  // namespace trilume
