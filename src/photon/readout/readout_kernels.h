#pragma once

#include "trilume/photon/propagate.h"

#include "core/parallel/kernel.h"
#include "photon/geometry/facet.h"
#include "photon/readout/channel_record.h"
#include "photon/transport/photon.h"

namespace trilume {
namespace photon {

/// What one channel has seen in one read-out. It starts as zeros.
struct alignas(16) Cell {
  /// The `descending_key` of the earliest time, which is the greatest key.
  std::uint64_t earliest;
  /// The summed charge in the channel's units, in two's complement.
  std::uint64_t charge;
  std::uint64_t count;
  std::uint32_t flags;
};

/// Maps the bits of a float64 to a key that is greater for earlier times. It is its own inverse.
TRILUME_INLINE std::uint64_t descending_key(std::uint64_t bits) {
  return (bits >> 63) != 0 ? bits : bits ^ (UINT64_MAX >> 1);
}

/// Samples each hit's acceptance and response, and adds it to its channel's cell. There is one item
/// for each hit and read-out.
struct AcceptHits {
  Span<const Photon> hits;
  GeometryView geometry;
  Span<const ChannelRecord> channels;
  Curves curves;
  Span<const std::int32_t> event_ids;
  std::uint64_t seed;
  float acceptance;
  Index readouts;
  /// The event of the first cell.
  Index first_event;
  Span<Cell> cells;

  TRILUME_HD void operator()(Index i) const {
    const Photon& hit = hits[readouts == 1 ? i : i / readouts];
    const Index readout = readouts == 1 ? 0 : i % readouts;
    const std::int32_t channel = geometry.placed(hit.instance, hit.triangle).channel;
    if (channel < 0) return;
    const Random sequence(seed, stream::readout + event_ids[hit.event], hit.number);
    Random random = substream_for_step(sequence, hit.steps).skipped(2 * readout);
    if (uniform_from_bits(sample_bits(random).first) >= hit.weight * acceptance) return;

    const Vec2f u = sample_uniform_2d(random);
    const ChannelRecord& record = channels[channel];
    const double time = hit.time + curves.at(record.time_offset, u.x);
    const auto charge = static_cast<std::int64_t>(std::rint(curves.at(record.charge, u.y)));
    Cell& cell =
        cells[((hit.event - first_event) * readouts + readout) * channels.size() + channel];
    atomic_max(cell.earliest, descending_key(bit_cast<std::uint64_t>(time)));
    atomic_add(cell.charge, static_cast<std::uint64_t>(charge));
    atomic_add(cell.count, 1);
    atomic_or(cell.flags, hit.flags);
  }
};

struct MarkHitCells {
  Span<const Cell> cells;
  Span<std::uint32_t> marks;

  TRILUME_HD void operator()(Index i) const { marks[i] = cells[i].count > 0 ? 1 : 0; }
};

/// Copies the cells into the arrays of `Channels`.
struct ListCells {
  Span<const Cell> cells;
  /// The row of each cell that was hit; empty when every cell has one.
  Span<const std::uint32_t> rows;
  Span<const ChannelRecord> channels;
  /// The ids of the events, starting with that of the first cell.
  Span<const std::int32_t> event_ids;
  Index readouts;

  Span<std::int32_t> event;
  Span<std::int32_t> readout;
  Span<std::int32_t> channel;
  Span<double> time;
  Span<double> charge;
  Span<std::int64_t> count;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const {
    const Cell cell = cells[i];
    if (!rows.empty() && cell.count == 0) return;
    const Index row = rows.empty() ? i : rows[i];
    const ChannelRecord& record = channels[i % channels.size()];
    event[row] = event_ids[i / channels.size() / readouts];
    readout[row] = static_cast<std::int32_t>(i / channels.size() % readouts);
    channel[row] = static_cast<std::int32_t>(record.id);
    time[row] = cell.count == 0 ? unhit_time : bit_cast<double>(descending_key(cell.earliest));
    charge[row] = static_cast<double>(static_cast<std::int64_t>(cell.charge)) * record.charge_unit;
    count[row] = static_cast<std::int64_t>(cell.count);
    flags[row] = cell.flags;
  }
};

}  // namespace photon

TRILUME_KERNEL(photon::AcceptHits);
TRILUME_KERNEL(photon::MarkHitCells);
TRILUME_KERNEL(photon::ListCells);

}  // namespace trilume
