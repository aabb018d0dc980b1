#include "ar/aligner.h"

#include <algorithm>

#include "trilume/image/geometry.h"

#include "ar/homography.h"
#include "core/parallel.h"

namespace trilume::ar {
namespace {

constexpr float least_similarity = 0.5f;
/// In a layer's pixels.
constexpr double tolerance = 1.5;

/// How many of the frame's pixels lie along one of the layer's, at the target's centre.
double scale_of(const Layer& layer, const Matrix3& homography) {
  const double area = turn(homography.step({}, {1, 0}), homography.step({}, {0, 1}));
  return std::sqrt(area / layer.from_unit.determinant());
}

bool is_convincing(const Alignment& alignment, bool is_rough) {
  const Quad corners = alignment.homography(unit_corners);
  const double span = std::max(norm(corners[0] - corners[2]), norm(corners[1] - corners[3]));
  return alignment.inliers.size() >= 10 && alignment.share >= (is_rough ? 0.25 : 0.15) &&
         alignment.similarity >= 0.7 && alignment.doubt <= 0.4 + 0.002 * span;
}

}  // namespace

bool GrayFrameView::shows(Point ideal, double margin) const {
  const Point at = lens.to_frame(ideal);
  return lens.covers(ideal) && at.x >= margin && at.y >= margin &&
         at.x <= levels.at[0].width - 1 - margin && at.y <= levels.at[0].height - 1 - margin;
}

void rectify(Context& context, const GrayFrameView& frame, const Matrix3& homography, double scale,
             const MutableImageView& out) {
  int level = 0;
  while (scale >= 2 << level && level + 1 < frame.levels.count) ++level;
  const float level_scale = 1 / static_cast<float>(1 << level);
  for_each(
      context, Index{out.width} * out.height,
      Rectify{frame.levels.at[level],
              level_scale,
              {cast<float>(homography.x), cast<float>(homography.y), cast<float>(homography.z)},
              frame.narrow_lens,
              level == 0 && scale > 1.4,
              out});
}

Aligner::Aligner(Context& context, const std::vector<Layer>& layers)
    : job_(track::flow_job({.max_iterations = 12, .max_backward_error = INFINITY}, "Augmenter")) {
  Index most = 0;
  for (const Layer& layer : layers) {
    rectified_.emplace_back(context, layer.size.x, layer.size.y, Layer::levels);
    most = std::max(most, layer.corners.size());
  }
  found_ = {context, most};
  status_ = {context, most};
  comparisons_ = {context, most};
}

std::optional<Alignment> Aligner::align_once(Context& context, const Layer& layer,
                                             track::Pyramid& rectified, const GrayFrameView& frame,
                                             const Matrix3& guess, int levels) {
  const Matrix3 to_unit = layer.from_unit.inverse();
  const Matrix3 to_ideal = guess * to_unit;
  const double scale = scale_of(layer, guess);
  const Index count = layer.corners.size();
  job_.first = layer.picture.levels();
  job_.second = rectified.levels();
  job_.first.count = job_.second.count = std::min(levels, job_.first.count);
  job_.count = count;
  job_.points = layer.corners.data();
  job_.found = found_.data();
  job_.status = status_.data();
  rectify(context, frame, to_ideal, scale, rectified.image(0));
  for (int k = 1; k < job_.first.count; ++k)
    halve(context, rectified.image(k - 1), rectified.image(k));
  dispatch(context, [&](auto on) { follow(on, job_); });
  for_each(context, count,
           CompareWindows{job_.first.at[0], job_.second.at[0], job_.points, job_.found, job_.status,
                          comparisons_});
  const std::vector<Comparison> comparisons =
      to_host(context, comparisons_.view().subview(0, count));

  std::vector<Match> matches;
  std::vector<float> similarities;
  int shown = 0;
  for (Index i = 0; i < count; ++i) {
    const Point corner = widened(layer.host_corners[i]);
    if (!frame.shows(to_ideal(corner), 8 * scale)) continue;
    ++shown;
    const auto& [found, similarity, certainty] = comparisons[i];
    if (similarity < least_similarity) continue;
    matches.push_back({to_unit(corner), widened(found), cast<double>(certainty)});
    similarities.push_back(similarity);
  }
  const std::optional<HomographyFit> fit = fit_homography(matches, tolerance, layer.from_unit);
  if (!fit) return std::nullopt;

  Alignment result{.homography = to_ideal * fit->homography,
                   .share = static_cast<double>(fit->inliers.size()) / shown,
                   .doubt = fit->doubt * scale};
  std::vector<float> agreeing;
  for (const int i : fit->inliers) {
    result.inliers.push_back(matches[i].from);
    agreeing.push_back(similarities[i]);
  }
  const auto middle = agreeing.begin() + std::ssize(agreeing) / 2;
  std::ranges::nth_element(agreeing, middle);
  result.similarity = *middle;
  return is_plausible(result.homography) ? std::optional(result) : std::nullopt;
}

std::optional<Alignment> Aligner::align(Context& context, const std::vector<Layer>& layers,
                                        const GrayFrameView& frame, const Matrix3& guess,
                                        bool is_rough) {
  const auto settle = [&](std::size_t k, Matrix3 start, int levels) {
    std::optional<Alignment> result;
    for (int pass = 0; pass < 4; ++pass) {
      result = align_once(context, layers[k], rectified_[k], frame, start, levels);
      if (!result || result->share < 0.08) return std::optional<Alignment>();
      const double moved = corner_distance(start, result->homography) / scale_of(layers[k], start);
      if (moved < 0.75) break;
      start = result->homography;
      levels = moved < 3 ? 1 : 2;
    }
    return is_convincing(*result, is_rough) ? result : std::nullopt;
  };

  std::size_t sharp = 0;
  while (sharp + 1 < layers.size() && scale_of(layers[sharp], guess) < 0.95) ++sharp;
  if (scale_of(layers[sharp], guess) < 0.6) return std::nullopt;
  std::optional<Alignment> best = settle(sharp, guess, is_rough ? 3 : 2);
  // A blurred frame is more like a smaller layer.
  for (std::size_t k = sharp + 2; k < std::min(sharp + 5, layers.size()); k += 2) {
    if (best && best->similarity > 0.85) break;
    std::optional<Alignment> other = settle(k, best ? best->homography : guess, best ? 1 : 2);
    if (other && (!best || other->doubt < best->doubt)) best = std::move(other);
  }
  return best;
}

}  // namespace trilume::ar
