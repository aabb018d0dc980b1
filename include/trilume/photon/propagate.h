#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "trilume/photon/detector.h"
#include "trilume/photon/source.h"

namespace trilume::photon {

/// The time of a channel that was not hit.
constexpr double unhit_time = 1e9;

/// Biases the first step, to reduce variance. The hits' weights of a run that forces a scatter in
/// it, and of one that forbids it, add up to those of a free run.
enum class FirstScatter : std::uint8_t { free, force, forbid };

/// Which speed gives the time of flight.
enum class Velocity : std::uint8_t { group, phase };

/// Part `index` of `count` equal parts of a run's photons, which are taken in order.
struct Shard {
  Index index = 0;
  Index count = 1;
};

/// The same options give the same bytes, on every device and in any number of shards.
struct Options {
  std::uint64_t seed = 0;
  /// A photon that has taken so many steps in this run stops, with no terminal flag.
  int max_steps = 1000;
  /// Whether absorption lowers a photon's weight, while that is above 1e-4, instead of ending it
  /// (implicit capture). A photon may then give several hits.
  bool weighted = false;
  FirstScatter first_scatter = FirstScatter::free;
  Velocity velocity = Velocity::group;
  /// Event e becomes this many independent ones, numbered from e * `repeats`.
  int repeats = 1;
  Shard shard;

  /// How many independent read-outs are made of each event.
  int readouts = 1;
  /// A channel accepts a hit with this probability, times the hit's weight.
  double acceptance = 1;
  /// Whether channels that were not hit are left out.
  bool sparse = false;

  /// These four say which results to make.
  bool hits = true;
  bool channels = true;
  /// Whether to list every photon, where it ended or stopped.
  bool final_photons = false;
  /// How many of each event's photons have every step listed, the start included.
  Index track_count = 0;
};

/// How many photons met each fate. The counts add up to the number emitted.
struct Fates {
  Index detected = 0;
  Index surface_absorbed = 0;
  Index bulk_absorbed = 0;
  Index escaped = 0;
  Index step_limit = 0;

  bool operator==(const Fates&) const = default;
};

struct Summary {
  Index photons = 0;
  Fates fates;
  /// These two equal `fates.detected` when every weight is 1, and no photon was given that had
  /// been detected already.
  Index hits = 0;
  double detected_weight = 0;
  /// The weighted mean of the hits' times, or NaN when there are none.
  double mean_detection_time = NAN;
  /// How many photons entered one material and reached a triangle that has another on that side.
  Index inconsistent = 0;
};

/// What the channels read out, in rows ordered by event, read-out and channel. Unless the rows are
/// sparse, each array is `event_count` by `readout_count` by `channel_count`.
struct Channels {
  Buffer<std::int32_t> event;
  Buffer<std::int32_t> readout;
  Buffer<std::int32_t> channel;
  /// The time of the earliest accepted hit, or `unhit_time`.
  Buffer<double> time;
  Buffer<double> charge;
  /// The number of photons accepted, and the union of their flags.
  Buffer<std::int64_t> count;
  Buffer<std::uint32_t> flags;

  Index event_count = 0;
  Index readout_count = 0;
  Index channel_count = 0;
  bool sparse = false;

  Index size() const { return event.size(); }
};

/// A result that was not asked for is empty.
struct Result {
  Summary summary;
  Photons hits;
  Channels channels;
  Photons final_photons;
  Photons tracks;
};

/// Emits the sources' photons and follows each to its end. It reports progress as "propagating",
/// and throws ArgumentError. Only the results take memory that grows with the number of photons;
/// `propagate_to_files` in "trilume/photon/files.h" streams them to disk.
Result propagate(Context& context, const Detector& detector, const std::vector<Source>& sources,
                 const Options& options = {});

}  // namespace trilume::photon
