// One step of backward Euler, by Newton's method with conjugate gradients.

#include <algorithm>

#include "core/parallel/primitives.h"
#include "core/upload.h"
#include "softbody/contact/contact.h"
#include "softbody/setup/bonds.h"
#include "softbody/solver/gather.h"
#include "softbody/solver/implicit_kernels.h"
#include "softbody/solver/integrators.h"
#include "softbody/solver/schedule.h"
#include "softbody/solver/sums.h"
#include "softbody/solver/time_step.h"

namespace trilume::softbody {
namespace {

constexpr int most_newton_steps = 40;
/// What touches is first guessed to stay there, or a stiff body would start by falling through it.
constexpr float first_grasp = 1e-4f;
constexpr int most_gradient_steps = 10000;

struct Balance {
  Scales scales;
  double residual = 0;
  /// The residual along the last change.
  double along = 0;
  /// Of the bodies that are out of balance as a whole, however small their residuals.
  double imbalance = 0;
};

Buffer<float> find_most_overlaps(Context& context, const State& state) {
  std::vector<float> overlaps;
  for (const BodyState& body : state.bodies) {
    const double strain = 1 - std::sqrt(std::max(body.survey.least_stretch, 0.0f));
    overlaps.push_back(static_cast<float>((1e-5 + 4 * strain) * body.given->spacing));
  }
  return queue_upload(context, overlaps);
}

/// It works in `state.next()`. Sizes of residuals are squared throughout.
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
        response_(context, state.size()),
        most_overlaps_(find_most_overlaps(context, state)) {
    for (BodyState& body : state.bodies) {
      trials_.push_back({state.view(body), schedule_.around(state, body, 0),
                         part_of(body, state.now()), part_of(body, state.next()), state.next().v,
                         dt_, static_cast<float>(pair_margin(state)), most_overlaps_, first_grasp,
                         body.material().density * body.cell_volume()});
      // It sets the hourglass stiffness for the whole step.
      find_stress(context, trials_.back().body, trials_.back().before.u);
    }
    copy(context, state.v[0], state.v[1].view());
    forget_change();
    move(0);
  }

  /// Whether it found an answer.
  bool solve() {
    follow_pins();
    Balance balance = find_balance();
    first_residual_ = std::max(first_residual_, balance.residual);
    for (int step = 0; step < most_newton_steps && std::isfinite(balance.residual); ++step) {
      const Scales scales = balance.scales;
      const double enough = 1e-6 * scales.load + scales.inertial_noise + 1e-12 * first_residual_;
      if (balance.residual <= enough && balance.imbalance == 0) return true;
      // Rounding can hide a smooth error, which only a full solution finds.
      const bool is_near_noise = balance.residual < 100 * scales.noise;
      const double goal =
          (balance.imbalance > 0 ? std::min(enough, balance.imbalance) : enough) / 4;
      forget_change();
      const double slope = find_change(balance.residual,
                                       std::max(is_near_noise ? 0 : 0.01 * balance.residual, goal));
      for (Trial& trial : trials_) trial.grasp = 0;
      const double share = search_line(slope, balance);
      if (is_near_noise && share == 1 && balance.residual <= balance.scales.noise &&
          balance.imbalance == 0)
        return true;
    }
    return false;
  }

  const Box3f& velocities() const { return velocities_; }

 private:
  void forget_change() { fill_fields(context_, change_.view(), 0); }

  void move(double share) {
    for_each(context_, state_.size(),
             MoveTrial{state_.now(), state_.next(), change_, static_cast<float>(share), dt_});
  }

