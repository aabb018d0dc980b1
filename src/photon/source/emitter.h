#pragma once

// Sources as kernels see them.

#include "photon/optics/curve.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

enum class EmissionKind : std::uint32_t { isotropic, beam, given, cherenkov, scintillation };

/// The arrays of a `PhotonView`.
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

/// The arrays of `ParticleSteps`.
struct StepArrays {
  Span<const Vec3d> start;
  Span<const Vec3d> end;
  Span<const float> beta;
  Span<const float> energy;
  Span<const double> time;
  Span<const float> charge;
  Span<const std::int32_t> event;
  /// The range of Cherenkov light, as inverse wavelengths, in which its density is simplest.
  float min_wavenumber;
  float max_wavenumber;

  TRILUME_INLINE float wavelength_at(float fraction) const {
    return 1 / std::fma(fraction, max_wavenumber - min_wavenumber, min_wavenumber);
  }
};

template <class T>
TRILUME_INLINE T element_or(Span<const T> array, Index i, std::type_identity_t<T> otherwise) {
  return array.empty() ? otherwise : array[i];
}

/// The squared sine of the Cherenkov angle, 1 - 1 / (beta n)^2. It is not above 0 below the
/// threshold.
TRILUME_INLINE float cherenkov_sine_squared(float beta, float index) {
  const float speed = beta * index;
  return (speed - 1) * (speed + 1) / (speed * speed);
}

/// What one particle step emits.
struct StepYield {
  /// The mean numbers of photons.
  double cherenkov;
  double scintillation;
  /// The bound for rejection sampling of the Cherenkov spectrum.
  float max_sine_squared;
  /// The step's medium, or `no_id` outside the geometry.
  std::uint16_t medium;
  /// Whether it would have been quenched, if it had a length.
  std::uint16_t is_unquenched;
};

/// One source. Each kind of source uses only its own group of fields.
struct Emitter {
  Curve wavelength;
  /// The inverse cumulative distribution of the time since `first_time`.
  Curve time;
  double first_time;
  const Vec3d* positions;
  Vec3f direction;
  /// The polarisation is zero if each photon's is to be random.
  Vec3f polarization;
  float radius;

  GivenArrays given;
  /// The rows sorted by event, or empty when they are in that order already.
  Span<const std::uint32_t> order;
  Index copies;

  StepArrays steps;
  const StepYield* yields;
};

/// A run of photons of one event, from one position, step or array.
struct Segment {
  /// The index of its first photon among all photons, and among those of its event.
  Index start;
  Index first_number;
  /// The index of the position or of the step, or the first place in `order`.
  Index item;
  std::uint32_t event;
  std::int32_t event_id;
  std::uint32_t emitter;
  EmissionKind kind;
};

}  // namespace trilume::photon
