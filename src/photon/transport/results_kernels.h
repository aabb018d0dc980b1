#pragma once

#include "core/parallel/kernel.h"
#include "photon/geometry/facet.h"
#include "photon/readout/channel_record.h"
#include "photon/transport/photon.h"
#include "photon/transport/totals.h"

namespace trilume {
namespace photon {

struct CountFates {
  Span<const Photon> photons;

  TRILUME_HD FateTotals operator()(Index i) const {
    const std::uint32_t flags = photons[i].flags;
    FateTotals one{.inconsistent = photons[i].met_other_medium, .aborted = flags >> 31};
    const auto has = [&](std::uint32_t any, std::uint32_t unless) -> Index {
      return (flags & any) != 0 && (flags & unless) == 0;
    };
    // A photon that was given may have several terminal flags, of which only the first counts.
    one.fates = {has(flag::surface_detect, 0), has(flag::surface_absorb, flag::surface_detect),
                 has(flag::bulk_absorb, flag::surface_detect | flag::surface_absorb),
                 has(flag::no_hit | flag::nan_abort,
                     flag::surface_detect | flag::surface_absorb | flag::bulk_absorb),
                 1 - has(flag::terminal, 0)};
    return one;
  }
  TRILUME_HD static FateTotals combine(FateTotals a, const FateTotals& b) {
    a += b;
    return a;
  }
};

struct SumHits {
  Span<const Photon> hits;

  TRILUME_HD HitTotals operator()(Index i) const {
    return {1, ExactSum::of(hits[i].weight), ExactSum::of(hits[i].weight * hits[i].time)};
  }
  TRILUME_HD static HitTotals combine(HitTotals a, const HitTotals& b) {
    a += b;
    return a;
  }
};

/// Keys that order a log by photon and step.
struct KeyByPhoton {
  static constexpr int step_bits = 31;
  Span<const Photon> entries;
  Span<std::uint64_t> keys;

  TRILUME_HD void operator()(Index i) const {
    keys[i] =
        std::uint64_t{entries[i].index} << step_bits | static_cast<std::uint32_t>(entries[i].steps);
  }
};

/// Copies photons into the arrays of `Photons`.
struct ListPhotons {
  Span<const Photon> entries;
  /// The order in which to list the entries, or empty when they are in order.
  Span<const std::uint32_t> order;
  GeometryView geometry;
  const SolidPlace* places;
  const ChannelRecord* channels;
  Span<const std::int32_t> event_ids;
  Vec3d origin;

  Span<std::int32_t> event;
  Span<std::int64_t> number;
  Span<std::int32_t> channel;
  Span<double> time;
  Span<float> wavelength;
  Span<Vec3d> position;
  Span<Vec3f> direction;
  Span<Vec3f> polarization;
  Span<float> weight;
  Span<std::uint32_t> flags;
  Span<std::int32_t> step;
  Span<std::int32_t> solid;
  Span<std::int32_t> placement;
  Span<std::int32_t> triangle;

  TRILUME_HD void operator()(Index i) const {
    const Photon photon = entries[order.empty() ? i : order[i]];
    const PlacedSolid placed = photon.instance < 0
                                   ? PlacedSolid{-1, 0, -1, -1}
                                   : geometry.placed(photon.instance, photon.triangle);
    const bool has_channel = placed.channel >= 0 && (photon.flags & flag::surface_detect) != 0;
    event[i] = event_ids[photon.event];
    number[i] = photon.number;
    channel[i] = has_channel ? static_cast<std::int32_t>(channels[placed.channel].id) : -1;
    time[i] = photon.time;
    wavelength[i] = photon.wavelength;
    position[i] = origin + cast<double>(photon.position);
    direction[i] = photon.direction;
    polarization[i] = photon.polarization;
    weight[i] = photon.weight;
    flags[i] = photon.flags;
    step[i] = photon.steps;
    solid[i] = placed.solid;
    placement[i] = placed.placement;
    triangle[i] = placed.solid < 0 ? -1 : photon.triangle - places[placed.solid].first_triangle;
  }
};

}  // namespace photon

TRILUME_REDUCTION(photon::CountFates);
TRILUME_REDUCTION(photon::SumHits);
TRILUME_KERNEL(photon::KeyByPhoton);
TRILUME_KERNEL(photon::ListPhotons);

}  // namespace trilume
