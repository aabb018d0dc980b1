// A float32 product on tensor cores. Each operand is first split into three bfloat16 parts, which
// add up to it exactly, and laid out as the cores read it. Of the nine products of parts, the three
// that lie below float32's last bit are left out. The cores round toward zero, so they sum only 16
// terms at a time, and ordinary additions accumulate those sums. That remedy is from Ootomo and
// Yokota, "Recovering single precision accuracy from Tensor Cores while surpassing the FP32
// theoretical peak performance" (2022).

#include <cuda_bf16.h>

#include "trilume/core/buffer.h"
#include "trilume/core/error.h"

#include "core/cuda/check.cuh"
#include "core/math/bits.h"
#include "linalg/async_copy.cuh"
#include "linalg/product.h"

namespace trilume {
namespace {

constexpr int parts = 3;
/// A slab holds one panel's rows for one step's terms. It has a fragment of 16x16 for each part and
/// each 16 rows.
constexpr int panel_rows = 128;
constexpr int step_terms = 16;
constexpr int fragments = panel_rows / 16;
constexpr int part_size = fragments * 32;
constexpr int slab_size = parts * part_size;

constexpr int threads = 128;
constexpr int stages = 4;
constexpr int shared_bytes = stages * 2 * slab_size * sizeof(uint4);
/// Blocks are ordered in groups of this many panels of `a`, so that those that run at once share
/// their operands in the cache.
constexpr unsigned panels_together = 16;

/// Whether three bfloat16 parts can hold the value exactly.
__device__ bool can_split(float value) {
  return value == 0 || (fabsf(value) >= 0x1p-100f && fabsf(value) <= 0x1p126f);
}

/// Returns the nearest bfloat16 to each value, packed in one word, and leaves each with its
/// remainder.
__device__ unsigned take_parts(float& first, float& second) {
  const auto pair = bit_cast<unsigned>(__floats2bfloat162_rn(first, second));
  first -= __uint_as_float(pair << 16);
  second -= __uint_as_float(pair & 0xFFFF0000);
  return pair;
}

/// Splits an operand, with one block for each slab. A lane takes four terms of two rows. The order
/// of the terms does not matter to the cores, as long as both operands agree on it.
__global__ void __launch_bounds__(part_size)
    split_kernel(MatrixView rows, unsigned steps, bool is_left, uint4* slabs,
                 unsigned* needs_fallback) {
  const unsigned lane = threadIdx.x % 32;
  const Index row = Index{blockIdx.x / steps} * panel_rows + threadIdx.x / 32 * 16 + lane / 4;
  const Index term = Index{blockIdx.x % steps} * step_terms + lane % 4 * 4;
  float values[2][4];
  bool fits = true;
#pragma unroll
  for (int r = 0; r < 2; ++r) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const bool exists = row + 8 * r < rows.rows && term + k < rows.columns;
      values[r][k] = exists ? rows.at(row + 8 * r, term + k) : 0;
      fits &= can_split(values[r][k]);
    }
  }
  if (!fits) atomicOr(needs_fallback, 1);
#pragma unroll
  for (int part = 0; part < parts; ++part) {
    const uint4 p{take_parts(values[0][0], values[0][1]), take_parts(values[0][2], values[0][3]),
                  take_parts(values[1][0], values[1][1]), take_parts(values[1][2], values[1][3])};
    slabs[Index{blockIdx.x} * slab_size + part * part_size + threadIdx.x] =
        is_left ? uint4{p.x, p.z, p.y, p.w} : p;
  }
}

/// One tensor-core multiply-accumulate, of 16 rows of `a` by the first or the last 8 rows of `b`.
__device__ __forceinline__ void add_product(float4& sum, const uint4& a, const uint4& b, int half) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(half == 0 ? b.x : b.z),
        "r"(half == 0 ? b.y : b.w));
#endif
}

struct SplitPlan {
  const uint4* a;
  const uint4* b;
  MutableMatrixView out;
  unsigned steps;
  unsigned panels_down;
  unsigned panels_across;
  const unsigned* needs_fallback;
};

/// A warp's 64x64 patch of the result: four fragments of `a` by eight half fragments of `b`.
using Patch = float4[4][8];

__device__ __forceinline__ void add_step(const uint4* a_slab, const uint4* b_slab, Patch& sums) {
  uint4 b[parts][4];
#pragma unroll
  for (int k = 0; k < parts * 4; ++k) b[k / 4][k % 4] = b_slab[k / 4 * part_size + k % 4 * 32];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    uint4 a[parts];
#pragma unroll
    for (int part = 0; part < parts; ++part) a[part] = a_slab[part * part_size + i * 32];
    float4 step[8] = {};
    // The smallest products are added first, which loses the least to rounding.
#pragma unroll
    for (int order = parts - 1; order >= 0; --order) {
#pragma unroll
      for (int part = 0; part <= order; ++part) {
#pragma unroll
        for (int j = 0; j < 8; ++j) add_product(step[j], a[part], b[order - part][j / 2], j % 2);
      }
    }
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      float4& sum = sums[i][j];
      sum = {sum.x + step[j].x, sum.y + step[j].y, sum.z + step[j].z, sum.w + step[j].w};
    }
  }
}

