#pragma once

// A tracker's list of live tracks, which stays in order of id.

#include "trilume/track/flow.h"

#include "core/parallel/kernel.h"

namespace trilume {
namespace track {

struct TrackList {
  std::int64_t* ids;
  Vec2f* positions;
  Vec2f* previous;
  std::int32_t* ages;
  /// For each entry, the slot that holds its appearance. The unused entries hold the free slots.
  std::uint32_t* slots;
};

struct TrackCounts {
  std::uint32_t survivors;
  std::uint32_t started;
};

/// Stream compaction: copies the surviving tracks to the front of a new list, and reports the lost.
struct Compaction {
  TrackList from;
  TrackList to;
  std::uint32_t count;
  std::uint32_t capacity;
  const Vec2f* found;
  const TrackStatus* status;
  TrackCounts* counts;
  std::int64_t* lost_ids;
  Vec2f* lost_positions;
  TrackStatus* lost_reasons;

  TRILUME_INLINE bool survives(std::uint32_t i) const {
    return i < count && status[i] == TrackStatus::tracked;
  }

  /// Moves entry `i`, given how many entries before it survive. It runs for all `capacity` entries.
  TRILUME_INLINE void move(std::uint32_t i, std::uint32_t before) const {
    if (i + 1 == capacity) *counts = {before + (survives(i) ? 1 : 0), 0};
    if (i >= count) {
      to.slots[i] = from.slots[i];
    } else if (survives(i)) {
      to.ids[before] = from.ids[i];
      to.positions[before] = found[i];
      to.previous[before] = from.positions[i];
      to.ages[before] = from.ages[i] + (from.ages[i] < INT32_MAX ? 1 : 0);
      to.slots[before] = from.slots[i];
    } else {
      const std::uint32_t lost = i - before;
      lost_ids[lost] = from.ids[i];
      lost_positions[lost] = from.positions[i];
      lost_reasons[lost] = status[i];
      to.slots[count - 1 - lost] = from.slots[i];
    }
  }
};

void compact_tracks(Cuda on, const Compaction& job);

/// Appends a track for each new corner. There is one item for each corner that may have been found.
struct StartTracks {
  TrackList tracks;
  TrackCounts* counts;
  const Vec2f* corners;
  const std::uint32_t* found;
  std::int64_t first_id;

  TRILUME_HD void operator()(Index i) const {
    if (i == 0) counts->started = *found;
    if (i >= *found) return;
    const Index place = counts->survivors + i;
    tracks.ids[place] = first_id + i;
    tracks.positions[place] = tracks.previous[place] = corners[i];
    tracks.ages[place] = 0;
  }
};

}  // namespace track

TRILUME_KERNEL(track::StartTracks);

}  // namespace trilume
