#include "ar/overlay/soft_model.h"

#include <numbers>

#include "trilume/mesh/measure.h"

#include "ar/overlay/soft_model_kernels.h"
#include "core/context_state.h"
#include "core/parallel/parallel.h"
#include "vision/geometry/pose.h"

namespace trilume::ar {
namespace {

constexpr double gravity = 9.81;
/// A longer wait between frames is simulated as this, so that a slow machine does not fall behind.
constexpr double longest_frame = 0.1;

/// Keeps a context from warning while the result lives.
CallbackFilter<WarningCallback> mute_warnings(Context& context) {
  return {context.state().on_warning, [](const WarningCallback&, const std::string&) {}};
}

/// Scales the damping with the modulus, or the damping would soon set the time step.
void set_young(softbody::Material& material, double young) {
  material.damping *= std::sqrt(material.young / young);
  material.young = young;
}

/// A column buckles under its own weight at a modulus that grows with its slenderness squared.
softbody::Material jelly_for(Vec3d size, double spacing) {
  softbody::Material jelly = softbody::preset("jelly");
  const double height = std::max(size.z, 0.25 * max_component(size));
  const double slenderness = std::min(size.z / std::min(size.x, size.y), 10.0);
  jelly.young = jelly.density * gravity * height * std::max(25.0, 12 * slenderness * slenderness);
  jelly.poisson = 0.4;
  // This damping shortens the time step by the same share at any size.
  jelly.damping = 0.15 * spacing * std::sqrt(jelly.density / jelly.young);
  return jelly;
}

softbody::World world_of(Context& context, const std::shared_ptr<const Mesh>& mesh,
                         const SoftModelOptions& soft) {
  const Box3d box = triangle_bounds(context, *mesh);
  const Vec3d size = box.size();
  const double thinnest = -max_component(-size);
  const double spacing =
      std::max(std::min(std::cbrt(size.x * size.y * size.z / 5000), thinnest / 5),
               max_component(size) / 200);
  softbody::Body body{
      .name = "the model",
      .mesh = mesh,
      .spacing = soft.spacing.value_or(spacing),
      .material = soft.material.value_or(jelly_for(size, soft.spacing.value_or(spacing))),
      .drag = soft.loose ? 0.5 : 3,
      .refine = true};
  if (soft.young) set_young(body.material, *soft.young);
  return {.ground = softbody::Ground{std::min(box.min.z, 0.0), 0.8}, .bodies = {std::move(body)}};
}

/// Returns a pin that holds the body's lowest points. Feet that are too thin to have any points may
/// reach lower.
softbody::Pin glue_for(Context& context, const softbody::World& world) {
  const auto muted = mute_warnings(context);
  const Box3d points = softbody::Simulation(context, world).measure(context, 0).bounds;
  softbody::Pin glue{softbody::everywhere};
  glue.box.max.z =
      std::max(points.min.z, 0.0) + std::max(0.6 * world.bodies[0].spacing, 0.08 * points.size().z);
  return glue;
}

/// A glued body's weight comes on gently, so that it starts at rest.
softbody::Simulation settled(Context& context, softbody::World world) {
  const int steps = world.bodies[0].pins.empty() ? 0 : 20;
  softbody::Simulation simulation(context, std::move(world));
  for (int step = 1; step <= steps; ++step) {
    const double share = std::sin(std::numbers::pi / 2 * step / steps);
    simulation.set_gravity({0, 0, -gravity * share * share});
    simulation.advance_to(context, 0.4 * step / steps);
  }
  return simulation;
}

/// Returns the largest displacement of any point, over the body's longest side.
double sag_of(Context& context, softbody::Simulation& simulation) {
  const softbody::Points points = simulation.points(context, 0);
  const std::vector<Vec3f> rest = to_host(context, points.rest);
  const std::vector<Vec3f> now = to_host(context, points.position);
  float farthest = 0;
  for (std::size_t i = 0; i < rest.size(); ++i)
    farthest = std::max(farthest, length(now[i] - rest[i]));
  return farthest / max_component(bounds(context, points.rest).size());
}

/// The default jelly is made stiffer where thin parts would droop.
softbody::Simulation start(Context& context, const std::shared_ptr<const Mesh>& mesh,
                           const ModelOptions& options) {
  const SoftModelOptions soft = options.soft.value_or(SoftModelOptions{});
  softbody::World world = world_of(context, mesh, soft);
  world.bodies[0].color = options.color;
  if (!soft.loose) world.bodies[0].pins = {glue_for(context, world)};
  softbody::Simulation simulation = settled(context, world);
  constexpr double wanted_sag = 0.06;
  const double sag = soft.material || soft.young ? 0 : sag_of(context, simulation);
  if (sag < 1.3 * wanted_sag) return simulation;
  softbody::Material& jelly = world.bodies[0].material;
  set_young(jelly, jelly.young * sag / wanted_sag);
  // The first simulation has already given the same warnings.
  const auto muted = mute_warnings(context);
  return settled(context, std::move(world));
}

}  // namespace

Vec3d SoftModel::LowPass::follow(Vec3d measured, double seconds, double limit) {
  constexpr double lag = 0.03;
  const double share = 1 - std::exp(-seconds / lag);
  halfway += (measured - halfway) * share;
  Vec3d change = (halfway - value) * share;
  if (length(change) > limit) change = normalized(change) * limit;
  value += change;
  return change;
}

SoftModel::SoftModel(Context& context, const std::shared_ptr<const Mesh>& mesh,
                     const ModelOptions& options)
    : center_(triangle_bounds(context, *mesh).center()),
      simulation_(start(context, mesh, options)) {}

void SoftModel::advance(Context& context, const Sighting& sighting, double time) {
  const Mat3d rotation = vision::rotation_matrix(sighting.pose.rvec);
  if (!gravity_) gravity_ = rotation * Vec3d{0, 0, -gravity};
  if (last_ && time == last_->time) return;
  const PoseSample now{time, sighting.calibration.fy, rotation,
                       rotation * center_ + sighting.pose.tvec};
  const std::optional<PoseSample> before = std::exchange(last_, now);
  if (!before || time < before->time) {
    is_moving_ = false;
    return;
  }
  const double seconds = time - before->time;
  // A new estimate of the focal length moves the target in depth, which is no motion.
  const Vec3d from = before->position * Vec3d{1, 1, now.focal / before->focal};
  const Vec3d velocity = (now.position - from) / seconds;
  const Vec3d omega = vision::rotation_vector(rotation * transpose(before->rotation)) / seconds;
  if (!std::exchange(is_moving_, true)) {
    velocity_ = {velocity, velocity};
    omega_ = {omega, omega};
  }
  // No hand accelerates more than these limits, so whatever does is a cut in the video or a fault
  // of the poses.
  const Vec3d acceleration = velocity_.follow(velocity, seconds, 3 * gravity * seconds) / seconds;
  const Vec3d omega_change = omega_.follow(omega, seconds, 150 * seconds);

  const Mat3d to_target = transpose(rotation);
  const double simulated = std::min(seconds, longest_frame);
  simulation_.set_gravity(to_target * (*gravity_ - acceleration));
  const double start = simulation_.time();
  // The forces of rotation come as impulses, which must be frequent beside the body's own wobble.
  const int impulses = length(omega_.value) < 0.02 && length(omega_change) < 0.02 ? 0 : 4;
  for (int impulse = 0; impulse < impulses; ++impulse) {
    simulation_.advance_to(context, start + simulated * (impulse + 0.5) / impulses);
    add_rotation_forces(context, to_target * omega_.value,
                        to_target * omega_change * (simulated / seconds / impulses),
                        simulated / impulses);
  }
  simulation_.advance_to(context, start + simulated);
}

void SoftModel::add_rotation_forces(Context& context, Vec3d omega, Vec3d omega_change,
                                    double seconds) {
  softbody::Points points = simulation_.points(context, 0);
  for_each(context, points.size(),
           AddRotationForces{cast<float>(center_ - points.origin),
                             matrix_cast<float>(vision::rotation_matrix(omega * (-2 * seconds))),
                             cast<float>(omega), cast<float>(omega_change),
                             static_cast<float>(seconds), points.position, points.velocity});
  simulation_.set_points(context, 0, {.velocity = points.velocity});
}

}  // namespace trilume::ar
