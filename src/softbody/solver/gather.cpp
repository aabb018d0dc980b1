#include "softbody/solver/gather.h"

#include "softbody/solver/bond_force.h"
#include "softbody/solver/lanes.h"

namespace trilume::softbody {
namespace {

/// Calls `work(lanes, first, count)` for each group of points that fills one SIMD vector.
template <class Work>
void for_each_group(const BodyView& body, Chunk chunk, const Work& work) {
  const auto at_width = [&]<class F>() {
    for (Index first = chunk.begin; first < chunk.end; first += F::lanes)
      work(Lanes<F>(body, first, chunk.end), first, minimum<Index>(F::lanes, chunk.end - first));
  };
#if TRILUME_HAS_AVX2_PATH
  if (float_lanes() >= 8)
    return trilume::detail::run_with_avx2([&] { at_width.template operator()<Floats<8>>(); });
#endif
  at_width.template operator()<Floats<1>>();
}

template <class F>
Triple<F> zeros() {
  return {F(0), F(0), F(0)};
}

template <class F>
void find_misfits(const Lanes<F>& lanes, Span<const Field> field, Fit* fits, Index count) {
  using L = Lanes<F>;
  Columns<F> rows[3]{};
  for (Index lane = 0; lane < count; ++lane) {
    rows[0].set(lane, fits[lane].gradient.x);
    rows[1].set(lane, fits[lane].gradient.y);
    rows[2].set(lane, fits[lane].gradient.z);
  }
  const Triple<F> own = lanes.own(field).value;
  F sum = 0;
  lanes.visit_bonds([&](const auto& others, const Triple<F>& rest, const F& weight) {
    const Triple<F> error =
        L::read(field, others).value - own -
        Triple<F>{L::fused_dot(rows[0].load(), rest), L::fused_dot(rows[1].load(), rest),
                  L::fused_dot(rows[2].load(), rest)};
    sum = fma(weight, L::fused_dot(error, error), sum);
  });
  float sums[F::lanes];
  sum.store(sums);
  for (Index lane = 0; lane < count; ++lane) fits[lane].misfit = sums[lane];
}

/// Sums `BodyView::stress_force` over `field`, and lets `along` add each damper when `is_damped`.
/// Returns a bit for each lane that has a spring, whose sum is of no use.
template <bool is_damped, class F, class Along>
unsigned sum_stress_forces(const Lanes<F>& lanes, const BodyView& body, Span<const Field> field,
                           const Along& along, Vec3f* sums, Index count) {
  using L = Lanes<F>;
  const Triple<F> own = lanes.own(field).value;
  const Rows<F> own_x = lanes.own(body.stress_x);
  const Rows<F> own_y = lanes.own(body.stress_y);
  const Rows<F> own_z = lanes.own(body.stress_z);
  F springs = own_z.extra;
  Triple<F> sum = zeros<F>();
  lanes.visit_bonds([&](const auto& others, const Triple<F>& rest, const F& weight) {
    const Triple<F> du = L::read(field, others).value - own;
    const Rows<F> x = L::read(body.stress_x, others);
    const F k = own_x.extra + x.extra;
    sum.x = fma(fma(du.x, k, L::fused_dot(own_x.value + x.value, rest)), weight, sum.x);
    const Rows<F> y = L::read(body.stress_y, others);
    sum.y = fma(fma(du.y, k, L::fused_dot(own_y.value + y.value, rest)), weight, sum.y);
    const Rows<F> z = L::read(body.stress_z, others);
    sum.z = fma(fma(du.z, k, L::fused_dot(own_z.value + z.value, rest)), weight, sum.z);
    springs = maximum(springs, z.extra);
    if constexpr (is_damped)
      along(others, rest, du, weight * (own_y.extra + y.extra) * F(body.damping), sum);
  });
  const Columns<F> columns(sum);
  for (Index lane = 0; lane < count; ++lane) sums[lane] = columns.get(lane);
  return where_less(F(0), springs);
}

/// Sums in SIMD lanes, and calls `alone(i)` for the points with springs or liquid, which the lanes
/// do not handle.
template <class MakeAlong, class Alone>
void sum_bond_forces(const BodyView& body, Chunk chunk, Span<const Field> field,
                     const MakeAlong& make_along, const Alone& alone, Vec3f* values) {
  for_each_group(body, chunk, [&](const auto& lanes, Index first, Index count) {
    Vec3f* sums = values + (first - chunk.begin);
    const auto along = make_along(lanes);
    const unsigned left = body.liquid_damping > 0 ? ~0U
                          : body.damping > 0
                              ? sum_stress_forces<true>(lanes, body, field, along, sums, count)
                              : sum_stress_forces<false>(lanes, body, field, along, sums, count);
    for (Index lane = 0; left != 0 && lane < count; ++lane) {
      if ((left >> lane & 1U) != 0) sums[lane] = alone(first + lane);
    }
  });
}

}  // namespace

void FitsOfChunk::operator()(Chunk chunk, Value* values) const {
  for_each_group(body, chunk, [&]<class F>(const Lanes<F>& lanes, Index first, Index count) {
    using L = Lanes<F>;
    const Triple<F> own = lanes.own(field).value;
    Triple<F> x = zeros<F>();
    Triple<F> y = x;
    Triple<F> z = x;
    lanes.visit_bonds([&](const auto& others, const Triple<F>& rest, const F& weight) {
      const Triple<F> du = L::read(field, others).value - own;
      const Triple<F> weighted = rest * weight;
      x = L::fused_add(x, weighted, du.x);
      y = L::fused_add(y, weighted, du.y);
      z = L::fused_add(z, weighted, du.z);
    });
    const Columns<F> rows[] = {Columns<F>(x), Columns<F>(y), Columns<F>(z)};
    Fit* fits = values + (first - chunk.begin);
    for (Index lane = 0; lane < count; ++lane) {
      const Mat3f sum{rows[0].get(lane), rows[1].get(lane), rows[2].get(lane)};
      fits[lane] = {sum * body.moments[first + lane].inverse.full()};
    }
    if (with_misfit) find_misfits(lanes, field, fits, count);
  });
}

void ForcesOfChunk::operator()(Chunk chunk, Value* values) const {
  const auto make_damper = [&]<class F>(const Lanes<F>& lanes) {
    return [this, v = lanes.own(motion.v).value](const auto& others, const Triple<F>& rest,
                                                 const Triple<F>& du, const F& damper,
                                                 Triple<F>& sum) {
      using L = Lanes<F>;
      const Triple<F> apart = rest + du;
      const F tension = damper * L::fused_dot(L::read(motion.v, others).value - v, apart);
      sum = L::fused_add(sum, apart, tension / maximum(L::fused_dot(apart, apart), F(FLT_MIN)));
    };
  };
  sum_bond_forces(
      body, chunk, motion.u, make_damper,
      [&](Index i) { return bond_force<true>(body, motion, i); }, values);
}

void ForceDifferentialsOfChunk::operator()(Chunk chunk, Value* values) const {
  const auto make_damper = [&]<class F>(const Lanes<F>& lanes) {
    return [this, u = lanes.own(motion.u).value](const auto& others, const Triple<F>& rest,
                                                 const Triple<F>& du, const F& damper,
                                                 Triple<F>& sum) {
      using L = Lanes<F>;
      const Triple<F> apart = rest + (L::read(motion.u, others).value - u);
      sum = L::fused_add(sum, apart,
                         damper / F(dt) * L::fused_dot(apart, du) /
                             maximum(L::fused_dot(apart, apart), F(FLT_MIN)));
    };
  };
  sum_bond_forces(
      body, chunk, direction, make_damper,
      [&](Index i) { return bond_force_differential(body, motion, direction, dt, i); }, values);
}

void OverstretchOfChunk::operator()(Chunk chunk, Value* values) const {
  for_each_group(body, chunk, [&]<class F>(const Lanes<F>& lanes, Index first, Index count) {
    using L = Lanes<F>;
    const Triple<F> own = lanes.own(u).value;
    unsigned found = 0;
    lanes.visit_bonds([&](const auto& others, const Triple<F>& rest, const F& /*weight*/) {
      const Triple<F> du = L::read(u, others).value - own;
      found |= where_less(F(limit) * L::fused_dot(rest, rest), L::fused_dot(du, rest * F(2) + du));
    });
    for (Index lane = 0; lane < count; ++lane)
      values[first - chunk.begin + lane] = (found >> lane & 1U) != 0;
  });
}

}  // namespace trilume::softbody
