#pragma once

// The parts of Shi-Tomasi corner selection that both devices share. A candidate is a local maximum:
// a pixel that scores better than its eight neighbours, where the earlier of two equal scores wins.

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "track/level.h"

namespace trilume {
namespace track {

constexpr float least_score = 0.1f;

/// The smaller eigenvalue of the structure tensor (Shi and Tomasi, "Good Features to Track", CVPR
/// 1994):
///
///   λ = (xx + yy - sqrt((xx - yy)² + 4 xy²)) / 2.
///
/// The arguments are sums over a block of the products of Sobel gradients. The result is divided by
/// the block's area and by 64, which is the square of the Sobel operator's gain.
template <class Number>
TRILUME_INLINE Number shi_tomasi_score(const Number& xx, const Number& xy, const Number& yy,
                                       int block_size) {
  using std::fma;
  using std::sqrt;
  const Number difference = xx - yy;
  const Number twice = xy + xy;
  return (xx + yy - sqrt(fma(difference, difference, twice * twice))) *
         Number(1.0f / static_cast<float>(128 * block_size * block_size));
}

/// A score and a position packed into one key, so that a better candidate has a greater key.
struct Candidate {
  std::uint64_t key;

  TRILUME_INLINE static Candidate of(float score, int x, int y) {
    return {std::uint64_t{bit_cast<std::uint32_t>(score)} << 32 |
            ~static_cast<std::uint32_t>(y << 16 | x)};
  }
  TRILUME_INLINE float score() const {
    return bit_cast<float>(static_cast<std::uint32_t>(key >> 32));
  }
  TRILUME_INLINE int x() const { return static_cast<int>(~key & 0xFFFF); }
  TRILUME_INLINE int y() const { return static_cast<int>(~key >> 16 & 0xFFFF); }
  TRILUME_INLINE Vec2f position() const {
    return {static_cast<float>(x()), static_cast<float>(y())};
  }
};

/// Has a bit set for each pixel that lies within `distance` of a point that has been taken.
struct ExclusionMask {
  std::uint32_t* words;
  int row_words;
  int width;
  int height;
  float distance;

  TRILUME_INLINE bool has(int x, int y) const {
    return (words[y * row_words + x / 32] >> x % 32 & 1) != 0;
  }
  TRILUME_INLINE bool is_near(float dx, float dy) const {
    return dx * dx + dy * dy < distance * distance;
  }

  /// How many rows `add_row` needs for one point.
  TRILUME_HD int rows() const { return 2 * static_cast<int>(distance) + 2; }

  TRILUME_INLINE void add_row(Vec2f point, int row) const {
    const int y = static_cast<int>(std::floor(point.y)) - static_cast<int>(distance) + row;
    const float dy = static_cast<float>(y) - point.y;
    if (y < 0 || y >= height || !is_near(0, dy)) return;
    const float reach = std::sqrt(distance * distance - dy * dy);
    int first = static_cast<int>(std::floor(point.x - reach));
    int last = static_cast<int>(std::ceil(point.x + reach));
    while (first <= last && !is_near(static_cast<float>(first) - point.x, dy)) ++first;
    while (first <= last && !is_near(static_cast<float>(last) - point.x, dy)) --last;
    last = minimum(last, width - 1);
    for (int x = maximum(first, 0); x <= last; x = (x | 31) + 1)
      atomic_or(words[y * row_words + x / 32],
                ~0U << x % 32 & ~0U >> (31 - minimum(last, x | 31) % 32));
  }
};

struct SelectionCounts {
  /// The bit pattern of the best score inside the mask.
  std::uint32_t best;
  std::uint32_t candidates;
  std::uint32_t finalists;
  std::uint32_t found;
};

struct Selection {
  Level frame;
  /// The mask with packed rows, or null if there is none.
  const std::uint8_t* mask;
  int block_size;
  float quality;
  ExclusionMask exclusions;
  /// The selection finds up to `features` corners, less `*taken` if that pointer is not null.
  std::uint32_t features;
  const std::uint32_t* taken;
  /// The counts must start as zeros.
  SelectionCounts* counts;
  /// This has room for a quarter of the pixels, which is the most local maxima that there can be.
  Candidate* candidates;
  Index capacity;

  Vec2f* positions;
  float* scores;

  /// The margin that has no candidates, because pixels in it have neighbours with no score.
  TRILUME_INLINE int inset() const { return block_size / 2 + 2; }
  TRILUME_INLINE std::uint32_t wanted() const {
    return taken == nullptr ? features : features - minimum(features, *taken);
  }
  TRILUME_INLINE float threshold(float best) const { return maximum(quality * best, least_score); }
  TRILUME_INLINE void store(std::uint32_t rank, Candidate corner) const {
    positions[rank] = corner.position();
    scores[rank] = corner.score();
  }
};

/// Adds existing points to the exclusion mask, with one item for each row of each point's disc.
struct ExcludePoints {
  ExclusionMask exclusions;
  const Vec2f* points;
  const std::uint32_t* count;

  TRILUME_HD void operator()(Index i) const {
    const Index point = i / exclusions.rows();
    if (point < *count) exclusions.add_row(points[point], static_cast<int>(i % exclusions.rows()));
  }
};

}  // namespace track

TRILUME_KERNEL(track::ExcludePoints);

}  // namespace trilume
