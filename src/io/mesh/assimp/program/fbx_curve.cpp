#include "io/mesh/assimp/program/fbx_curve.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace trilume {
namespace {

/// The bits of a key's flags.
namespace key_flag {
constexpr std::uint32_t constant = 0x2;
constexpr std::uint32_t cubic = 0x8;
constexpr std::uint32_t next_value = 0x100;
constexpr std::uint32_t tcb = 0x200;
constexpr std::uint32_t user_slopes = 0x400;
constexpr std::uint32_t flat_beside_equal = 0x1000;
constexpr std::uint32_t time_independent = 0x2000;
constexpr std::uint32_t no_overshoot = 0x4000;
constexpr std::uint32_t weighted_out = 0x1000000;
constexpr std::uint32_t weighted_next_in = 0x2000000;
}  // namespace key_flag

/// Flags and bits may be written with or without a sign.
std::uint32_t bits_of(double integer) {
  return std::fabs(integer) < 0x1p32 ? static_cast<std::uint32_t>(std::llround(integer)) : 0;
}

double finite_or_flat(double slope) { return std::isfinite(slope) ? slope : 0; }

/// Returns a point of a cubic Bézier curve whose first control point is 0.
double bezier(double second, double third, double fourth, double u) {
  return u * (3 * (1 - u) * std::lerp(second, third, u) + u * u * fourth);
}

}  // namespace

FbxClock::FbxClock(FbxRecords& records) {
  constexpr double old_ticks = 127;
  FbxRecord* header = records.root().find("FBXHeaderExtension");
  if (header == nullptr) return;
  if (records.number_in(header, "FBXHeaderVersion") >= 1004 &&
      records.number_in(header->find("OtherFlags"), "TCDefinition").value_or(old_ticks) !=
          old_ticks)
    ticks_per_second = 141120000;
  has_slopes_as_bits = !records.is_binary() && records.number_in(header, "FBXVersion") >= 7200;
}

/// Runs of keys share their flags and four numbers: the slope out of the key, the slope into the
/// next, the two handles' weights, and a velocity that only editors use.
FbxCurve::FbxCurve(const FbxRecords& records, FbxRecord& record, const FbxClock& clock)
    : before_(read_extrapolation(records, record.find("Pre-Extrapolation"))),
      after_(read_extrapolation(records, record.find("Post-Extrapolation"))) {
  const std::vector<double> times = records.array_in(record, "KeyTime");
  const std::vector<double> values = records.array_in(record, "KeyValueFloat");
  const std::vector<double> runs = records.array_in(record, "KeyAttrRefCount");
  const std::vector<double> flags = records.array_in(record, "KeyAttrFlags");
  const std::vector<double> data = records.array_in(record, "KeyAttrDataFloat");
  if (times.size() != values.size())
    throw std::runtime_error("a curve does not have a value for each of its times");
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!(std::fabs(values[i]) <= FLT_MAX && std::fabs(times[i]) < 0x1p63))
      throw std::runtime_error("a curve has a key that is not finite");
    if (i > 0 && times[i] < times[i - 1])
      throw std::runtime_error("a curve's keys are out of order");
    keys_.push_back({times[i], values[i]});
  }
  std::size_t index = 0;
  for (std::size_t run = 0; run < std::min({runs.size(), flags.size(), data.size() / 4}); ++run) {
    std::array<float, 4> numbers{};
    for (std::size_t k = 0; k < 4; ++k) {
      const double given = data[4 * run + k];
      numbers[k] = clock.has_slopes_as_bits ? std::bit_cast<float>(bits_of(given))
                                            : static_cast<float>(given);
    }
    for (std::uint32_t left = bits_of(runs[run]); left > 0 && index < keys_.size(); --left)
      shape_key(index++, bits_of(flags[run]), numbers.data(), clock);
  }
  for (; index < keys_.size(); ++index) shape_key(index, 0, nullptr, clock);
}

FbxCurve::Extrapolation FbxCurve::read_extrapolation(const FbxRecords& records, FbxRecord* record) {
  const FbxRecord* type = record == nullptr ? nullptr : record->find("Type");
  if (type == nullptr || type->values.empty()) return {};
  const char letter = records.letter(type->values[0]);
  if (letter != 'R' && letter != 'M' && letter != 'A') return {letter};
  const double count = records.number_in(record, "Repetition").value_or(-1);
  return {letter, count >= 0 ? std::floor(count) : INFINITY};
}

