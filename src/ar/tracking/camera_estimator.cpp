#include "ar/tracking/camera_estimator.h"

#include <algorithm>

#include "core/require.h"
#include "vision/geometry/pose.h"

namespace trilume::ar {
namespace {

/// The step between the logarithms of neighbouring candidate focal lengths.
constexpr double candidate_step = 0.06;
/// The prior is log-normal, about the candidate that most phones and webcams are near.
constexpr int usual_candidate = 22;
constexpr double prior_sigma = 0.35;

/// Returns the calibration scaled to the frames' size, with a warning if that may be wrong.
Calibration fitted_to(const Context& context, Calibration camera, Vec2i frame) {
  if (camera.width != 0 && (camera.width != frame.x || camera.height != frame.y)) {
    const Vec2i size{camera.width, camera.height};
    const Homography resize = Homography::resizing(size, frame);
    const std::string sizes = fmt::format("the calibration is for {}x{}, but the frames are {}x{}",
                                          size.x, size.y, frame.x, frame.y);
    require(size.x != frame.y || size.y != frame.x,
            "{}; calibrate with frames that are turned as these are", sizes);
    require(std::fabs(resize.x.x / resize.y.y - 1) < 0.005, "{}, which is another shape", sizes);
    context.warn(sizes + "; it is scaled, which is right only if they show the same view");
    const Point center = resize(Point{camera.cx, camera.cy});
    camera.fx *= resize.x.x;
    camera.skew *= resize.x.x;
    camera.fy *= resize.y.y;
    camera.cx = center.x;
    camera.cy = center.y;
  }
  const Point off_center{camera.cx / frame.x - 0.5, camera.cy / frame.y - 0.5};
  if (camera.width == 0 && std::max(std::fabs(off_center.x), std::fabs(off_center.y)) > 0.12) {
    context.warn(fmt::format(
        "the calibration's centre, {:.0f},{:.0f}, is far from that of the frames of {}x{}; it may "
        "be for another size",
        camera.cx, camera.cy, frame.x, frame.y));
  }
  camera.width = frame.x;
  camera.height = frame.y;
  return camera;
}

/// Returns the inverse of K, which leads from ideal pixels to normalised coordinates.
Homography from_pixels(const Calibration& camera) {
  return inverse(Homography::stretch({camera.fx, camera.fy}, {camera.cx, camera.cy}));
}

/// Returns the two poses that a plane allows, each refined, the better first. `half_size` is where
/// the unit target's corner lies, in metres.
std::array<vision::PoseFit, 2> fit_poses(const PlaneView& view, Point half_size,
                                         const Calibration& camera) {
  const Homography to_metres = Homography::stretch({half_size.x, -half_size.y}, {});
  const Homography to_image = from_pixels(camera) * view.homography;
  std::array<vision::Observation, 9> observations{};
  for (std::size_t i = 0; i < view.anchors.size(); ++i) {
    const Point point = to_metres(view.anchors[i]);
    observations[i] = {{point.x, point.y, 0}, to_image(view.anchors[i])};
  }
  auto fits = planar_poses(to_image * inverse(to_metres), to_metres(view.anchors[4]));
  for (vision::PoseFit& fit : fits) fit = refine_pose(observations, {camera.fx, camera.fy}, fit);
  if (fits[1].cost < fits[0].cost) std::swap(fits[0], fits[1]);
  return fits;
}

/// Returns the pose that fits clearly better, or else the one whose normal is nearer to the last
/// frame's.
const vision::PoseFit& choose_pose(const std::array<vision::PoseFit, 2>& fits,
                                   const PlaneView& view,
                                   const std::optional<Mat3d>& last_rotation) {
  if (!last_rotation || fits[1].cost > 2 * fits[0].cost + 16 * view.sigma * view.sigma)
    return fits[0];
  const auto agreement = [&](const vision::PoseFit& fit) {
    return dot(fit.rotation.column(2), last_rotation->column(2));
  };
  return agreement(fits[1]) > agreement(fits[0]) ? fits[1] : fits[0];
}

/// Whether the target has moved far enough between two views for their errors to be independent.
bool has_moved(const Homography& before, const Homography& now) {
  const double span = length(now(unit_corners[0]) - now(unit_corners[2]));
  return corner_distance(before, now) > 0.04 * span;
}

/// A residual that even the best focal length leaves, as a bent sheet does, makes the view count
/// for less.
double variance_of(const PlaneView& view, double least_cost) {
  return view.sigma * view.sigma + least_cost + 0.01;
}

/// The parabola through three values at -1, 0 and 1.
struct Parabola {
  Parabola(double before, double middle, double after)
      : curvature(before - 2 * middle + after),
        lowest(curvature > 0 ? std::clamp((before - after) / (2 * curvature), -1.0, 1.0) : 0) {}

  double curvature;
  /// The place of its minimum, within that range.
  double lowest;
};

}  // namespace

PlaneView PlaneView::of(const Homography& homography, std::span<const Point> inliers,
                        double sigma) {
  const double share = 1 / static_cast<double>(inliers.size());
  Point mean{};
  for (const Point point : inliers) mean = mean + point * share;
  Vec3d covariance{};
  for (const Point point : inliers) {
    const Point d = point - mean;
    covariance += Vec3d{d.x * d.x, d.x * d.y, d.y * d.y} * share;
  }
  // Three points at -1, 0 and 1 have a variance of two thirds.
  covariance = covariance * 1.5;
  const Point across = Point{covariance.x, covariance.y} * (1 / std::sqrt(covariance.x));
  const Point down{0, std::sqrt(std::max(covariance.z - across.y * across.y, 0.0))};
  PlaneView view{homography, {}, sigma, static_cast<int>(inliers.size())};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      view.anchors[3 * row + column] = mean + across * (column - 1) + down * (row - 1);
  }
  return view;
}

