// Filters on the GPU. A block computes a tile of 8 rows, and each of its threads four neighbouring
// values in each row. A separable filter sums down the columns in registers, straight from global
// memory, and then along the rows from shared memory, so it reads and writes the image once.

#include <vector>

#include "core/cuda/check.cuh"
#include "core/parallel/primitives.h"
#include "image/filter/correlation.h"

namespace trilume {
namespace {

constexpr int block_threads = 128;
constexpr int tile_rows = 8;
constexpr int tile_values = 4 * block_threads;
/// The padding is there because the last threads read a little past a row, and use none of it.
constexpr int tile_pitch = tile_values + 16;
/// A filter whose rows span more values than this is taken in several stretches.
constexpr int most_reach = tile_values / 2;
/// How many rows of a non-separable filter are summed from one filling of the tile.
constexpr int most_rows_at_once = tile_rows + 1;

struct Plan {
  Correlation job;
  /// The horizontal weights, in rows of `across_pitch`, where they run from `lead` to `end`. The
  /// lead lets every load start at a multiple of four values.
  const float* across;
  int across_pitch;
  int lead;
  int end;
  /// How many positions of such a row one filling of the tile serves.
  int stretch;
  /// The filter's height, and a separable filter's vertical weights.
  int height;
  const float* down;
  /// How far left of a tile's results its values start, and how many results it has.
  int left;
  int step;
  unsigned tiles_x;
  unsigned tiles_y;
  bool is_in_aligned;
  bool is_out_aligned;
};

struct Tile {
  __device__ explicit Tile(const Plan& plan)
      : x(static_cast<int>(blockIdx.x % plan.tiles_x * plan.step + 4 * threadIdx.x)),
        y(static_cast<int>(blockIdx.x / plan.tiles_x % plan.tiles_y * tile_rows)),
        image(blockIdx.x / plan.tiles_x / plan.tiles_y),
        has_results(4 * threadIdx.x < plan.step && x < plan.job.in.row_values()) {}

  /// The position of this thread's first result. x counts values, not pixels.
  int x;
  int y;
  Index image;
  bool has_results;
};

using Quads = float4[tile_rows];

__device__ __forceinline__ void add_product(float weight, float4 values, float4& sums) {
  sums = {fmaf(weight, values.x, sums.x), fmaf(weight, values.y, sums.y),
          fmaf(weight, values.z, sums.z), fmaf(weight, values.w, sums.w)};
}

__device__ __noinline__ int far_index(int i, int size, Border::Mode border) {
  return border_index(i, size, border);
}

/// Calls `work` on each pixel of a quad, which holds one pixel of four channels or two of two.
/// `work` takes the pixel's values, and their number as a type.
template <class Work>
__device__ __forceinline__ float4 with_pixels(float4 quad, int channels, const Work& work) {
  float v[] = {quad.x, quad.y, quad.z, quad.w};
  if (channels == 4) {
    work(v, std::integral_constant<int, 4>());
  } else {
    work(v, std::integral_constant<int, 2>());
    work(v + 2, std::integral_constant<int, 2>());
  }
  return {v[0], v[1], v[2], v[3]};
}

__device__ __forceinline__ float4 premultiplied(const Correlation& job, float4 quad) {
  if (!job.premultiplies) return quad;
  return with_pixels(quad, job.in.channels, [&](float* pixel, auto channels) {
    job.weighting.premultiply<decltype(channels)::value>(pixel);
  });
}

__device__ __forceinline__ float4 unpremultiplied(const Correlation& job, float4 quad) {
  if (!job.unpremultiplies) return quad;
  return with_pixels(quad, job.in.channels, [&](float* pixel, auto channels) {
    job.weighting.unpremultiply<decltype(channels)::value>(pixel);
  });
}

/// Loads a thread's four columns. All threads of a warp must call it together.
template <class In, bool WithAlpha>
class Columns {
 public:
  __device__ Columns(const Plan& plan, const Tile& tile, int shift)
      : job_(plan.job), top_(job_.in.row<std::byte>(0, tile.image)) {
    const int values = job_.in.row_values();
    const int channels = job_.in.channels;
    // Threads beyond what any result needs repeat their neighbour's loads.
    const int last = min(tile.x - 4 * static_cast<int>(threadIdx.x) + plan.step, values) - 1 +
                     (min(plan.end, plan.stretch) - 1) * channels;
    const int first = min(tile.x, last & ~3) + shift - plan.left;
    is_plain_ = __all_sync(whole_warp, plan.is_in_aligned && first >= 0 && first + 4 <= values);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      at_[k] = first + k;
      if (is_plain_ || (at_[k] >= 0 && at_[k] < values)) continue;
      const int channel = (at_[k] % channels + channels) % channels;
      const int pixel = far_index((at_[k] - channel) / channels, job_.in.width, job_.border);
      at_[k] = pixel < 0 ? -1 : pixel * channels + channel;
    }
  }

