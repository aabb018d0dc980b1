#include "ar/tracking/voting.h"

#include <algorithm>

#include "ar/tracking/homography.h"

namespace trilume::ar {
namespace {

constexpr std::size_t most_votes = 1500;
constexpr std::size_t most_leaders = 200;
constexpr int most_groups = 4;
constexpr std::size_t least_group = 6;

bool agrees(const Vote& leader, const Vote& vote) {
  const Point step = vote.from - leader.from;
  const Point expected = leader.across * step.x + leader.down * step.y;
  return square(vote.to - leader.to - expected) <
             0.12 * square(expected) + 16 * vote.pixel * vote.pixel &&
         square(vote.across - leader.across) + square(vote.down - leader.down) <
             0.4 * (square(leader.across) + square(leader.down));
}

Match match_of(const Vote& vote) {
  const double certainty = 1 / (vote.pixel * vote.pixel);
  return {vote.from, vote.to, {certainty, 0, certainty}};
}

/// Fitted to the group, and then to all the votes that it explains.
std::optional<HomographyFit> fit_group(const std::vector<Vote>& votes, const Vote& leader) {
  const double tolerance = 2 + 2 * std::min(leader.pixel, 3.0);
  std::vector<Match> matches;
  for (const Vote& vote : votes) {
    if (agrees(leader, vote)) matches.push_back(match_of(vote));
  }
  std::optional<HomographyFit> fit = fit_homography(matches, tolerance);
  for (int round = 0; round < 2 && fit; ++round) {
    matches.clear();
    for (const Vote& vote : votes) {
      if (square(fit->homography(vote.from) - vote.to) < 9 * tolerance * tolerance)
        matches.push_back(match_of(vote));
    }
    if (auto wider = fit_homography(matches, tolerance, fit->homography)) fit = std::move(wider);
  }
  return fit;
}

}  // namespace

std::vector<Matrix3> elect_homographies(std::vector<Vote> votes) {
  std::ranges::stable_sort(votes, {}, &Vote::distance);
  votes.resize(std::min(votes.size(), most_votes));
  std::vector<std::size_t> followers(std::min(votes.size(), most_leaders));
  for (std::size_t k = 0; k < followers.size(); ++k)
    followers[k] = std::ranges::count_if(votes, [&](const Vote& v) { return agrees(votes[k], v); });

  std::vector<HomographyFit> fits;
  for (int group = 0; group < most_groups && !followers.empty(); ++group) {
    const auto best = std::ranges::max_element(followers);
    if (*best < least_group) break;
    const Vote& leader = votes[best - followers.begin()];
    const std::optional<HomographyFit> fit = fit_group(votes, leader);
    if (fit) fits.push_back(*fit);
    // Those who would lead to the same result stand down.
    *best = 0;
    for (std::size_t k = 0; k < followers.size(); ++k) {
      const Vote& vote = votes[k];
      if (fit ? norm(fit->homography(vote.from) - vote.to) < 4 * vote.pixel : agrees(leader, vote))
        followers[k] = 0;
    }
  }
  std::ranges::stable_sort(fits, std::greater(),
                           [](const HomographyFit& fit) { return fit.inliers.size(); });
  std::vector<Matrix3> homographies;
  homographies.reserve(fits.size());
  for (const HomographyFit& fit : fits) homographies.push_back(fit.homography);
  return homographies;
}

}  // namespace trilume::ar
