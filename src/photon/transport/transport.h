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
  /// Its weight is then divided by the probability of that reflection.
  first_diffuse,
};

/// Follows photons in batches, whose sizes suit the device's memory and the clock.
class Transporter {
 public:
  /// Fills the array with the photons from `first` on. It may be asked for the same ones again.
  using Emitter = FunctionRef<void(Index first, View<Photon> photons)>;
  using Taker = FunctionRef<void(Index first, const Batch& batch)>;

  Transporter(Context& context, const Detector& detector, const Options& options,
              StopAt stop_at = StopAt::end);

  void run(Index first, Index last, Emitter emit, Taker take);

  /// Where some photon found a material other than the one that it had entered.
  std::string describe_conflict() const;

 private:
  /// Returns how many entries the two logs need.
  std::pair<Index, Index> follow(View<Photon> photons);

  Context& context_;
  const detail::DetectorState& detector_;
  const Options& options_;
  StopAt stop_at_;
  /// The most photons in a batch, or in a log of more than one photon.
  Index most_;
  Index wanted_;
  Buffer<Photon> photons_;
  Buffer<Photon> hits_;
  Buffer<Photon> tracks_;
  /// The sizes of the two logs, and the first conflict.
  Buffer<std::uint64_t> words_;
};

}  // namespace trilume::photon
