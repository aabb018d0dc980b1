#pragma once

#include "trilume/photon/table.h"

#include "core/parallel/kernel.h"
#include "photon/optics/optics_view.h"
#include "photon/source/emitter.h"
#include "photon/transport/sampling.h"

namespace trilume {
namespace photon {

/// Normalises a vector. One of unit length keeps its bits, so that a stopped photon goes on
/// exactly.
TRILUME_INLINE Vec3f as_unit(Vec3f v) {
  return std::fabs(fused_dot(v, v) - 1) < 2e-6f ? v : cast<float>(normalized(cast<double>(v)));
}

/// The unit vector along the component of `v` that is perpendicular to the direction.
TRILUME_INLINE Vec3f orthonormalized(Vec3f v, Vec3f unit_direction) {
  v = as_unit(v);
  if (std::fabs(fused_dot(v, unit_direction)) < 2e-6f) return v;
  const Vec3d direction = cast<double>(unit_direction);
  return cast<float>(normalized(cross(cross(direction, cast<double>(v)), direction)));
}

/// Makes the photons of a batch.
struct Emit {
  Span<const Segment> segments;
  const Emitter* emitters;
  Curves source_curves;
  OpticsView optics;
  Vec3d origin;
  std::uint64_t seed;
  Index first;
  Span<Photon> photons;

  TRILUME_HD void operator()(Index i) const {
    const Segment& segment = segment_of(first + i);
    const Emitter& emitter = emitters[segment.emitter];
    const Index within = first + i - segment.start;
    Photon photon{.weight = 1,
                  .instance = -1,
                  .triangle = -1,
                  .medium = no_id,
                  .number = segment.first_number + within,
                  .event = segment.event,
                  .index = static_cast<std::uint32_t>(i)};
    Index row = 0;
    if (segment.kind == EmissionKind::given) {
      row = segment.item + within / emitter.copies;
      if (!emitter.order.empty()) row = emitter.order[row];
      photon.number = element_or(emitter.given.photon, row, photon.number);
    }
    Random random(seed, stream::transport + segment.event_id, photon.number);
    photon.sequence = random;
    const Start start =
        segment.kind == EmissionKind::given  ? copy_given(emitter.given, row, random, photon)
        : segment.kind < EmissionKind::given ? from_point(emitter, segment, random, photon)
                                             : from_step(emitter, segment, random, photon);
    photon.position = cast<float>(start.position - origin);
    photon.direction = start.heading.direction;
    photon.polarization = start.heading.polarization;
    photons[i] = photon;
  }

  struct Start {
    Vec3d position;
    PolarizedDirection heading;
  };

  TRILUME_INLINE const Segment& segment_of(Index photon) const {
    Index low = 0;
    for (Index count = segments.size(); count > 1; count -= count / 2) {
      if (segments[low + count / 2].start <= photon) low += count / 2;
    }
    return segments[low];
  }

  TRILUME_INLINE static Start copy_given(const GivenArrays& given, Index row, Random& random,
                                         Photon& photon) {
    photon.wavelength = given.wavelength[row];
    photon.time = element_or(given.time, row, 0);
    photon.weight = element_or(given.weight, row, 1);
    photon.flags = element_or(given.flags, row, 0);
    photon.steps = element_or(given.step, row, 0);
    const Vec3f direction = as_unit(given.direction[row]);
    return {given.position[row],
            {direction, given.polarization.empty()
                            ? perpendicular(direction, random.uniform_float())
                            : orthonormalized(given.polarization[row], direction)}};
  }

  TRILUME_INLINE Start from_point(const Emitter& emitter, const Segment& segment, Random& random,
                                  Photon& photon) const {
    const Vec2f u = sample_uniform_2d(random);
    photon.wavelength = source_curves.at(emitter.wavelength, u.x);
    photon.time = emitter.first_time + source_curves.at(emitter.time, u.y);
    const Vec3d position = emitter.positions[segment.item];
    if (segment.kind == EmissionKind::isotropic) return {position, sample_isotropic(random)};
    const Vec2f spot = sample_uniform_2d(random);
    const Vec3f offset =
        perpendicular(emitter.direction, spot.x) * (emitter.radius * std::sqrt(spot.y));
    return {position + cast<double>(offset),
            {emitter.direction, emitter.polarization == Vec3f{}
                                    ? perpendicular(emitter.direction, random.uniform_float())
                                    : emitter.polarization}};
  }

  TRILUME_INLINE Start from_step(const Emitter& emitter, const Segment& segment, Random& random,
                                 Photon& photon) const {
    const StepArrays& steps = emitter.steps;
    const Index row = segment.item;
    const StepYield& yield = emitter.yields[row];
    const Medium& medium = optics.media[yield.medium];
    const Vec3d track = steps.end[row] - steps.start[row];
    const float beta = element_or(steps.beta, row, 0);
    const double along = random.uniform();
    const Vec3d position = steps.start[row] + track * along;
    photon.time = element_or(steps.time, row, 0) +
                  (beta > 0 ? along * length(track) / (beta * speed_of_light) : 0);
    if (segment.kind == EmissionKind::scintillation) {
      const Vec2f u = sample_uniform_2d(random);
      photon.flags = flag::scintillation;
      photon.wavelength = optics.curves.at(medium.spectrum, u.x);
      photon.time += optics.curves.at(medium.delay, u.y);
      return {position, sample_isotropic(random)};
    }
    photon.flags = flag::cherenkov;
    // Rejection sampling of the Frank-Tamm spectrum, whose density in 1 / wavelength is
    // proportional to the squared sine of the Cherenkov angle.
    while (true) {
      const Vec2f u = sample_uniform_2d(random);
      photon.wavelength = steps.wavelength_at(u.x);
      const float index = optics.curves.at(medium.index, photon.wavelength);
      if (u.y * yield.max_sine_squared < cherenkov_sine_squared(beta, index)) {
        return {position, on_cone(cast<float>(normalized(track)), 1 / (beta * index),
                                  random.uniform_float())};
      }
    }
  }
};

}  // namespace photon

TRILUME_KERNEL(photon::Emit);

}  // namespace trilume
