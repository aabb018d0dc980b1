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
    constant,
    /// b c | a b c | a b
    wrap,
    /// Nothing: the weights of the pixels that exist are scaled up to the sum of all.
    ignore,
  };

  Border(Mode chosen = reflect, double constant_value = 0) : mode(chosen), value(constant_value) {}

  Mode mode;
  /// Of every channel, for `constant`. It is first rounded to the image's type.
  double value;
};

}  // namespace trilume
