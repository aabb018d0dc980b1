#pragma once

// Kernel bodies are written once, in a `*_kernels.h` header that includes this one. The build
// has nvcc compile every header of that name:
//
//     struct Scale {
//       Span<float> values;
//       float factor;
//       TRILUME_HD void operator()(Index i) const { values[i] *= factor; }
//     };
//     TRILUME_KERNEL(Scale);
//
// Plain C++ then runs them on either device through "core/parallel/parallel.h":
//
//     for_each(context, values.size(), Scale{values, 2.0f});
//
// A reduction has a `Value` type whose default is the identity, and an exactly associative and
// commutative `combine`, so that the result never depends on the schedule:
//
//     struct Largest {
//       using Value = std::uint32_t;
//       Span<const std::uint32_t> values;
//       TRILUME_HD Value operator()(Index i) const { return values[i]; }
//       TRILUME_HD static Value combine(Value a, Value b) { return maximum(a, b); }
//     };
//     TRILUME_REDUCTION(Largest);
//
// Both macros stand in namespace `trilume`, where the body's name must be unique. A body may set
// `static constexpr int block_size` (GPU threads a block, 256 by default) and `grain` (the fewest
// items worth a CPU task, 4096 by default).

#include "trilume/core/vec.h"

#include "core/backend.h"
#include "core/math/bits.h"
#include "core/span.h"

namespace trilume {

template <class Body>
void for_each(Cuda on, Index count, const Body& body);

template <class Body>
typename Body::Value reduce(Cuda on, Index count, const Body& body);

}  // namespace trilume

#ifdef __CUDACC__
#include "core/cuda/launch.cuh"
#define TRILUME_KERNEL(...) template void for_each(Cuda, Index, const __VA_ARGS__&)
#define TRILUME_REDUCTION(...) template __VA_ARGS__::Value reduce(Cuda, Index, const __VA_ARGS__&)
#else
#define TRILUME_KERNEL(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#define TRILUME_REDUCTION(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#endif
