#include "ar/tracking/fisheye_views.h"

#include <algorithm>

#include "render/camera/frame.h"

namespace trilume::ar {
namespace {

/// A fit needs its whole unit square in front of the ideal camera, but a near target may reach
/// behind every view that is tried. So the square that is fitted is the target's middle, magnified
/// by this.
constexpr double middle_zoom = 3;

/// Returns the axes of views that leave no direction more than 35 degrees from the nearest.
std::vector<Vec3d> view_axes() {
  std::vector<Vec3d> axes{{0, 0, 1}};
  for (const auto& [angle, count] : {std::pair{55 * degree, 6}, {110 * degree, 8}}) {
    for (int k = 0; k < count; ++k) {
      const double azimuth = 360 * degree * k / count;
      axes.push_back({std::sin(angle) * std::cos(azimuth), std::sin(angle) * std::sin(azimuth),
                      std::cos(angle)});
    }
  }
  return axes;
}

/// Returns the matches within 60 degrees of a view's axis, in its ideal pixels.
std::vector<vision::AffineMatch> matches_in_view(const Distortion<double>& view,
                                                 const std::vector<vision::AffineMatch>& matches,
                                                 const std::vector<Vec3d>& unit_rays) {
  std::vector<vision::AffineMatch> seen;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (!(dot(unit_rays[i], view.view.column(2)) > 0.5)) continue;
    vision::AffineMatch match = matches[i];
    const Point ideal = view.undistort(match.to);
    // These are the columns of the Jacobian of `undistort`.
    const Point by_x = view.undistort(match.to + Point{1, 0}) - ideal;
    const Point by_y = view.undistort(match.to + Point{0, 1}) - ideal;
    match.from = match.from * middle_zoom;
    match.to = ideal;
    match.across = (by_x * match.across.x + by_y * match.across.y) * (1 / middle_zoom);
    match.down = (by_x * match.down.x + by_y * match.down.y) * (1 / middle_zoom);
    match.pixel *= std::sqrt(cross(by_x, by_y));
    if (std::isfinite(match.pixel)) seen.push_back(match);
  }
  return seen;
}

/// Views overlap, and so find the same target. This takes the homography that explains the most
/// matches, sets those matches aside, and repeats.
std::vector<Homography> distinct_homographies(const Distortion<double>& lens,
                                              const std::vector<Homography>& candidates,
                                              std::vector<vision::AffineMatch> matches) {
  constexpr std::size_t most_results = 4;
  constexpr Index least_explained = 4;
  const auto explained_by = [&](const Homography& candidate) {
    return [&lens, to_ray = lens.ideal_to_ray() * candidate](const vision::AffineMatch& match) {
      const Point pixel = lens.fisheye_pixel(to_ray * Vec3d{match.from.x, match.from.y, 1});
      return length(pixel - match.to) < 2 + 2 * match.pixel;
    };
  };
  std::vector<Homography> results;
  std::vector<Index> counts(candidates.size());
  while (results.size() < std::min(most_results, candidates.size())) {
    for (std::size_t k = 0; k < candidates.size(); ++k)
      counts[k] = std::ranges::count_if(matches, explained_by(candidates[k]));
    const auto best = std::ranges::max_element(counts);
    if (*best < least_explained) break;
    results.push_back(candidates[best - counts.begin()]);
    std::erase_if(matches, explained_by(results.back()));
  }
  return results;
}

}  // namespace

Distortion<double> facing_target(const Distortion<double>& lens, const Homography& target) {
  const Mat3d to_ray = lens.ideal_to_ray() * target;
  Vec3d middle{};
  for (const Point corner : unit_corners)
    middle += normalized(to_ray * Vec3d{corner.x, corner.y, 1});
  return lens.facing(middle);
}

Homography between_views(const Distortion<double>& from, const Distortion<double>& to) {
  return Homography(inverse(to.ideal_to_ray()) * from.ideal_to_ray());
}

std::vector<Homography> cluster_in_views(const Distortion<double>& lens,
                                         const std::vector<vision::AffineMatch>& matches) {
  std::vector<Vec3d> unit_rays;
  unit_rays.reserve(matches.size());
  for (const vision::AffineMatch& match : matches)
    unit_rays.push_back(normalized(lens.fisheye_ray(match.to)));
  const Homography to_middle = Homography::stretch({middle_zoom, middle_zoom}, {});
  std::vector<Homography> candidates;
  for (const Vec3d axis : view_axes()) {
    const Distortion<double> view = lens.facing(axis);
    for (const Homography& found : cluster_homographies(matches_in_view(view, matches, unit_rays)))
      candidates.push_back(between_views(view, lens) * found * to_middle);
  }
  return distinct_homographies(lens, candidates, matches);
}

}  // namespace trilume::ar
