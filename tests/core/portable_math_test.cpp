#include "core/math/portable_math.h"

#include <numbers>

#include <gtest/gtest.h>

namespace trilume {
namespace {

TEST(PortableMath, AgreesWithTheStandardLibrary) {
  for (int k = 1; k < 20'000; ++k) {
    const float share = static_cast<float>(k) / 20'000;
    const float power = 170 * share - 85;
    const double truth = std::exp(double{power});
    ASSERT_NEAR(portable_exp(power), truth, 3e-7 * truth) << power;
    for (const float x : {share, static_cast<float>(truth)})
      ASSERT_NEAR(portable_log(x), std::log(double{x}), 3e-7 * std::fabs(std::log(double{x}))) << x;
    ASSERT_NEAR(portable_acos(share), std::acos(double{share}), 4e-7) << share;
    const Vec2f circle = portable_circle(power);
    ASSERT_NEAR(circle.x, std::cos(2 * std::numbers::pi * power), 3e-7) << power;
    ASSERT_NEAR(circle.y, std::sin(2 * std::numbers::pi * power), 3e-7) << power;
  }
  EXPECT_EQ(portable_exp(-INFINITY), 0);
}

}  // namespace
}  // namespace trilume