double FbxCurve::chord_slope(std::size_t from, std::size_t to) const {
  return finite_or_flat((keys_[to].value - keys_[from].value) /
                        (keys_[to].time - keys_[from].time));
}

/// The previous key has set this one's handle `in`, which a key that finds its own slopes replaces.
void FbxCurve::shape_key(std::size_t index, std::uint32_t flags, const float* data,
                         const FbxClock& clock) {
  Key& key = keys_[index];
  const std::size_t next = std::min(index + 1, keys_.size() - 1);
  Handle next_in;
  if ((flags & key_flag::constant) != 0) {
    key.segment = (flags & key_flag::next_value) != 0 ? Segment::hold_next : Segment::hold;
  } else if ((flags & key_flag::cubic) == 0) {
    key.out.slope = next_in.slope = chord_slope(index, next);
  } else if ((flags & key_flag::tcb) != 0) {
    key.segment = Segment::cubic;
    set_tcb_slopes(index, data[0], data[1], data[2]);
  } else {
    key.segment = Segment::cubic;
    // The weights are two 16-bit counts of ten-thousandths.
    const auto weights = std::bit_cast<std::uint32_t>(data[2]);
    if ((flags & key_flag::weighted_out) != 0) key.out.weight = (weights & 0xFFFF) * 1e-4;
    if ((flags & key_flag::weighted_next_in) != 0) next_in.weight = (weights >> 16) * 1e-4;
    key.out.slope = finite_or_flat(data[0]) / clock.ticks_per_second;
    next_in.slope = finite_or_flat(data[1]) / clock.ticks_per_second;
    if ((flags & key_flag::user_slopes) == 0) {
      // In place of its slopes, an automatic key has a bias in percent on each side.
      const double to_bias = clock.ticks_per_second / 100;
      key.in.slope = automatic_slope(index, flags, -key.in.slope * to_bias, clock.ticks_per_second);
      key.out.slope =
          automatic_slope(index, flags, key.out.slope * to_bias, clock.ticks_per_second);
    }
  }
  if (next != index) keys_[next].in = next_in;
}

/// A bias of 1 turns the slope into that of the next chord, and one of -1 into that of the last.
/// Past 5, MotionBuilder also steepens it by the square of the excess, at 40 units a second.
double FbxCurve::automatic_slope(std::size_t index, std::uint32_t flags, double bias,
                                 double ticks_per_second) const {
  const std::size_t last = index == 0 ? 0 : index - 1;
  const std::size_t next = std::min(index + 1, keys_.size() - 1);
  const Key& key = keys_[index];
  const double before = chord_slope(last, index);
  const double after = chord_slope(index, next);
  const bool is_level = (last != index && before == 0) || (next != index && after == 0);
  if ((flags & key_flag::flat_beside_equal) != 0 && is_level) return 0;

  double slope = chord_slope(last, next);
  if ((flags & key_flag::time_independent) == 0) {
    double toward = bias;
    if (last != index && next != index) {
      const double share = (key.time - keys_[last].time) / (keys_[next].time - keys_[last].time);
      slope = (slope + std::lerp(before, after, finite_or_flat(share))) / 2;
      const double change = (bias > 0 ? after : before) - slope;
      slope += change * std::fabs(bias);
      if (std::fabs(change) * ticks_per_second > 1e-5) toward = change;
    }
    const double excess = std::max(std::fabs(bias) - 5, 0.0);
    slope += std::copysign(40 * excess * excess / ticks_per_second, toward);
  }
  if ((flags & key_flag::no_overshoot) == 0) return slope;
  // Neither handle may reach beyond the value of its neighbour.
  const double sign = std::copysign(1.0, slope);
  const double most = std::min(finite_or_flat(sign * before / key.in.weight),
                               finite_or_flat(sign * after / key.out.weight));
  return sign * std::min(std::fabs(slope), std::max(most, 0.0));
}

