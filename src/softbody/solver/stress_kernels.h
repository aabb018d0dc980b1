#pragma once

// The first of a force's two passes, which goes from displacements to each `PointStress`. The
// equations are in "softbody/body_view.h".

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/body_view.h"

namespace trilume {
namespace softbody {

struct StressOptions {
  /// Whether plastic flow is kept, or is only tried.
  bool commit = false;
  /// Whether the hourglass stiffness stays as it was.
  bool keep_hourglass = false;
  /// The number of the step within its block. It is negative for a trial state, which cannot
  /// diverge.
  int step = -1;
  /// Receives the points' tangents, unless it is empty.
  Span<Tangent> tangents;
};

template <bool flows>
struct FindStress {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  /// The norm of H at which a run counts as diverged.
  static constexpr float largest_gradient = 100;

  BodyView body;
  Span<Field> u;
  StressOptions options;

  TRILUME_INLINE bool needs_misfit() const { return flows && !options.keep_hourglass; }

  TRILUME_HD void operator()(Index i) const {
    const Mat3f h = body.gradient(i, u);
    finish(i, {h, needs_misfit() && u[i].extra > 0 ? body.misfit(i, u, h) : 0});
  }

  TRILUME_INLINE void finish(Index i, const Fit& fit) const {
    const Mat3f& h = fit.gradient;
    const Moment moment = body.moments[i];
    if (!(contract(h, h) < largest_gradient * largest_gradient) && options.step >= 0)
      atomic_min(body.counters->first_divergence,
                 static_cast<std::uint64_t>(options.step) << 32 | i);

    Tangent tangent{h};
    Mat3f stress;
    float k = moment.stress_weight > 0 ? moment.stiffness : 0;
    if constexpr (flows) {
      const RadialReturn flow = body.radial_return(i, u, h);
      stress = flow.stress();
      if (!options.tangents.empty()) tangent = {h, flow.shear(), flow.bulk(), flow.softening()};
      k = options.keep_hourglass ? body.stress_x[i].extra : k * yielding(fit.misfit, k, flow);
      if (options.commit) body.plastic[i] = flow.after();
    } else {
      stress = body.elasticity.stress(h);
    }
    if (!options.tangents.empty()) options.tangents[i] = tangent;
    body.set_point_stress(i, {stress * (moment.inverse.full() * moment.stress_weight) - h * k, k,
                              moment.stiffness, moment.stress_weight > 0 ? 0 : moment.stiffness});
  }

  /// Returns the factor on the hourglass stiffness. Hourglass control must yield too, or it would
  /// carry the load of a plastic hinge.
  TRILUME_INLINE float yielding(float misfit, float k, const RadialReturn& flow) const {
    constexpr float least = 0.02f;
    if (flow.yield_stress() == 0) return least;
    const float strain = std::sqrt(misfit * (k / (3 * hourglass_control * body.elasticity.mu)));
    const float limit = 0.1f * flow.yield_stress() / body.elasticity.young();
    return strain > limit ? maximum(limit / strain, least) : 1;
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::FindStress<false>);
TRILUME_KERNEL(softbody::FindStress<true>);

}  // namespace trilume
