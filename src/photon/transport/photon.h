#pragma once

// A photon in flight.

#include <cstdint>

#include "trilume/photon/photons.h"

#include "core/math/random.h"
#include "core/parallel/atomic.h"
#include "core/span.h"

namespace trilume::photon {

/// For no material, and for no surface.
constexpr std::uint16_t nothing = UINT16_MAX;

/// The streams of `Random`, to each of which an event's id is added.
namespace stream {
constexpr std::uint64_t transport = 0;
constexpr std::uint64_t counts = std::uint64_t{1} << 32;
constexpr std::uint64_t readout = std::uint64_t{2} << 32;
constexpr std::uint64_t camera = std::uint64_t{3} << 32;
}  // namespace stream

/// Emission has the start of a photon's sequence, and each step a stretch of its own.
TRILUME_INLINE Random stretch_for_step(const Random& sequence, std::int32_t step) {
  return sequence.skipped(static_cast<std::uint64_t>(step) << 24);
}

struct alignas(16) Photon {
  /// Relative to the scene's origin.
  Vec3f position;
  float wavelength;
  Vec3f direction;
  float weight;
  Vec3f polarization;
  std::uint32_t flags;
  double time;
  Random sequence;
  std::int32_t steps;
  /// Where its last step ended, as the scene numbers them; -1 in the bulk.
  std::int32_t instance;
  std::int32_t triangle;
  /// The medium that it last entered.
  std::uint16_t medium;
  std::uint16_t met_other_medium;
  std::int64_t number;
  /// The place of its event among those of the run, and its own in the batch.
  std::uint32_t event;
  std::uint32_t index;
};

/// Copies of photons, in no order. When it is full it only counts.
struct PhotonLog {
  Span<Photon> entries;
  std::uint64_t* count;

  /// Null when it is full.
  TRILUME_INLINE Photon* add(const Photon& photon) const {
    const auto place = static_cast<Index>(atomic_add(*count, 1));
    return place < entries.size() ? &(entries[place] = photon) : nullptr;
  }
};

}  // namespace trilume::photon
