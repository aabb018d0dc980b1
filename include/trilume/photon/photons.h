#pragma once

#include <cstdint>

#include "trilume/core/buffer.h"
#include "trilume/core/vec.h"

namespace trilume::photon {

/// The bits of a photon's history, with Chroma's values. Plain refraction sets none.
namespace flag {
constexpr std::uint32_t no_hit = 1;
constexpr std::uint32_t bulk_absorb = 2;
constexpr std::uint32_t surface_detect = 4;
constexpr std::uint32_t surface_absorb = 8;
constexpr std::uint32_t rayleigh_scatter = 16;
constexpr std::uint32_t reflect_diffuse = 32;
constexpr std::uint32_t reflect_specular = 64;
constexpr std::uint32_t surface_reemit = 128;
constexpr std::uint32_t surface_transmit = 256;
constexpr std::uint32_t bulk_reemit = 512;
constexpr std::uint32_t cherenkov = 1024;
constexpr std::uint32_t scintillation = 2048;
/// This flag is always set together with `no_hit`.
constexpr std::uint32_t nan_abort = 1U << 31;
/// Any of these ends a photon.
constexpr std::uint32_t terminal =
    no_hit | bulk_absorb | surface_detect | surface_absorb | nan_abort;
}  // namespace flag

/// The largest magnitude that a given time may have, in ns.
constexpr double max_time = 1e15;

/// A view of photons on the context's device. The first three arrays are needed; any other may be
/// empty.
struct PhotonView {
  View<const Vec3d> position;
  /// Directions may have any length.
  View<const Vec3f> direction;
  View<const float> wavelength;
  /// Only the component perpendicular to the direction counts. Without it, each is random.
  View<const Vec3f> polarization;
  View<const double> time;
  /// Weights run from 0 to 1.
  View<const float> weight;
  View<const std::uint32_t> flags;
  /// Event ids must not be negative, and may come in any order.
  View<const std::int32_t> event;
  /// With these two, a photon that was stopped goes on as if it never had been. Numbers must rise
  /// within an event.
  View<const std::int64_t> photon;
  View<const std::int32_t> step;
};

/// Photons at some moment of their lives, ordered by event, photon and step.
struct Photons {
  Buffer<std::int32_t> event;
  /// The photon's number, which counts from 0 in each event.
  Buffer<std::int64_t> photon;
  /// The id of the channel that detected it; otherwise -1.
  Buffer<std::int32_t> channel;
  Buffer<double> time;
  Buffer<float> wavelength;
  Buffer<Vec3d> position;
  Buffer<Vec3f> direction;
  Buffer<Vec3f> polarization;
  Buffer<float> weight;
  Buffer<std::uint32_t> flags;
  /// How many steps it has taken.
  Buffer<std::int32_t> step;
  /// These three say where its last step ended. All are -1 if that was in the bulk.
  Buffer<std::int32_t> solid;
  Buffer<std::int32_t> placement;
  Buffer<std::int32_t> triangle;

  Index size() const { return event.size(); }
  PhotonView view() const {
    return {position, direction, wavelength, polarization, time,
            weight,   flags,     event,      photon,       step};
  }
};

}  // namespace trilume::photon
