// Reads the nodes, and the cameras, lights and skins that they place.

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "core/math/quaternion.h"
#include "core/text.h"
#include "io/mesh/gltf/read/gltf_accessor.h"
#include "io/mesh/gltf/read/gltf_sections.h"

namespace trilume {
namespace {

constexpr std::string_view lights_extension = "KHR_lights_punctual";

std::optional<double> positive_number(const GltfValue& value) {
  return value.number() > 0 ? std::optional(value.number()) : std::nullopt;
}

ModelCamera read_camera(const GltfValue& source) {
  ModelCamera camera{.name = source["name"].label(),
                     .orthographic = source["type"].text() == "orthographic"};
  const GltfValue lens = source[camera.orthographic ? "orthographic" : "perspective"];
  camera.y_fov = lens["yfov"].number(camera.y_fov);
  camera.aspect_ratio = positive_number(lens["aspectRatio"]);
  camera.half_size = {lens["xmag"].number(1), lens["ymag"].number(1)};
  camera.z_near = lens["znear"].number(camera.z_near);
  camera.z_far = positive_number(lens["zfar"]);
  return camera;
}

std::optional<LightType> light_type(std::string_view name) {
  if (name == "point") return LightType::point;
  if (name == "spot") return LightType::spot;
  if (name == "directional") return LightType::directional;
  return {};
}

ModelLight read_light(GltfDocument& document, const GltfValue& source) {
  const Vec3d color = source["color"].vector({1, 1, 1});
  ModelLight light{
      .name = source["name"].label(),
      .color = {clamp_to_float(color.x), clamp_to_float(color.y), clamp_to_float(color.z)},
      .intensity = source["intensity"].number32(1)};
  if (source["range"].number32() > 0) light.range = source["range"].number32();
  light.inner_cone_angle = source["spot"]["innerConeAngle"].number32(light.inner_cone_angle);
  light.outer_cone_angle = source["spot"]["outerConeAngle"].number32(light.outer_cone_angle);
  if (const std::optional<LightType> type = light_type(source["type"].text())) {
    light.type = *type;
  } else {
    document.warn(source, "is no point, spot or directional light, and is switched off");
    light.intensity = 0;
  }
  return light;
}

std::vector<Matrix4> read_inverse_bind_matrices(GltfDocument& document, GltfBuffers& buffers,
                                                const GltfValue& skin, Index joints) {
  document.make_room(skin, joints, sizeof(Matrix4));
  std::vector<Matrix4> matrices(joints);
  const GltfValue reference = skin["inverseBindMatrices"];
  if (reference.optional_index_into(document["accessors"]) < 0) return matrices;
  const GltfAccessor accessor = find_leading_accessor(document, buffers, reference);
  accessor.require_components(16, 16);
  if (accessor.count < joints)
    reference.fail(
        fmt::format("has {} for {}", counted(accessor.count, "element"), counted(joints, "joint")));
  document.make_room(reference, accessor.count, sizeof(Matrix4));
  std::vector<double> values(16 * accessor.count);
  accessor.read(values.data(), 16);
  for (Index i = 0; i < joints; ++i) {
    matrices[i] = matrix_from_columns(&values[16 * i]);
    if (is_finite(matrices[i])) continue;
    // Exporters come to this by inverting the matrix of a joint whose scale is 0.
    document.warn(reference, "has a matrix that is not finite, which is taken as the identity");
    matrices[i] = {};
  }
  return matrices;
}

/// Viewers take a quaternion of zeros as no rotation.
Vec4d rotation_from(const double* q) { return unit_quaternion({q[0], q[1], q[2], q[3]}); }

void read_node_transform(const GltfValue& source, ModelNode& node) {
  const NodeTransform transform{source["translation"].vector({}),
                                rotation_from(source["rotation"].numbers<4>({0, 0, 0, 1}).data()),
                                source["scale"].vector({1, 1, 1})};
  if (!source["matrix"]) {
    if (!is_finite(transform.matrix())) source.fail("has a transform that is not finite");
    node.transform = transform;
  } else if (const Matrix4 matrix = matrix_from_columns(source["matrix"].numbers<16>({}).data());
             matrix != Matrix4{}) {
    node.matrix = matrix;
  }
}

/// Reads the nodes, once the things that they place are in the model.
class GltfNodeReader {
 public:
  GltfNodeReader(GltfDocument& document, GltfBuffers& buffers, const Model& model)
      : document_(document), buffers_(buffers), model_(model), nodes_(document["nodes"]) {}

  ModelNode read(const GltfValue& source) {
    ModelNode node{.name = source["name"].label(),
                   .mesh = source["mesh"].optional_index_into(document_["meshes"]),
                   .camera = source["camera"].optional_index_into(document_["cameras"]),
                   .light = source.extension(lights_extension)["light"].optional_index_into(
                       document_["extensions"][lights_extension]["lights"]),
                   .extras = source["extras"].to_json()};
    for (const GltfValue& child : source["children"])
      node.children.push_back(child.index_into(nodes_));
    read_node_transform(source, node);
    if (node.mesh < 0) return node;
    node.morph_weights =
        read_morph_weights(document_, source, count_morph_targets(model_.meshes[node.mesh]));
    node.skin = read_skin(source, node.mesh);
    read_instances(source, node);
    return node;
  }

