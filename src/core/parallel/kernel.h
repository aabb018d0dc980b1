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
// A reduction's body returns a value, of a type whose default is the identity. Boxes are merged and
// other values are added, unless the body has a `combine`. The operation must be exactly
// associative and commutative, so that the result never depends on the schedule:
//
//     struct Largest {
//       Span<const unsigned> values;
//       TRILUME_HD unsigned operator()(Index i) const { return values[i]; }
//       TRILUME_HD static unsigned combine(unsigned a, unsigned b) { return maximum(a, b); }
//     };
//     TRILUME_REDUCTION(Largest);
//
// Both macros stand in namespace `trilume`, where the body's name must be unique. A body may set
// `static constexpr int block_size` (GPU threads a block, 256 by default) and `grain` (the fewest
// items worth a CPU task, 4096 by default).

#include "trilume/core/vec.h"

#include "core/backend.h"
#include "core/math/bits.h"
#include "core/math/vec2.h"
#include "core/span.h"

namespace trilume {

template <class Body>
using ValueOf = std::invoke_result_t<const Body&, Index>;

template <class Body>
TRILUME_INLINE ValueOf<Body> combine(const ValueOf<Body>& a, const ValueOf<Body>& b) {
  if constexpr (requires { &Body::combine; }) {
    return Body::combine(a, b);
  } else if constexpr (requires { merged(a, b); }) {
    return merged(a, b);
  } else {
    return a + b;
  }
}

/// The base of reductions that look for the first item of some kind.
struct FindFirst {
  static constexpr Index grain = 1 << 16;
  static constexpr Index none = INT64_MAX;
  struct Value {
    Index item = none;
  };

  TRILUME_HD static Value combine(Value a, Value b) { return {minimum(a.item, b.item)}; }
};

/// The value of reductions that count the items of some kind, and find the first of them.
struct CountAndFirst {
  Index count = 0;
  Index first = INT64_MAX;

  TRILUME_HD CountAndFirst operator+(CountAndFirst other) const {
    return {count + other.count, minimum(first, other.first)};
  }
};

template <class Body>
void for_each(Cuda on, Index count, const Body& body);

template <class Body>
ValueOf<Body> reduce(Cuda on, Index count, const Body& body);

}  // namespace trilume

#ifdef __CUDACC__
#include "core/cuda/launch.cuh"
#define TRILUME_KERNEL(...) template void for_each(Cuda, Index, const __VA_ARGS__&)
#define TRILUME_REDUCTION(...) template ValueOf<__VA_ARGS__> reduce(Cuda, Index, const __VA_ARGS__&)
#else
#define TRILUME_KERNEL(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#define TRILUME_REDUCTION(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#endif
