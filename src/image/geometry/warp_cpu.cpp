// A warp on the CPU takes a run of a row through simple loops, which the compiler vectorises. It
// locates the pixels, fetches their neighbours one by one, and blends them. An inner pixel is one
// whose taps all lie inside the source.

#include <algorithm>
#include <cstring>

#include "core/cpu/floats.h"
#include "image/geometry/warp.h"
#include "image/rows.h"

namespace trilume {
namespace {

/// Tiles are small enough for their source to stay in the cache, whichever way it is turned.
constexpr int warp_run = 64;
constexpr int warp_tile_height = 32;

template <int Bytes>
using WordOf = std::conditional_t<Bytes <= 2, std::uint16_t,
                                  std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>;

template <class T, int Taps, int Channels>
class Run {
 public:
  Run(const Warp& job, Index image) : job_(job), source_(job.in.row<std::byte>(0, image)) {}

  void warp(int left, int y, T* pixels) {
    const int count = std::min(warp_run, job_.out.width - left);
    const int inner = locate(left, y);
    bool has_inner_done = false;
    if constexpr (Taps == 2) {
      has_inner_done = inner > 0 && job_.in.pitch * job_.in.height <= INT32_MAX;
      if (has_inner_done) blend(pixels, count);
      if (has_inner_done && inner == warp_run) return prefetch_next(pixels);
    }
    if (inner == 0 && is_far_outside())
      return static_cast<void>(std::fill_n(pixels, count * Channels, static_cast<T>(job_.outside)));
    for (int i = 0; i < count; ++i) {
      if (is_inner_[i] == 0 || !has_inner_done) sample(i, pixels + i * Channels);
    }
  }

 private:
  static constexpr int pixel_bytes = Channels * sizeof(T);
  /// A word that holds a pixel and the one to its right.
  using Pair = WordOf<2 * pixel_bytes>;
  /// How many further columns may be read along with such a pair.
  static constexpr int spare_columns = Taps == 2 && Channels == 3 ? 1 : 0;

  /// Finds the run's source coordinates, and returns how many of its pixels are inner.
  int locate(int left, int y) {
    const Warp job = job_;
    alignas(64) double projected[2][warp_run];
    for (int i = 0; i < warp_run; ++i) job.project(left + i, y, projected[0][i], projected[1][i]);
    alignas(64) std::uint32_t halves[2][2 * warp_run];
    std::memcpy(halves, projected, sizeof(halves));

    constexpr int lead = (Taps - 1) / 2;
    const auto pitch = static_cast<std::uint32_t>(job.in.pitch);
    const std::uint32_t inner_columns = std::max(job.in.width - Taps + 1 - spare_columns, 0);
    const std::uint32_t inner_rows = std::max(job.in.height - Taps + 1, 0);
    int inner = 0;
    for (int i = 0; i < warp_run; ++i) {
      const SourceCoordinate column = Warp::split(halves[0][2 * i], halves[0][2 * i + 1]);
      const SourceCoordinate row = Warp::split(halves[1][2 * i], halves[1][2 * i + 1]);
      columns_[i] = column.before;
      rows_[i] = row.before;
      across_[i] = column.fraction;
      down_[i] = row.fraction;
      const int is_inner = int{static_cast<std::uint32_t>(column.before - lead) < inner_columns} &
                           int{static_cast<std::uint32_t>(row.before - lead) < inner_rows};
      is_inner_[i] = is_inner;
      offsets_[i] = (row.before * pitch + static_cast<std::uint32_t>(column.before) * pixel_bytes) &
                    -is_inner;
      inner += is_inner;
    }
    return inner;
  }

  /// Whether the whole run lies beyond one edge, where the border is a constant.
  bool is_far_outside() const {
    const auto is_beyond = [](const std::int32_t* places, int size) {
      std::int32_t least = INT32_MAX;
      std::int32_t most = INT32_MIN;
      for (int i = 0; i < warp_run; ++i) {
        least = std::min(least, places[i]);
        most = std::max(most, places[i]);
      }
      return most < -Taps || least > size + Taps;
    };
    return (job_.border == Border::constant || job_.border == Border::ignore) &&
           (is_beyond(columns_, job_.in.width) || is_beyond(rows_, job_.in.height));
  }

