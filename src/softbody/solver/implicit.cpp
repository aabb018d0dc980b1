// One step of backward Euler, by an inexact Newton method with a line search. Each linear system is
// solved by matrix-free conjugate gradients (Hestenes and Stiefel 1952), from which the axes that
// pins hold are filtered out, as in Baraff and Witkin 1998, "Large Steps in Cloth Simulation".

#include <algorithm>

#include "core/parallel/primitives.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/setup.h"
#include "softbody/solver/boundary_schedule.h"
#include "softbody/solver/gather.h"
#include "softbody/solver/implicit_kernels.h"
#include "softbody/solver/solver.h"
#include "softbody/solver/sums.h"

namespace trilume::softbody {
namespace {

constexpr int max_newton_iterations = 40;
/// Contacts with a gap below this many spacings are active in the first iteration, or a stiff body
/// would start by falling through what it rests on.
constexpr float first_active_gap = 1e-4f;
constexpr int max_cg_iterations = 10000;

/// How far an iterate is from solving the step.
struct Convergence {
  ResidualScales scales;
  double residual = 0;
  /// The residual's product with the last Newton step.
  double along = 0;
  /// The sum of `RigidSums::imbalance` over the bodies that are out of balance as a whole, however
  /// small their residuals.
  double imbalance = 0;
};

Buffer<float> find_most_overlaps(Context& context, const State& state) {
  std::vector<float> overlaps;
  for (const BodyState& body : state.bodies) {
    const double strain = 1 - std::sqrt(std::max(body.stats.least_stretch, 0.0f));
    overlaps.push_back(static_cast<float>((1e-5 + 4 * strain) * body.given->spacing));
  }
  return queue_upload(context, overlaps);
}

/// The iterate is kept in `state.next()`. Norms of residuals are squared throughout.
class Newton {
 public:
  Newton(Context& context, State& state, double dt)
      : context_(context),
        state_(state),
        dt_(static_cast<float>(dt)),
        schedule_(context, state, {{{state.time, state.time + dt}, {state.time, state.time + dt}}}),
        tangents_(context, state.size()),
        change_(context, state.size()),
        residual_(context, state.size()),
        direction_(context, state.size()),
        product_(context, state.size()),
        most_overlaps_(find_most_overlaps(context, state)) {
    for (BodyState& body : state.bodies) {
      iterates_.push_back({state.view(body), schedule_.conditions(state, body, 0),
                           part_of(body, state.now()), part_of(body, state.next()), state.next().v,
                           dt_, static_cast<float>(pair_margin(state)), most_overlaps_,
                           first_active_gap, body.material().density * body.cell_volume()});
      // This call sets the hourglass stiffness for the whole step.
      find_stress(context, iterates_.back().body, iterates_.back().before.u);
    }
    copy(context, state.v[0], state.v[1].view());
    forget_change();
    move(0);
  }

  /// Returns whether the iteration converged.
  bool solve() {
    follow_pins();
    Convergence convergence = evaluate();
    first_residual_ = std::max(first_residual_, convergence.residual);
    for (int step = 0; step < max_newton_iterations && std::isfinite(convergence.residual);
         ++step) {
      const ResidualScales scales = convergence.scales;
      const double enough = 1e-6 * scales.load + scales.inertial_noise + 1e-12 * first_residual_;
      if (convergence.residual <= enough && convergence.imbalance == 0) return true;
      // Rounding can hide a smooth error, which only a full solution finds.
      const bool is_near_noise = convergence.residual < 100 * scales.noise;
      const double goal =
          (convergence.imbalance > 0 ? std::min(enough, convergence.imbalance) : enough) / 4;
      forget_change();
      const double slope = conjugate_gradients(
          convergence.residual, std::max(is_near_noise ? 0 : 0.01 * convergence.residual, goal));
      for (Iterate& iterate : iterates_) iterate.active_gap = 0;
      const double share = line_search(slope, convergence);
      if (is_near_noise && share == 1 && convergence.residual <= convergence.scales.noise &&
          convergence.imbalance == 0)
        return true;
    }
    return false;
  }

  const Box3f& velocities() const { return velocities_; }

 private:
  void forget_change() { fill_fields(context_, change_.view(), 0); }

  /// Adds `share` times the Newton step to the iterate.
  void move(double share) {
    for_each(context_, state_.size(),
             MoveIterate{state_.now(), state_.next(), change_, static_cast<float>(share), dt_});
  }

