#include "trilume/photon/likelihood.h"

#include <random>

#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

using testing::DoubleNear;

class PhotonLikelihood : public PhotonTest {
 protected:
  Likelihood judge(const std::vector<double>& times, const std::vector<double>& observed,
                   const PdfOptions& pdf, const std::vector<double>& charges = {},
                   const std::vector<double>& observed_charges = {}) {
    const Index channels = std::ssize(observed);
    return likelihood(context(), {upload(times), upload(charges), channels},
                      {upload(observed), upload(observed_charges), channels}, pdf);
  }
  double density(const std::vector<double>& times, double observed, const PdfOptions& pdf) {
    return download(judge(times, {observed}, pdf).density)[0];
  }
};
TRILUME_ON_EACH_DEVICE(PhotonLikelihood);

TEST_P(PhotonLikelihood, HistogramsCountByChannelTimeAndCharge) {
  const Buffer<double> times = upload<double>({0.5, 1.5, 0.6, unhit_time, 1.0, 2.0, -0.1, 0.0});
  const Buffer<double> charges = upload<double>({1, 3, 3, 0, 1, 1, 1, 9});
  PdfOptions pdf{.time_window = {0, 2}, .time_bins = 2, .charge_bins = 2};
  EXPECT_THAT(download(histogram(context(), {times, charges, 2}, pdf)), ElementsAre(2, 1, 1, 1));
  pdf.charge_window = {0, 4};
  EXPECT_THAT(download(histogram(context(), {times, charges, 2}, pdf)),
              ElementsAre(1, 1, 1, 0, 0, 0, 0, 1));
}

TEST_P(PhotonLikelihood, SumsHitAndUnhitChannelsWithFloors) {
  // Hit and sometimes simulated; unhit and sometimes; hit and never; unhit and always.
  constexpr double none = unhit_time;
  const std::vector<double> times{1, 1,    none, 1, 1.5,  none, none, 1,
                                  7, none, none, 1, none, none, none, 1};
  const Likelihood found =
      judge(times, {1.2, none, 3, none},
            {.method = PdfMethod::histogram, .time_window = {0, 10}, .time_bins = 5});
  EXPECT_THAT(download(found.probability), ElementsAre(0.75, 0.25, 0.125, 0.875));
  EXPECT_NEAR(found.nll,
              -std::log(0.75 / 3) - std::log(0.75) - std::log(0.125 / 10) - std::log(0.125), 1e-12);
}

TEST_P(PhotonLikelihood, AnAdaptiveBinWidensUntilItHoldsEnough) {
  const std::vector<double> times{9, 5.05, 1, 4.95, 6, 5.02, 3.5, unhit_time};
  EXPECT_NEAR(density(times, 5, {.neighbors = 2}), 3 / (7 * 0.2), 1e-12);
  EXPECT_NEAR(density(times, 5, {.neighbors = 5}), 5 / (2 * 7 * 1.5), 1e-12);
  EXPECT_NEAR(density(times, 5, {}), 7 / (2 * 7 * 4.0), 1e-12);
  EXPECT_THAT(download(judge(times, {5}, {.neighbors = 4}).relative_error),
              ElementsAre(DoubleNear(0.5, 1e-12)));
}

TEST_P(PhotonLikelihood, KernelsAreNormalisedWithinTheWindow) {
  const std::vector<double> times{0.1, 0.3, 0.2, 0.4, 1, 9.5};
  for (const bool widen_tails : {false, true}) {
    double integral = 0;
    for (int k = 0; k < 200; ++k)
      integral += 0.05 * density(times, 0.05 * (k + 0.5),
                                 {.method = PdfMethod::kernel,
                                  .time_window = {0, 10},
                                  .widen_tails = widen_tails});
    EXPECT_NEAR(integral, 1, 1e-4);
  }
  // Two hits, each one standard deviation from the middle.
  const double width = std::pow(4.0 / 6, 0.2);
  EXPECT_NEAR(density({49, 51}, 50, {.method = PdfMethod::kernel}),
              std::exp(-0.5 / (width * width)) / (width * std::sqrt(2 * pi)), 1e-12);
}

TEST_P(PhotonLikelihood, KernelsNeverFavourAFartherHit) {
  for (const double observed : {60, 70, 100, 900})
    EXPECT_DOUBLE_EQ(density({49, 51}, observed, {.method = PdfMethod::kernel}), 0.25 / 1100);
  EXPECT_THAT(warnings(), IsEmpty());
  density({2000}, 2003, {});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("1 of the 1 observed hits lie outside")));
}

TEST_P(PhotonLikelihood, EveryMethodFindsAKnownDensityOfTimeAndCharge) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> times(400'000);
  std::vector<double> charges(times.size());
  std::ranges::generate(times, [&] { return 20 + 2 * normal(random); });
  std::ranges::generate(charges, [&] { return 5 + normal(random); });
  const double truth = std::exp(-0.5 * (0.55 * 0.55 + 0.1 * 0.1)) / (4 * pi);
  for (const PdfMethod method : {PdfMethod::histogram, PdfMethod::adaptive, PdfMethod::kernel}) {
    const Likelihood found = judge(times, {21.1},
                                   {.method = method,
                                    .time_window = {10, 30},
                                    .charge_window = Window{0, 10},
                                    .charge_bins = 50},
                                   charges, {5.1});
    const double error = download(found.relative_error)[0];
    EXPECT_LT(error, 0.04);
    EXPECT_NEAR(download(found.density)[0], truth, (4 * error + 0.015) * truth);
  }
}

TEST_P(PhotonLikelihood, RefusesReadoutsThatDoNotFit) {
  EXPECT_THAT([&] { judge({1, 2, 3}, {1, 2}, {}); },
              throws<ArgumentError>("3 simulated times are not"));
  EXPECT_THAT([&] { judge({1}, {1}, {.time_window = {5, 1}}); },
              throws<ArgumentError>("time_window must be finite and rise"));
  EXPECT_THAT([&] { judge({1}, {1}, {.time_window = {0, 1e10}}); },
              throws<ArgumentError>("a channel that was not hit"));
  EXPECT_THAT([&] { judge({1}, {1}, {.charge_window = Window{0, 1}}); },
              throws<ArgumentError>("the simulated charge has 0 rows"));
  EXPECT_THAT([] { readouts_of({.sparse = true}); }, throws<ArgumentError>("sparse"));
}

}  // namespace
}  // namespace trilume::photon
