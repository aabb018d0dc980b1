#include "io/mesh/gltf/write/node_writer.h"

#include <algorithm>

#include "io/mesh/gltf/write/decomposition.h"
#include "io/mesh/gltf/write/skin_writer.h"
#include "mesh/origin.h"

namespace trilume::gltf_writing {
namespace {

/// Whether float32 would move an instance by more than about a thousandth.
bool needs_float64(const NodeTransform& instance) {
  const Vec3d place = instance.translation;
  return max_component(absolute(place)) >= coarse_coordinate &&
         cast<double>(cast<float>(place)) != place;
}

class NodeWriter {
 public:
  NodeWriter(Document& document, const Model& model, const std::vector<WrittenMesh>& meshes)
      : document_(document),
        model_(model),
        meshes_(meshes),
        graph_(document, model),
        is_animated_(model.nodes.size()),
        morphed_(model.nodes.size()) {
    for (const ModelAnimation& animation : model.animations) {
      for (const AnimationChannel& channel : animation.channels) is_animated_[channel.node] = true;
    }
  }

  std::vector<MorphedNodes> write() {
    for (Index i = 0; i < std::ssize(model_.nodes); ++i) {
      const ModelNode& node = model_.nodes[i];
      node.matrix ? put_matrix(i, *node.matrix) : put_transform(graph_[i], node.transform);
      if (node.camera >= 0) graph_[i]["camera"] = node.camera;
      if (node.light >= 0)
        document_.extension(graph_[i], "KHR_lights_punctual")["light"] = node.light;
      if (node.mesh >= 0 && !meshes_[node.mesh].pieces.empty()) place_mesh(i);
    }
    add_skins(document_, model_, graph_);
    graph_.finish();
    return std::move(morphed_);
  }

 private:
  double number(double value) {
    return document_.in_range(value, -HUGE_VAL, HUGE_VAL, "a node's transform");
  }

  void put_transform(Json& item, const NodeTransform& transform) {
    const auto list = [&](Vec3d v) { return Json::array({number(v.x), number(v.y), number(v.z)}); };
    const NodeTransform identity;
    if (transform.translation != identity.translation)
      item["translation"] = list(transform.translation);
    if (const Vec4d q = unit_quaternion(transform.rotation); q != identity.rotation)
      item["rotation"] = {q.x, q.y, q.z, q.w};
    if (transform.scale != identity.scale) item["scale"] = list(transform.scale);
  }

  Json placed(const NodeTransform& transform) {
    Json item = Json::object();
    put_transform(item, transform);
    return item;
  }

  void put_matrix(Index node, const Matrix4& matrix) {
    if (matrix == Matrix4{}) return;
    if (is_decomposable(matrix) && !is_animated_[node]) {
      for (int i = 0; i < 16; ++i) graph_[node]["matrix"][i] = number(matrix.rows[i % 4][i / 4]);
      return;
    }
    const auto [outer, inner] = decompose(matrix);
    put_transform(graph_[node], inner.value_or(outer));
    if (inner) graph_.add_parent({node}, placed(outer));
  }

  bool is_skinned(const ModelNode& node) const {
    return node.skin >= 0 && meshes_[node.mesh].has_joints;
  }

  /// Whether a node does nothing but hold its mesh, so that the mesh's origin can be its own.
  bool only_holds_mesh(Index index) const {
    const ModelNode& node = model_.nodes[index];
    return !node.matrix && node.transform == NodeTransform{} && node.children.empty() &&
           node.camera < 0 && node.light < 0 && !is_animated_[index] && model_.skins.empty();
  }

  void place_mesh(Index index) {
    const ModelNode& node = model_.nodes[index];
    const WrittenMesh& mesh = meshes_[node.mesh];
    morphed_[index].targets = mesh.morph_targets;
    if (!node.instances.empty() &&
        (mesh.origin != Vec3d{} || std::ranges::any_of(node.instances, needs_float64))) {
      for (NodeTransform instance : node.instances) {
        instance.translation = transform_point(instance.matrix(), mesh.origin);
        put_pieces(graph_.add_child(index, placed(instance)), index, {});
      }
      return;
    }
    Index holder = index;
    if (mesh.origin != Vec3d{}) {
      if (!only_holds_mesh(index)) holder = graph_.add_child(index, document_.named(node.name));
      put_transform(graph_[holder], {.translation = mesh.origin});
    }
    put_pieces(holder, index, node.instances.empty() ? Json() : add_instances(node.instances));
  }

  Json add_instances(const std::vector<NodeTransform>& instances) {
    Notice& bad = document_.not_finite();
    const auto add_vectors = [&](Vec3d NodeTransform::* member) {
      return document_.add_accessor({3}, std::ssize(instances), [&, member](Index i) {
        return bad.finite(cast<float>(instances[i].*member));
      });
    };
    const auto rotation_at = [&instances](Index i) {
      return narrowed(unit_quaternion(instances[i].rotation));
    };
    return {{"TRANSLATION", add_vectors(&NodeTransform::translation)},
            {"ROTATION", document_.add_accessor({4}, std::ssize(instances), rotation_at)},
            {"SCALE", add_vectors(&NodeTransform::scale)}};
  }

  /// Each object becomes a child of `holder`, and each group a child of its object. A mesh that has
  /// no more than one of each needs neither.
  void put_pieces(Index holder, Index source, const Json& instances) {
    const std::vector<MeshPiece>& pieces = meshes_[model_.nodes[source].mesh].pieces;
    const auto name_of = [](const MeshPiece& piece) {
      return piece.object.empty() ? piece.group : piece.object;
    };
    if (pieces.size() == 1) {
      if (const std::string name = name_of(pieces[0]); !name.empty())
        graph_[holder].emplace("name", document_.text(name));
      return put_piece(holder, source, pieces[0], instances);
    }
    for (auto from = pieces.begin(), to = from; from != pieces.end(); from = to) {
      to = std::find_if(from + 1, pieces.end(), [&](const MeshPiece& piece) {
        return piece.object.empty() || piece.object != from->object;
      });
      const Index object = graph_.add_child(holder, document_.named(name_of(*from)));
      for (auto piece = from; piece != to; ++piece) {
        put_piece(to - from == 1 ? object : graph_.add_child(object, document_.named(piece->group)),
                  source, *piece, instances);
      }
    }
  }

  void put_piece(Index holder, Index source, const MeshPiece& piece, const Json& instances) {
    const ModelNode& node = model_.nodes[source];
    Json& item = graph_[holder];
    item["mesh"] = piece.mesh;
    if (is_skinned(node)) item["skin"] = node.skin;
    if (!instances.is_null())
      document_.extension(item, "EXT_mesh_gpu_instancing")["attributes"] = instances;
    MorphedNodes& morphed = morphed_[source];
    if (morphed.targets == 0) return;
    morphed.nodes.push_back(holder);
    if (!node.morph_weights.empty())
      item["weights"] = morph_weights(node.morph_weights, morphed.targets);
  }

  Document& document_;
  const Model& model_;
  const std::vector<WrittenMesh>& meshes_;
  NodeGraph graph_;
  std::vector<bool> is_animated_;
  std::vector<MorphedNodes> morphed_;
};

}  // namespace

std::vector<MorphedNodes> add_nodes(Document& document, const Model& model,
                                    const std::vector<WrittenMesh>& meshes) {
  return NodeWriter(document, model, meshes).write();
}

}  // namespace trilume::gltf_writing
