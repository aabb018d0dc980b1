#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "core/cpu/features.h"
#include "core/cpu/floats.h"
#include "core/parallel/parallel.h"
#include "image/geometry/interpolation.h"
#include "image/geometry/resample_kernels.h"
#include "image/rows.h"

namespace trilume {
namespace {

/// This many rows go through the horizontal pass together, so that each tap is loaded once for all
/// of them.
constexpr int band_rows = 4;

/// The taps along x for each value of a row, in blocks as wide as a vector.
struct ValueTaps {
  struct Block {
    /// The offset in the line from which the block's indices count.
    int first;
    /// How many vectors' worth of values those indices span.
    int vectors;
  };

  ValueTaps(Context& context, const AxisTaps& axis, int channels, int lanes) {
    const int values = axis.to * channels;
    const Index vectors = divide_up(values, lanes);
    blocks = {context, vectors * axis.count};
    indices = {context, blocks.size() * lanes};
    weights = {context, blocks.size() * lanes};
    parallel_for(context, vectors, 16, [&](Index begin, Index end) {
      for (Index block = begin * axis.count; block < end * axis.count; ++block) {
        const int start = std::min(static_cast<int>(block / axis.count) * lanes, values - lanes);
        fill(block, axis, static_cast<int>(block % axis.count), start, channels, lanes);
      }
    });
  }

  void fill(Index block, const AxisTaps& axis, int k, int start, int channels, int lanes) {
    const std::span<std::int32_t> own(indices.data() + block * lanes, lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      const Tap tap = axis.at((start + lane) / channels, k);
      own[lane] = tap.pixel * channels + (start + lane) % channels;
      weights.data()[block * lanes + lane] = tap.weight;
    }
    const auto [least, most] = std::ranges::minmax(own);
    blocks.data()[block] = {least, (most - least) / lanes + 1};
    for (std::int32_t& index : own) index -= least;
  }