 private:
  /// As in viewers, a skin does nothing to a mesh that has no joints.
  std::int32_t read_skin(const GltfValue& source, std::int32_t mesh) {
    const std::int32_t skin = source["skin"].optional_index_into(document_["skins"]);
    const std::shared_ptr<const Deformation>& deformation = model_.meshes[mesh].deformation;
    if (skin < 0 || !deformation || deformation->influences == 0) return -1;
    const auto [last, is_new] = last_joint_of_mesh_.try_emplace(mesh);
    if (is_new)
      last->second =
          std::ranges::max(std::span(deformation->joints.data(), deformation->joints.size()));
    const Index joints = std::ssize(model_.skins[skin].joints);
    if (last->second >= joints) {
      source.fail(fmt::format("has a mesh that uses joint {}, and a skin of {}", last->second,
                              counted(joints, "joint")));
    }
    return skin;
  }

  void count_instances(const GltfValue& source, Index count) {
    instances_ += count;
    if (instances_ > max_model_instances)
      source.fail(fmt::format("takes the model past the limit of {}",
                              counted(max_model_instances, "instance")));
  }

  void read_instances(const GltfValue& source, ModelNode& node) {
    const GltfValue attributes = source.extension("EXT_mesh_gpu_instancing")["attributes"];
    const std::vector<std::string> names = attributes.keys();
    if (names.empty()) return count_instances(source, 1);
    const Index count = find_leading_accessor(document_, buffers_, attributes[names[0]]).count;
    count_instances(source, count);
    document_.make_room(source, count, sizeof(NodeTransform));
    node.instances.resize(count);
    for (const std::string& name : names) {
      if (name == "TRANSLATION" || name == "ROTATION" || name == "SCALE") {
        read_instance_attribute(name, find_accessor(document_, buffers_, attributes[name]),
                                node.instances);
      } else {
        document_.omit("the instances' attribute " + excerpt(name));
      }
    }
    if (count > 0) return;
    node.mesh = node.skin = -1;
    node.morph_weights.clear();
  }

  void read_instance_attribute(std::string_view name, const GltfAccessor& accessor,
                               std::vector<NodeTransform>& instances) const {
    const int width = name == "ROTATION" ? 4 : 3;
    accessor.require_components(width, width);
    if (accessor.count != std::ssize(instances)) {
      accessor.source.fail(fmt::format("has {} for {}", counted(accessor.count, "element"),
                                       counted(std::ssize(instances), "instance")));
    }
    const Reservation room = document_.memory().reserve(accessor.count, width * sizeof(double));
    std::vector<double> values(accessor.count * width);
    accessor.read(values.data(), width);
    const auto vector = name == "SCALE" ? &NodeTransform::scale : &NodeTransform::translation;
    for (Index i = 0; i < accessor.count; ++i) {
      const double* row = &values[i * width];
      if (!std::all_of(row, row + width, [](double x) { return std::isfinite(x); }))
        accessor.source.fail(fmt::format("has a number that is not finite, at element {}", i));
      if (width == 4) {
        instances[i].rotation = rotation_from(row);
      } else {
        instances[i].*vector = {row[0], row[1], row[2]};
      }
    }
  }

  GltfDocument& document_;
  GltfBuffers& buffers_;
  const Model& model_;
  GltfValue nodes_;
  std::map<std::int32_t, Index> last_joint_of_mesh_;
  Index instances_ = 0;
};

}  // namespace

Matrix4 matrix_from_columns(const double* values) {
  Matrix4 matrix;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) matrix.rows[row][column] = values[4 * column + row];
  }
  return matrix;
}

void read_gltf_cameras_and_lights(GltfDocument& document, Model& model) {
  for (const GltfValue& camera : document["cameras"]) {
    document.make_room(camera, 2, sizeof(ModelCamera));
    document.omit_extras(camera, "cameras");
    model.cameras.push_back(read_camera(camera));
  }
  for (const GltfValue& light : document["extensions"][lights_extension]["lights"]) {
    document.make_room(light, 2, sizeof(ModelLight));
    document.omit_extras(light, "lights");
    model.lights.push_back(read_light(document, light));
  }
}

void read_gltf_skins(GltfDocument& document, GltfBuffers& buffers, Model& model) {
  const GltfValue nodes = document["nodes"];
  for (const GltfValue& source : document["skins"]) {
    document.omit_extras(source, "skins");
    ModelSkin skin{.name = source["name"].label(),
                   .skeleton = source["skeleton"].optional_index_into(nodes)};
    for (const GltfValue& joint : source.at("joints"))
      skin.joints.push_back(joint.index_into(nodes));
    if (skin.joints.empty()) source.fail("has no joints");
    skin.inverse_bind_matrices =
        read_inverse_bind_matrices(document, buffers, source, std::ssize(skin.joints));
    model.skins.push_back(std::move(skin));
  }
}

void read_gltf_nodes(GltfDocument& document, GltfBuffers& buffers, Model& model) {
  const GltfValue sources = document["nodes"];
  document.make_room(sources, sources.size(), sizeof(ModelNode));
  model.nodes.reserve(sources.size());
  GltfNodeReader reader(document, buffers, model);
  for (const GltfValue& source : sources) model.nodes.push_back(reader.read(source));
}

}  // namespace trilume