__global__ void __launch_bounds__(threads, 2)
    split_product_kernel(const __grid_constant__ SplitPlan plan) {
  extern __shared__ uint4 ring[];
  if (*plan.needs_fallback != 0) return;
  const unsigned first_panel =
      blockIdx.x / (panels_together * plan.panels_across) * panels_together;
  const unsigned together = min(panels_together, plan.panels_down - first_panel);
  const unsigned within = blockIdx.x - first_panel * plan.panels_across;
  const Index down = first_panel + within % together;
  const Index across = within / together;

  const uint4* a_from = plan.a + down * plan.steps * slab_size + threadIdx.x;
  const uint4* b_from = plan.b + across * plan.steps * slab_size + threadIdx.x;
  const auto stage_of = [&](unsigned step) { return ring + step % stages * 2 * slab_size; };
  const auto start_step = [&](unsigned step) {
    uint4* to = stage_of(step) + threadIdx.x;
    if (step < plan.steps) {
#pragma unroll
      for (int k = 0; k < slab_size; k += threads) {
        start_copy<4>(reinterpret_cast<float*>(to + k), reinterpret_cast<const float*>(a_from + k),
                      true);
        start_copy<4>(reinterpret_cast<float*>(to + slab_size + k),
                      reinterpret_cast<const float*>(b_from + k), true);
      }
    }
    end_group_of_copies();
    a_from += slab_size;
    b_from += slab_size;
  };

  const unsigned lane = threadIdx.x % 32;
  const unsigned warp_down = threadIdx.x / 64;
  const unsigned warp_across = threadIdx.x / 32 % 2;
  for (unsigned step = 0; step < stages - 1; ++step) start_step(step);
  Patch sums = {};
#pragma unroll 1
  for (unsigned step = 0; step < plan.steps; ++step) {
    wait_for_copies<stages - 2>();
    start_step(step + stages - 1);
    const uint4* stage = stage_of(step) + lane;
    add_step(stage + warp_down * 4 * 32, stage + slab_size + warp_across * 4 * 32, sums);
  }

  const auto store = [&](Index y, Index x, float value) {
    if (y < plan.out.rows && x < plan.out.columns) plan.out.at(y, x) = value;
  };
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const Index y = down * panel_rows + warp_down * 64 + i * 16 + lane / 4;
      const Index x = across * panel_rows + warp_across * 64 + j * 8 + lane % 4 * 2;
      store(y, x, sums[i][j].x);
      store(y, x + 1, sums[i][j].y);
      store(y + 8, x, sums[i][j].z);
      store(y + 8, x + 1, sums[i][j].w);
    }
  }
}

template <class T>
BasicMatrixView<T> matrix_of(BasicMatrixView<T> batch, Index k) {
  batch.data += k * batch.matrix_stride;
  batch.count = 1;
  return batch;
}

/// Only Hopper takes this path. It has not been measured on other GPUs, and on many it would be
/// slower.
bool is_hopper(Cuda on) {
  int major = 0;
  check_cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor,
                                    on.context.device().index()),
             "starting a kernel");
  cudaFuncAttributes kernel{};
  check_cuda(cudaFuncGetAttributes(&kernel, split_product_kernel), "starting a kernel");
  return major == 9 && kernel.ptxVersion >= 80;
}

}  // namespace

bool multiply_split(Cuda on, const MatrixView& a, const MatrixView& b,
                    const MutableMatrixView& out) {
  const Index steps = divide_up(a.columns, step_terms);
  const Index down = divide_up(out.rows, panel_rows);
  const Index across = divide_up(out.columns, panel_rows);
  const Index slabs = (down + across) * steps;
  constexpr Index most_slabs = (Index{4} << 30) / (slab_size * sizeof(uint4));
  const bool pays = std::min({out.rows, out.columns, a.columns}) >= 1024 && down * across >= 200;
  if (!pays || slabs > most_slabs || !is_hopper(on)) return false;

  Buffer<uint4> split;
  Buffer<unsigned> needs_fallback;
  try {
    split = {on.context, slabs * slab_size};
    needs_fallback = {on.context, 1};
  } catch (const OutOfMemory&) {
    return false;
  }
  uint4* b_slabs = split.data() + down * steps * slab_size;
  check_cuda(cudaFuncSetAttribute(split_product_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  shared_bytes),
             "starting a kernel");
  for (Index k = 0; k < out.count; ++k) {
    const Product job{matrix_of(a, k), matrix_of(b, k),      matrix_of(out, k), 1,
                      a.columns,       needs_fallback.data()};
    const SplitPlan plan{split.data(),
                         b_slabs,
                         job.out,
                         static_cast<unsigned>(steps),
                         static_cast<unsigned>(down),
                         static_cast<unsigned>(across),
                         needs_fallback.data()};
    check_cuda(cudaMemsetAsync(needs_fallback.data(), 0, sizeof(unsigned), on.stream()),
               "clearing memory");
    launch(on, split_kernel, down * steps, part_size, job.a, plan.steps, true, split.data(),
           needs_fallback.data());
    launch(on, split_kernel, across * steps, part_size, job.b.transposed(), plan.steps, false,
           b_slabs, needs_fallback.data());
    split_product_kernel<<<plan.panels_down * plan.panels_across, threads, shared_bytes,
                           on.stream()>>>(plan);
    check_cuda(cudaGetLastError(), "starting a kernel");
    multiply(on, job);
  }
  return true;
}

}  // namespace trilume
