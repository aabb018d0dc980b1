#include "ar/tracking/finder.h"

#include <algorithm>
#include <numbers>

#include "trilume/image/geometry.h"

#include "ar/tracking/voting.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "image/pixels.h"

namespace trilume::ar {
namespace {

constexpr int frame_keypoints = 5000;
/// In bits. Unrelated descriptors differ in half of theirs.
constexpr std::uint32_t most_distance = 72;

Vec2i rounded_size(Point size) {
  return {std::max(static_cast<int>(std::lround(size.x)), 1),
          std::max(static_cast<int>(std::lround(size.y)), 1)};
}

}  // namespace

Finder::Finder(Context& context, std::vector<Layer>& layers) : pattern_(make_pattern(context)) {
  std::vector<Descriptor> descriptors;
  // Sizes are the root of the area, so that a long picture keeps its detail.
  const Vec2i largest = layers[0].size;
  const double whole = std::sqrt(static_cast<double>(largest.x) * largest.y);
  const auto add_views = [&](double first, double last, double ratio, double slant, int angles) {
    double size = std::min(first, whole);
    do {
      const double side = size / whole * std::max(largest.x, largest.y);
      for (int k = 0; k < angles; ++k) {
        add_view(context, layer_of_side(layers, side), side, slant, k * std::numbers::pi / angles,
                 descriptors);
      }
      size /= ratio;
    } while (size >= last);
  };
  add_views(440, 50, 1.3, 1, 1);
  // A descriptor bears about 45 degrees of slant. These views, from 58, take that to about 70.
  add_views(280, 70, 1.5, 1.9, 6);
  known_ = to_device(context, descriptors);
}

/// The picture with a longer side of `side`, turned by `angle`, and then narrowed by `slant`.
void Finder::add_view(Context& context, Layer& layer, double side, double slant, double angle,
                      std::vector<Descriptor>& descriptors) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const Point size{static_cast<double>(layer.size.x), static_cast<double>(layer.size.y)};
  const Point room{std::fabs(cosine) * size.x + sine * size.y,
                   sine * size.x + std::fabs(cosine) * size.y};
  const Vec2i turned_size = rounded_size(room);
  const Matrix3 turning =
      Matrix3::stretch({1, 1}, {(turned_size.x - 1) / 2., (turned_size.y - 1) / 2.}) *
      Matrix3{{cosine, -sine, 0}, {sine, cosine, 0}} *
      Matrix3::stretch({1, 1}, (Point{1, 1} - size) * 0.5);
  Image<std::uint8_t> turned(context, turned_size.x, turned_size.y, 1);
  const auto& [x, y, z] = turning;
  warp(context, layer.picture.image(0), {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}, turned,
       Interpolation::linear, Border::replicate);

  const double scale = side / std::max(size.x, size.y);
  const Vec2i view_size = rounded_size({room.x * scale / slant, room.y * scale});
  const double area = size.x * size.y * scale * scale / slant;
  const int most = std::clamp(static_cast<int>(area / (slant > 1 ? 130 : 70)), 8, 800);
  FeatureLevel view(context, view_size, most);
  resize(context, turned, view.image());
  Buffer<Keypoint> keypoints(context, most);
  Buffer<Descriptor> described(context, most);
  fill_fields(context, described.view(), 0);
  view.describe(context, pattern_, keypoints, described);

  const Matrix3 to_unit = (resizing(turned_size, view_size) * turning * layer.from_unit).inverse();
  const std::vector<Keypoint> found = to_host(context, keypoints);
  const std::vector<Descriptor> words = to_host(context, described);
  for (int i = 0; i < most; ++i) {
    // Most of what it describes must be the picture, and not whatever lies round that.
    const Matrix3 frame = to_unit * frame_of(found[i]);
    const auto is_inside = [](Vec3d row) {
      return std::fabs(row.z) + 0.6 * Pattern::radius * std::hypot(row.x, row.y) < 1;
    };
    if (!is_inside(frame.x) || !is_inside(frame.y)) continue;
    known_frames_.push_back(frame);
    descriptors.push_back(words[i]);
  }
}

void Finder::prepare_for(Context& context, Vec2i size) {
  // A level's share falls as its side does, and more slowly than its area.
  constexpr double first_share = 1 - 1 / std::numbers::sqrt2;
  std::vector<FeatureLevel> levels;
  Index slots = 0;
  double scale = 1;
  do {
    const Vec2i level = rounded_size(Point{1.0 * size.x, 1.0 * size.y} * scale);
    const double most = std::min(frame_keypoints * first_share * scale, level.x / 80.0 * level.y);
    slots += levels.emplace_back(context, level, std::max(static_cast<int>(most), 1)).most();
    scale /= std::numbers::sqrt2;
  } while (std::min(size.x, size.y) * scale >= 80);
  keypoints_ = {context, slots};
  descriptors_ = {context, slots};
  nearest_ = {context, slots};
  levels_ = std::move(levels);
}

void Finder::describe(Context& context, const ImageView& frame) {
  Index first = 0;
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    FeatureLevel& level = levels_[k];
    if (k == 0) {
      copy_image(context, frame, level.image());
    } else {
      resize(context, levels_[k < 2 ? 0 : k - 2].image(), level.image());
    }
    level.describe(context, pattern_, keypoints_.view().subview(first, level.most()),
                   descriptors_.view().subview(first, level.most()));
    first += level.most();
  }
}

std::vector<Matrix3> Finder::find(Context& context, const ImageView& frame,
                                  const Distortion<double>& lens) {
  const Vec2i size{frame.width, frame.height};
  if (levels_.empty()) prepare_for(context, size);
  describe(context, frame);
  fill_fields(context, nearest_.view(), -1);
  const FindNearest search{keypoints_, descriptors_, known_, nearest_};
  for_each(context, search.size(), search);
  const std::vector<std::uint32_t> nearest = to_host(context, nearest_);
  const std::vector<Keypoint> keypoints = to_host(context, keypoints_);

  std::vector<Vote> votes;
  Index slot = 0;
  for (const FeatureLevel& level : levels_) {
    const Matrix3 to_frame = resizing(level.size(), size);
    for (const Index end = slot + level.most(); slot < end; ++slot) {
      const std::uint32_t distance = nearest[slot] >> FindNearest::index_bits;
      if (distance > most_distance) continue;
      const Matrix3& known = known_frames_[nearest[slot] % (1 << FindNearest::index_bits)];
      const Matrix3 seen = to_frame * frame_of(keypoints[slot]);
      const Point to = lens.undistort(seen(Point{}));
      if (std::isnan(to.x)) continue;
      const Matrix3 local = seen * known.inverse();
      votes.push_back({.from = known(Point{}),
                       .to = to,
                       .across = {local.x.x, local.y.x},
                       .down = {local.x.y, local.y.y},
                       .pixel = to_frame.x.x,
                       .distance = distance});
    }
  }
  return elect_homographies(std::move(votes));
}

}  // namespace trilume::ar
