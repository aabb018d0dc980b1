#pragma once

// Oriented binary descriptors, and their nearest neighbours.

#include "ar/tracking/gray_image.h"
#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace ar {

struct alignas(16) Descriptor {
  static constexpr int bits = 256;
  std::uint64_t words[bits / 64];
};

/// Spots on a disc, and the pairs of them whose brightness a descriptor compares.
struct Pattern {
  static constexpr int spot_count = 96;
  static constexpr float radius = 15;

  Vec2f spots[spot_count];
  /// The sum of the spots' squared x.
  float moment;
  std::uint8_t pairs[Descriptor::bits][2];
};

struct Keypoint {
  /// In its level's pixels; NaN in a slot that holds none.
  Vec2f position;
  /// The unit vector toward the brighter side.
  Vec2f direction;
};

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
    Vec2f lean{};
    for (const Vec2f spot : pattern->spots) {
      const float value = gray_between(smooth, at.x + spot.x, at.y + spot.y);
      lean = {std::fma(value, spot.x, lean.x), std::fma(value, spot.y, lean.y)};
    }
    const float size = std::sqrt(lean.x * lean.x + lean.y * lean.y);
    const Vec2f axis = size > 0 ? Vec2f{lean.x / size, lean.y / size} : Vec2f{1, 0};

    // Once turned, every patch slopes the same way. With that slope taken out, each bit is as
    // likely to be set as not.
    const float slope = size / pattern->moment;
    float values[Pattern::spot_count];
    for (int k = 0; k < Pattern::spot_count; ++k) {
      const Vec2f spot = pattern->spots[k];
      values[k] = gray_between(smooth, at.x + axis.x * spot.x - axis.y * spot.y,
                               at.y + axis.y * spot.x + axis.x * spot.y) -
                  slope * spot.x;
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

/// An item compares one keypoint with a run of known descriptors.
struct FindNearest {
  static constexpr int run = 512;
  static constexpr int index_bits = 20;
  static constexpr Index grain = 64;

  Span<const Keypoint> keypoints;
  Span<const Descriptor> descriptors;
  Span<const Descriptor> known;
  /// The distance, above the index. They start as all ones.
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

}  // namespace ar

TRILUME_KERNEL(ar::DescribeCorners);
TRILUME_KERNEL(ar::FindNearest);

}  // namespace trilume
