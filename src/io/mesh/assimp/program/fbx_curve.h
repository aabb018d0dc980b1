#pragma once

#include <cstdint>
#include <vector>

#include "io/mesh/assimp/program/fbx_records.h"

namespace trilume {

/// How a file counts time, and spells its curves. Times are whole ticks, which a double holds
/// exactly, so that a step falls on the right side of its key.
struct FbxClock {
  explicit FbxClock(FbxRecords& records);

  double ticks_per_second = 46186158000;
  /// Text from version 7.2 spells a key's slopes as the integers that have their bits.
  bool has_slopes_as_bits = false;
};

/// One number as it changes in time.
class FbxCurve {
 public:
  /// Throws if the record is damaged.
  FbxCurve(const FbxRecords& records, FbxRecord& record, const FbxClock& clock);

  /// The other functions need a curve that is not empty.
  bool empty() const { return keys_.empty(); }
  double first_time() const { return keys_.front().time; }
  double last_time() const { return keys_.back().time; }

  double at(double time) const;
  /// Returns how many keys its repetitions add from `start` to `stop`.
  double count_repeated_keys(double start, double stop) const;
  /// Appends the times of the keys between `start` and `stop`. Where the curve jumps, it also
  /// appends the nearest times on each side that are others in float32, counted from `start`.
  void add_times(double start, double stop, std::vector<double>& times) const;

 private:
  enum class Segment : std::uint8_t { linear, cubic, hold, hold_next };

  /// A Bézier handle. Its weight is the share of the segment's time that it spans.
  struct Handle {
    double slope = 0;
    double weight = 1.0 / 3;
  };

  struct Key {
    double time;
    double value;
    /// How the curve goes on to the next key.
    Segment segment = Segment::linear;
    Handle in;
    Handle out;
  };

  /// How the curve goes on past an end.
  struct Extrapolation {
    /// 'C' holds the value and 'K' the slope. 'R' repeats, 'M' mirrors, and 'A' repeats from the
    /// value reached.
    char type = 'C';
    double repetitions = 0;
  };

  static Extrapolation read_extrapolation(const FbxRecords& records, FbxRecord* record);
  void shape_key(std::size_t index, std::uint32_t flags, const float* data, const FbxClock& clock);
  double chord_slope(std::size_t from, std::size_t to) const;
  double automatic_slope(std::size_t index, std::uint32_t flags, double bias,
                         double ticks_per_second) const;
  void set_tcb_slopes(std::size_t index, double tension, double continuity, double bias);
  /// Returns the number of the repetition that a time lies in or beyond. The keys themselves are 0.
  double cycle_at(double time) const;
  bool is_mirrored(double cycle) const;
  double between_keys(double time) const;

  std::vector<Key> keys_;
  Extrapolation before_;
  Extrapolation after_;
};

}  // namespace trilume
