#include "ar/tracking/aligner.h"

#include <algorithm>

#include "trilume/image/filter.h"

#include "core/parallel/parallel.h"
#include "vision/geometry/alignment_information.h"
#include "vision/geometry/homography_fit.h"

namespace trilume::ar {
namespace {

constexpr float least_correlation = 0.5f;
/// An inlier's largest error, in a reference's pixels.
constexpr double match_tolerance = 1.5;
/// These are variances in a reference's pixels: of a blur that does no harm, and of the most that
/// the windows bear.
constexpr double slight_blur = 0.5;
constexpr double heavy_blur = 8;
/// The share of the gradients' energy that noise and pixelation may turn along an edge.
constexpr double false_gradient_share = 0.01;

/// Returns how many of the frame's pixels lie along one of the reference's, at the target's centre.
double scale_of(const Reference& reference, const Homography& homography) {
  const double area = cross(homography.derivative({}, {1, 0}), homography.derivative({}, {0, 1}));
  return std::sqrt(area / determinant(reference.from_unit));
}

/// Returns the least-squares estimate of the blur that the picture, already blurred as guessed,
/// still lacks.
Blur further_blur(const std::vector<const Comparison*>& comparisons) {
  // A slight ridge term keeps the estimate near zero where the windows cannot tell.
  Mat3d matrix = Mat3d::diagonal(0.01);
  Vec3d right{};
  for (const Comparison* comparison : comparisons) {
    matrix = matrix + matrix_cast<double>(comparison->blur_matrix);
    right += cast<double>(comparison->blur_right);
  }
  const Vec3d solved = inverse(matrix) * right;
  return is_finite(solved) ? Blur{solved.x, solved.y, solved.z} : Blur{};
}

/// Returns the largest standard error that a corner may have, in the frame's pixels.
double max_sigma_for(const Alignment& alignment) {
  const Quad corners = alignment.homography(unit_corners);
  const double span = std::max(length(corners[0] - corners[2]), length(corners[1] - corners[3]));
  // An error that is small beside the blur does not show. The unit target's diagonal is 2.8.
  return 0.4 + span * (0.002 + 0.1 * std::sqrt(alignment.blur.widest()));
}

bool is_convincing(const Alignment& alignment, const Reference& reference, bool is_rough) {
  // With the ground left out, nothing counts against ink where there should be none, so other
  // lettering correlates better by chance.
  const double least_gradient_correlation = reference.coverage.levels().count > 0 ? 0.7 : 0.55;
  return alignment.inliers.size() >= 10 && alignment.inlier_ratio >= (is_rough ? 0.25 : 0.15) &&
         alignment.gradient_correlation >= least_gradient_correlation &&
         alignment.sigma <= max_sigma_for(alignment);
}

/// Returns how much more strong perspective magnifies an error at the nearest corner than one at
/// the centre. The limit on the standard error already allows for a factor of two.
double extra_magnification(const Homography& homography) {
  const Vec3d depths = homography.z;
  const double nearest = 1 - (std::fabs(depths.x) + std::fabs(depths.y)) / depths.z;
  return std::max(0.5 / (nearest * nearest), 1.0);
}

/// Whether the gradients in the inliers' windows hold each of the picture's corners to `max_sigma`,
/// in the reference's pixels and for residuals of unit variance.
bool holds_corners(const Reference& reference, std::span<const Comparison> comparisons,
                   std::span<const CornerMatch> inliers, double max_sigma) {
  // More windows only add information, so a few dozen usually settle it.
  const std::size_t stride = inliers.size() / 32 + 1;
  vision::AlignmentInformation information(reference.size);
  for (std::size_t first = 0; first < stride; ++first) {
    for (std::size_t i = first; i < inliers.size(); i += stride) {
      const Comparison& seen = comparisons[inliers[i].corner];
      // A window that matches by chance must not be what holds the rest.
      if (seen.gradient_correlation < least_correlation) continue;
      vision::TensorMoments moments;
      std::ranges::transform(seen.moments, moments.begin(),
                             [](Vec3f m) { return cast<double>(m); });
      information.add_window(vision::widened(reference.host_corners[inliers[i].corner]), moments);
    }
    if (information.corner_sigma(false_gradient_share) <= max_sigma) return true;
  }
  return false;
}

}  // namespace

bool GrayFrameView::shows(Point ideal, double margin) const {
  const Point at = lens.distort(ideal);
  return lens.covers(ideal) && at.x >= margin && at.y >= margin &&
         at.x <= levels.at[0].width - 1 - margin && at.y <= levels.at[0].height - 1 - margin;
}

void rectify(Context& context, const GrayFrameView& frame, const Homography& homography,
             double scale, const MutableImageView& out) {
  int level = 0;
  while (scale >= 2 << level && level + 1 < frame.levels.count) ++level;
  const float level_scale = 1 / static_cast<float>(1 << level);
  for_each(context, Index{out.width} * out.height,
           Rectify{frame.levels.at[level], level_scale, matrix_cast<float>(homography),
                   frame.float_lens, level == 0 && scale > 1.4, out});
}

Aligner::Aligner(Context& context, std::vector<Reference> references)
    : references_(std::move(references)),
      job_(track::flow_job({.max_iterations = 12, .max_backward_error = INFINITY}, "Augmenter")) {
  Index most = 0;
  for (const Reference& reference : references_) {
    blurred_.emplace_back(context, reference.size.x, reference.size.y, Reference::levels);
    rectified_.emplace_back(context, reference.size.x, reference.size.y, Reference::levels);
    most = std::max(most, reference.corners.size());
  }
  found_ = {context, most};
  status_ = {context, most};
  comparisons_ = {context, most};
}

std::size_t Aligner::reference_for(const Homography& homography, const Blur& blur) const {
  std::size_t k = 0;
  for (; k + 1 < references_.size(); ++k) {
    const Blur here = blur.under(references_[k].from_unit);
    const bool is_blurred = here.widest() > heavy_blur || here.narrowest() > heavy_blur / 2;
    const bool can_shrink = references_[k + 1].corners.size() >= 30;
    if (scale_of(references_[k], homography) >= 0.95 && !(is_blurred && can_shrink)) break;
  }
  return k;
}

/// The blur is split into an isotropic Gaussian for defocus, and a box along one line for motion.
const track::Pyramid& Aligner::blurred_picture(Context& context, std::size_t k, const Blur& blur,
                                               int levels) {
  track::Pyramid* picture = &references_[k].picture;
  const double length = std::sqrt(12 * std::max(blur.widest() - blur.narrowest(), 0.0));
  const bool has_motion = length > 1;
  if (blur.narrowest() > 0.05) {
    track::Pyramid& out = has_motion ? rectified_[k] : blurred_[k];
    filter(context, picture->image(0), Filter::gaussian(std::sqrt(blur.narrowest())), out.image(0));
    picture = &out;
  }
  if (has_motion) {
    const int taps = static_cast<int>(length / 1.5) + 2;
    const MutableImageView out = blurred_[k].image(0);
    for_each(context, Index{out.width} * out.height,
             MotionBlur{picture->levels().at[0],
                        vision::narrowed(blur.direction() * (length / std::sqrt(taps * taps - 1))),
                        taps, out});
    picture = &blurred_[k];
  }
  if (picture == &blurred_[k]) picture->build(context, levels);
  return *picture;
}

std::optional<Alignment> Aligner::align_once(Context& context, const GrayFrameView& frame,
                                             std::size_t k, const Guess& guess, int levels) {
  const Reference& reference = references_[k];
  const Homography to_unit = inverse(reference.from_unit);
  const Homography to_ideal = guess.homography * to_unit;
  const double scale = scale_of(reference, guess.homography);
  if (scale < 0.6) return std::nullopt;
  Blur blur = guess.blur.under(reference.from_unit).clamped(4 * heavy_blur);
  if (blur.widest() < slight_blur) blur = {};

  const Index count = reference.corners.size();
  levels = std::min(levels, reference.picture.levels().count);
  job_.first = blurred_picture(context, k, blur, levels).levels();
  job_.second = rectified_[k].levels();
  job_.first.count = job_.second.count = levels;
  job_.set_points(count, reference.corners.data(), found_.data(), status_.data());
  rectify(context, frame, to_ideal, scale, rectified_[k].image(0));
  rectified_[k].build(context, levels);
  dispatch(context, [&](auto on) { follow(on, job_); });
  for_each(context, count,
           CompareWindows{job_.first.at[0], reference.coverage.levels().at[0], job_.second.at[0],
                          job_.points, job_.found, job_.status, comparisons_});
  const std::vector<Comparison> comparisons =
      to_host(context, comparisons_.view().subview(0, count));

  std::vector<vision::Match> matches;
  std::vector<int> matched;
  int shown = 0;
  for (Index i = 0; i < count; ++i) {
    const Point corner = vision::widened(reference.host_corners[i]);
    if (!frame.shows(to_ideal(corner), 8 * scale)) continue;
    ++shown;
    const Comparison& seen = comparisons[i];
    if (seen.correlation < least_correlation) continue;
    matches.push_back(
        {to_unit(corner), vision::widened(seen.found), cast<double>(seen.information)});
    matched.push_back(static_cast<int>(i));
  }
  const std::optional<vision::HomographyFit> fit =
      fit_homography(matches, match_tolerance, reference.from_unit);
  if (!fit) return std::nullopt;

  Alignment result{.homography = to_ideal * fit->homography,
                   .inlier_ratio = static_cast<double>(fit->inliers.size()) / shown,
                   .sigma = fit->sigma * scale,
                   .is_blurred = blur.widest() > 0};
  std::vector<const Comparison*> agreeing;
  std::vector<CornerMatch> inliers;
  for (const int i : fit->inliers) {
    result.inliers.push_back(matches[i].from);
    agreeing.push_back(&comparisons[matched[i]]);
    inliers.push_back({matched[i], agreeing.back()->correlation});
  }
  result.blur = (blur + further_blur(agreeing)).clamped(4 * heavy_blur).under(to_unit);
  const auto middle = agreeing.begin() + std::ssize(agreeing) / 2;
  std::ranges::nth_element(agreeing, middle, {}, &Comparison::gradient_correlation);
  result.gradient_correlation = (*middle)->gradient_correlation;
  if (!is_plausible(result.homography)) return std::nullopt;
  const double max_sigma = max_sigma_for(result) / (scale * extra_magnification(result.homography) *
                                                    std::sqrt(fit->variance));
  result.is_certain = is_convincing(result, reference, guess.is_rough) &&
                      holds_corners(reference, comparisons, inliers, max_sigma) &&
                      !reference.repeats.could_slip(inliers);
  return result;
}

std::optional<Alignment> Aligner::align(Context& context, const GrayFrameView& frame,
                                        const Guess& guess) {
  std::optional<Alignment> best;
  Guess now = guess;
  int levels = guess.is_rough ? 3 : 2;
  for (int pass = 0; pass < 6; ++pass) {
    const std::size_t k = reference_for(now.homography, now.blur);
    const std::optional<Alignment> result = align_once(context, frame, k, now, levels);
    if (!result || result->inlier_ratio < 0.08) break;
    if (result->is_certain || !best || !best->is_certain) best = result;

    const Reference& reference = references_[k];
    const double moved =
        corner_distance(now.homography, result->homography) / scale_of(reference, now.homography);
    const Blur change = (result->blur + now.blur * -1).under(reference.from_unit);
    const double allowed = slight_blur + 0.15 * result->blur.under(reference.from_unit).widest();
    if (moved < 0.75 && std::max(change.widest(), -change.narrowest()) < allowed) break;
    now = {result->homography, result->blur, guess.is_rough};
    levels = moved < 3 ? 1 : 2;
  }
  return best;
}

}  // namespace trilume::ar
