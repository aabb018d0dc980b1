#include "ar/tracking/target_detector.h"

#include <algorithm>
#include <numbers>

#include "trilume/image/geometry.h"

#include "ar/tracking/fisheye_views.h"
#include "core/parallel/primitives.h"
#include "vision/geometry/homography_fit.h"

namespace trilume::ar {
namespace {

constexpr int frame_keypoints = 5000;
/// The largest Hamming distance of a match. Unrelated descriptors differ in half of their bits.
constexpr std::uint32_t most_distance = 72;

}  // namespace

TargetDetector::TargetDetector(Context& context, std::vector<std::vector<Reference>>& prints)
    : pattern_(vision::make_pattern(context)) {
  std::vector<vision::Descriptor> descriptors;
  for (std::vector<Reference>& references : prints) add_print(context, references, descriptors);
  known_ = to_device(context, descriptors);
}

void TargetDetector::add_print(Context& context, std::vector<Reference>& references,
                               std::vector<vision::Descriptor>& descriptors) {
  // Sizes are the root of the area, so that a long picture keeps its detail.
  const Vec2i largest = references[0].size;
  const double whole = std::sqrt(static_cast<double>(largest.x) * largest.y);
  const auto add_views = [&](double first, double last, double ratio, double slant, int angles) {
    double size = std::min(first, whole);
    do {
      const double side = size / whole * std::max(largest.x, largest.y);
      for (int k = 0; k < angles; ++k) {
        add_view(context, reference_of_side(references, side), side, slant,
                 k * std::numbers::pi / angles, descriptors);
      }
      size /= ratio;
    } while (size >= last);
  };
  add_views(440, 50, 1.3, 1, 1);
  // A descriptor bears about 45 degrees of slant. These views, from 58, take that to about 70.
  add_views(280, 70, 1.5, 1.9, 6);
}

/// Describes the picture with a longer side of `side`, rotated by `angle`, and then narrowed by the
/// factor `slant`.
void TargetDetector::add_view(Context& context, Reference& reference, double side, double slant,
                              double angle, std::vector<vision::Descriptor>& descriptors) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const Point size{static_cast<double>(reference.size.x), static_cast<double>(reference.size.y)};
  const Point room{std::fabs(cosine) * size.x + sine * size.y,
                   sine * size.x + std::fabs(cosine) * size.y};
  const Vec2i turned_size = vision::rounded_size(room);
  const Homography turning =
      Homography::stretch({1, 1}, {(turned_size.x - 1) / 2., (turned_size.y - 1) / 2.}) *
      Homography::affine({cosine, -sine, 0}, {sine, cosine, 0}) *
      Homography::stretch({1, 1}, (Point{1, 1} - size) * 0.5);
  Image<std::uint8_t> turned(context, turned_size.x, turned_size.y, 1);
  const auto& [x, y, z] = turning.matrix();
  warp(context, reference.picture.image(0), {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}, turned,
       Interpolation::linear, Border::replicate);

  const double scale = side / std::max(size.x, size.y);
  const Vec2i view_size = vision::rounded_size({room.x * scale / slant, room.y * scale});
  const double area = size.x * size.y * scale * scale / slant;
  const int most = std::clamp(static_cast<int>(area / (slant > 1 ? 130 : 70)), 8, 800);
  vision::FeatureLevel view(context, view_size, most);
  resize(context, turned, view.image());
  Buffer<vision::Keypoint> keypoints(context, most);
  Buffer<vision::Descriptor> described(context, most);
  fill_fields(context, described.view(), 0);
  view.describe(context, pattern_, keypoints, described);

  const Homography to_unit =
      inverse(Homography::resizing(turned_size, view_size) * turning * reference.from_unit);
  const std::vector<vision::Keypoint> found = to_host(context, keypoints);
  const std::vector<vision::Descriptor> words = to_host(context, described);
  for (int i = 0; i < most; ++i) {
    // Most of a keypoint's patch must lie on the picture, and not on whatever surrounds it.
    const Homography frame = to_unit * frame_of(found[i]);
    const auto is_inside = [](Vec3d row) {
      return std::fabs(row.z) + 0.6 * vision::Pattern::radius * std::hypot(row.x, row.y) < 1;
    };
    if (!is_inside(frame.x) || !is_inside(frame.y)) continue;
    known_frames_.push_back(frame);
    descriptors.push_back(words[i]);
  }
}

std::vector<Homography> TargetDetector::detect(Context& context, const ImageView& frame,
                                               const Distortion<double>& lens) {
  const Vec2i size{frame.width, frame.height};
  if (!features_)
    features_ = std::make_unique<vision::FeaturePyramid>(context, size, frame_keypoints);
  features_->describe(context, pattern_, frame);
  const std::vector<vision::NearestDescriptor> nearest =
      vision::match_descriptors(context, features_->keypoints, features_->descriptors, known_);
  const std::vector<vision::Keypoint> keypoints = to_host(context, features_->keypoints);

  std::vector<vision::AffineMatch> matches;
  Index slot = 0;
  for (const vision::FeatureLevel& level : features_->levels) {
    const Homography to_frame = Homography::resizing(level.size(), size);
    for (const Index end = slot + level.most(); slot < end; ++slot) {
      const auto [index, distance] = nearest[slot];
      if (distance > most_distance) continue;
      const Homography& known = known_frames_[index];
      const Homography seen = to_frame * frame_of(keypoints[slot]);
      const Point to = lens.is_fisheye ? seen(Point{}) : lens.undistort(seen(Point{}));
      if (std::isnan(to.x)) continue;
      const Homography local = seen * inverse(known);
      matches.push_back({.from = known(Point{}),
                         .to = to,
                         .across = {local.x.x, local.y.x},
                         .down = {local.x.y, local.y.y},
                         .pixel = to_frame.x.x,
                         .distance = distance});
    }
  }
  return lens.is_fisheye ? cluster_in_views(lens, matches)
                         : cluster_homographies(std::move(matches));
}

}  // namespace trilume::ar
