#pragma once

// A photon in flight.

#include <cstdint>

#include "trilume/photon/photons.h"

#include "core/math/random.h"
#include "core/parallel/atomic.h"
#include "core/span.h"

namespace trilume::photon {

/// The id that stands for no material, or for no surface.
constexpr std::uint16_t no_id = UINT16_MAX;

/// The streams of `Random`, to each of which an event's id is added.
namespace stream {
constexpr std::uint64_t transport = 0;
constexpr std::uint64_t counts = std::uint64_t{1} << 32;
constexpr std::uint64_t readout = std::uint64_t{2} << 32;
constexpr std::uint64_t camera = std::uint64_t{3} << 32;
}  // namespace stream

/// Emission uses the start of a photon's random sequence, and each step a substream of its own.
TRILUME_INLINE Random substream_for_step(const Random& sequence, std::int32_t step) {
  return sequence.skipped(static_cast<std::uint64_t>(step) << 24);
}

struct alignas(16) Photon {
  /// The position is relative to the scene's origin.
  Vec3f position;
  float wavelength;
  Vec3f direction;
  float weight;
  Vec3f polarization;
  std::uint32_t flags;
  double time;
  Random sequence;
  std::int32_t steps;
  /// The scene's instance and triangle where its last step ended, or -1 in the bulk.
  std::int32_t instance;
  std::int32_t triangle;
  /// The medium that it last entered.
  std::uint16_t medium;
  std::uint16_t met_other_medium;
  std::int64_t number;
  /// The index of its event among those of the run, and its own index in the batch.
  std::uint32_t event;
  std::uint32_t index;
};

/// An unordered list that kernels append copies of photons to. When it is full it only counts them.
struct PhotonLog {
  Span<Photon> entries;
  std::uint64_t* count;

  /// Returns the new entry, or null when the log is full.
  TRILUME_INLINE Photon* add(const Photon& photon) const {
    const auto place = static_cast<Index>(atomic_add(*count, 1));
    return place < entries.size() ? &(entries[place] = photon) : nullptr;
  }
};

}  // namespace trilume::photon
