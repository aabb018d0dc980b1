// An FBX node's transform is T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹, where Rp and Sp move to
// the pivots of the rotation and the scale, and Roff and Soff are their offsets. That comes to one
// translation, rotation and scale.
//
// A node may also keep its parent's scale from shearing it, or not take that scale at all. Where
// the scale is uneven, a node is put between them that undoes it before the child turns.

#include "core/math/mat3.h"
#include "io/mesh/assimp/program/fbx_import.h"

namespace trilume {
namespace {

/// The values of the property InheritType.
constexpr double inherits_without_shear = 0;
constexpr double inherits_without_parent_scale = 2;

/// A scale that a child undoes is kept this far from 0.
constexpr double least_undone_scale = 1e-6;

Vec3d plain(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

NodeTransform transform_of(const Eigen::Vector3d& translation, const Eigen::Quaterniond& rotation,
                           const Eigen::Vector3d& scale) {
  return {
      plain(translation), {rotation.x(), rotation.y(), rotation.z(), rotation.w()}, plain(scale)};
}

/// The translation and the rotation of one node in one take.
class NodeMotion {
 public:
  NodeMotion(const FbxObjects& objects, const FbxTake& take, const FbxObject& node)
      : translation_(take.property(node, "Lcl Translation")),
        rotation_(take.property(node, "Lcl Rotation")),
        scale_(take.property(node, "Lcl Scaling", 1)),
        rotation_offset_(take.property(node, "RotationOffset")),
        rotation_pivot_(take.property(node, "RotationPivot")),
        scale_offset_(take.property(node, "ScalingOffset")),
        scale_pivot_(take.property(node, "ScalingPivot")) {
    if (objects.property(node, "RotationActive") == 0 ||
        objects.property(node, "RotationSpaceForLimitOnly") > 0)
      return;
    pre_rotation_ = take.property(node, "PreRotation");
    post_rotation_ = take.property(node, "PostRotation");
    constexpr auto orders = std::to_array<EulerOrder>(
        {euler_xyz, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}});
    const double order = objects.property(node, "RotationOrder").value_or(0);
    if (order >= 0 && order < orders.size()) order_ = orders[static_cast<std::size_t>(order)];
  }

  FbxSources rotation_sources() const { return {&pre_rotation_, &rotation_, &post_rotation_}; }

  FbxSources translation_sources() const {
    FbxSources sources{&rotation_pivot_, &scale_offset_, &scale_pivot_};
    const bool has_pivot = std::ranges::any_of(sources, [](const FbxProperty* source) {
      return !source->tracks.empty() || !source->at_rest.isZero(0);
    });
    if (has_pivot)
      sources.insert(sources.end(), {&pre_rotation_, &rotation_, &post_rotation_, &scale_});
    sources.insert(sources.end(), {&translation_, &rotation_offset_});
    return sources;
  }

  Eigen::Quaterniond rotation(double time) const {
    return pre_rotation_.rotation_at(time, euler_xyz) * rotation_.rotation_at(time, order_) *
           post_rotation_.rotation_at(time, euler_xyz).conjugate();
  }

  Eigen::Vector3d translation(double time) const {
    const Eigen::Vector3d pivot = rotation_pivot_.at(time);
    const Eigen::Vector3d center = scale_pivot_.at(time);
    Eigen::Vector3d lever = scale_offset_.at(time) - pivot;
    if (!center.isZero(0)) lever += center - scale_.scale_at(time).cwiseProduct(center);
    if (!lever.isZero(0)) lever = rotation(time) * lever;
    return translation_.at(time) + rotation_offset_.at(time) + (pivot + lever);
  }

 private:
  FbxProperty translation_;
  FbxProperty rotation_;
  FbxProperty scale_;
  FbxProperty rotation_offset_;
  FbxProperty rotation_pivot_;
  FbxProperty scale_offset_;
  FbxProperty scale_pivot_;
  FbxProperty pre_rotation_;
  FbxProperty post_rotation_;
  EulerOrder order_ = euler_xyz;
};

class NodePlacer {
 public:
  NodePlacer(const FbxObjects& objects, const FbxTake& rest, std::vector<FbxAnimation>& animations,
             ImportedScene& scene)
      : objects_(objects),
        rest_(rest),
        animations_(animations),
        scene_(scene),
        nodes_(scene.nodes.size()) {}