/// The spline of Kochanek and Bartels (1984).
void FbxCurve::set_tcb_slopes(std::size_t index, double tension, double continuity, double bias) {
  const std::size_t last = index == 0 ? 0 : index - 1;
  const std::size_t next = std::min(index + 1, keys_.size() - 1);
  const double scale = (1 - tension) / (last == index || next == index ? 1 : 2);
  const double before = scale * (1 + bias) * chord_slope(last, index);
  const double after = scale * (1 - bias) * chord_slope(index, next);
  keys_[index].in.slope = finite_or_flat(before + after + continuity * (after - before));
  keys_[index].out.slope = finite_or_flat(before + after - continuity * (after - before));
}

double FbxCurve::between_keys(double time) const {
  const auto next = std::ranges::upper_bound(keys_, time, {}, &Key::time);
  if (next == keys_.begin()) return next->value;
  const Key& key = *std::prev(next);
  if (next == keys_.end() || time == key.time || key.segment == Segment::hold) return key.value;
  if (key.segment == Segment::hold_next) return next->value;
  const double span = next->time - key.time;
  const double share = (time - key.time) / span;
  if (key.segment == Segment::linear) return std::lerp(key.value, next->value, share);

  // Weighted handles bend time too, so the curve's parameter is then found by bisection.
  double u = share;
  if (key.out.weight != Handle{}.weight || next->in.weight != Handle{}.weight) {
    u = 0.5;
    for (int bit = 2; bit < 40; ++bit)
      u += std::ldexp(bezier(key.out.weight, 1 - next->in.weight, 1, u) < share ? 1 : -1, -bit);
  }
  const double rise = next->value - key.value;
  return key.value + bezier(key.out.slope * key.out.weight * span,
                            rise - next->in.slope * next->in.weight * span, rise, u);
}

double FbxCurve::cycle_at(double time) const {
  const double period = last_time() - first_time();
  if (period == 0 || (time >= first_time() && time <= last_time())) return 0;
  return std::clamp(std::floor((time - first_time()) / period), -before_.repetitions,
                    after_.repetitions);
}

bool FbxCurve::is_mirrored(double cycle) const {
  return (cycle < 0 ? before_ : after_).type == 'M' && std::fmod(cycle, 2) != 0;
}

double FbxCurve::at(double time) const {
  const Key& first = keys_.front();
  const Key& last = keys_.back();
  if (time < first.time && before_.type == 'K')
    return first.value + first.out.slope * (time - first.time);
  if (time > last.time && after_.type == 'K')
    return last.value + last.in.slope * (time - last.time);
  const double cycle = cycle_at(time);
  if (cycle == 0) return between_keys(time);
  time -= cycle * (last.time - first.time);
  const double value = between_keys(is_mirrored(cycle) ? first.time + last.time - time : time);
  return value +
         ((cycle < 0 ? before_ : after_).type == 'A' ? cycle * (last.value - first.value) : 0);
}

double FbxCurve::count_repeated_keys(double start, double stop) const {
  return (cycle_at(stop) - cycle_at(start)) * static_cast<double>(keys_.size());
}

void FbxCurve::add_times(double start, double stop, std::vector<double>& times) const {
  const auto add = [&](double time) {
    if (time > start && time < stop) times.push_back(time);
  };
  const auto holds = [](const Key& key) { return key.segment >= Segment::hold; };
  const bool repeats = before_.repetitions > 0 || after_.repetitions > 0;
  const double first_cycle = cycle_at(start);
  const std::int64_t more_cycles = std::llround(cycle_at(stop) - first_cycle);
  for (std::int64_t k = 0; k <= more_cycles; ++k) {
    const double cycle = first_cycle + static_cast<double>(k);
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const Key& key = keys_[i];
      const double time = (is_mirrored(cycle) ? first_time() + last_time() - key.time : key.time) +
                          cycle * (last_time() - first_time());
      add(time);
      const bool is_end = i == 0 || i + 1 == keys_.size();
      if (!holds(key) && !(i > 0 && holds(keys_[i - 1])) && !(is_end && repeats)) continue;
      const double gap = std::max(1.0, 2 * FLT_EPSILON * (time - start));
      add(time - gap);
      add(time + gap);
    }
  }
}

}  // namespace trilume
