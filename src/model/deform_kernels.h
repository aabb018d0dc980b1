#pragma once

// Morph targets, and then skinning.

#include <cstdint>

#include "core/parallel/kernel.h"
#include "mesh/surface_frame.h"
#include "model/dual_quaternion.h"

namespace trilume {

struct FindBadInfluence : FindFirst {
  Span<const std::uint16_t> joints;
  Span<const float> weights;
  Index joint_count;

  TRILUME_HD Value operator()(Index i) const {
    const bool is_sound = weights[i] == 0 || (std::isfinite(weights[i]) && joints[i] < joint_count);
    return {is_sound ? none : i};
  }
};
TRILUME_REDUCTION(FindBadInfluence);

struct FindBadShare : FindFirst {
  Span<const float> shares;

  TRILUME_HD Value operator()(Index i) const {
    return {shares[i] >= 0 && shares[i] <= 1 ? none : i};
  }
};
TRILUME_REDUCTION(FindBadShare);

struct WeightedTarget {
  Span<const Vec3f> positions;
  Span<const Vec3f> normals;
  Span<const Vec3f> tangents;
  float weight;
};

struct DeformVertices {
  static constexpr Index grain = 1024;
  Span<const WeightedTarget> targets;
  /// This is empty for a mesh that is only morphed.
  Span<const Affine<double>> joint_matrices;
  Span<const std::uint16_t> joints;
  Span<const float> weights;
  Index influences;
  /// These are empty for linear blend skinning alone.
  Span<const DualQuaternionTransform> joint_motions;
  Span<const float> dual_quaternion_shares;
  /// It takes the coordinates in which the motions are blended to the world's.
  Affine<double> motion_frame;
  Span<Vec3f> positions;
  Span<Vec3f> normals;
  Span<Vec4f> tangents;

  TRILUME_HD void operator()(Index i) const {
    Vec3d position = cast<double>(positions[i]);
    Vec3f normal = normals.empty() ? Vec3f{} : normals[i];
    Vec4f tangent = tangents.empty() ? Vec4f{} : tangents[i];
    for (const WeightedTarget& target : targets) {
      if (!target.positions.empty()) position += cast<double>(target.positions[i]) * target.weight;
      if (!target.normals.empty()) normal += target.normals[i] * target.weight;
      if (target.tangents.empty()) continue;
      const Vec3f step = target.tangents[i] * target.weight;
      tangent = {tangent.x + step.x, tangent.y + step.y, tangent.z + step.z, tangent.w};
    }
    const Affine<double> matrix = skin_matrix(i);
    positions[i] = cast<float>(matrix.point(position));
    if (!normals.empty()) normals[i] = moved_normal(matrix, normal);
    if (!tangents.empty()) tangents[i] = moved_tangent(matrix, tangent);
  }

  /// A vertex that has no weight follows the first joint.
  TRILUME_INLINE Affine<double> skin_matrix(Index vertex) const {
    if (joint_matrices.empty()) return {};
    Mat3<double> linear = Mat3<double>::diagonal(0);
    Vec3d offset{};
    double total = 0;
    const double share = joint_motions.empty() ? 0 : dual_quaternion_shares[vertex];
    DualQuaternionTransform motion;
    for (Index k = vertex * influences; k < (vertex + 1) * influences; ++k) {
      const double weight = weights[k];
      if (weight == 0) continue;
      const Affine<double>& joint = joint_matrices[joints[k]];
      linear = linear + joint * weight;
      offset += joint.offset * weight;
      total += weight;
      if (share > 0) motion.add(joint_motions[joints[k]], weight);
    }
    if (!(total > 0)) return joint_matrices[0];
    if (!(share > 0)) return Affine<double>(linear / total, offset / total);
    const Affine<double> mean = motion.mean(total);
    const double rest = (1 - share) / total;
    return Affine<double>(motion_frame * mean * share + linear * rest,
                          motion_frame.point(mean.offset) * share + offset * rest);
  }
};
TRILUME_KERNEL(DeformVertices);

}  // namespace trilume
