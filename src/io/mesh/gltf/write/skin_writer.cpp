#include "io/mesh/gltf/write/skin_writer.h"

#include <unordered_set>

namespace trilume::gltf_writing {
namespace {

/// Walks up from each joint, as far as `top` or a node that an earlier walk has reached. Returns
/// the roots that the walks end at.
std::vector<Index> roots_above(const NodeGraph& graph, const std::vector<Index>& joints,
                               Index top = -1) {
  std::vector<Index> roots;
  std::unordered_set<Index> reached{top};
  for (Index node : joints) {
    for (; node >= 0 && reached.insert(node).second; node = graph.parent(node)) {
      if (graph.parent(node) < 0) roots.push_back(node);
    }
  }
  return roots;
}

Index add_inverse_bind_matrices(Document& document, const ModelSkin& skin) {
  return document.add_accessor(
      {.components = 16}, std::ssize(skin.inverse_bind_matrices),
      [&skin, &bad = document.not_finite()](Index joint) {
        std::array<float, 16> columns{};
        for (int i = 0; i < 16; ++i) {
          const Matrix4& matrix = i % 4 == 3 ? Matrix4{} : skin.inverse_bind_matrices[joint];
          columns[i] = bad.finite(static_cast<float>(matrix.rows[i % 4][i / 4]));
        }
        return columns;
      });
}

}  // namespace

void add_skins(Document& document, const Model& model, NodeGraph& graph) {
  for (const ModelSkin& skin : model.skins) {
    std::vector<Index> joints;
    joints.reserve(skin.joints.size());
    std::unordered_set<Index> listed;
    for (const Index joint : skin.joints)
      joints.push_back(listed.insert(joint).second ? joint
                                                   : graph.add_child(joint, Json::object()));
    if (std::vector<Index> roots = roots_above(graph, joints); roots.size() > 1) {
      std::ranges::sort(roots);
      graph.add_parent(roots, Json::object());
    }
    Json item = document.named(skin.name);
    item["joints"] = joints;
    if (skin.skeleton >= 0 && roots_above(graph, joints, skin.skeleton).empty())
      item["skeleton"] = skin.skeleton;
    item["inverseBindMatrices"] = add_inverse_bind_matrices(document, skin);
    document.add("skins", std::move(item));
  }
}

}  // namespace trilume::gltf_writing
