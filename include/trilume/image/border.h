#pragma once

#include <cstdint>

namespace trilume {

/// What lies beyond an image's edges.
struct Border {
  enum Mode : std::uint8_t {
    /// c b | a b c | b a: the edge pixel is not repeated.
    reflect,
    /// a a | a b c | c c
    replicate,
    /// v v | a b c | v v, where v is `value`.
    constant,
    /// b c | a b c | a b
    wrap,
    /// Pixels beyond the edge are left out, and the weights of the others are scaled up to the sum
    /// of all the weights.
    ignore,
  };

  Border(Mode chosen = reflect, double constant_value = 0) : mode(chosen), value(constant_value) {}

  Mode mode;
  /// The value of every channel beyond the edge, for `constant`. It is first rounded to the image's
  /// type. It is also a picture's alpha there, so 0 is transparent.
  double value;
};

}  // namespace trilume
