// Twelve-byte vectors make narrow, overlapping memory accesses. Passing them through shared memory
// lets every global access be sixteen bytes wide.

#include <cstdint>

#include "core/cuda/check.cuh"
#include "mesh/transform_kernels.h"

namespace trilume {
namespace {

constexpr int block_size = 128;
constexpr int vectors_per_thread = 4;
constexpr int words_per_thread = 3;
constexpr int block_vectors = block_size * vectors_per_thread;

template <class Function>
__global__ void __launch_bounds__(block_size)
    map_packed_kernel(const __grid_constant__ Function function, const float4* input,
                      float4* output) {
  __shared__ float4 words[block_size * words_per_thread];
  const Index first = Index{blockIdx.x} * block_size * words_per_thread;
  const int thread = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int k = 0; k < words_per_thread; ++k) {
    words[k * block_size + thread] = input[first + k * block_size + thread];
  }
  __syncthreads();
  Vec3f* vectors = reinterpret_cast<Vec3f*>(words);
#pragma unroll
  for (int k = 0; k < vectors_per_thread; ++k) {
    vectors[k * block_size + thread] = function(vectors[k * block_size + thread]);
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < words_per_thread; ++k) {
    output[first + k * block_size + thread] = words[k * block_size + thread];
  }
}

bool is_aligned(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % sizeof(float4) == 0;
}

}  // namespace

template <class Function>
void map_packed(Cuda on, const MapVectors<Vec3f, Function>& body) {
  const Vec3f* input = body.input.data();
  Vec3f* output = body.output.data();
  const Index blocks =
      is_aligned(input) && is_aligned(output) ? body.input.size() / block_vectors : 0;
  launch(on, map_packed_kernel<Function>, blocks, block_size, body.function,
         reinterpret_cast<const float4*>(input), reinterpret_cast<float4*>(output));
  const Index done = blocks * block_vectors;
  const Index rest = body.input.size() - done;
  for_each(on, rest,
           MapVectors<Vec3f, Function>{body.function, {input + done, rest}, {output + done, rest}});
}

template void map_packed(Cuda, const MapVectors<Vec3f, Projective>&);
template void map_packed(Cuda, const MapVectors<Vec3f, AffinePoint>&);
template void map_packed(Cuda, const MapVectors<Vec3f, UnitNormal>&);

}  // namespace trilume
