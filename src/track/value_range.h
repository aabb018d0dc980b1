#pragma once

// Chooses the values that become 0 and 255 when uint16 and float frames are turned into bytes.

#include <utility>
#include <vector>

#include "track/pyramid_kernels.h"

namespace trilume::track {

struct ValueRange {
  float low = 0;
  float high = 0;

  float width() const { return high - low; }
};

/// An automatic gain control. Lucas-Kanade matches gain and bias, so the range need not be the
/// same in all frames: it only has to keep each looking much like the last. It therefore follows a
/// change of exposure at once, but moves toward new bright or dark things over several frames, so
/// that one which soon goes is merely clipped.
class GainControl {
 public:
  /// Returns the range for the next frame of a sequence.
  ValueRange next(const ValueStatistics& frame);
  /// Starts a sequence with two frames, of which either may be the odd one, and returns their
  /// ranges.
  std::pair<ValueRange, ValueRange> start(const ValueStatistics& first,
                                          const ValueStatistics& second);

 private:
  /// Returns the range in which the samples look most like those of the last frame.
  ValueRange matching_range(const std::vector<float>& samples, ValueRange own) const;

  /// The last frame's range, which has no width before the first frame, and its statistics.
  ValueRange range_;
  ValueStatistics last_{};
};

}  // namespace trilume::track
