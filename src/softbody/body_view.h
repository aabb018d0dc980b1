#pragma once

// A body as kernels see it. The method is that of Mueller et al. 2004, "Point Based Animation of
// Elastic, Plastic and Melting Objects", with a compact support and hourglass control.
//
// Point i is bonded to each point j nearby. X is the bond's vector at rest, du = u_j - u_i is the
// difference of the displacements, R is the support radius, and V_j is the neighbour's volume:
//
//   weight                  w = V_j (1 - |X|^2 / R^2)^3
//   moment matrix           A = sum w X X^T
//   displacement gradient   H = (sum w du X^T) A^-1,  by moving least squares
//   deformation gradient    F = I + H
//   energy density          psi(F) + k / 2 sum w |du - H X|^2
//   force density           f = sum w ((Q_i + Q_j) X + (k_i + k_j) du),  Q = P A^-1 - k H
//
// P is the first Piola-Kirchhoff stress. The term in k is hourglass control: it resists the
// zero-energy modes that H cannot see.
//
// A point lies at `rest + u` in the body's frame, which follows the body so that u and v stay small
// enough for float32. Volumes are in cells, and forces are per unit of a point's own volume.

#include "softbody/neighbor_lists.h"
#include "softbody/solver/plasticity.h"

namespace trilume::softbody {

/// The support radius R, in spacings, and the scale of the hourglass stiffness. The two are
/// calibrated together, on bending.
constexpr float support_radius = 1.9f;
constexpr float hourglass_control = 2;

/// A point in the reference configuration.
struct alignas(16) Rest {
  Vec3f position;
  /// Its volume, in cells.
  float fill;
};

/// A point as it was when the simulation started. Unlike `Rest`, it does not change when a body
/// melts.
struct alignas(16) Start {
  Vec3f position;
  /// How far it lies below the surface, up to two spacings.
  float depth;

  /// Returns its contact radius: the distance that it keeps from another surface.
  TRILUME_INLINE float radius(float spacing) const {
    return depth < 0.7f * spacing ? depth : 0.5f * spacing;
  }
};

/// A vector, and a scalar that is packed beside it so that one load reads both.
struct alignas(16) Field {
  Vec3f value;
  float extra;
};

/// The body that a point belongs to, and the pin that holds it.
struct alignas(4) Traits {
  static constexpr std::uint16_t none = UINT16_MAX;
  std::uint16_t body;
  std::uint16_t pin;
};

struct Motion {
  /// The displacements. `extra` is each point's solid fraction.
  Span<Field> u;
  /// The velocities. `extra` is the cube root of each point's volume, in metres.
  Span<Field> v;
};

/// What depends only on a point's bonds in the reference configuration.
struct alignas(16) Moment {
  /// The inverse of the moment matrix A. It is zero when the bonds do not span space.
  Symmetric inverse;
  /// The hourglass stiffness before any yielding.
  float stiffness;
  /// The factor on the point's stress. It is 0 when A has no inverse, and below 1 only in a sliver
  /// that would otherwise shorten every step.
  float stress_weight;
};

/// What a point's neighbours need of its stress to find their forces. It is stored as three rows,
/// each in an array of its own.
struct PointStress {
  /// Q = P A^-1 - k H.
  Mat3f q;
  /// The hourglass stiffness k.
  float k;
  /// A copy of `Moment::stiffness`, which scales the dampers.
  float full_k;
  /// The stiffness of the springs that stand in for stress where there is no gradient.
  float spring;
};

/// What kernels report to the host during a block of steps.
struct Counters {
  /// Where a run first diverged: the step within the block in the upper 32 bits, and the point in
  /// the lower.
  std::uint64_t first_divergence = UINT64_MAX;
  /// Each broken bond counts twice, once at each end.
  std::uint64_t broken_ends = 0;
};

struct Bond {
  std::uint32_t other;
  /// The vector X to the other point.
  Vec3f rest;
  float weight;
};

/// The results of `BodyView::gradient` and `BodyView::misfit` for one point.
struct Fit {
  Mat3f gradient;
  float misfit;
};

/// The coefficients of the forces that act along a bond.
struct SpringDamper {
  float damper;
  float spring;
  /// The stiffness with which molten points repel each other when they are closer than `room`.
  float repulsion;
  float room;
};

struct BodyView {
  float spacing;
  /// 1 / R^2, in metres.
  float falloff;
  float density;
  Elasticity elasticity;
  Strength strength;
  float damping;
  float liquid_damping;

  Span<Rest> rest;
  Span<Start> start;
  Span<Traits> traits;
  NeighborListsView bonds;
  Span<Moment> moments;
  /// This is empty for a material that neither yields nor melts.
  Span<PlasticState> plastic;
  Span<Field> stress_x, stress_y, stress_z;
  Counters* counters;

  TRILUME_INLINE Index size() const { return rest.size(); }

  template <class Visit>
  TRILUME_INLINE void visit_bonds(Index i, const Visit& visit) const {
    const Vec3f own = rest[i].position;
    const NeighborList list = bonds.of(i);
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

  /// Returns the gradient of a field at point i, by moving least squares.
  TRILUME_INLINE Mat3f gradient(Index i, Span<Field> field) const {
    const Vec3f own = field[i].value;
    Mat3f sum{};
    visit_bonds(i, [&](const Bond& bond) {
      const Field other = field[bond.other];
      sum.add_outer(other.value - own, bond.rest * bond.weight);
    });
    return sum * Moment(moments[i]).inverse.full();
  }

  /// Returns the hourglass error, sum w |du - H X|^2: what the linear fit leaves out.
  TRILUME_INLINE float misfit(Index i, Span<Field> u, const Mat3f& h) const {
    const Vec3f own = u[i].value;
    float sum = 0;
    visit_bonds(i, [&](const Bond& bond) {
      const Field other = u[bond.other];
      const Vec3f error = other.value - own - h * bond.rest;
      sum = std::fma(bond.weight, fused_dot(error, error), sum);
    });
    return sum;
  }

  TRILUME_INLINE RadialReturn radial_return(Index i, Span<Field> u, const Mat3f& h) const {
    return {elasticity, strength, u[i].extra, h, plastic[i]};
  }

  TRILUME_INLINE PointStress point_stress(Index i) const {
    const Field x = stress_x[i];
    const Field y = stress_y[i];
    const Field z = stress_z[i];
    return {{x.value, y.value, z.value}, x.extra, y.extra, z.extra};
  }
  TRILUME_INLINE void set_point_stress(Index i, const PointStress& point_stress) const {
    stress_x[i] = {point_stress.q.x, point_stress.k};
    stress_y[i] = {point_stress.q.y, point_stress.full_k};
    stress_z[i] = {point_stress.q.z, point_stress.spring};
  }

  /// Returns a bond's term in the force from stress and hourglass control, before its weight. The
  /// other end gets exactly the opposite, so momentum is conserved.
  TRILUME_INLINE static Vec3f stress_force(const PointStress& own, const PointStress& other,
                                           Vec3f apart, Vec3f du) {
    return fused_add((own.q + other.q) * apart, du, own.k + other.k);
  }

  TRILUME_INLINE SpringDamper spring_damper(Index i, const Bond& bond, const PointStress& own,
                                            const PointStress& other, const Motion& motion) const {
    SpringDamper result{.damper = bond.weight * (own.full_k + other.full_k),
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

/// Returns |a + change| - |a|, with no cancellation. `after` is |a + change|.
TRILUME_INLINE float elongation(Vec3f a, Vec3f change, float after) {
  return fused_dot(change, a * 2 + change) / (after + length(a));
}

}  // namespace trilume::softbody