  void place() {
    const auto count = static_cast<std::int32_t>(nodes_.size());
    for (std::int32_t index = 0; index < count; ++index) survey(index);
    for (std::int32_t index = 0; index < count; ++index) {
      if (nodes_[index].object != nullptr) place_node(index);
    }
    for (std::int32_t index = 0; index < count; ++index) {
      for (std::int32_t& child : scene_.nodes[index].children) {
        if (nodes_[child].undoer >= 0) child = nodes_[child].undoer;
      }
    }
    std::vector<bool> is_skin_moved(scene_.skins.size());
    for (std::int32_t index = 0; index < count; ++index) {
      if (nodes_[index].object != nullptr) offset_contents(index, is_skin_moved);
    }
  }

 private:
  struct Node {
    /// This is null for a node that the file does not have, such as one that turns a camera.
    const FbxObject* object = nullptr;
    std::int32_t parent = -1;
    /// Whether its parent's scale is to be undone.
    bool undoes_parent = false;
    /// The nearest ancestor whose scale multiplies the node's own, along the node's own axes.
    std::int32_t scaled_by = -1;
    /// Whether that product is the same along all axes, at rest and in every take.
    std::optional<bool> is_even;
    bool is_undone = false;
    /// The node that has been put between it and its parent.
    std::int32_t undoer = -1;
  };

  /// A scale that is a product of some nodes' own, divided by that of others.
  struct ScaleRatio {
    std::vector<std::int32_t> above;
    std::vector<std::int32_t> below;
  };

  void survey(std::int32_t index) {
    Node& node = nodes_[index];
    const ModelNode& given = scene_.nodes[index];
    for (const std::int32_t child : given.children) nodes_[child].parent = index;
    if (FbxObjects::is_tag(given.name)) node.object = objects_.tagged(given.name);
    if (node.object == nullptr || node.parent < 0 || nodes_[node.parent].object == nullptr) return;
    const std::optional<double> type = objects_.property(*node.object, "InheritType");
    if (type == inherits_without_shear) node.scaled_by = node.parent;
    if (type == inherits_without_parent_scale) node.scaled_by = nodes_[node.parent].scaled_by;
    node.undoes_parent = type == inherits_without_parent_scale ||
                         (type == inherits_without_shear && !is_even(node.parent));
    for (std::int32_t k = node.parent; node.undoes_parent && k >= 0 && !nodes_[k].is_undone;
         k = nodes_[k].scaled_by)
      nodes_[k].is_undone = true;
  }

  bool is_even(std::int32_t index) {
    if (index < 0) return true;
    Node& node = nodes_[index];
    if (node.is_even) return *node.is_even;
    const auto is_even_at = [](const FbxProperty& scale, double time) {
      const Eigen::Vector3d factors = scale.scale_at(time);
      return factors.maxCoeff() - factors.minCoeff() <= 1e-6 * std::fabs(factors.x());
    };
    bool even = is_even(node.scaled_by) && is_even_at(own_scale(rest_, index), 0);
    for (const FbxAnimation& animation : animations_) {
      const FbxTake& take = animation.take();
      const FbxProperty scale = own_scale(take, index);
      for (const double time : key_times(take, {&scale})) even = even && is_even_at(scale, time);
    }
    return node.is_even.emplace(even);
  }

  FbxProperty own_scale(const FbxTake& take, std::int32_t index) const {
    return take.property(*nodes_[index].object, "Lcl Scaling", 1);
  }

  std::vector<std::int32_t> scale_chain(std::int32_t index) const {
    std::vector<std::int32_t> chain;
    for (; index >= 0; index = nodes_[index].scaled_by) chain.push_back(index);
    return chain;
  }

  void place_node(std::int32_t index) {
    const std::int32_t parent = nodes_[index].parent;
    scene_.nodes[index].matrix.reset();
    scene_.nodes[index].transform = {};
    std::int32_t translated = index;
    if (!nodes_[index].undoes_parent) {
      set_scale(index, {{index}});
    } else if (is_even(parent)) {
      set_scale(index, {{index}, {parent}});
    } else {
      translated = nodes_[index].undoer = static_cast<std::int32_t>(scene_.nodes.size());
      scene_.nodes.push_back({.name = scene_.nodes[index].name + " Unscaled", .children = {index}});
      set_scale(translated, {{}, scale_chain(parent)});
      set_scale(index, {scale_chain(index)});
    }
    set_motion(*nodes_[index].object, translated, index);
  }

