// Corner selection on the CPU. Tiles are scored a row at a time, through line buffers that stay in
// the cache. The candidates then come off a heap, best first, for greedy non-maximum suppression.

#include <algorithm>

#include "core/cpu/floats.h"
#include "core/cpu/threads.h"
#include "track/selector.h"

namespace trilume::track {
namespace {

constexpr int tile_width = 240;
constexpr int tile_height = 96;

template <class Vector, int Block>
class TileScorer {
 public:
  TileScorer(const Selection& job, int left, int top)
      : job_(job),
        left_(left),
        top_(top),
        width_(std::min(tile_width, job.frame.width - job.inset() - left)),
        height_(std::min(tile_height, job.frame.height - job.inset() - top)),
        best_(bit_cast<float>(atomic_read(job.counts->best))) {}

  void run() {
    for (int row = 0; row < height_ + Block + 1; ++row) {
      sum_across(top_ + row - Block / 2 - 1, sums_[row % Block]);
      const int scored = row - (Block - 1);
      if (scored >= 0) score(scored);
      if (scored >= 2) find_local_maxima(scored - 2);
    }
    atomic_max(job_.counts->best, bit_cast<std::uint32_t>(best_));
    const std::uint32_t first = atomic_add(job_.counts->candidates, count_);
    std::copy_n(found_, count_, job_.candidates + first);
  }

 private:
  static constexpr int lanes = Vector::lanes;
  static constexpr int line_size = tile_width + 48;
  using Products = float[3][line_size];

  /// Sums the products of row `y`'s Sobel gradients horizontally, over a block's width. The line
  /// buffers start one pixel to the left of the tile.
  void sum_across(int y, Products& sums) {
    const std::uint8_t* here = job_.frame.at(left_ - 1 - Block / 2, y);
    const int pitch = job_.frame.pitch;
    const int width = width_;
    for (int x = 0; x < width + 1 + Block + lanes; x += lanes) {
      const auto at = [&](int dx, int dy) { return Vector::load(here + x + dy * pitch + dx); };
      const Vector falling = at(1, 1) - at(-1, -1);
      const Vector rising = at(1, -1) - at(-1, 1);
      const Vector gradient_x = fma(at(1, 0) - at(-1, 0), Vector(2), falling + rising);
      const Vector gradient_y = fma(at(0, 1) - at(0, -1), Vector(2), falling - rising);
      (gradient_x * gradient_x).store(products_[0] + x);
      (gradient_x * gradient_y).store(products_[1] + x);
      (gradient_y * gradient_y).store(products_[2] + x);
    }
    for (int k = 0; k < 3; ++k) {
      for (int x = 0; x < width + 2; x += lanes) {
        Vector total = Vector::load(products_[k] + x);
        for (int dx = 1; dx < Block; ++dx) total = total + Vector::load(products_[k] + x + dx);
        total.store(sums[k] + x);
      }
    }
  }

  void score(int row) {
    const Products* rows[Block];
    for (int dy = 0; dy < Block; ++dy) rows[dy] = &sums_[(row + dy) % Block];
    float* scores = scores_[row % 3];
    for (int x = 0; x < width_ + 2; x += lanes) {
      const auto down = [&](int k) {
        Vector total = Vector::load((*rows[0])[k] + x);
        for (int dy = 1; dy < Block; ++dy) total = total + Vector::load((*rows[dy])[k] + x);
        return total;
      };
      shi_tomasi_score(down(0), down(1), down(2), Block).store(scores + x);
    }
  }

  void find_local_maxima(int row) {
    const float* above = scores_[row % 3];
    const float* here = scores_[(row + 1) % 3];
    const float* below = scores_[(row + 2) % 3];
    const int y = top_ + row;
    const std::uint8_t* mask =
        job_.mask == nullptr ? nullptr : job_.mask + Index{y} * job_.frame.width + left_;
    for (int x = 0; x < width_; x += lanes) {
      const auto greatest = [&](const float* line) {
        return maximum(maximum(Vector::load(line + x), Vector::load(line + x + 1)),
                       Vector::load(line + x + 2));
      };
      const Vector own = Vector::load(here + x + 1);
      const unsigned inside = (1U << std::min(lanes, width_ - x)) - 1;
      const unsigned strong = inside & ~where_less(own, Vector(job_.threshold(best_)));
      if (strong == 0) continue;
      const unsigned peaks = strong &
                             where_less(maximum(greatest(above), Vector::load(here + x)), own) &
                             ~where_less(own, maximum(greatest(below), Vector::load(here + x + 2)));
      for (unsigned left = peaks | (inside & where_less(Vector(best_), own)); left != 0;
           left &= left - 1) {
        const int at = x + lowest_bit(left);
        if (mask != nullptr && mask[at] == 0) continue;
        best_ = std::max(best_, here[at + 1]);
        if ((peaks >> (at - x) & 1) != 0 && !job_.exclusions.has(left_ + at, y))
          found_[count_++] = Candidate::of(here[at + 1], left_ + at, y);
      }
    }
  }

  const Selection& job_;
  int left_;
  int top_;
  int width_;
  int height_;
  float best_;
  std::uint32_t count_ = 0;
  alignas(64) Products products_{};
  alignas(64) Products sums_[Block];
  alignas(64) float scores_[3][line_size] = {};
  Candidate found_[tile_width * tile_height / 4];
};

void find_candidates(Context& context, const Selection& job) {
  const Index tiles_x = divide_up(job.frame.width - 2 * job.inset(), tile_width);
  const Index tiles_y = divide_up(job.frame.height - 2 * job.inset(), tile_height);
  parallel_for(context, tiles_x * tiles_y, 1, [&](Index begin, Index end) {
    with_floats([&]<class Vector>() {
      for (Index tile = begin; tile < end; ++tile) {
        const int left = job.inset() + static_cast<int>(tile % tiles_x) * tile_width;
        const int top = job.inset() + static_cast<int>(tile / tiles_x) * tile_height;
        if (job.block_size == 3) TileScorer<Vector, 3>(job, left, top).run();
        if (job.block_size == 5) TileScorer<Vector, 5>(job, left, top).run();
        if (job.block_size == 7) TileScorer<Vector, 7>(job, left, top).run();
      }
    });
  });
}

}  // namespace

void select(Cpu on, const Selection& job, const SelectionTables& /*tables*/) {
  if (job.wanted() == 0) return;
  find_candidates(on.context, job);
  const float threshold = job.threshold(bit_cast<float>(job.counts->best));
  Candidate* const heap = job.candidates;
  Candidate* end = std::remove_if(heap, heap + job.counts->candidates,
                                  [&](Candidate each) { return each.score() < threshold; });
  const auto is_worse = [](Candidate a, Candidate b) { return a.key < b.key; };
  std::make_heap(heap, end, is_worse);
  for (std::uint32_t& found = job.counts->found; found < job.wanted() && end != heap; --end) {
    const Candidate best = *heap;
    std::pop_heap(heap, end, is_worse);
    if (job.exclusions.has(best.x(), best.y())) continue;
    job.store(found++, best);
    for (int row = 0; row < job.exclusions.rows(); ++row)
      job.exclusions.add_row(best.position(), row);
  }
}

}  // namespace trilume::track
