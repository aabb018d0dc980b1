#pragma once

// The CPU's SIMD sums over bonds, for many points at once. They round exactly as `BodyView`'s do. A
// kernel that starts with such a sum has the rest of its work in `finish(i, sum)`.
//
// Each of the structs below writes one `Value` for each point of a chunk.

#include "softbody/body_view.h"
#include "softbody/solver/sums.h"

namespace trilume::softbody {

/// Finds `BodyView::gradient`, and `BodyView::misfit` if it is wanted.
struct FitsOfChunk {
  using Value = Fit;
  const BodyView& body;
  Span<const Field> field;
  bool with_misfit;

  void operator()(Chunk chunk, Value* values) const;
};

/// Finds `bond_force`.
struct ForcesOfChunk {
  using Value = Vec3f;
  const BodyView& body;
  Motion motion;

  void operator()(Chunk chunk, Value* values) const;
};

/// Finds `bond_force_differential`.
struct ForceDifferentialsOfChunk {
  using Value = Vec3f;
  const BodyView& body;
  Motion motion;
  Span<const Field> direction;
  float dt;

  void operator()(Chunk chunk, Value* values) const;
};

/// Finds whether any of a point's bonds is `Overstretched`.
struct OverstretchOfChunk {
  using Value = bool;
  const BodyView& body;
  Span<const Field> u;
  float limit;

  void operator()(Chunk chunk, Value* values) const;
};

/// Runs `kernel` whole on a GPU. On the CPU, `gather` does its sum over bonds.
template <class Gather, class Kernel>
void for_each_gathered(Context& context, Index count, const Gather& gather, const Kernel& kernel) {
  if (context.device().is_cuda()) return for_each(context, count, kernel);
  for_each_chunk<Kernel>(context, count, [&gather, kernel](Chunk chunk) {
    typename Gather::Value values[Chunk::most];
    gather(chunk, values);
    for (Index i = chunk.begin; i < chunk.end; ++i) kernel.finish(i, values[i - chunk.begin]);
  });
}

/// Does the same for `sum_in_order`.
template <class Gather, class Terms>
ValueOf<Terms> sum_gathered(Context& context, Index count, const Gather& gather,
                            const Terms& terms) {
  if (context.device().is_cuda()) return reduce(context, count, terms);
  return sum_chunks<Terms>(context, count, [&](Chunk chunk) {
    typename Gather::Value values[Chunk::most];
    gather(chunk, values);
    ValueOf<Terms> sum{};
    for (Index i = chunk.begin; i < chunk.end; ++i)
      sum = combine<Terms>(sum, terms.finish(i, values[i - chunk.begin]));
    return sum;
  });
}

}  // namespace trilume::softbody