  void set_scale(std::int32_t index, const ScaleRatio& ratio) {
    std::vector<std::int32_t> terms = ratio.above;
    terms.insert(terms.end(), ratio.below.begin(), ratio.below.end());
    std::vector<FbxProperty> scales(terms.size());
    FbxSources sources;
    for (const FbxProperty& scale : scales) sources.push_back(&scale);
    const auto read = [&](const FbxTake& take) {
      for (std::size_t k = 0; k < terms.size(); ++k) scales[k] = own_scale(take, terms[k]);
    };
    const auto product_at = [&](double time) {
      Eigen::Array3d product = Eigen::Array3d::Ones();
      for (std::size_t k = 0; k < terms.size(); ++k) {
        Eigen::Array3d factors = scales[k].scale_at(time);
        if (nodes_[terms[k]].is_undone)
          factors = (factors.abs() < least_undone_scale).select(least_undone_scale, factors);
        product *= k < ratio.above.size() ? factors : factors.inverse().eval();
      }
      return Eigen::VectorXd(product);
    };
    read(rest_);
    scene_.nodes[index].transform.scale = plain(product_at(0));
    for (FbxAnimation& animation : animations_) {
      read(animation.take());
      animation.add_channel(sources, {index, AnimatedProperty::scale}, product_at);
    }
  }

  void set_motion(const FbxObject& object, std::int32_t translated, std::int32_t turned) {
    const NodeMotion rest(objects_, rest_, object);
    const Eigen::Quaterniond q = rest.rotation(0);
    scene_.nodes[translated].transform.translation = plain(rest.translation(0));
    scene_.nodes[turned].transform.rotation = {q.x(), q.y(), q.z(), q.w()};
    for (FbxAnimation& animation : animations_) {
      const NodeMotion motion(objects_, animation.take(), object);
      animation.add_channel(motion.translation_sources(),
                            {translated, AnimatedProperty::translation},
                            [&](double time) { return Eigen::VectorXd(motion.translation(time)); });
      animation.add_channel(
          motion.rotation_sources(), {turned, AnimatedProperty::rotation},
          [&](double time) { return Eigen::VectorXd(motion.rotation(time).coeffs()); });
    }
  }

  /// The geometric transform moves what a node holds, and not its children. So a new child holds
  /// that. A file leaves this transform out of its joints' bind matrices.
  void offset_contents(std::int32_t index, std::vector<bool>& is_skin_moved) {
    const auto stated = [&](const char* name, double fallback) {
      return rest_.property(*nodes_[index].object, name, fallback).at_rest;
    };
    const Eigen::Vector3d translation = stated("GeometricTranslation", 0);
    const Eigen::Quaterniond rotation = euler_rotation(stated("GeometricRotation", 0), euler_xyz);
    const Eigen::Vector3d scale = stated("GeometricScaling", 1);
    ModelNode& node = scene_.nodes[index];
    ModelNode holder{.name = node.name + " Geometry",
                     .transform = transform_of(translation, rotation, scale)};
    if (holder.transform == NodeTransform{}) return;
    const auto is_content = [&](std::int32_t child) {
      return child < std::ssize(nodes_) && nodes_[child].object == nullptr;
    };
    std::ranges::copy_if(node.children, std::back_inserter(holder.children), is_content);
    std::erase_if(node.children, is_content);
    for (const auto field : {&ModelNode::mesh, &ModelNode::skin, &ModelNode::light})
      std::swap(holder.*field, node.*field);
    if (holder.children.empty() && holder.mesh < 0 && holder.light < 0) return;
    if (holder.skin >= 0 && !is_skin_moved[holder.skin]) {
      is_skin_moved[holder.skin] = true;
      const Eigen::Matrix3d m = rotation * Eigen::Scaling(scale);
      const Mat3d linear = Mat3d::from_columns(plain(m.col(0)), plain(m.col(1)), plain(m.col(2)));
      ModelSkin& skin = scene_.skins[holder.skin];
      for (std::size_t k = 0; k < skin.joints.size(); ++k) {
        if (is_content(skin.joints[k])) continue;
        Matrix4& bind = skin.inverse_bind_matrices[k];
        bind = affine_matrix(linear_part(bind) * linear,
                             linear_part(bind) * plain(translation) + translation_part(bind));
      }
    }
    node.children.push_back(static_cast<std::int32_t>(scene_.nodes.size()));
    scene_.nodes.push_back(std::move(holder));
  }

  const FbxObjects& objects_;
  const FbxTake& rest_;
  std::vector<FbxAnimation>& animations_;
  ImportedScene& scene_;
  std::vector<Node> nodes_;
};

}  // namespace

void place_fbx_nodes(const FbxObjects& objects, const FbxTake& rest,
                     std::vector<FbxAnimation>& animations, ImportedScene& scene) {
  NodePlacer(objects, rest, animations, scene).place();
}

}  // namespace trilume
