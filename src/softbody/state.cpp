#include "softbody/state.h"

#include <algorithm>

namespace trilume::softbody {
namespace {

Box3d shifted(const Box3f& box, Vec3d offset) {
  return {cast<double>(box.min) + offset, cast<double>(box.max) + offset};
}

}  // namespace

bool melts(const Material& material) { return std::isfinite(material.liquidus); }

bool flows(const Material& material) {
  return melts(material) || std::isfinite(material.yield_stress);
}

Elasticity elasticity_of(const Material& material) {
  const double mu = material.young / (2 * (1 + material.poisson));
  const double lambda = 2 * mu * material.poisson / (1 - 2 * material.poisson);
  return {material.law, static_cast<float>(mu), static_cast<float>(lambda)};
}

double sound_speed(const Material& material) {
  return std::sqrt(elasticity_of(material).wave_modulus() / material.density);
}

double liquid_damping(const BodyState& body) {
  if (body.stats.molten == 0) return 0;
  return std::max(body.material().damping,
                  0.06 * body.given->spacing / sound_speed(body.material()));
}

Box3f relative_to(const Box3d& box, Vec3d origin) {
  return {cast<float>(box.min - origin), cast<float>(box.max - origin)};
}

Box3d BodyState::velocities() const { return shifted(stats.v, frame.velocity); }

double BodyState::top_speed() const {
  const Box3d box = velocities();
  return length(maximum(absolute(box.min), absolute(box.max)));
}

Box3d BodyState::bounds_at(double time) const { return shifted(stats.places, origin_at(time)); }

BodyView detail::State::view(BodyState& body) {
  const Material& material = body.material();
  const auto spacing = static_cast<float>(body.given->spacing);
  const float reach = support_radius * spacing;
  return {.spacing = spacing,
          .falloff = 1 / (reach * reach),
          .density = static_cast<float>(material.density),
          .elasticity = elasticity_of(material),
          .strength = {static_cast<float>(material.yield_stress),
                       static_cast<float>(material.hardening)},
          .damping = static_cast<float>(material.damping),
          .liquid_damping = static_cast<float>(liquid_damping(body)),
          .rest = part_of(body, rest),
          .start = part_of(body, start),
          .traits = part_of(body, traits),
          .bonds = body.bonds.view(),
          .moments = body.moments,
          .plastic = body.plastic,
          .stress_x = body.point_stresses[0],
          .stress_y = body.point_stresses[1],
          .stress_z = body.point_stresses[2],
          .counters = counters.data() + body.number};
}

}  // namespace trilume::softbody