Point TargetShape::size_for(const Calibration& camera) const {
  if (!std::isnan(size.y)) return size;
  // In normalised coordinates, the first two columns are the rectangle's sides, up to one factor.
  const Homography to_image = from_pixels(camera) * first_view;
  return {size.x, size.x * (length(to_image.column(1)) / length(to_image.column(0)))};
}

CameraEstimator::CameraEstimator(const Context& context, const AugmenterOptions& options,
                                 Vec2i frame_size)
    : camera_{frame_size.x, frame_size.y},
      pixel_aspect_(options.pixel_aspect),
      is_given_(options.focal || options.calibration) {
  camera_ = options.calibration ? fitted_to(context, *options.calibration, frame_size)
                                : camera_with(options.focal.value_or(candidate(usual_candidate)));
  camera_.lens = options.lens.value_or(camera_.lens);
  for (int k = 0; k < candidates; ++k)
    chi_squared_[k] = std::pow((k - usual_candidate) * candidate_step / prior_sigma, 2);
}

Calibration CameraEstimator::camera_with(double focal) const {
  return {camera_.width, camera_.height,           focal / pixel_aspect_,
          focal,         (camera_.width - 1) / 2., (camera_.height - 1) / 2.};
}

double CameraEstimator::candidate(double index) const {
  const double usual = 0.9 * std::max<double>(camera_.width * pixel_aspect_, camera_.height);
  return usual * std::exp((index - usual_candidate) * candidate_step);
}

/// From nearly straight ahead, noise would pass for a long lens.
bool CameraEstimator::is_slanted(const PlaneView& view, const TargetShape& shape) const {
  return std::fabs(fit_poses(view, shape.half_size_for(camera_), camera_)[0].rotation.z.z) < 0.985;
}

double CameraEstimator::cost_of(const PlaneView& view, const TargetShape& shape,
                                double focal) const {
  const Calibration camera = camera_with(focal);
  return fit_poses(view, shape.half_size_for(camera), camera)[0].cost;
}

void CameraEstimator::update_focal(const PlaneView& view, const TargetShape& shape) {
  if (is_given_ || (last_view_used_ && !has_moved(*last_view_used_, view.homography)) ||
      !is_slanted(view, shape))
    return;
  last_view_used_ = view.homography;
  std::array<double, candidates> costs{};
  for (int k = 0; k < candidates; ++k) costs[k] = cost_of(view, shape, candidate(k));
  const double least = std::ranges::min(costs);
  const double variance = variance_of(view, least);
  if (!std::isfinite(variance)) return;
  for (int k = 0; k < candidates; ++k)
    chi_squared_[k] += std::min((costs[k] - least) / variance, 1e9);

  const int lowest =
      static_cast<int>(std::ranges::min_element(chi_squared_) - chi_squared_.begin());
  const int best = std::clamp(lowest, 1, candidates - 2);
  const Parabola parabola(chi_squared_[best - 1], chi_squared_[best], chi_squared_[best + 1]);
  camera_ = camera_with(candidate(best + parabola.lowest));
  is_measured_ = best == lowest && candidate_step * std::sqrt(2 / parabola.curvature) < 0.05;
}

void CameraEstimator::refine_focal(std::span<const std::optional<PlaneView>> views,
                                   const TargetShape& shape) {
  if (!last_view_used_) return;
  // The frames of a pause share their systematic errors, so together they count as one view.
  std::vector<std::vector<const PlaneView*>> pauses;
  for (const std::optional<PlaneView>& view : views) {
    if (!view || !is_slanted(*view, shape)) continue;
    if (pauses.empty() || has_moved(pauses.back()[0]->homography, view->homography))
      pauses.emplace_back();
    pauses.back().push_back(&*view);
  }
  // These are Newton's steps in the focal length's logarithm, with weights that each step renews.
  for (int round = 0; round < 6 && !pauses.empty(); ++round) {
    constexpr double step = 0.02;
    const double from_usual = std::log(camera_.fy / candidate(usual_candidate));
    Vec3d totals = Vec3d{std::pow(from_usual - step, 2), std::pow(from_usual, 2),
                         std::pow(from_usual + step, 2)} /
                   (prior_sigma * prior_sigma);
    for (const std::vector<const PlaneView*>& pause : pauses) {
      for (const PlaneView* view : pause) {
        const auto cost = [&](int k) {
          return cost_of(*view, shape, camera_.fy * std::exp(k * step));
        };
        const Vec3d costs{cost(-1), cost(0), cost(1)};
        if (is_finite(costs))
          totals += costs / (variance_of(*view, costs.y) * static_cast<double>(pause.size()));
      }
    }
    const double change = step * Parabola(totals.x, totals.y, totals.z).lowest;
    camera_ = camera_with(camera_.fy * std::exp(change));
    if (std::fabs(change) < 2e-4) break;
  }
}

std::optional<Pose> CameraEstimator::pose_for(const PlaneView& view, const TargetShape& shape) {
  const std::array<vision::PoseFit, 2> fits =
      fit_poses(view, shape.half_size_for(camera_), camera_);
  const vision::PoseFit& fit = choose_pose(fits, view, last_rotation_);
  if (!std::isfinite(fit.cost)) return std::nullopt;
  last_rotation_ = fit.rotation;
  return Pose{vision::rotation_vector(fit.rotation), fit.translation};
}

}  // namespace trilume::ar
