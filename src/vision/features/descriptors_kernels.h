#pragma once

// The kernels of "vision/features/descriptors.h".

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "vision/features/bilinear.h"

namespace trilume {
namespace vision {

struct alignas(16) Descriptor {
  static constexpr int bits = 256;
  std::uint64_t words[bits / 64];
};

/// The sampling pattern: points on a disc, and the pair of them that each bit compares.
struct Pattern {
  static constexpr int point_count = 96;
  static constexpr float radius = 15;

  Vec2f points[point_count];
  /// The sum of x^2 over the points.
  float moment;
  std::uint8_t pairs[Descriptor::bits][2];
};

struct Keypoint {
  /// The position is in its level's pixels. It is NaN in a slot that holds no keypoint.
  Vec2f position;
  /// The orientation: the unit vector toward the patch's intensity centroid.
  Vec2f direction;
};

/// Each item orients and describes one corner.
struct DescribeCorners {
  static constexpr int block_size = 32;
  static constexpr Index grain = 64;

  track::Level smooth;
  const Pattern* pattern;
  const Vec2f* corners;
  const std::uint32_t* count;
  Span<Keypoint> keypoints;
  Span<Descriptor> descriptors;

  TRILUME_HD void operator()(Index i) const {
    if (i >= *count) {
      keypoints[i] = {{NAN, NAN}, {}};
      return;
    }
    const Vec2f at = corners[i];
    Vec2f centroid{};
    for (const Vec2f point : pattern->points) {
      const float value = sample_bilinear(smooth, at.x + point.x, at.y + point.y);
      centroid = {std::fma(value, point.x, centroid.x), std::fma(value, point.y, centroid.y)};
    }
    const float size = std::sqrt(centroid.x * centroid.x + centroid.y * centroid.y);
    const Vec2f axis = size > 0 ? Vec2f{centroid.x / size, centroid.y / size} : Vec2f{1, 0};

    // Once it is rotated, every patch brightens along x. With that mean gradient taken out, each
    // bit is as likely to be set as not.
    const float gradient = size / pattern->moment;
    float values[Pattern::point_count];
    for (int k = 0; k < Pattern::point_count; ++k) {
      const Vec2f point = pattern->points[k];
      values[k] = sample_bilinear(smooth, at.x + axis.x * point.x - axis.y * point.y,
                                  at.y + axis.y * point.x + axis.x * point.y) -
                  gradient * point.x;
    }
    for (int word = 0; word < Descriptor::bits / 64; ++word) {
      std::uint64_t bits = 0;
      for (int bit = 0; bit < 64; ++bit) {
        const std::uint8_t* pair = pattern->pairs[64 * word + bit];
        bits = bits << 1 | (values[pair[0]] < values[pair[1]] ? 1 : 0);
      }
      descriptors[i].words[word] = bits;
    }
    keypoints[i] = {at, axis};
  }
};

/// Brute-force matching by Hamming distance. Each item compares one keypoint with a run of known
/// descriptors.
struct FindNearest {
  static constexpr int run = 512;
  static constexpr int index_bits = 20;
  static constexpr Index grain = 64;

  Span<const Keypoint> keypoints;
  Span<const Descriptor> descriptors;
  Span<const Descriptor> known;
  /// Each holds the distance in its high bits and the index in its low bits, and starts as all
  /// ones.
  Span<std::uint32_t> nearest;

  Index size() const { return keypoints.size() * divide_up(known.size(), run); }

  TRILUME_INLINE static std::uint32_t count_ones(std::uint64_t word) {
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return __builtin_popcountll(word);
#endif
  }

  TRILUME_HD void operator()(Index item) const {
    const Index i = item % keypoints.size();
    if (std::isnan(keypoints[i].position.x)) return;
    const Descriptor own = descriptors[i];
    const auto first = static_cast<std::uint32_t>(item / keypoints.size() * run);
    const auto end = static_cast<std::uint32_t>(minimum<Index>(first + run, known.size()));
    std::uint32_t best = ~0U;
    for (std::uint32_t k = first; k < end; ++k) {
      const Descriptor& other = known[k];
      std::uint32_t distance = 0;
      TRILUME_UNROLL
      for (int word = 0; word < Descriptor::bits / 64; ++word)
        distance += count_ones(own.words[word] ^ other.words[word]);
      best = minimum(best, distance << index_bits | k);
    }
    atomic_min(nearest[i], best);
  }
};

}  // namespace vision

TRILUME_KERNEL(vision::DescribeCorners);
TRILUME_KERNEL(vision::FindNearest);

}  // namespace trilume
