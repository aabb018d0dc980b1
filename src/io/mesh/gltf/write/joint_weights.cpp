#include "io/mesh/gltf/write/joint_weights.h"

#include <algorithm>
#include <vector>

#include "core/cpu/threads.h"

namespace trilume::gltf_writing {
namespace {

struct Influence {
  std::uint16_t joint = 0;
  double weight = 0;
};

/// Lists the joints that act on a position, each once, and the heaviest first.
void gather_influences(const Deformation& deformation, Index position,
                       std::vector<Influence>& influences) {
  influences.clear();
  for (Index i = 0; i < deformation.influences; ++i) {
    const std::uint16_t joint = deformation.joints.data()[position * deformation.influences + i];
    const float weight = deformation.weights.data()[position * deformation.influences + i];
    if (!(weight > 0) || !std::isfinite(weight)) continue;
    const auto known = std::ranges::find(influences, joint, &Influence::joint);
    (known == influences.end() ? influences.emplace_back(Influence{joint}) : *known).weight +=
        weight;
  }
  std::ranges::sort(influences, [](const Influence& a, const Influence& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.joint < b.joint;
  });
}

/// Weights that sum to 1 within float32's rounding keep their bits.
void normalize_weights(std::vector<Influence>& influences) {
  double sum = 0;
  for (const Influence& influence : influences) sum += influence.weight;
  if (std::fabs(sum - 1) <= 0x1p-23) return;
  for (Influence& influence : influences) influence.weight /= sum;
}

}  // namespace

JointWeights::JointWeights(Context& context, const Deformation& deformation, Index count,
                           FunctionRef<Index(Index vertex)> position_of)
    : count_(count),
      sets_((deformation.influences + 3) / 4),
      joints_(context, 4 * count * sets_),
      weights_(context, 4 * count * sets_) {
  parallel_for(context, count, 4096, [&](Index begin, Index end) {
    std::vector<Influence> influences;
    for (Index vertex = begin; vertex < end; ++vertex) {
      gather_influences(deformation, position_of(vertex), influences);
      if (influences.empty()) influences.push_back({0, 1});
      normalize_weights(influences);
      influences.resize(4 * sets_);
      for (Index i = 0; i < std::ssize(influences); ++i) {
        const Index place = 4 * (i / 4 * count + vertex) + i % 4;
        const auto weight = static_cast<float>(influences[i].weight);
        weights_.data()[place] = weight;
        joints_.data()[place] = weight > 0 ? influences[i].joint : 0;
      }
    }
  });
}

}  // namespace trilume::gltf_writing