  Buffer<Block> blocks;
  Buffer<std::int32_t> indices;
  Buffer<float> weights;
};

/// The vertical pass. `row_of(k, tap)` gives the row of the input for tap number k.
template <class Widest, class RowOf>
void sum_down(const Resampling& job, int y, RowOf row_of, float* line) {
  const AxisTaps down = job.y;
  for_each_block<Widest, 4>(job.in.row_values(), [=]<class Vector, int Count>(int x) {
    Vector sums[Count];
    for (Vector& each : sums) each = 0.0f;
    for (int k = 0; k < down.count; ++k) {
      const Tap tap = down.at(y, k);
      const auto* from = row_of(k, tap) + x;
      for (int n = 0; n < Count; ++n)
        sums[n] = fma(Vector(tap.weight), Vector::load(from + n * Vector::lanes), sums[n]);
    }
    for (int n = 0; n < Count; ++n) sums[n].store(line + x + n * Vector::lanes);
  });
}

/// The horizontal pass over a band of lines, which lie `pitch` floats apart.
template <class Widest, class T>
void sum_across(const Resampling& job, const ValueTaps& across, const float* lines, Index pitch,
                const std::array<T*, band_rows> results) {
  const ValueTaps::Block* block = across.blocks.data();
  const std::int32_t* indices = across.indices.data();
  const float* weights = across.weights.data();
  const int taps = job.x.count;
  for_each_block<Widest, 1>(job.out.row_values(), [&]<class Vector, int Count>(int x) {
    Vector totals[band_rows];
    for (Vector& total : totals) total = 0.0f;
    for (int k = 0; k < taps; ++k, ++block, indices += Vector::lanes, weights += Vector::lanes) {
      const auto add = [&](const auto& gather) {
        for (int j = 0; j < band_rows; ++j)
          totals[j] =
              fma(Vector::load(weights), gather(lines + j * pitch + block->first), totals[j]);
      };
      if (block->vectors <= 2) {
        add([&](const float* at) { return Vector::template gather_near<2>(at, indices); });
      } else if (block->vectors == 3) {
        add([&](const float* at) { return Vector::template gather_near<3>(at, indices); });
      } else {
        add([&](const float* at) { return Vector::gather(at, indices); });
      }
    }
    // A short band's spare lines go first, so that its last row is written over them.
    for (int j = band_rows - 1; j >= 0; --j) totals[j].store(results[j] + x);
  });
}

AxisTaps taps_for(int from, int to, Interpolation interpolation) {
  if (interpolation == Interpolation::area && to < from)
    return {from, to, static_cast<int>(divide_up(from + to - std::gcd(from, to), to)),
            interpolation};
  if (interpolation == Interpolation::nearest || from == to)
    return {from, to, 1, Interpolation::nearest};
  if (interpolation == Interpolation::cubic) return {from, to, 4, interpolation};
  return {from, to, 2, Interpolation::linear};
}

void run(Context& context, Resampling job, bool is_weighted) {
  Buffer<Tap> taps(context, job.x.size() + job.y.size());
  job.x.taps = taps.data();
  job.y.taps = taps.data() + job.x.size();
  for_each(context, taps.size(), MakeTaps{job.x, job.y});
  dispatch(context,
           [&](auto on) { is_weighted ? resample_with_alpha(on, job) : resample(on, job); });
}

Resampling halving(const ImageView& in, const MutableImageView& out) {
  return {in, out, {in.width, out.width, 5}, {in.height, out.height, 5}};
}

void halve_any(Cpu on, const ImageView& in, const MutableImageView& out) {
  run(on.context, halving(in, out), false);
}

/// Calls `work(image, first, last, across, lines, pitch)` on the CPU's threads for ranges of the
/// output's rows, each with a band of line buffers that lie `pitch` floats apart.
template <class Work>
void for_bands(Context& context, const Resampling& job, const Work& work) {
  const ValueTaps across(context, job.x, job.in.channels,
                         job.out.row_values() < float_lanes() ? 1 : float_lanes());
  const Index cost = job.x.count + divide_up(Index{job.y.count} * job.x.from, job.x.to);
  for_row_ranges(context, job.out, band_rows, cost, [&](Index image, int first, int last) {
    const Index pitch = 16 * (divide_up(job.in.row_values(), 16) | 1);
    Buffer<float> lines(context, band_rows * pitch + 3 * float_lanes());
    std::fill_n(lines.data(), lines.size(), 0.0f);
    work(image, first, last, across, lines.data(), pitch);
  });
}

constexpr int run_length = 1024;

void halve_run(const std::uint8_t* const* rows, int width, int first, int count,
               std::uint8_t* __restrict out) {
  const std::uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
  const auto down = [=](int x) -> std::uint16_t {
    return a[x] + e[x] + 4 * (b[x] + d[x]) + 6 * c[x];
  };
  std::uint16_t sums[2 * run_length + 4];
  const int left = 2 * first - 2;
  const int begin = std::max(0, -left);
  const int end = std::min(2 * count + 3, width - left);
  for (int i = begin; i < end; ++i) sums[i] = down(left + i);
  for (int i = 0; i < begin; ++i) sums[i] = down(reflected(left + i, width));
  for (int i = end; i < 2 * count + 4; ++i) sums[i] = down(reflected(left + i, width));
  for (Index x = 0; x < count; ++x) {
    const std::uint16_t* at = sums + 2 * x;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the loops set every sum.
    out[x] = byte_from_sum<std::uint16_t>(at[0] + at[4] + 4 * (at[1] + at[3]) + 6 * at[2]);
  }
}

}  // namespace

void resample(Cpu on, const Resampling& job) {
  with_pixel_type(job.in.type, [&]<class T>(T) {
    for_bands(
        on.context, job,
        [&](Index image, int first, int last, const ValueTaps& across, float* lines, Index pitch) {
          with_floats([&]<class Widest>() {
            const auto row_of = [in = job.in, image](int /*k*/, Tap tap) {
              return in.row<T>(tap.pixel, image);
            };
            for (int y = first; y < last; y += band_rows) {
              std::array<T*, band_rows> results{};
              for (int j = 0; j < band_rows; ++j) {
                results[j] = job.out.row<T>(std::min(y + j, last - 1), image);
                if (y + j < last) sum_down<Widest>(job, y + j, row_of, lines + j * pitch);
              }
              sum_across<Widest>(job, across, lines, pitch, results);
            }
          });
        });
  });
}

void resample_with_alpha(Cpu on, const Resampling& job) {
  for_bands(
      on.context, job,
      [&](Index image, int first, int last, const ValueTaps& across, float* lines, Index pitch) {
        PremultipliedRows source(on.context, job.in, image, job.y.count, {});
        std::vector<const float*> rows(job.y.count);
        const auto row_of = [all = rows.data()](int k, Tap /*tap*/) { return all[k]; };
        Buffer<float> sums(on.context, Index{band_rows} * job.out.row_values());
        std::array<float*, band_rows> results{};
        for (int j = 0; j < band_rows; ++j)
          results[j] = sums.data() + Index{j} * job.out.row_values();
        with_floats([&]<class Widest>() {
          for (int y = first; y < last; y += band_rows) {
            const int count = std::min(band_rows, last - y);
            for (int j = 0; j < count; ++j) {
              for (int k = 0; k < job.y.count; ++k)
                rows[k] = source.at(job.y.at(y + j, k).pixel, job.y.at(y + j, k).pixel);
              sum_down<Widest>(job, y + j, row_of, lines + j * pitch);
            }
            sum_across<Widest>(job, across, lines, pitch, results);
            for (int j = 0; j < count; ++j)
              store_unpremultiplied(results[j], {}, job.out, y + j, image);
          }
        });
      });
}

void resize(Context& context, const ImageView& in, const MutableImageView& out,
            Interpolation interpolation) {
  require_images(context, "resize", in, out, {out.width, out.height, in.channels});
  const AxisTaps x = taps_for(in.width, out.width, interpolation);
  const AxisTaps y = taps_for(in.height, out.height, interpolation);
  run(context, {in, out, x, y}, (x.count > 1 || y.count > 1) && needs_weighting(context, in));
}

void halve(Context& context, const ImageView& in, const MutableImageView& out) {
  require_images(context, "halve", in, out, {(in.width + 1) / 2, (in.height + 1) / 2, in.channels});
  if (needs_weighting(context, in)) return run(context, halving(in, out), true);
  const bool is_of_bytes = in.type == ScalarType::uint8 && in.channels == 1;
  dispatch(context,
           [&](auto on) { is_of_bytes ? halve_bytes(on, in, out) : halve_any(on, in, out); });
}

void halve_bytes(Cpu on, const ImageView& in, const MutableImageView& out) {
  for_row_ranges(on.context, out, 1, 4, [&](Index image, int first, int last) {
    with_best_instructions([&] {
      for (int y = first; y < last; ++y) {
        const std::uint8_t* rows[5];
        for (int k = 0; k < 5; ++k)
          rows[k] = in.row<std::uint8_t>(reflected(2 * y + k - 2, in.height), image);
        for (int x = 0; x < out.width; x += run_length)
          halve_run(rows, in.width, x, std::min(run_length, out.width - x),
                    out.row<std::uint8_t>(y, image) + x);
      }
    });
  });
}

}  // namespace trilume
