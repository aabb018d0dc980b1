// The product on the GPU. A block computes one tile of the result, and each thread a patch of that
// tile in registers. The operands stream through a multi-stage pipeline in shared memory, by
// asynchronous copies where the GPU has them.

#include "core/cuda/check.cuh"
#include "core/math/bits.h"
#include "linalg/async_copy.cuh"
#include "linalg/product.h"

namespace trilume {
namespace {

/// The shape of a block's tile. A warp's lanes lie 8 down and 4 across, and each holds its patch in
/// pieces of 4x4.
template <int PatchRows, int PatchColumns, int WarpsDown, int WarpsAcross, int Resident,
          int Terms = 8, int Stages = 3>
struct Tiling {
  static constexpr int patch_rows = PatchRows;
  static constexpr int patch_columns = PatchColumns;
  static constexpr int warps_across = WarpsAcross;
  static constexpr int rows = 8 * PatchRows * WarpsDown;
  static constexpr int columns = 4 * PatchColumns * WarpsAcross;
  static constexpr int threads = 32 * WarpsDown * WarpsAcross;
  static constexpr int resident_blocks = Resident;
  /// The number of terms in one stage of the pipeline.
  static constexpr int terms = Terms;
  static constexpr int stages = Stages;
};
using LargeTiles = Tiling<8, 16, 2, 4, 1>;
using SmallTiles = Tiling<4, 8, 2, 2, 4>;

/// Copies `Side` rows of an operand, whose columns are the terms, to shared memory term by term.
/// `Vectorized` copies four rows at once, which must be neighbours in memory. Rows beyond the last
/// repeat the last.
template <class Tiles, int Side, bool Vectorized>
class TileLoader {
 public:
  /// The padding puts the terms of one row in different banks.
  static constexpr int pitch = Side + 4;
  static constexpr int stage_size = Tiles::terms * pitch;

  __device__ TileLoader(const MatrixView& all, Index matrix, Index first_row, Index first_term)
      : stride_(Tiles::terms * all.column_stride) {
#pragma unroll
    for (int k = 0; k < copies; ++k)
      from_[k] = &all.at(min(first_row + row(k), all.rows - width), first_term + term(k), matrix);
  }

  __device__ __forceinline__ void start_stage(float* stage, int terms_left) {
#pragma unroll
    for (int k = 0; k < copies; ++k) {
      start_copy<width>(stage + term(k) * pitch + row(k), from_[k], term(k) < terms_left);
      from_[k] += stride_;
    }
  }

 private:
  static constexpr int width = Vectorized ? 4 : 1;
  static constexpr int copies = Side * Tiles::terms / (width * Tiles::threads);
  static constexpr int neighbours = Vectorized ? Side / 4 : Tiles::terms;

  __device__ static int near() { return static_cast<int>(threadIdx.x % neighbours); }
  __device__ static int far(int k) {
    return static_cast<int>(threadIdx.x / neighbours) + k * (Tiles::threads / neighbours);
  }
  __device__ static int row(int k) { return Vectorized ? 4 * near() : far(k); }
  __device__ static int term(int k) { return Vectorized ? far(k) : near(); }

  const float* from_[copies];
  Index stride_;
};

/// A thread's values of one term, in groups of four that lie `Spacing` apart.
template <int Count, int Spacing>
struct alignas(16) Fragment {
  float values[Count];

