#pragma once

// A body as kernels see it (Mueller et al. 2004, with a compact support and hourglass control).
//
// A point lies at `rest + u` in the body's frame, which follows the body so that u and v stay small
// enough for float32. Volumes are in cells, and forces are for each unit of a point's own volume.

#include "softbody/lists.h"
#include "softbody/solver/plasticity.h"

namespace trilume::softbody {

/// In spacings. It and the hourglass stiffness are calibrated together, on bending.
constexpr float bond_reach = 1.9f;
constexpr float hourglass_control = 2;

struct alignas(16) Rest {
  Vec3f position;
  /// Its volume.
  float fill;
};

/// Unlike `Rest`, it stays as it is when a body melts.
struct alignas(16) Start {
  Vec3f position;
  /// Below the surface, up to two spacings.
  float depth;

  /// How far from another surface it stays.
  TRILUME_INLINE float radius(float spacing) const {
    return depth < 0.7f * spacing ? depth : 0.5f * spacing;
  }
};

/// A vector, and a number that is read with it.
struct alignas(16) Field {
  Vec3f value;
  float extra;
};

struct alignas(4) Traits {
  static constexpr std::uint16_t none = UINT16_MAX;
  std::uint16_t body;
  std::uint16_t pin;
};

struct Motion {
  /// With the share of the point that is solid.
  Span<Field> u;
  /// With the cube root of its volume, in metres.
  Span<Field> v;
};

/// What the positions of a point's neighbours give.
struct alignas(16) Moment {
  /// Of A, the weighted sum of X X^T over its bonds X. Zero when they do not span space.
  Symmetric inverse;
  /// Of its bonds, against whatever a gradient does not explain.
  float stiffness;
  /// The share of its stress that counts: 0 when there is no inverse, and below 1 only in a sliver
  /// that would otherwise shorten every step.
  float trust;
};

/// What a point tells its neighbours, in three rows that each have an array.
struct Message {
  /// P A^-1 - k H
  Mat3 q;
  /// The hourglass stiffness k.
  float k;
  /// `Moment::stiffness`.
  float full_k;
  /// Of the springs that stand in for stress where there is no gradient.
  float spring;
};

struct Counters {
  /// The step within a block, and below it the point, at which a run first blew up.
  std::uint64_t first_fault = UINT64_MAX;
  /// Bonds count at both ends.
  std::uint64_t dropped_ends = 0;
};

struct Bond {
  std::uint32_t other;
  Vec3f rest;
  float weight;
};

/// Of `BodyView`, for one point.
struct Fit {
  Mat3 gradient;
  float misfit;
};

/// What acts along a bond.
struct Link {
  float damper;
  float spring;
  /// Of molten points that are closer than `room`.
  float repulsion;
  float room;
};

struct BodyView {
  float spacing;
  /// 1 / reach^2
  float falloff;
  float density;
  Elasticity elasticity;
  Strength strength;
  float damping;
  float liquid_damping;

  Span<Rest> rest;
  Span<Start> start;
  Span<Traits> traits;
  ListsView bonds;
  Span<Moment> moments;
  /// Empty when it neither yields nor melts.
  Span<PlasticState> plastic;
  Span<Field> messages_x, messages_y, messages_z;
  Counters* counters;

  TRILUME_INLINE Index size() const { return rest.size(); }

  template <class Visit>
  TRILUME_INLINE void visit_bonds(Index i, const Visit& visit) const {
    const Vec3f own = rest[i].position;
    const List list = bonds.of(i);
    const int count = list.size();
#ifdef __CUDA_ARCH__
#pragma unroll 2
#endif
    for (int k = 0; k < count; ++k) {
      const std::uint32_t j = list[k];
      const Rest other = rest[j];
      const Vec3f apart = other.position - own;
      const float near = maximum(std::fma(-falloff, fused_dot(apart, apart), 1.0f), 0.0f);
      visit(Bond{j, apart, near * near * (near * other.fill)});
    }
  }

  /// By weighted least squares.
  TRILUME_INLINE Mat3 gradient(Index i, Span<Field> field) const {
    const Vec3f own = field[i].value;
    Mat3 sum{};
    visit_bonds(i, [&](const Bond& bond) {
      const Field other = field[bond.other];
      sum.add_outer(other.value - own, bond.rest * bond.weight);
    });
    return sum * Moment(moments[i]).inverse.full();
  }

  /// The weighted sum of the squares of what the gradient leaves out.
  TRILUME_INLINE float misfit(Index i, Span<Field> u, const Mat3& h) const {
    const Vec3f own = u[i].value;
    float sum = 0;
    visit_bonds(i, [&](const Bond& bond) {
      const Field other = u[bond.other];
      const Vec3f error = other.value - own - h * bond.rest;
      sum = std::fma(bond.weight, fused_dot(error, error), sum);
    });
    return sum;
  }

  TRILUME_INLINE Flow flow(Index i, Span<Field> u, const Mat3& h) const {
    return {elasticity, strength, u[i].extra, h, plastic[i]};
  }

  TRILUME_INLINE Message message(Index i) const {
    const Field x = messages_x[i];
    const Field y = messages_y[i];
    const Field z = messages_z[i];
    return {{x.value, y.value, z.value}, x.extra, y.extra, z.extra};
  }
  TRILUME_INLINE void send(Index i, const Message& message) const {
    messages_x[i] = {message.q.x, message.k};
    messages_y[i] = {message.q.y, message.full_k};
    messages_z[i] = {message.q.z, message.spring};
  }

  /// A bond's share of the force from stress and hourglass control, before its weight. The other
  /// end gets exactly the opposite.
  TRILUME_INLINE static Vec3f pull(const Message& own, const Message& other, Vec3f apart,
                                   Vec3f du) {
    return fused_add((own.q + other.q) * apart, du, own.k + other.k);
  }

  TRILUME_INLINE Link link(Index i, const Bond& bond, const Message& own, const Message& other,
                           const Motion& motion) const {
    Link result{.damper = bond.weight * (own.full_k + other.full_k),
                .spring = bond.weight * (own.spring + other.spring)};
    if (liquid_damping > 0 && minimum(motion.u[i].extra, motion.u[bond.other].extra) <= 0) {
      result.damper *= liquid_damping;
      result.spring = 0;
      result.repulsion = 0.5f * elasticity.wave_modulus() / (spacing * spacing) *
                         minimum(rest[bond.other].fill / rest[i].fill, 1.0f);
      result.room = 0.45f * (motion.v[i].extra + motion.v[bond.other].extra);
    } else {
      result.damper *= damping;
    }
    return result;
  }

  TRILUME_INLINE float radius(Index i) const { return start[i].radius(spacing); }
};

/// |a + change| - |a|, with no cancellation. `after` is the first of them.
TRILUME_INLINE float growth(Vec3f a, Vec3f change, float after) {
  return fused_dot(change, a * 2 + change) / (after + length(a));
}

}  // namespace trilume::softbody
