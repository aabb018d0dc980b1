#pragma once

// Sources as kernels see them.

#include "photon/optics/curve.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

enum class Light : std::uint32_t { isotropic, beam, given, cherenkov, scintillation };

/// A `PhotonView`.
struct GivenArrays {
  Span<const Vec3d> position;
  Span<const Vec3f> direction;
  Span<const float> wavelength;
  Span<const Vec3f> polarization;
  Span<const double> time;
  Span<const float> weight;
  Span<const std::uint32_t> flags;
  Span<const std::int32_t> event;
  Span<const std::int64_t> photon;
  Span<const std::int32_t> step;
};

/// Those of `ParticleSteps`.
struct StepArrays {
  Span<const Vec3d> start;
  Span<const Vec3d> end;
  Span<const float> beta;
  Span<const float> energy;
  Span<const double> time;
  Span<const float> charge;
  Span<const std::int32_t> event;
  /// The range of Cherenkov light, as inverse wavelengths, in which its density is simplest.
  float least_wavenumber;
  float most_wavenumber;

  TRILUME_INLINE float wavelength_at(float share) const {
    return 1 / std::fma(share, most_wavenumber - least_wavenumber, least_wavenumber);
  }
};

template <class T>
TRILUME_INLINE T element_or(Span<const T> array, Index i, std::type_identity_t<T> otherwise) {
  return array.empty() ? otherwise : array[i];
}

/// Of the Cherenkov angle; not above 0 below the threshold.
TRILUME_INLINE float cherenkov_sine_squared(float beta, float index) {
  const float speed = beta * index;
  return (speed - 1) * (speed + 1) / (speed * speed);
}

/// What one particle step emits.
struct StepLight {
  /// Mean counts.
  double cherenkov;
  double scintillation;
  float most_sine_squared;
  /// `nothing` outside the geometry.
  std::uint16_t medium;
  /// Whether it would have been quenched, if it had a length.
  std::uint16_t is_unquenched;
};

/// Each kind of source uses its own fields.
struct Emitter {
  Curve wavelength;
  /// From `first_time`.
  Curve time;
  double first_time;
  const Vec3d* positions;
  Vec3f direction;
  /// Zero for random ones.
  Vec3f polarization;
  float radius;

  GivenArrays given;
  /// The rows by event; empty when they are in that order.
  Span<const std::uint32_t> order;
  Index copies;

  StepArrays steps;
  const StepLight* lights;
};

/// A run of photons of one event, from one position, step or array.
struct Segment {
  /// Among all photons, and among its event's.
  Index start;
  Index first_number;
  /// The position, the step, or the first place in `order`.
  Index item;
  std::uint32_t event;
  std::int32_t event_id;
  std::uint32_t emitter;
  Light light;
};

}  // namespace trilume::photon