  /// Loads the first `count` of the 8 rows that start at `y`.
  __device__ __forceinline__ void load(int y, int count, float4* quads) const {
    if (is_plain_ && y >= 0 && y + tile_rows <= job_.in.height) {
      const std::byte* first = top_ + y * job_.in.pitch + Index{at_[0]} * sizeof(In);
      Vec4<In> raw[tile_rows] = {};
#pragma unroll
      for (int j = 0; j < tile_rows; ++j) {
        if (j < count) raw[j] = *reinterpret_cast<const Vec4<In>*>(first + j * job_.in.pitch);
      }
#pragma unroll
      for (int j = 0; j < tile_rows; ++j) {
        quads[j] = {float_from(raw[j].x), float_from(raw[j].y), float_from(raw[j].z),
                    float_from(raw[j].w)};
        if constexpr (WithAlpha) quads[j] = premultiplied(job_, quads[j]);
      }
      return;
    }
    const int own_row =
        far_index(y + static_cast<int>(threadIdx.x % tile_rows), job_.in.height, job_.border);
#pragma unroll
    for (int j = 0; j < tile_rows; ++j) {
      const int from = __shfl_sync(whole_warp, own_row, j);
      const In* row = reinterpret_cast<const In*>(top_ + from * job_.in.pitch);
      const auto value = [&](int k) {
        return j < count && (from | at_[k]) >= 0 ? float_from(row[at_[k]]) : job_.outside;
      };
      quads[j] = {value(0), value(1), value(2), value(3)};
      if constexpr (WithAlpha) {
        // The border's value stays as it is.
        const float4 weighted = premultiplied(job_, quads[j]);
        const auto inner = [&](int k, float own) {
          return (from | at_[k]) >= 0 ? own : job_.outside;
        };
        quads[j] = {inner(0, weighted.x), inner(1, weighted.y), inner(2, weighted.z),
                    inner(3, weighted.w)};
      }
    }
  }

 private:
  const Correlation& job_;
  const std::byte* top_;
  int at_[4];
  bool is_plain_;
};

__device__ __forceinline__ void put(const float4* quads, float* rows) {
#pragma unroll
  for (int j = 0; j < tile_rows; ++j)
    reinterpret_cast<float4*>(rows + j * tile_pitch)[threadIdx.x] = quads[j];
}

/// The horizontal pass over the weights from `begin` to `end`, where position 0 lies on the tile's
/// first value. A position with no weight is skipped, because zero times infinity would be NaN.
template <int Channels>
__device__ __forceinline__ void sum_across(const float* rows, const float* weights, int begin,
                                           int end, Quads& sums) {
  constexpr int quads = (3 * Channels + 3) / 4 + 1;
  const float* own = rows + 4 * threadIdx.x;
#pragma unroll 1
  for (int first = 0; first < end; first += 4, own += 4 * Channels) {
    const float4 four = __ldg(reinterpret_cast<const float4*>(weights + first));
    const float weight[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int j = 0; j < tile_rows; ++j) {
      alignas(16) float v[4 * quads];
#pragma unroll
      for (int n = 0; n < quads; ++n)
        reinterpret_cast<float4*>(v)[n] = reinterpret_cast<const float4*>(own + j * tile_pitch)[n];
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const float* at = v + k * Channels;
        if (first + k >= begin && first + k < end)
          add_product(weight[k], {at[0], at[1], at[2], at[3]}, sums[j]);
      }
    }
  }
}

__device__ __forceinline__ void sum_across(int channels, const float* rows, const float* weights,
                                           int begin, int end, Quads& sums) {
  if (channels == 1) return sum_across<1>(rows, weights, begin, end, sums);
  if (channels == 2) return sum_across<2>(rows, weights, begin, end, sums);
  if (channels == 3) return sum_across<3>(rows, weights, begin, end, sums);
  sum_across<4>(rows, weights, begin, end, sums);
}

/// The fast path for a small square filter on one channel, which loads each row of the tile once.
template <int Side>
__device__ __forceinline__ void sum_square(const float* rows, const float* weights, Quads& sums) {
  constexpr int lead = 4 - Side / 2;
  constexpr int pitch = (lead + Side + 3) / 4 * 4;
#pragma unroll
  for (int row = 0; row < tile_rows + Side - 1; ++row) {
    alignas(16) float v[12];
#pragma unroll
    for (int n = 0; n < 3; ++n)
      reinterpret_cast<float4*>(v)[n] =
          reinterpret_cast<const float4*>(rows + row * tile_pitch)[threadIdx.x + n];
#pragma unroll
    for (int i = 0; i < Side * Side; ++i) {
      const int j = row - i / Side;
      const float* at = v + lead + i % Side;
      if (j >= 0 && j < tile_rows)
        add_product(__ldg(weights + i / Side * pitch + lead + i % Side),
                    {at[0], at[1], at[2], at[3]}, sums[j]);
    }
  }
}