  Balance find_balance() {
    Balance total;
    for (const BodyState& body : state_.bodies) {
      const Trial& trial = trials_[body.number];
      find_stress(context_, trial.body, trial.after.u,
                  {.keep_hourglass = true, .tangents = part_of(body, tangents_)});
      const Span<Field> residual = part_of(body, residual_);
      const Span<Field> outer = part_of(body, response_);
      const Scales scales = sum_gathered(context_, body.count, ForcesOfRun{trial.body, trial.after},
                                         FindResidual{trial, residual, outer});
      const RigidSums rigid = sum_in_order(context_, body.count, SumRigid{trial, residual, outer});
      const RemoveRigid::Value left =
          sum_in_order(context_, body.count,
                       RemoveRigid{trial, rigid.response_to(rigid.from_bonds),
                                   part_of(body, change_), residual});
      total.scales = FindResidual::combine(total.scales, scales);
      total.residual += left.residual;
      total.along += left.along;
      const double least_load = std::pow(1e-7 * trial.body.spacing / dt_ / dt_, 2) * rigid.mass;
      if (rigid.imbalance() > 4e-6 * scales.load + scales.inertial_noise + least_load)
        total.imbalance += rigid.imbalance();
    }
    velocities_ = total.scales.velocities;
    return total;
  }

  /// Returns the curvature along the direction.
  double respond() {
    double curvature = 0;
    for (const BodyState& body : state_.bodies) {
      const Trial& trial = trials_[body.number];
      const Span<Field> direction = part_of(body, direction_);
      for_each_gathered(context_, body.count, FitsOfRun{trial.body, direction, false},
                        FindStressChange{trial.body, part_of(body, tangents_), direction});
      curvature += sum_gathered(context_, body.count,
                                ForceChangesOfRun{trial.body, trial.after, direction, dt_},
                                Respond{trial, direction_, part_of(body, response_)});
    }
    return curvature;
  }

  double descend(double distance) {
    return sum_in_order(
        context_, state_.size(),
        Descend{direction_, response_, static_cast<float>(distance), change_, residual_});
  }

  /// A pin that went alone would crush the points next to it, so the first guess takes them along.
  void follow_pins() {
    float lag = 0;
    for (const BodyState& body : state_.bodies) {
      lag = std::max(lag, reduce(context_, body.count,
                                 FindPinLag{trials_[body.number], part_of(body, direction_)}));
    }
    if (lag == 0) return;
    if (lag < 1e-3f) {
      copy(context_, direction_, change_.view());
    } else {
      find_balance();
      respond();
      first_residual_ = descend(1);
      find_change(first_residual_, 1e-4 * first_residual_);
    }
    move(1);
  }

  /// Adds to the change until the linear residual falls to `goal`. Returns the first residual's
  /// product with what it added.
  double find_change(double residual, double goal) {
    double slope = 0;
    double kept = 0;
    for (int step = 0; step < most_gradient_steps && residual > goal; ++step) {
      for_each(context_, state_.size(),
               TurnDirection{residual_, static_cast<float>(kept), direction_});
      const double curvature = respond();
      if (!(curvature > 0) && step > 0) break;
      const double distance = curvature > 0 ? residual / curvature : dt_;
      const double after = descend(distance);
      slope += distance * residual;
      if (!(curvature > 0)) break;
      kept = after / residual;
      residual = after;
    }
    return slope;
  }

  /// Takes as much of the change as lowers the energy, judged by its slopes at both ends: float32
  /// gives those far better than it gives the energy.
  double search_line(double slope, Balance& balance) {
    double share = 1;
    move(1);
    balance = find_balance();
    for (int tries = 0; tries < 8 && !(balance.along > -0.7 * slope); ++tries) {
      const double to_level = slope / (slope - balance.along);
      const double shorter = share * (to_level > 0.2 ? to_level : 0.2);
      move(shorter - share);
      share = shorter;
      balance = find_balance();
    }
    return share;
  }

  Context& context_;
  State& state_;
  float dt_;
  Schedule schedule_;
  std::vector<Trial> trials_;
  Buffer<Tangent> tangents_;
  /// Of the velocities.
  Buffer<Field> change_;
  Buffer<Field> residual_;
  Buffer<Field> direction_;
  Buffer<Field> response_;
  Buffer<float> most_overlaps_;
  double first_residual_ = 0;
  /// As of the last balance.
  Box3f velocities_;
};

}  // namespace

bool try_implicit_step(Context& context, State& state, double dt, bool insist) {
  forget_contacts(state);
  look_ahead(context, state, state.time, dt);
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
