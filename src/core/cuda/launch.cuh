#pragma once

// The GPU schedules of `for_each` and `reduce`. Include "core/parallel/kernel.h" to get them.

#include "trilume/core/buffer.h"
#include "trilume/core/vec.h"

#include "core/backend.h"
#include "core/cuda/check.cuh"
#include "core/math/bits.h"

namespace trilume {
namespace detail {

template <class Body>
inline constexpr int block_size_of = 256;
template <class Body>
  requires requires { Body::block_size; }
inline constexpr int block_size_of<Body> = Body::block_size;

template <class Body>
__global__ void __launch_bounds__(block_size_of<Body>)
    for_each_kernel(Index count, const __grid_constant__ Body body) {
  const Index i = thread_index();
  if (i < count) body(i);
}

constexpr int reduce_block_size = 256;

template <class Body>
__global__ void __launch_bounds__(reduce_block_size)
    reduce_kernel(Index count, const __grid_constant__ Body body, ValueOf<Body>* results) {
  using Value = ValueOf<Body>;
  // The storage is raw bytes, because shared variables cannot have constructors.
  __shared__ alignas(Value) unsigned char storage[reduce_block_size * sizeof(Value)];
  Value* values = reinterpret_cast<Value*>(storage);

  Value value{};
  for (Index i = thread_index(); i < count; i += Index{gridDim.x} * reduce_block_size) {
    value = combine<Body>(value, body(i));
  }
  values[threadIdx.x] = value;
  for (unsigned half = reduce_block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      values[threadIdx.x] = combine<Body>(values[threadIdx.x], values[threadIdx.x + half]);
    }
  }
  if (threadIdx.x == 0) results[blockIdx.x] = values[0];
}

}  // namespace detail

template <class Body>
void for_each(Cuda on, Index count, const Body& body) {
  constexpr int block_size = detail::block_size_of<Body>;
  launch(on, detail::for_each_kernel<Body>, divide_up(count, block_size), block_size, count, body);
}

template <class Body>
ValueOf<Body> reduce(Cuda on, Index count, const Body& body) {
  using Value = ValueOf<Body>;
  const Index blocks =
      minimum(divide_up(count, detail::reduce_block_size), Index{8} * on.multiprocessors());
  Buffer<Value> results(on.context, blocks);
  launch(on, detail::reduce_kernel<Body>, blocks, detail::reduce_block_size, count, body,
         results.data());
  Value total{};
  for (const Value& result : to_host(on.context, results)) total = combine<Body>(total, result);
  return total;
}

}  // namespace trilume
