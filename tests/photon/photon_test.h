#pragma once

#include <algorithm>
#include <numbers>
#include <numeric>

#include "trilume/mesh/shapes.h"
#include "trilume/photon/fields.h"
#include "trilume/photon/propagate.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume::photon {

using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline void PrintTo(const Fates& fates, std::ostream* out) {
  *out << fates.detected << " detected, " << fates.surface_absorbed << " + " << fates.bulk_absorbed
       << " absorbed, " << fates.escaped << " escaped, " << fates.step_limit << " stopped";
}

/// Within four standard deviations.
inline testing::AssertionResult is_share(Index count, Index of, double expected) {
  const auto total = static_cast<double>(of);
  const double sigma = std::sqrt(expected * (1 - expected) / total);
  const double share = static_cast<double>(count) / total;
  if (std::fabs(share - expected) <= 4 * sigma) return testing::AssertionSuccess();
  return testing::AssertionFailure() << share << " is not " << expected << " +- " << sigma;
}

/// The same for the mean of `value(i)`, by its own spread.
template <class Value>
testing::AssertionResult has_mean(Index count, double expected, const Value& value) {
  double sum = 0;
  double squares = 0;
  for (Index i = 0; i < count; ++i) {
    const double offset = static_cast<double>(value(i)) - expected;
    sum += offset;
    squares += offset * offset;
  }
  const auto total = static_cast<double>(count);
  const double sigma = std::sqrt(std::max(squares - sum * sum / total, 0.0)) / total;
  if (std::fabs(sum / total) <= 4 * sigma + 1e-6 * std::fabs(expected))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << expected + sum / total << " is not " << expected << " +- " << sigma;
}

/// The tests build `geometry` and `options`, and then `run`.
class PhotonTest : public DeviceTest {
 protected:
  static constexpr Index many = 200'000;

  void TearDown() override { geometry = {}; }

  static std::shared_ptr<const Mesh> shared(Mesh mesh) {
    return std::make_shared<const Mesh>(std::move(mesh));
  }

  Solid& add(Mesh mesh, Assignment inside, Assignment outside, Assignment surface = "") {
    return geometry.solids.emplace_back(Solid{"", shared(std::move(mesh)), std::move(inside),
                                              std::move(outside), std::move(surface)});
  }

  /// A square across the z axis, with `below` on its lower side.
  Solid& add_sheet(const char* below, const char* above, const char* surface = "", float z = 0,
                   float side = 1e4) {
    const float h = side / 2;
    const Shape square{{{-h, -h, z}, {h, -h, z}, {h, h, z}, {-h, h, z}}, {{0, 1, 2}, {0, 2, 3}}};
    Solid& solid = add(square.on(context()), below, above, surface);
    solid.sheet = true;
    return solid;
  }

  /// A sphere that detects all that reaches it.
  Solid& add_catcher(const char* inside, double radius) {
    geometry.surfaces["catcher"] = PlainSurface{.detect = 1};
    Solid& solid = add(make_icosphere(context(), radius, 3), inside, "vacuum", "catcher");
    solid.sensor = true;
    return solid;
  }

  /// From above, to the origin. Its polarisation is so many degrees from s toward p.
  static Beam beam_at(double degrees, double twist = 0, double wavelength = 400) {
    const double angle = degrees * pi / 180;
    const Vec3d direction{std::sin(angle), 0, -std::cos(angle)};
    const Vec3d s{0, 1, 0};
    return {.position = direction * -10.0,
            .direction = direction,
            .polarization =
                s * std::cos(twist * pi / 180) + cross(s, direction) * std::sin(twist * pi / 180),
            .photons = many,
            .wavelength = wavelength};
  }

  Result run(const std::vector<Source>& sources) {
    return propagate(context(), Detector(context(), geometry), sources, options);
  }
  Result run(const Source& source) { return run(std::vector{source}); }

  Index count_with(const Photons& photons, std::uint32_t flags) {
    return std::ranges::count_if(download(photons.flags),
                                 [&](auto own) { return (own & flags) == flags; });
  }

  /// All arrays, one after another.
  template <class Rows>
  static std::string bytes_of(Context& context, const Rows& rows) {
    std::string bytes;
    for_each_field<Rows>([&](const char*, auto field) {
      const auto values = to_host(context, rows.*field);
      bytes.append(reinterpret_cast<const char*>(values.data()), (rows.*field).size_bytes());
    });
    return bytes;
  }

  Geometry geometry{
      .materials = {{"glass", {.refractive_index = 1.5}}, {"water", {.refractive_index = 1.33}}}};
  Options options{.seed = 1, .final_photons = true};
};

}  // namespace trilume::photon