  Convergence evaluate() {
    Convergence total;
    for (const BodyState& body : state_.bodies) {
      const Iterate& iterate = iterates_[body.number];
      find_stress(context_, iterate.body, iterate.after.u,
                  {.keep_hourglass = true, .tangents = part_of(body, tangents_)});
      const Span<Field> residual = part_of(body, residual_);
      const Span<Field> outer = part_of(body, product_);
      const ResidualScales scales =
          sum_gathered(context_, body.count, ForcesOfChunk{iterate.body, iterate.after},
                       FindResidual{iterate, residual, outer});
      const RigidSums rigid =
          sum_in_order(context_, body.count, SumRigid{iterate, residual, outer});
      const RemoveRigid::Value left =
          sum_in_order(context_, body.count,
                       RemoveRigid{iterate, rigid.response_to(rigid.from_bonds),
                                   part_of(body, change_), residual});
      total.scales = FindResidual::combine(total.scales, scales);
      total.residual += left.residual;
      total.along += left.along;
      const double least_load = std::pow(1e-7 * iterate.body.spacing / dt_ / dt_, 2) * rigid.mass;
      if (rigid.imbalance() > 4e-6 * scales.load + scales.inertial_noise + least_load)
        total.imbalance += rigid.imbalance();
    }
    velocities_ = total.scales.velocities;
    return total;
  }

  /// Multiplies the search direction p by the system's matrix M, and returns the curvature p . M p.
  double apply_matrix() {
    double curvature = 0;
    for (const BodyState& body : state_.bodies) {
      const Iterate& iterate = iterates_[body.number];
      const Span<Field> direction = part_of(body, direction_);
      for_each_gathered(context_, body.count, FitsOfChunk{iterate.body, direction, false},
                        FindStressDifferential{iterate.body, part_of(body, tangents_), direction});
      curvature +=
          sum_gathered(context_, body.count,
                       ForceDifferentialsOfChunk{iterate.body, iterate.after, direction, dt_},
                       ApplyMatrix{iterate, direction_, part_of(body, product_)});
    }
    return curvature;
  }

  /// Goes `alpha` along the search direction, and returns the squared residual there.
  double update_solution(double alpha) {
    return sum_in_order(
        context_, state_.size(),
        UpdateSolution{direction_, product_, static_cast<float>(alpha), change_, residual_});
  }

  /// A pin that went alone would crush the points next to it, so the first guess takes them along.
  void follow_pins() {
    float lag = 0;
    for (const BodyState& body : state_.bodies) {
      lag = std::max(lag, reduce(context_, body.count,
                                 FindPinLag{iterates_[body.number], part_of(body, direction_)}));
    }
    if (lag == 0) return;
    if (lag < 1e-3f) {
      copy(context_, direction_, change_.view());
    } else {
      evaluate();
      apply_matrix();
      first_residual_ = update_solution(1);
      conjugate_gradients(first_residual_, 1e-4 * first_residual_);
    }
    move(1);
  }

  /// Adds to the Newton step by conjugate gradients, until the linear residual falls to `goal` or
  /// the curvature is not positive. Returns the first residual's product with what it added.
  double conjugate_gradients(double residual, double goal) {
    double slope = 0;
    double beta = 0;
    for (int step = 0; step < max_cg_iterations && residual > goal; ++step) {
      for_each(context_, state_.size(),
               UpdateDirection{residual_, static_cast<float>(beta), direction_});
      const double curvature = apply_matrix();
      if (!(curvature > 0) && step > 0) break;
      const double alpha = curvature > 0 ? residual / curvature : dt_;
      const double after = update_solution(alpha);
      slope += alpha * residual;
      if (!(curvature > 0)) break;
      beta = after / residual;
      residual = after;
    }
    return slope;
  }

  /// Takes as much of the Newton step as lowers the energy, and returns that fraction. It judges by
  /// the energy's slopes at both ends, since float32 gives those far better than it gives the
  /// energy.
  double line_search(double slope, Convergence& convergence) {
    double share = 1;
    move(1);
    convergence = evaluate();
    for (int tries = 0; tries < 8 && !(convergence.along > -0.7 * slope); ++tries) {
      const double to_level = slope / (slope - convergence.along);
      const double shorter = share * (to_level > 0.2 ? to_level : 0.2);
      move(shorter - share);
      share = shorter;
      convergence = evaluate();
    }
    return share;
  }

  Context& context_;
  State& state_;
  float dt_;
  BoundarySchedule schedule_;
  std::vector<Iterate> iterates_;
  Buffer<Tangent> tangents_;
  /// The Newton step, which is a change of the velocities.
  Buffer<Field> change_;
  Buffer<Field> residual_;
  Buffer<Field> direction_;
  Buffer<Field> product_;
  Buffer<float> most_overlaps_;
  double first_residual_ = 0;
  /// A box round the velocities, as of the last `evaluate`.
  Box3f velocities_;
};

}  // namespace

bool try_implicit_step(Context& context, State& state, double dt, bool insist) {
  invalidate_contacts(state);
  update_contacts(context, state, state.time, dt);
  Newton newton(context, state, dt);
  const bool is_solved = newton.solve();
  const Box3d velocities{cast<double>(newton.velocities().min),
                         cast<double>(newton.velocities().max)};
  const double speed = length(maximum(absolute(velocities.min), absolute(velocities.max)));
  if (!insist && !(is_solved && dt <= safe_travel_time(state, speed, length(velocities.size()))))
    return false;

  state.step_forward();
  for (BodyState& body : state.bodies) {
    find_stress(context, state.view(body), part_of(body, state.now()).u,
                {.commit = true, .step = 0});
    break_overstretched(context, state, body);
  }
  return true;
}

}  // namespace trilume::softbody
