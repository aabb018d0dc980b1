#pragma once

// The CPU's sums over bonds, for many points at once. They round as `BodyView`'s do. A kernel that
// starts with such a sum has the rest of its work in `finish(i, sum)`.

#include "softbody/body_view.h"
#include "softbody/solver/sums.h"

namespace trilume::softbody {

// Each of these writes one `Value` for each point of a run.

struct FitsOfRun {
  using Value = Fit;
  const BodyView& body;
  Span<const Field> field;
  bool with_misfit;

  void operator()(Run run, Value* values) const;
};

/// `bond_force`
struct ForcesOfRun {
  using Value = Vec3f;
  const BodyView& body;
  Motion motion;

  void operator()(Run run, Value* values) const;
};

/// `bond_force_change`
struct ForceChangesOfRun {
  using Value = Vec3f;
  const BodyView& body;
  Motion motion;
  Span<const Field> direction;
  float dt;

  void operator()(Run run, Value* values) const;
};

/// Whether any bond is `Overstretched`.
struct OverstretchOfRun {
  using Value = bool;
  const BodyView& body;
  Span<const Field> u;
  float limit;

  void operator()(Run run, Value* values) const;
};

template <class Gather, class Kernel>
void for_each_gathered(Context& context, Index count, const Gather& gather, const Kernel& kernel) {
  if (context.device().is_cuda()) return for_each(context, count, kernel);
  for_each_run<Kernel>(context, count, [&gather, kernel](Run run) {
    typename Gather::Value values[Run::most];
    gather(run, values);
    for (Index i = run.begin; i < run.end; ++i) kernel.finish(i, values[i - run.begin]);
  });
}

/// As `sum_in_order`.
template <class Gather, class Terms>
typename Terms::Value sum_gathered(Context& context, Index count, const Gather& gather,
                                   const Terms& terms) {
  if (context.device().is_cuda()) return reduce(context, count, terms);
  return sum_runs<Terms>(context, count, [&](Run run) {
    typename Gather::Value values[Run::most];
    gather(run, values);
    typename Terms::Value sum{};
    for (Index i = run.begin; i < run.end; ++i)
      sum = Terms::combine(sum, terms.finish(i, values[i - run.begin]));
    return sum;
  });
}

}  // namespace trilume::softbody
