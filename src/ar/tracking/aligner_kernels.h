#pragma once

// The kernels of "ar/tracking/aligner.h".

#include "trilume/image/image_view.h"
#include "trilume/track/flow.h"

#include "core/camera/distortion.h"
#include "core/math/mat3.h"
#include "core/parallel/kernel.h"
#include "vision/features/bilinear.h"

namespace trilume {
namespace ar {

/// Warps a frame into the picture's view. Each item is a pixel of `out`.
struct Rectify {
  track::Level frame;
  /// The level's size over the whole frame's.
  float level_scale;
  /// The homography from the pixels of `out` to ideal ones.
  Mat3f homography;
  Distortion<float> lens;
  /// Whether a pixel covers so many of the level's that it takes four samples.
  bool is_wide;
  MutableImageView out;

  TRILUME_INLINE float sample(float x, float y) const {
    const Vec3f seen = homography * Vec3f{x, y, 1};
    const float scale = 1 / seen.z;
    const Vec2f at = lens.distort({seen.x * scale, seen.y * scale});
    return vision::sample_bilinear(frame, at.x * level_scale, at.y * level_scale);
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

/// Takes the mean of `taps` samples along a line. Each item is a pixel of `out`.
struct MotionBlur {
  track::Level picture;
  Vec2f step;
  int taps;
  MutableImageView out;

  TRILUME_HD void operator()(Index i) const {
    const int column = static_cast<int>(i) % out.width;
    const int row = static_cast<int>(i) / out.width;
    float sum = 0;
    for (int k = 0; k < taps; ++k) {
      const float steps = static_cast<float>(2 * k + 1 - taps) / 2;
      sum += vision::sample_bilinear(picture, static_cast<float>(column) + step.x * steps,
                                     static_cast<float>(row) + step.y * steps);
    }
    out.row<std::uint8_t>(row)[column] = rounded_to<std::uint8_t>(sum / static_cast<float>(taps));
  }
};

/// How the window round one of the picture's corners compares with the frame's.
struct Comparison {
  Vec2f found;
  /// The normalised cross-correlation of the two windows; 0 for a corner that was not tracked.
  float correlation;
  /// The correlation of their gradients, whitened so that every direction counts alike. Other lines
  /// of text, or a sharp frame beside a blurred picture, score well above and poorly here.
  float gradient_correlation;
  /// The information matrix of `found`: the picture's structure tensor over the residual variance.
  Vec3f information;
  /// The moments of `vision::TensorMoments`, on the scale of `information`. Each product is of the
  /// picture's gradient and the frame's, so that noise in either adds nothing on average.
  Vec3f moments[6];
  /// The normal equations for the xx, xy and yy of the further blur that would make the picture's
  /// window like the frame's. A blur of covariance C changes an image I by (Cxx Ixx + 2 Cxy Ixy +
  /// Cyy Iyy) / 2.
  Mat3f blur_matrix;
  Vec3f blur_right;
};

struct CompareWindows {
  static constexpr int block_size = 32;
  static constexpr Index grain = 32;
  static constexpr int reach = 6;
  /// The step of the second differences. A wider one lets the finest detail count for less.
  static constexpr int stencil = 2;
  /// This leaves out what lies more than about two pixels into a transparent ground.
  static constexpr int least_coverage = 8;

  track::Level picture;
  /// It has no pixels for an opaque picture.
  track::Level coverage;
  track::Level rectified;
  const Vec2f* corners;
  const Vec2f* found;
  const TrackStatus* status;
  Span<Comparison> comparisons;

  /// Sums over a window. a is the picture's value, b is the frame's, and c holds the derivatives of
  /// a by the blur's xx, xy and yy.
  struct Sums {
    float count, a, b, aa, ab, bb;
    Vec3f c, ca, cb, cx, cy, cz;
    /// The xx, xy and yy of three structure tensors: the picture's, the mixed one, and the frame's.
    Vec3f tensor, mixed_tensor, frame_tensor;
    Vec3f moments[6];
  };

  TRILUME_INLINE static Vec3f products_of(Vec2f a, Vec2f b) {
    return {a.x * b.x, (a.x * b.y + a.y * b.x) / 2, a.y * b.y};
  }

  TRILUME_INLINE static float gradient_correlation_of(const Sums& s) {
    // This is the inverse of the structure tensor, up to a factor. The floor keeps noise from
    // ruling where the picture has no gradient at all.
    const float floor = 0.03f * (s.tensor.x + s.tensor.z) + s.count;
    const Vec3f inverse{s.tensor.z + floor, -2 * s.tensor.y, s.tensor.x + floor};
    return dot(inverse, s.mixed_tensor) /
           std::sqrt(dot(inverse, s.tensor) * dot(inverse, s.frame_tensor) + 1);
  }

  TRILUME_INLINE Sums sum_window(Vec2f corner, Vec2f shift) const {
    const int left = maximum(static_cast<int>(corner.x) - reach, stencil);
    const int right = minimum(static_cast<int>(corner.x) + reach, picture.width - 1 - stencil);
    const int top = maximum(static_cast<int>(corner.y) - reach, stencil);
    const int bottom = minimum(static_cast<int>(corner.y) + reach, picture.height - 1 - stencil);
    constexpr int side = 2 * reach + 3;
    const Vec2i first{static_cast<int>(corner.x) - reach - 1,
                      static_cast<int>(corner.y) - reach - 1};
    float seen[side][side];
    vision::sample_square<side>(
        rectified, {static_cast<float>(first.x) + shift.x, static_cast<float>(first.y) + shift.y},
        seen);
    Sums sums{};
    for (int y = top; y <= bottom; ++y) {
      Vec3f row_moments[3]{};
      // It takes every other pixel, as on a chessboard.
      for (int x = left + (y - top) % 2; x <= right; x += 2) {
        if (coverage.pixels != nullptr && *coverage.at(x, y) < least_coverage) continue;
        const auto at = [&](int dx, int dy) {
          return float_from(*picture.at(x + dx, y + dy)) - 128;
        };
        const float a = at(0, 0);
        const auto in_frame = [&](int dx, int dy) {
          return seen[y + dy - first.y][x + dx - first.x] - 128;
        };
        const float b = in_frame(0, 0);
        constexpr int h = stencil;
        const Vec3f c =
            Vec3f{at(h, 0) + at(-h, 0) - 2 * a, (at(h, h) + at(-h, -h) - at(h, -h) - at(-h, h)) / 2,
                  at(0, h) + at(0, -h) - 2 * a} /
            (2 * h * h);
        const Vec2f gradient{at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)};
        sums.count += 1;
        sums.a += a;
        sums.b += b;
        sums.aa += a * a;
        sums.ab += a * b;
        sums.bb += b * b;
        sums.c += c;
        sums.ca += c * a;
        sums.cb += c * b;
        sums.cx += c * c.x;
        sums.cy += c * c.y;
        sums.cz += c * c.z;
        const Vec2f other{in_frame(1, 0) - in_frame(-1, 0), in_frame(0, 1) - in_frame(0, -1)};
        sums.tensor += products_of(gradient, gradient);
        sums.mixed_tensor += products_of(gradient, other);
        sums.frame_tensor += products_of(other, other);
        // Scharr's operator gets a sharp edge's direction right, where plain differences are some
        // degrees off, and would seem to hold a curve from sliding along itself.
        const float falling = at(1, 1) - at(-1, -1);
        const float rising = at(1, -1) - at(-1, 1);
        const Vec3f mixed = products_of(
            {gradient.x + 0.3f * (falling + rising), gradient.y + 0.3f * (falling - rising)},
            other);
        const float dx = static_cast<float>(x) - corner.x;
        row_moments[0] += mixed;
        row_moments[1] += mixed * dx;
        row_moments[2] += mixed * (dx * dx);
      }
      const float dy = static_cast<float>(y) - corner.y;
      sums.moments[0] += row_moments[0];
      sums.moments[1] += row_moments[1];
      sums.moments[2] += row_moments[0] * dy;
      sums.moments[3] += row_moments[2];
      sums.moments[4] += row_moments[1] * dy;
      sums.moments[5] += row_moments[0] * (dy * dy);
    }
    return sums;
  }

  TRILUME_HD void operator()(Index i) const {
    comparisons[i] = {};
    if (status[i] != TrackStatus::tracked) return;
    const Sums s = sum_window(corners[i], {found[i].x - corners[i].x, found[i].y - corners[i].y});
    // These moments are about the means, and include the variance of rounding to bytes.
    const float aa = s.aa - s.a * s.a / s.count + s.count / 4;
    const float ab = s.ab - s.a * s.b / s.count;
    const float bb = s.bb - s.b * s.b / s.count + s.count / 4;
    const float correlation = ab / std::sqrt(aa * bb);
    if (!(correlation > 0)) return;
    // No window is trusted to better than a hundredth of its own variance.
    const float weight = 1 / (aa * (1.01f - correlation * correlation) + s.count);

    // Whatever a change of gain or bias would explain says nothing of blur.
    const Vec3f mean = s.c / s.count;
    const Vec3f ca = s.ca - mean * s.a;
    const auto row = [&](Vec3f products, int k) {
      return (products - mean * s.c[k] - ca * (ca[k] / aa)) * weight;
    };
    const float mixed_trace = s.moments[0].x + s.moments[0].z;
    const float gain = mixed_trace > 0 ? (s.tensor.x + s.tensor.z) * weight / mixed_trace : 0;
    const Vec3f(&m)[6] = s.moments;
    comparisons[i] = {
        found[i],
        correlation,
        gradient_correlation_of(s),
        s.tensor * weight,
        {m[0] * gain, m[1] * gain, m[2] * gain, m[3] * gain, m[4] * gain, m[5] * gain},
        {row(s.cx, 0), row(s.cy, 1), row(s.cz, 2)},
        ((s.cb - mean * s.b) * (aa / ab) - ca) * weight};
  }
};

}  // namespace ar

TRILUME_KERNEL(ar::Rectify);
TRILUME_KERNEL(ar::MotionBlur);
TRILUME_KERNEL(ar::CompareWindows);

}  // namespace trilume