  /// Prefetches for the run to the right, which is in the next tile.
  void prefetch_next(T* pixels) const {
    constexpr int lines = 1 + pixel_bytes;
    const Index step = Index{offsets_[warp_run - 1]} - offsets_[0];
    const Index end = job_.in.pitch * (job_.in.height - 1);
    for (int k = 0; k < lines; ++k) {
      __builtin_prefetch(
          source_ + std::clamp<Index>(offsets_[(warp_run - 1) * k / (lines - 1)] + step, 0, end));
      __builtin_prefetch(reinterpret_cast<std::byte*>(pixels) + warp_run * pixel_bytes + 64 * k, 1);
    }
  }

  void sample(int i, T* pixel) const {
    const SourceCoordinate column{columns_[i], across_[i]};
    const SourceCoordinate row{rows_[i], down_[i]};
    if (is_inner_[i] != 0) {
      T values[Channels];
      for (int c = 0; c < Channels; ++c)
        values[c] = job_.sample_inner<T, Taps>(source_, Channels, c, column, row);
      std::memcpy(pixel, values, pixel_bytes);
    } else if (job_.is_outside<Taps>(column, row)) {
      std::fill_n(pixel, Channels, static_cast<T>(job_.outside));
    } else {
      job_.sample_outer<T, Taps>(source_, column, row, pixel);
    }
  }

  /// Blends bilinearly, for wide pixels, which are short vectors themselves. Pixels that are not
  /// inner get garbage, which the caller overwrites.
  void blend(T* pixels, int count) const
    requires(pixel_bytes > 4)
  {
    constexpr int slots = Channels == 3 ? 4 : Channels;
    alignas(64) T corners[2][2][warp_run * slots];
    alignas(64) float fractions[2][warp_run * slots];
    const Index pitch = job_.in.pitch;
    for (int i = 0; i < warp_run; ++i) {
      for (int k = 0; k < 4; ++k) {
        std::memcpy(&corners[k / 2][k % 2][i * slots],
                    source_ + offsets_[i] + k / 2 * pitch + k % 2 * pixel_bytes, slots * sizeof(T));
      }
      std::fill_n(&fractions[0][i * slots], slots, across_[i]);
      std::fill_n(&fractions[1][i * slots], slots, down_[i]);
    }
    alignas(64) T results[warp_run * slots];
    for (int i = 0; i < warp_run * slots; ++i) {
      const float value =
          Warp::blend<2, T>({0, fractions[0][i]}, {0, fractions[1][i]},
                            [&](int x, int y) -> float { return corners[y][x][i]; });
      if constexpr (sizeof(T) == 4) {
        results[i] = value;
      } else {
        results[i] = static_cast<T>(to_bits(value));
      }
    }
    store<slots * sizeof(T)>(results, count, pixels);
  }

