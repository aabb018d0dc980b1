#pragma once

// Bringing a frame into the picture's own view, and comparing the two there.

#include "trilume/image/image_view.h"
#include "trilume/track/flow.h"

#include "ar/distortion.h"
#include "ar/gray_image.h"
#include "core/affine.h"
#include "core/kernel.h"

namespace trilume {
namespace ar {

/// An item for each pixel of `out`.
struct Rectify {
  track::Level frame;
  /// The level's pixels for each of the frame's.
  float level_scale;
  /// From the pixels of `out` to ideal ones, with no offset.
  Affine<float> homography;
  Distortion<float> lens;
  /// Whether a pixel covers so many of the level's that it takes four samples.
  bool is_wide;
  MutableImageView out;

  TRILUME_INLINE float sample(float x, float y) const {
    const Vec3f seen = homography.vector({x, y, 1});
    const float scale = 1 / seen.z;
    const Vec2f at = lens.to_frame({seen.x * scale, seen.y * scale});
    return gray_between(frame, at.x * level_scale, at.y * level_scale);
  }

  TRILUME_HD void operator()(Index i) const {
    const int column = static_cast<int>(i) % out.width;
    const int row = static_cast<int>(i) / out.width;
    const auto x = static_cast<float>(column);
    const auto y = static_cast<float>(row);
    constexpr float q = 0.25f;
    const float value = is_wide ? (sample(x - q, y - q) + sample(x + q, y - q) +
                                   sample(x - q, y + q) + sample(x + q, y + q)) /
                                      4
                                : sample(x, y);
    out.row<std::uint8_t>(row)[column] = rounded_to<std::uint8_t>(value);
  }
};

/// What became of one of the picture's corners.
struct Comparison {
  Vec2f found;
  /// The correlation of the two windows; 0 for a corner that was not followed.
  float similarity;
  /// As in `Match`: the picture's gradient matrix over what the two windows differ by.
  Vec3f certainty;
};

struct CompareWindows {
  static constexpr int block_size = 32;
  static constexpr Index grain = 32;
  static constexpr int reach = 6;

  track::Level picture;
  track::Level rectified;
  const Vec2f* corners;
  const Vec2f* found;
  const TrackStatus* status;
  Span<Comparison> comparisons;

  TRILUME_HD void operator()(Index i) const {
    comparisons[i] = {};
    if (status[i] != TrackStatus::tracked) return;
    const Vec2f corner = corners[i];
    const Vec2f shift{found[i].x - corner.x, found[i].y - corner.y};
    const int left = maximum(static_cast<int>(corner.x) - reach, 1);
    const int right = minimum(static_cast<int>(corner.x) + reach, picture.width - 2);
    const int top = maximum(static_cast<int>(corner.y) - reach, 1);
    const int bottom = minimum(static_cast<int>(corner.y) + reach, picture.height - 2);
    Vec2f sums{};
    Vec3f products{};
    Vec3f slopes{};
    for (int y = top; y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) {
        const std::uint8_t* at = picture.at(x, y);
        const float a = float_from(*at) - 128;
        const float b = gray_between(rectified, static_cast<float>(x) + shift.x,
                                     static_cast<float>(y) + shift.y) -
                        128;
        const float dx = float_from(at[1]) - float_from(at[-1]);
        const float dy = float_from(at[picture.pitch]) - float_from(at[-picture.pitch]);
        sums = {sums.x + a, sums.y + b};
        products += {a * a, a * b, b * b};
        slopes += {dx * dx, dx * dy, dy * dy};
      }
    }
    const auto count = static_cast<float>((right - left + 1) * (bottom - top + 1));
    const Vec3f spread =
        products - Vec3f{sums.x * sums.x, sums.x * sums.y, sums.y * sums.y} / count;
    const float similarity = spread.y / std::sqrt((spread.x + count / 4) * (spread.z + count / 4));
    // No window is trusted to better than a hundredth of its own variance.
    const float difference = spread.x * (1.01f - similarity * similarity) + count;
    comparisons[i] = {found[i], similarity, slopes / difference};
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::Rectify);
TRILUME_KERNEL(ar::CompareWindows);

}  // namespace trilume
