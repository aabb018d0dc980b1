#pragma once

// Samples the window around a point, a row at a time. The tracker's arithmetic is written once,
// over a `Row` of 32 columns, which is a warp's lanes on the GPU (`follow_cuda.cu`) and a few
// vectors on the CPU (`follow_cpu.cpp`). Both add the columns in the same order, so both give the
// same bits.

#include <cmath>

#include "trilume/core/vec.h"

#include "track/level.h"

#ifdef __CUDACC__
#define TRILUME_ROWS __device__ __forceinline__
#else
#define TRILUME_ROWS inline
#endif

namespace trilume::track {

constexpr int row_columns = 32;
static_assert(max_flow_window < row_columns);

struct Window {
  int side;
  /// Two sets of weights, which serve both axes and are 0 beyond the side. The first is Gaussian,
  /// for precision. The second is flat, which lets the coarsest level reach further.
  float weights[2][row_columns];
};

/// The columns and rows of a window that count, both ends included.
struct Extent {
  int left, right, top, bottom;

  TRILUME_ROWS bool is_empty() const { return left > right || top > bottom; }
  TRILUME_ROWS bool contains(const Extent& other) const {
    return left <= other.left && right >= other.right && top <= other.top && bottom >= other.bottom;
  }
  TRILUME_ROWS Extent within(const Extent& other) const {
    return {maximum(left, other.left), minimum(right, other.right), maximum(top, other.top),
            minimum(bottom, other.bottom)};
  }
};

/// The pixel at a window's top left, and the window's subpixel offset from it.
struct WindowOrigin {
  int x, y;
  Vec2f fraction;

  TRILUME_ROWS static WindowOrigin of(Vec2f centre, int side) {
    const Vec2f whole{std::floor(centre.x), std::floor(centre.y)};
    return {static_cast<int>(whole.x) - side / 2,
            static_cast<int>(whole.y) - side / 2,
            {centre.x - whole.x, centre.y - whole.y}};
  }

  /// Finds the window's samples that lie at least `inset` pixels inside the level.
  TRILUME_ROWS Extent inside(const Level& level, int side, int inset) const {
    return Extent{0, side - 1, 0, side - 1}.within(
        {inset - x, level.width - 1 - inset - x - (fraction.x > 0 ? 1 : 0), inset - y,
         level.height - 1 - inset - y - (fraction.y > 0 ? 1 : 0)});
  }
};

/// Whether a point lies inside the level, or at most `slack` outside. It is false for NaN.
TRILUME_INLINE bool is_within(const Level& level, Vec2f point, float slack) {
  return point.x >= -slack && point.y >= -slack &&
         point.x <= static_cast<float>(level.width - 1) + slack &&
         point.y <= static_cast<float>(level.height - 1) + slack;
}

template <class Row>
TRILUME_ROWS Row interpolate(const Row& a, const Row& b, const Row& share) {
  return fma(b - a, share, a);
}

/// Returns `value` where `low` <= `x` <= `high`, and 0 elsewhere.
template <class Row>
TRILUME_ROWS Row where_within(const Row& x, float low, float high, const Row& value) {
  return where_equal(minimum(maximum(x, Row(low)), Row(high)), x, value);
}

/// This is subtracted from every sample, so that sums of squares lose less to rounding.
constexpr float mid_gray = 128;

/// Gives a window's weights and samples. `Side` is the window's side where that is known at compile
/// time, so that arrays of rows can stay in registers, and otherwise 0.
template <class Row, int Side>
class WindowRows {
 public:
  static constexpr int most = Side > 0 ? Side : max_flow_window;

  TRILUME_ROWS explicit WindowRows(const Window& window)
      : window_(window),
        column_weights_(Row::load(window.weights[0])),
        flat_weights_(Row::load(window.weights[1])) {}

  TRILUME_ROWS int side() const { return Side > 0 ? Side : window_.side; }

  TRILUME_ROWS Row column_weights(const Extent& extent, bool is_flat = false) const {
    return where_within(Row::columns(), static_cast<float>(extent.left),
                        static_cast<float>(extent.right),
                        is_flat ? flat_weights_ : column_weights_);
  }
  TRILUME_ROWS float row_weight(int row, const Extent& extent, bool is_flat = false) const {
    return row >= extent.top && row <= extent.bottom ? window_.weights[is_flat ? 1 : 0][row] : 0;
  }

  /// Calls `take(row, values)` with each row's bilinear samples. `first` is the origin's pixel.
  template <class Take>
  TRILUME_ROWS void sample(const std::uint8_t* first, int pitch, Vec2f fraction,
                           const Take& take) const {
    const auto line = [&](int row) {
      const std::uint8_t* at = first + row * pitch;
      return interpolate(Row::load(at), Row::load(at + 1), Row(fraction.x));
    };
    Row above = line(0);
    TRILUME_UNROLL
    for (int row = 0; row < side(); ++row) {
      const Row below = line(row + 1);
      take(row, interpolate(above, below, Row(fraction.y)) - mid_gray);
      above = below;
    }
  }

  /// Calls `take(row, values, gradient_x, gradient_y)`, with gradients from the Scharr operator.
  template <class Take>
  TRILUME_ROWS void sample_gradients(const std::uint8_t* first, int pitch, Vec2f fraction,
                                     const Take& take) const {
    struct Line {
      Row value, difference, smooth;
    };
    const auto smoothed = [](const Row& a, const Row& b, const Row& c) {
      return fma(a + c, Row(3 / 32.0f), b * (10 / 32.0f));
    };
    const auto line = [&](int row) -> Line {
      const std::uint8_t* at = first + row * pitch;
      const Row b = Row::load(at);
      const Row c = Row::load(at + 1);
      const Row left = interpolate(Row::load(at - 1), b, Row(fraction.x));
      const Row middle = interpolate(b, c, Row(fraction.x));
      const Row right = interpolate(c, Row::load(at + 2), Row(fraction.x));
      return {middle, right - left, smoothed(left, middle, right)};
    };
    Line raw = line(-1);
    const auto next = [&](int row) -> Line {
      const Line upper = raw;
      raw = line(row + 1);
      return {interpolate(upper.value, raw.value, Row(fraction.y)),
              interpolate(upper.difference, raw.difference, Row(fraction.y)),
              interpolate(upper.smooth, raw.smooth, Row(fraction.y))};
    };
    Line above = next(-1);
    Line here = next(0);
    TRILUME_UNROLL
    for (int row = 0; row < side(); ++row) {
      const Line below = next(row + 1);
      take(row, here.value - mid_gray,
           smoothed(above.difference, here.difference, below.difference),
           below.smooth - above.smooth);
      above = here;
      here = below;
    }
  }

 private:
  const Window& window_;
  Row column_weights_;
  Row flat_weights_;
};

}  // namespace trilume::track
