#include "support/scenery.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace trilume {
namespace {

int wrapped(int i, int size) { return i >= 0 && i < size ? i : (i % size + size) % size; }

Vec2<double> turned(Vec2<double> v, double radians, double zoom) {
  const double c = zoom * std::cos(radians);
  const double s = zoom * std::sin(radians);
  return {c * v.x - s * v.y, s * v.x + c * v.y};
}

/// The weights of a cubic B-spline, which blurs as a lens does.
std::array<double, 4> spline(double t) {
  const double u = 1 - t;
  return {u * u * u / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - u * u * (1 - u / 2),
          t * t * t / 6};
}

}  // namespace

Vec2<double> Motion::apply(Vec2<double> point) const {
  const Vec2<double> v = turned({point.x - centre.x, point.y - centre.y}, radians, zoom);
  return {v.x + centre.x + shift.x, v.y + centre.y + shift.y};
}

Vec2<double> Motion::undo(Vec2<double> point) const {
  const Vec2<double> v =
      turned({point.x - centre.x - shift.x, point.y - centre.y - shift.y}, -radians, 1 / zoom);
  return {v.x + centre.x, v.y + centre.y};
}

Scenery::Scenery(int side)
    : width_(side), height_(side), values_(std::size_t{1} * side * side, 128) {
  std::mt19937 random(1);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
  for (Index leaf = 0; leaf < std::ssize(values_) / 100; ++leaf) {
    const Vec2<double> centre{side * uniform(), side * uniform()};
    const double radius = std::min(4 / std::sqrt(uniform()), 60.0);
    const Vec2<double> axis = turned({1, 0}, 7 * uniform(), 1);
    const double shade = 30 + 190 * uniform();
    const int reach = static_cast<int>(1.5 * radius) + 2;
    for (int y = static_cast<int>(centre.y) - reach; y <= centre.y + reach; ++y) {
      for (int x = static_cast<int>(centre.x) - reach; x <= centre.x + reach; ++x) {
        const double u = (x - centre.x) * axis.x + (y - centre.y) * axis.y;
        const double v = (y - centre.y) * axis.x - (x - centre.x) * axis.y;
        const double distance =
            leaf % 2 == 0 ? std::sqrt(u * u + v * v) : std::max(std::fabs(u), std::fabs(v));
        float& value = values_[wrapped(y, side) * side + wrapped(x, side)];
        value +=
            static_cast<float>(std::clamp(radius - distance + 0.5, 0.0, 1.0) * (shade - value));
      }
    }
  }
}

Scenery::Scenery(const GrayFrame& picture)
    : width_(picture.width),
      height_(picture.height),
      values_(picture.pixels.begin(), picture.pixels.end()) {}

double Scenery::at(Vec2<double> point) const {
  const auto left = static_cast<int>(std::floor(point.x));
  const auto top = static_cast<int>(std::floor(point.y));
  const std::array<double, 4> across = spline(point.x - left);
  const std::array<double, 4> down = spline(point.y - top);
  double value = 0;
  for (int j = 0; j < 4; ++j) {
    const float* row = &values_[Index{wrapped(top + j - 1, height_)} * width_];
    for (int i = 0; i < 4; ++i) value += down[j] * across[i] * row[wrapped(left + i - 1, width_)];
  }
  return value;
}

GrayFrame Scenery::frame(int width, int height, const Motion& motion,
                         const Exposure& exposure) const {
  std::mt19937 random(exposure.seed);
  std::normal_distribution<double> normal;
  const Vec2<double> step = turned({1, 0}, -motion.radians, 1 / motion.zoom);
  GrayFrame made{width, height};
  for (int y = 0; y < height; ++y) {
    const Vec2<double> start = motion.undo({0, 1.0 * y});
    for (int x = 0; x < width; ++x) {
      const double value = exposure.gain * at({start.x + x * step.x, start.y + x * step.y}) +
                           exposure.bias +
                           (exposure.noise > 0 ? exposure.noise * normal(random) : 0);
      made.pixels.push_back(static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0, 255.0))));
    }
  }
  return made;
}

}  // namespace trilume
