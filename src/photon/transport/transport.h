#pragma once

#include "trilume/photon/propagate.h"

#include "core/function_ref.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

/// Photons that have been followed to their ends, with their logs, which are in no order.
struct Batch {
  View<const Photon> photons;
  View<const Photon> hits;
  View<const Photon> tracks;
};

enum class StopAt : std::uint8_t {
  end,
  /// The photon stops at its first diffuse reflection, and its weight is divided by the probability
  /// of that reflection.
  first_diffuse,
};

/// Follows photons in batches, whose sizes suit the device's memory and the clock.
class Transporter {
 public:
  /// Fills the array with the photons from `first` on. It may be asked for the same ones again.
  using Emitter = FunctionRef<void(Index first, View<Photon> photons)>;
  using BatchSink = FunctionRef<void(Index first, const Batch& batch)>;

  Transporter(Context& context, const Detector& detector, const Options& options,
              StopAt stop_at = StopAt::end);

  void run(Index first, Index last, Emitter emit, BatchSink take);

  /// Describes one place where a photon found a material other than the one that it had entered.
  std::string describe_conflict() const;

 private:
  /// Follows a batch to its end, and returns how many entries the logs of hits and tracks need.
  std::pair<Index, Index> follow(View<Photon> photons);

  Context& context_;
  const detail::DetectorState& detector_;
  const Options& options_;
  StopAt stop_at_;
  /// The most photons in a batch, or in a log of more than one photon.
  Index max_batch_;
  Index batch_size_;
  Buffer<Photon> photons_;
  Buffer<Photon> hits_;
  Buffer<Photon> tracks_;
  /// The sizes of the two logs, and the first conflict.
  Buffer<std::uint64_t> counters_;
};

}  // namespace trilume::photon