__device__ __noinline__ float edge_factor(const Correlation& job, int x, int y) {
  return job.edges.at(min(x / job.in.channels, job.in.width - 1), min(y, job.in.height - 1));
}

template <class Out>
__device__ __forceinline__ void store_as(const Plan& plan, const Tile& tile, const Quads& sums) {
  const MutableImageView& out = plan.job.out;
  const int room = out.row_values() - tile.x;
  const bool is_whole = plan.is_out_aligned && room >= 4;
  std::byte* first = out.row<std::byte>(tile.y, tile.image) + Index{tile.x} * sizeof(Out);
#pragma unroll
  for (int j = 0; j < tile_rows; ++j) {
    if (tile.y + j >= out.height) break;
    const Vec4<Out> quad{rounded_to<Out>(sums[j].x), rounded_to<Out>(sums[j].y),
                         rounded_to<Out>(sums[j].z), rounded_to<Out>(sums[j].w)};
    Out* row = reinterpret_cast<Out*>(first + j * out.pitch);
    if (is_whole) {
      *reinterpret_cast<Vec4<Out>*>(row) = quad;
      continue;
    }
    row[0] = quad.x;
    if (room > 1) row[1] = quad.y;
    if (room > 2) row[2] = quad.z;
    if (room > 3) row[3] = quad.w;
  }
}

template <bool WithAlpha>
__device__ __forceinline__ void store(const Plan& plan, const Tile& tile, Quads& sums) {
  if (plan.job.edges.values != nullptr) {
#pragma unroll
    for (int j = 0; j < tile_rows; ++j) {
      const auto factor = [&](int k) { return edge_factor(plan.job, tile.x + k, tile.y + j); };
      sums[j] = {sums[j].x * factor(0), sums[j].y * factor(1), sums[j].z * factor(2),
                 sums[j].w * factor(3)};
    }
  }
  if constexpr (WithAlpha) {
#pragma unroll
    for (float4& sum : sums) sum = unpremultiplied(plan.job, sum);
  }
  if (plan.job.out.type == ScalarType::float32) return store_as<float>(plan, tile, sums);
  if (plan.job.out.type == ScalarType::uint8) return store_as<std::uint8_t>(plan, tile, sums);
  store_as<std::uint16_t>(plan, tile, sums);
}

template <class In, bool WithAlpha>
__global__ void __launch_bounds__(block_threads, 4)
    separable_kernel(const __grid_constant__ Plan plan) {
  __shared__ alignas(16) float rows[tile_rows * tile_pitch];
  const Tile tile(plan);
  const Columns<In, WithAlpha> columns(plan, tile, 0);
  const int top = tile.y - plan.height / 2;
  float4 window[2 * tile_rows];
  Quads column_sums = {};
  columns.load(top, tile_rows, window);
#pragma unroll 1
  for (int first = 0; first < plan.height; first += tile_rows) {
    columns.load(top + first + tile_rows, plan.height - 1 - first, window + tile_rows);
#pragma unroll
    for (int k = 0; k < tile_rows; ++k) {
      if (first + k >= plan.height) break;
      const float weight = __ldg(plan.down + first + k);
#pragma unroll
      for (int j = 0; j < tile_rows; ++j) add_product(weight, window[k + j], column_sums[j]);
    }
#pragma unroll
    for (int j = 0; j < tile_rows; ++j) window[j] = window[tile_rows + j];
  }
  put(column_sums, rows);
  __syncthreads();
  if (!tile.has_results) return;
  Quads sums = {};
  sum_across(plan.job.in.channels, rows, plan.across, plan.lead, plan.end, sums);
  store<WithAlpha>(plan, tile, sums);
}

