#pragma once

// Temperatures are float64, because a step may change them by a part in a billion.

#include "core/parallel/kernel.h"
#include "softbody/solver/surroundings.h"

namespace trilume {
namespace softbody {

/// A `Heater` during one step, in a body's frame.
struct Warmer {
  Box3f box;
  double temperature;
  /// Of the difference.
  double share;
};

struct ConductHeat {
  static constexpr Index grain = 256;
  BodyView body;
  Surroundings around;
  Span<const Field> u;
  Span<const Warmer> warmers;
  /// The diffusivity times the step, over the shear modulus that `Moment::stiffness` holds.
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
    for (const Warmer& warmer : warmers) {
      if (is_inside(warmer.box, body.rest[i].position + u[i].value))
        temperature += (warmer.temperature - temperature) * warmer.share;
    }
    around.visit_walls(body, i, u[i].value,
                       [&](Vec3f /*normal*/, float gap, Finish finish, bool /*is_ground*/) {
                         if (gap < 0.25f * body.spacing && !std::isnan(finish.temperature))
                           temperature = finish.temperature;
                       });
    next[i] = temperature;
  }
};

/// From `given`, or else all alike.
struct SetTemperatures {
  Span<const float> given;
  double uniform;
  Span<double> temperatures;

  TRILUME_HD void operator()(Index i) const {
    temperatures[i] = given.empty() ? uniform : given[i];
  }
};

/// A liquid's points may have drifted apart, which must not become tension when it sets.
struct RelaxAsItSets {
  BodyView body;
  Span<Field> u;
  Span<const double> temperatures;
  double liquidus;

  TRILUME_HD void operator()(Index i) const {
    if (u[i].extra > 0 || temperatures[i] >= liquidus) return;
    const Mat3 h = body.gradient(i, u);
    PlasticState& state = body.plastic[i];
    if (swelling(state.elastic_gradient(h)) > 0)
      state.undo = transpose(Flow::pull_back(h)) - Mat3::diagonal(1);
  }
};

struct FindSolidShare {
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
TRILUME_KERNEL(softbody::RelaxAsItSets);
TRILUME_KERNEL(softbody::FindSolidShare);

}  // namespace trilume
