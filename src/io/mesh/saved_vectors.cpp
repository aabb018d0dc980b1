#include "io/mesh/saved_vectors.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>

#include "io/text/characters.h"
#include "io/text/text_rows.h"

namespace trilume {
namespace {

/// Prints a number with `to_chars`, and reads the text back as float64.
template <class... Arguments>
double through_text(Arguments... arguments) {
  std::array<char, 48> text;
  double value = 0;
  std::from_chars(text.data(),
                  std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr, value);
  return value;
}

/// Whether the nearest float32 to a decimal number gives it back, when rounded to as many digits.
/// It does for any text that was printed from a float32.
bool float32_keeps_digits(double decimal) {
  const auto nearest = static_cast<float>(decimal);
  const double error = std::fabs(nearest - decimal);
  if (error == 0) return true;
  // Most numbers are settled here: they have no digit in the places that the error reaches.
  double power = 1;
  while (power < 1e22 && 20 * error * power <= 1) power *= 10;
  if (error <= 0.5 && std::rint(decimal * power) / power == decimal) return true;

  std::array<char, 32> text;
  char* end =
      std::to_chars(text.data(), text.data() + text.size(), decimal, std::chars_format::scientific)
          .ptr;
  const auto digits = static_cast<int>(std::count_if(text.data(), std::find(text.data(), end, 'e'),
                                                     [](char c) { return is_digit(c); }));
  return through_text(nearest, std::chars_format::scientific, digits - 1) == decimal ||
         through_text(nearest) == decimal;
}

}  // namespace

void SavedVectors::append_fields(std::string& text, Index row) const {
  for (int k = 0; k < components_; ++k)
    put(row, k, [&](auto value) { trilume::append_fields(text, value); });
}

template <class IsLost>
bool SavedVectors::any_lost(Context& context, const IsLost& is_lost) const {
  if (exact_ == nullptr && origin_ == Vec3d{}) return false;
  std::atomic<bool> lost = false;
  parallel_for(context, rows_, 1 << 14, [&](Index begin, Index end) {
    for (Index row = begin; row < end && !lost.load(std::memory_order_relaxed); ++row) {
      for (int k = 0; k < components_; ++k) {
        put(row, k, [&]<class T>(T value) {
          if (std::is_same_v<T, double> && is_lost(value, k, held_[row * components_ + k]))
            lost = true;
        });
      }
    }
  });
  return lost;
}

bool SavedVectors::exceed_float32(Context& context) const {
  return any_lost(context, [&](double value, int k, float held) {
    const auto nearest = static_cast<float>(value);
    // A far model must read back to the same positions.
    if (origin_ != Vec3d{} && static_cast<float>(nearest - origin_[k]) != held) return true;
    return exact_ != nullptr && (are_decimal_ ? !float32_keeps_digits(value) : nearest != value);
  });
}

ScalarType SavedVectors::type(Context& context) const {
  const auto is_lost = [&](double value, int, float held) {
    if (!are_decimal_) return held != value;
    if (std::fabs(value) < coarse_coordinate) return !float32_keeps_digits(value);
    return std::fabs(held - value) > 0.0005 || through_text(held) != value;
  };
  return origin_ != Vec3d{} || any_lost(context, is_lost) ? ScalarType::float64
                                                          : ScalarType::float32;
}

void restore_exact_positions(Context& context, Mesh& mesh) {
  const std::vector<Vec3f> held = to_host(context, mesh.positions);
  std::vector<Vec3d> exact(held.size());
  parallel_for(context, std::ssize(held), 1 << 14, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      exact[i] = {through_text(held[i].x), through_text(held[i].y), through_text(held[i].z)};
  });
  mesh.exact.positions = to_device(context, exact);
}

}  // namespace trilume