  /// Blends bilinearly, for pixels that fit in a word.
  void blend(T* pixels, int count) const
    requires(pixel_bytes <= 4)
  {
    using Pixel = std::conditional_t<pixel_bytes == 1, std::uint8_t, WordOf<pixel_bytes>>;
    // Narrow pairs of both rows share a word, which halves the stores.
    constexpr int per_word = pixel_bytes <= 2 ? 2 : 1;
    using Word = WordOf<per_word * sizeof(Pair)>;
    alignas(64) Word words[2 / per_word][warp_run];
    const std::byte* const lines[] = {source_, source_ + job_.in.pitch};
#pragma GCC unroll 8
    for (int i = 0; i < warp_run; ++i) {
      Pair pairs[2];
      for (int j = 0; j < 2; ++j) std::memcpy(&pairs[j], lines[j] + offsets_[i], sizeof(Pair));
      if constexpr (per_word == 2) {
        words[0][i] = pairs[0] | Word{pairs[1]} << 8 * sizeof(Pair);
      } else {
        for (int j = 0; j < 2; ++j) words[j][i] = pairs[j];
      }
    }
    alignas(64) Pixel results[warp_run];
    for (int i = 0; i < warp_run; ++i) {
      const auto corner = [&](int x, int y) {
        return static_cast<std::uint32_t>(words[y / per_word][i] >>
                                          8 * (y % per_word * sizeof(Pair) + x * pixel_bytes));
      };
      std::uint32_t result = 0;
#pragma GCC unroll 4
      for (int c = 0; c < Channels; ++c) {
        const int shift = 8 * sizeof(T) * c;
        result |= to_bits(Warp::blend<2, T>(
                      {0, across_[i]}, {0, down_[i]},
                      [&](int x, int y) { return from_bits(corner(x, y) >> shift); }))
                  << shift;
      }
      results[i] = static_cast<Pixel>(result);
    }
    store<sizeof(Pixel)>(results, count, pixels);
  }

  /// Copies the results out of their slots, which may be larger than the pixels.
  template <std::size_t SlotBytes>
  static void store(const void* slots, int count, T* pixels) {
    const auto* from = static_cast<const std::byte*>(slots);
    if constexpr (SlotBytes > pixel_bytes) {
#pragma GCC unroll 8
      for (int i = 0; i < count - 1; ++i)
        std::memcpy(pixels + Channels * i, from + SlotBytes * i, SlotBytes);
      std::memcpy(pixels + Channels * (count - 1), from + SlotBytes * (count - 1), pixel_bytes);
    } else if (count == warp_run) {
      std::memcpy(pixels, from, warp_run * SlotBytes);
    } else {
      std::memcpy(pixels, from, count * SlotBytes);
    }
  }

  static constexpr std::uint32_t value_mask = UINT32_MAX >> (32 - 8 * sizeof(T));

  static float from_bits(std::uint32_t bits) {
    return sizeof(T) == 4 ? bit_cast<float>(bits)
                          : static_cast<float>(static_cast<int>(bits & value_mask));
  }
  /// Rounds as `rounded_to` does. A bilinear blend lies too near its inputs' range to need
  /// clamping.
  static std::uint32_t to_bits(float value) {
    return bit_cast<std::uint32_t>(sizeof(T) == 4 ? value : value + 0x1p23f) & value_mask;
  }

  const Warp& job_;
  const std::byte* source_;
  alignas(64) std::int32_t columns_[warp_run]{};
  alignas(64) std::int32_t rows_[warp_run]{};
  alignas(64) float across_[warp_run]{};
  alignas(64) float down_[warp_run]{};
  alignas(64) std::int32_t is_inner_[warp_run]{};
  /// Each pixel's byte offset in the source, or 0 for a pixel that is not inner.
  alignas(64) std::uint32_t offsets_[warp_run]{};
};

template <class T, int Taps, int Channels>
void warp_rows(const Warp& job, Index image, int first, int last) {
  Run<T, Taps, Channels> run(job, image);
  for (int top = first; top < last; top += warp_tile_height) {
    for (int left = 0; left < job.out.width; left += warp_run) {
      for (int y = top; y < std::min(top + warp_tile_height, last); ++y)
        run.warp(left, y, job.out.row<T>(y, image) + left * Channels);
    }
  }
}

}  // namespace

void run_warp(Cpu on, const Warp& job) {
  job.with_type_and_taps([&]<class T, int Taps>() {
    with_channels(job.in.channels, [&]<int Channels>() {
      for_row_ranges(
          on.context, job.out, warp_tile_height, 30, [&](Index image, int first, int last) {
            with_floats([&]<class>() { warp_rows<T, Taps, Channels>(job, image, first, last); });
          });
    });
  });
}

}  // namespace trilume