  __device__ __forceinline__ void load(const float* first) {
#pragma unroll
    for (int k = 0; k < Count / 4; ++k)
      reinterpret_cast<float4*>(values)[k] = *reinterpret_cast<const float4*>(first + k * Spacing);
  }
  __device__ static constexpr int offset(int k) { return k / 4 * Spacing + k % 4; }
};

struct Plan {
  /// The job, in which `b` has been transposed.
  Product job;
  unsigned tiles_x;
  unsigned tiles_y;
  bool vectorizes_stores;
};

template <class Tiles, bool AVectorized, bool BVectorized>
__global__ void __launch_bounds__(Tiles::threads, Tiles::resident_blocks)
    product_kernel(const __grid_constant__ Plan plan) {
  using ALoader = TileLoader<Tiles, Tiles::rows, AVectorized>;
  using BLoader = TileLoader<Tiles, Tiles::columns, BVectorized>;
  using AFragment = Fragment<Tiles::patch_rows, 32>;
  using BFragment = Fragment<Tiles::patch_columns, 16>;
  constexpr int stage_size = ALoader::stage_size + BLoader::stage_size;
  __shared__ alignas(16) float ring[Tiles::stages * stage_size];

  const Product& job = plan.job;
  if (job.is_needed != nullptr && *job.is_needed == 0) return;
  const Index left = Index{blockIdx.x % plan.tiles_x} * Tiles::columns;
  const Index top = Index{blockIdx.x / plan.tiles_x % plan.tiles_y} * Tiles::rows;
  const unsigned part = blockIdx.x / plan.tiles_x / plan.tiles_y;
  const Index first_term = part % static_cast<unsigned>(job.slices) * job.slice_length;
  const int terms = static_cast<int>(min(job.slice_length, job.a.columns - first_term));
  ALoader a_loader(job.a, part / static_cast<unsigned>(job.slices), top, first_term);
  BLoader b_loader(job.b, part / static_cast<unsigned>(job.slices), left, first_term);
  int terms_to_copy = terms;
  int written = 0;
  const auto next = [](int stage) {
    return stage == (Tiles::stages - 1) * stage_size ? 0 : stage + stage_size;
  };
  const auto start_stage = [&] {
    a_loader.start_stage(ring + written, terms_to_copy);
    b_loader.start_stage(ring + written + ALoader::stage_size, terms_to_copy);
    end_group_of_copies();
    terms_to_copy -= Tiles::terms;
    written = next(written);
  };

  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int row =
      warp / Tiles::warps_across * 8 * Tiles::patch_rows + 4 * (lane / 8 * 2 + lane % 2);
  const int column = warp % Tiles::warps_across * 4 * Tiles::patch_columns + 4 * (lane / 2 % 4);
  AFragment a[2];
  BFragment b[2];
  int read = 0;
  const auto load_term = [&](int k) {
    a[k % 2].load(ring + read + k * ALoader::pitch + row);
    b[k % 2].load(ring + read + ALoader::stage_size + k * BLoader::pitch + column);
  };

#pragma unroll
  for (int stage = 1; stage < Tiles::stages; ++stage) start_stage();
  wait_for_copies<Tiles::stages - 2>();
  load_term(0);
  float sums[Tiles::patch_rows][Tiles::patch_columns] = {};
#pragma unroll 1
  for (int done = 0; done < terms; done += Tiles::terms) {
#pragma unroll
    for (int k = 0; k < Tiles::terms; ++k) {
      if (k == Tiles::terms - 1) {
        wait_for_copies<Tiles::stages - 2>();
        read = next(read);
      }
      load_term((k + 1) % Tiles::terms);
      if (k == 0) start_stage();
#pragma unroll
      for (int i = 0; i < Tiles::patch_rows; ++i) {
#pragma unroll
        for (int n = 0; n < Tiles::patch_columns; ++n) {
          // The order is serpentine, so that each product shares an operand with the one before it.
          const int j = i % 2 == 0 ? n : Tiles::patch_columns - 1 - n;
          sums[i][j] = fmaf(a[k % 2].values[i], b[k % 2].values[j], sums[i][j]);
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < Tiles::patch_rows; ++i) {
    const Index y = top + row + AFragment::offset(i);
#pragma unroll
    for (int j = 0; j < Tiles::patch_columns; j += 4) {
      const Index x = left + column + BFragment::offset(j);
      if (y >= job.out.rows || x >= job.out.columns) continue;
      float* to = &job.out.at(y, x, part);
      if (plan.vectorizes_stores) {
        *reinterpret_cast<float4*>(to) = {sums[i][j], sums[i][j + 1], sums[i][j + 2],
                                          sums[i][j + 3]};
        continue;
      }
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        if (x + n < job.out.columns) to[n * job.out.column_stride] = sums[i][j + n];
      }
    }
  }
}

bool can_vectorize(const MatrixView& m) {
  return m.row_stride == 1 && m.rows % 4 == 0 && m.column_stride % 4 == 0 &&
         m.matrix_stride % 4 == 0 && reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
}

template <class Tiles>
Index tile_count(const MutableMatrixView& out) {
  return out.count * divide_up(out.rows, Tiles::rows) * divide_up(out.columns, Tiles::columns);
}

template <class Tiles>
void multiply_with(Cuda on, const Product& job) {
  Plan plan{job, static_cast<unsigned>(divide_up(job.out.columns, Tiles::columns)),
            static_cast<unsigned>(divide_up(job.out.rows, Tiles::rows)),
            can_vectorize(job.out.transposed())};
  plan.job.b = job.b.transposed();
  const bool is_b_vectorized = can_vectorize(plan.job.b);
  const auto kernel = can_vectorize(job.a)
                          ? (is_b_vectorized ? product_kernel<Tiles, true, true>
                                             : product_kernel<Tiles, true, false>)
                          : (is_b_vectorized ? product_kernel<Tiles, false, true>
                                             : product_kernel<Tiles, false, false>);
  launch(on, kernel, tile_count<Tiles>(job.out), Tiles::threads, plan);
}

}  // namespace

void multiply(Cuda on, const Product& job) {
  // Large tiles are faster for each element, but waste more at the edges and in the last wave.
  const auto cost = [&]<class Tiles>(Tiles) {
    return divide_up(tile_count<Tiles>(job.out), on.multiprocessors()) * Tiles::rows *
           Tiles::columns;
  };
  3 * cost(LargeTiles{}) <= 4 * cost(SmallTiles{}) ? multiply_with<LargeTiles>(on, job)
                                                   : multiply_with<SmallTiles>(on, job);
}

}  // namespace trilume
