#pragma once

// A tracker's list of tracks, which stays in the order of their ids.

#include "trilume/track/flow.h"

#include "core/parallel/kernel.h"

namespace trilume {
namespace track {

struct Roster {
  std::int64_t* ids;
  Vec2f* positions;
  Vec2f* previous;
  std::int32_t* ages;
  /// Of all places, the free ones too: where their appearances are kept.
  std::uint32_t* slots;
};

struct RosterCounts {
  std::uint32_t survivors;
  std::uint32_t started;
};

/// Moves the tracks that were followed to the front of a new roster, and lists the others.
struct Sifting {
  Roster from;
  Roster to;
  std::uint32_t count;
  std::uint32_t capacity;
  const Vec2f* found;
  const TrackStatus* status;
  RosterCounts* counts;
  std::int64_t* lost_ids;
  Vec2f* lost_positions;
  TrackStatus* lost_reasons;

  TRILUME_INLINE bool survives(std::uint32_t i) const {
    return i < count && status[i] == TrackStatus::tracked;
  }

  /// For each of `capacity` places, given how many before it survive.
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

void sift(Cuda on, const Sifting& job);

/// An item for each track that there may be.
struct StartTracks {
  Roster roster;
  RosterCounts* counts;
  const Vec2f* corners;
  const std::uint32_t* found;
  std::int64_t first_id;

  TRILUME_HD void operator()(Index i) const {
    if (i == 0) counts->started = *found;
    if (i >= *found) return;
    const Index place = counts->survivors + i;
    roster.ids[place] = first_id + i;
    roster.positions[place] = roster.previous[place] = corners[i];
    roster.ages[place] = 0;
  }
};

}  // namespace track

TRILUME_KERNEL(track::StartTracks);

}  // namespace trilume