template <class In, bool WithAlpha>
__global__ void __launch_bounds__(block_threads, 4)
    nonseparable_kernel(const __grid_constant__ Plan plan) {
  __shared__ alignas(16) float rows[2 * tile_rows * tile_pitch];
  const Tile tile(plan);
  const int channels = plan.job.in.channels;
  if constexpr (WithAlpha) __builtin_assume(channels == 2 || channels == 4);
  // The sum must run row by row, to give the CPU's bits.
  const int rows_at_once = plan.end <= plan.stretch ? most_rows_at_once : 1;
  Quads sums = {};
  for (int row = 0; row < plan.height; row += rows_at_once) {
    const int top = tile.y + row - plan.height / 2;
    const int count = min(rows_at_once, plan.height - row);
    for (int first = 0; first < plan.end; first += plan.stretch) {
      const Columns<In, WithAlpha> columns(plan, tile, first * channels);
      float4 quads[2 * tile_rows];
      columns.load(top, tile_rows, quads);
      columns.load(top + tile_rows, count - 1, quads + tile_rows);
      __syncthreads();
      put(quads, rows);
      put(quads + tile_rows, rows + tile_rows * tile_pitch);
      __syncthreads();
      const int side = channels == 1 && plan.end - plan.lead == plan.height ? plan.height : 0;
      if (side == 3) sum_square<3>(rows, plan.across, sums);
      if (side == 5) sum_square<5>(rows, plan.across, sums);
      for (int k = 0; k < count && tile.has_results && side != 3 && side != 5; ++k) {
        sum_across(channels, rows + k * tile_pitch,
                   plan.across + Index{row + k} * plan.across_pitch + first, plan.lead - first,
                   min(plan.end - first, plan.stretch), sums);
      }
    }
  }
  if (tile.has_results) store<WithAlpha>(plan, tile, sums);
}

int rounded_up(Index count, int multiple) {
  return static_cast<int>(divide_up(count, multiple) * multiple);
}

int lead_of(const Filter& filter, int channels) {
  int lead = 0;
  while ((filter.width() / 2 + lead) * channels % 4 != 0) ++lead;
  return lead;
}

int stretch_for(int channels) { return most_reach / channels / 4 * 4; }

/// Launches the tiled kernel. A separable filter must fit in one stretch.
void run_tiles(Cuda on, const Correlation& job, const Filter& filter) {
  const int channels = job.in.channels;
  Plan plan{.job = job,
            .lead = lead_of(filter, channels),
            .stretch = stretch_for(channels),
            .height = filter.height(),
            .is_in_aligned = is_aligned(job.in, 4 * size_of(job.in.type)),
            .is_out_aligned = is_aligned(job.out, 4 * size_of(job.out.type))};
  plan.end = plan.lead + filter.width();
  plan.across_pitch = rounded_up(plan.end, 4);
  plan.left = (filter.width() / 2 + plan.lead) * channels;
  // All tiles have the same width, which is a whole number of memory sectors.
  const int widest = (tile_values - (std::min(plan.end, plan.stretch) - 1) * channels) / 8 * 8;
  plan.step = rounded_up(divide_up(job.in.row_values(), divide_up(job.in.row_values(), widest)), 8);
  plan.tiles_x = divide_up(job.in.row_values(), plan.step);
  plan.tiles_y = divide_up(job.in.height, tile_rows);

  std::vector<float> weights;
  for (auto row = filter.weights().begin(); row != filter.weights().end(); row += filter.width()) {
    weights.resize(weights.size() + plan.across_pitch);
    std::copy_n(row, filter.width(), weights.end() - plan.across_pitch + plan.lead);
  }
  weights.insert(weights.end(), filter.along_y().begin(), filter.along_y().end());
  const Buffer<float> uploaded = queue_upload(on.context, weights);
  plan.across = uploaded.data();
  plan.down = plan.across + plan.across_pitch;
  with_pixel_type(job.in.type, [&]<class In>(In) {
    const auto plain =
        filter.is_separable() ? separable_kernel<In, false> : nonseparable_kernel<In, false>;
    const auto with_alpha =
        filter.is_separable() ? separable_kernel<In, true> : nonseparable_kernel<In, true>;
    launch(on, job.premultiplies || job.unpremultiplies ? with_alpha : plain,
           job.in.count * plan.tiles_x * plan.tiles_y, block_threads, plan);
  });
}

/// Runs a wide separable filter down the columns into an image of floats, and then along its rows.
void run_in_two_passes(Cuda on, const Correlation& job, const Filter& filter) {
  const ImageView& in = job.in;
  const Index pitch = rounded_up(in.row_values(), 4);
  Buffer<float> sums(on.context, in.count * in.height * pitch);
  MutableImageView between(sums.data(), in.width, in.height, in.channels, in.device, 4 * pitch);
  between.count = in.count;
  const std::vector<float>& down = filter.along_y();
  run_tiles(on, {in, between, job.border, job.outside, {}, job.premultiplies, false, job.weighting},
            Filter::separable({1}, {down.begin(), down.end()}));
  run_tiles(on,
            {between, job.out, job.border, column_sum(filter, job.outside), job.edges, false,
             job.unpremultiplies, job.weighting},
            Filter::kernel(filter.width(), {filter.weights().begin(), filter.weights().end()}));
}

}  // namespace

void correlate(Cuda on, const Correlation& job, const Filter& filter) {
  const int channels = job.in.channels;
  const bool is_wide = lead_of(filter, channels) + filter.width() > stretch_for(channels);
  (filter.is_separable() && is_wide ? run_in_two_passes : run_tiles)(on, job, filter);
}

}  // namespace trilume
