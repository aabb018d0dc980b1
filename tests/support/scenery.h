#pragma once

// Frames of known motion, for the tracker's tests and benchmarks. None of it uses Trilume's
// kernels.

#include <array>
#include <cstdint>
#include <vector>

#include "trilume/core/vec.h"
#include "trilume/image/image_view.h"

namespace trilume {

struct GrayFrame {
  int width;
  int height;
  std::vector<std::uint8_t> pixels;

  operator ImageView() const { return {pixels.data(), width, height, 1, Device::cpu()}; }
  std::uint8_t& at(int x, int y) { return pixels[Index{y} * width + x]; }
};

/// The similarity from the scenery to a frame: a rotation and a zoom about `centre`, and then a
/// shift.
struct Motion {
  Vec2<double> shift{};
  double radians = 0;
  double zoom = 1;
  Vec2<double> centre{};

  Vec2<double> apply(Vec2<double> point) const;
  Vec2<double> undo(Vec2<double> point) const;
};

struct Exposure {
  double gain = 1;
  double bias = 0;
  double noise = 0;
  unsigned seed = 0;
};

/// An endless picture, which repeats.
class Scenery {
 public:
  /// Overlapping squares and discs of all sizes, which have about the statistics of photographs.
  explicit Scenery(int side = 512);
  explicit Scenery(const GrayFrame& picture);

  GrayFrame frame(int width, int height, const Motion& motion = {},
                  const Exposure& exposure = {}) const;

 private:
  double at(Vec2<double> point) const;

  int width_;
  int height_;
  std::vector<float> values_;
};

}  // namespace trilume
