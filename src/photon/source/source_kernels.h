#pragma once

#include "core/parallel/kernel.h"
#include "photon/geometry/facet.h"
#include "photon/optics/optics_view.h"
#include "photon/source/emitter.h"
#include "spatial/ray/traverse.h"

namespace trilume {
namespace photon {

enum class RowFault : std::uint8_t {
  none,
  position,
  direction,
  wavelength,
  polarization,
  time,
  weight,
  flags,
  event,
  photon,
  step,
  start,
  end,
  beta,
  energy,
  charge,
};

/// Finds the first row with a fault. The result is 256 times that row, plus its `RowFault`.
template <class Arrays>
struct FindBadRow : FindFirst {
  Arrays arrays;

  TRILUME_HD Value operator()(Index i) const {
    const RowFault fault = fault_of(arrays, i);
    return {fault == RowFault::none ? none : 256 * i + static_cast<Index>(fault)};
  }

  TRILUME_INLINE static bool is_within(double value, double low, double high) {
    return value >= low && value <= high;
  }

  TRILUME_INLINE static RowFault fault_of(const GivenArrays& given, Index i) {
    constexpr std::uint32_t known_flags = flag::nan_abort | (2 * flag::scintillation - 1);
    const Vec3d direction = normalized(cast<double>(given.direction[i]));
    if (!is_within_reach(given.position[i])) return RowFault::position;
    if (!(length(direction) > 0.5)) return RowFault::direction;
    if (!is_within(given.wavelength[i], 10, 1e7)) return RowFault::wavelength;
    if (!given.polarization.empty() &&
        !(length(cross(direction, normalized(cast<double>(given.polarization[i])))) > 1e-5))
      return RowFault::polarization;
    if (!is_within(element_or(given.time, i, 0), -max_time, max_time)) return RowFault::time;
    if (!is_within(element_or(given.weight, i, 1), 0, 1)) return RowFault::weight;
    if ((element_or(given.flags, i, 0) & ~known_flags) != 0) return RowFault::flags;
    if (element_or(given.event, i, 0) < 0) return RowFault::event;
    if (element_or(given.photon, i, 0) < 0) return RowFault::photon;
    return is_within(element_or(given.step, i, 0), 0, 1e9) ? RowFault::none : RowFault::step;
  }

  TRILUME_INLINE static RowFault fault_of(const StepArrays& steps, Index i) {
    if (!is_within_reach(steps.start[i])) return RowFault::start;
    if (!is_within_reach(steps.end[i])) return RowFault::end;
    const float beta = element_or(steps.beta, i, 0);
    if (beta != 0 && !is_within(beta, 1e-9, 1)) return RowFault::beta;
    if (!is_within(element_or(steps.energy, i, 0), 0, 1e30)) return RowFault::energy;
    if (!is_within(element_or(steps.time, i, 0), -max_time, max_time)) return RowFault::time;
    if (!is_within(element_or(steps.charge, i, 1), -1e3, 1e3)) return RowFault::charge;
    return element_or(steps.event, i, 0) < 0 ? RowFault::event : RowFault::none;
  }
};

/// Computes how many photons each particle step emits on average. Scintillation follows Birks's law
/// (Birks 1951, "Scintillations from organic crystals"): N = Y E / (1 + kB dE/dx).
template <class View>
struct ComputeStepYields {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  View scene;
  GeometryView geometry;
  OpticsView optics;
  Vec3d origin;
  StepArrays steps;
  /// The medium of all steps, or `no_id` to find each step's own.
  std::uint16_t given_medium;
  Span<StepYield> yields;

  TRILUME_HD void operator()(Index i) const {
    const Vec3d track = steps.end[i] - steps.start[i];
    StepYield yield{.medium = given_medium != no_id ? given_medium
                                                    : medium_at(steps.start[i] + track * 0.5)};
    if (yield.medium != no_id) {
      const Medium& medium = optics.media[yield.medium];
      const double distance = length(track);
      const double energy = element_or(steps.energy, i, 0);
      yield.scintillation =
          medium.light_yield * energy / (distance > 0 ? 1 + medium.birks * energy / distance : 1);
      yield.is_unquenched = distance == 0 && medium.birks * yield.scintillation > 0 ? 1 : 0;
      add_cherenkov(medium, distance, i, yield);
    }
    yields[i] = yield;
  }

  /// Finds the medium from the side of the nearest triangle along a ray. The ray is parallel to no
  /// axis, and so to no likely face.
  TRILUME_INLINE std::uint16_t medium_at(Vec3d point) const {
    const Hit hit =
        collect_hits<CrossingHit>(scene, {cast<float>(point - origin), {0.36f, 0.48f, 0.8f}});
    if (!hit.found()) return no_id;
    const Facet& facet = geometry.facet(hit.instance, hit.triangle);
    return hit.crossing > 0 ? facet.inside : facet.outside;
  }

  /// Integrates the formula of Frank and Tamm (1937) by the midpoint rule, over k = 1 / wavelength:
  ///   d2N / (dx dk) = 2 pi alpha z^2 (1 - 1 / (beta n)^2)
  TRILUME_INLINE void add_cherenkov(const Medium& medium, double distance, Index i,
                                    StepYield& yield) const {
    constexpr double two_pi_alpha_nm_per_mm = 6.283185307179586 / 137.035999 * 1e6;
    const float beta = element_or(steps.beta, i, 0);
    const double charge = element_or(steps.charge, i, 1);
    if (beta == 0 || charge == 0) return;
    const int points = medium.index.cells == 0 ? 1 : 256;
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const float fraction = (static_cast<float>(k) + 0.5f) / static_cast<float>(points);
      const float sine_squared = cherenkov_sine_squared(
          beta, optics.curves.at(medium.index, steps.wavelength_at(fraction)));
      sum += maximum(sine_squared, 0.0f);
      yield.max_sine_squared = maximum(yield.max_sine_squared, sine_squared);
    }
    yield.cherenkov = two_pi_alpha_nm_per_mm * charge * charge * distance * sum / points *
                      (steps.max_wavenumber - steps.min_wavenumber);
  }
};

}  // namespace photon

TRILUME_REDUCTION(photon::FindBadRow<photon::GivenArrays>);
TRILUME_REDUCTION(photon::FindBadRow<photon::StepArrays>);
TRILUME_KERNEL(photon::ComputeStepYields<MeshView>);
TRILUME_KERNEL(photon::ComputeStepYields<InstancesView>);

}  // namespace trilume
