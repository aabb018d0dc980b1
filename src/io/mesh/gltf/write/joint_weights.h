#pragma once

#include <cstdint>

#include "trilume/model/model.h"

#include "core/function_ref.h"

namespace trilume::gltf_writing {

/// The joints and weights of some vertices as glTF needs them: in sets of four, with weights that
/// sum to 1, no joint twice, and joint 0 beside each weight of 0. The heaviest come first. Negative
/// weights are left out, and a vertex that has no weight follows the first joint.
class JointWeights {
 public:
  JointWeights(Context& context, const Deformation& deformation, Index count,
               FunctionRef<Index(Index vertex)> position_of);

  int sets() const { return sets_; }
  const std::uint16_t* joints(int set) const { return joints_.data() + 4 * count_ * set; }
  const float* weights(int set) const { return weights_.data() + 4 * count_ * set; }

 private:
  Index count_;
  int sets_;
  Buffer<std::uint16_t> joints_;
  Buffer<float> weights_;
};

}  // namespace trilume::gltf_writing
