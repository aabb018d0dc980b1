// Flattens a glTF file's default scene into one mesh, on the host.

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/core/matrix.h"

#include "core/math/affine.h"
#include "core/text.h"
#include "io/mesh/gltf/gltf_model.h"
#include "io/mesh/gltf/gltf_size.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/text/scalars.h"

namespace trilume {
namespace {

Matrix4 local_transform(const tinygltf::Node& node) {
  Matrix4 matrix;
  if (node.matrix.size() == 16) {
    for (int i = 0; i < 16; ++i) matrix.rows[i % 4][i / 4] = node.matrix[i];
    return matrix;
  }
  if (node.rotation.size() == 4) {
    const auto [x, y, z, w] =
        std::array{node.rotation[0], node.rotation[1], node.rotation[2], node.rotation[3]};
    const double s = 2 / (x * x + y * y + z * z + w * w);
    matrix.rows[0] = {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0};
    matrix.rows[1] = {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0};
    matrix.rows[2] = {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0};
  }
  const auto vector = [](const std::vector<double>& v) { return Vec3d{v[0], v[1], v[2]}; };
  if (node.scale.size() == 3) matrix = matrix * Matrix4::scaling(vector(node.scale));
  return node.translation.size() == 3 ? Matrix4::translation(vector(node.translation)) * matrix
                                      : matrix;
}

struct PlacedNode {
  int index;
  Matrix4 transform;
};

class SceneFlattener {
 public:
  SceneFlattener(Context& context, const InputFile& file, AssetFinder& assets)
      : context_(context),
        file_(file),
        assets_(assets),
        model_(load_gltf_model(context, file, assets, model_room_)) {}

  Mesh flatten(MeshPrecision precision) {
    const std::vector<PlacedNode> nodes = placed_meshes();
    const Reservation room = make_room(nodes);
    for (const PlacedNode& node : nodes) add_node(node);
    if (coordinates_.empty()) fail("the default scene has no vertices");

    std::vector<Vec3f> positions(coordinates_.size());
    std::ranges::transform(coordinates_, positions.begin(), cast<float, double>);
    mesh_.positions = to_device(context_, positions);
    mesh_.triangles = to_device(context_, triangles_);
    mesh_.segments = to_device(context_, lines_);
    mesh_.points = to_device(context_, points_);
    mesh_.colors = upload_padded(colors_, coordinates_.size(), {1, 1, 1});
    mesh_.normals = upload_padded(normals_, coordinates_.size(), {});
    mesh_.uvs = upload_padded(uvs_, coordinates_.size(), {});
    mesh_.normal_triangles = upload_padded(normal_triangles_, triangles_.size(), no_corners);
    mesh_.uv_triangles = upload_padded(uv_triangles_, triangles_.size(), no_corners);
    mesh_.materials = gltf_materials(context_, model_, file_, assets_);
    if (uses_default_material_) {
      mesh_.materials.push_back(
          {.name = "default", .defined = true, .color = {1, 1, 1}, .multiply_colors = true});
    }
    mesh_.up = {0, 1, 0};
    // The file holds float32, so only a node that moves it far can give it more digits.
    if (std::ranges::equal(coordinates_, positions, {}, {}, cast<double, float>)) {
      settle_float32_positions(context_, file_, mesh_, precision);
    } else {
      settle_positions(context_, file_, mesh_, std::min(precision, MeshPrecision::survey),
                       [&] { return to_device(context_, coordinates_); });
    }
    warn_of_what_is_not_applied(nodes);
    return std::move(mesh_);
  }

 private:
  static constexpr Vec3i no_corners{-1, -1, -1};

  /// Vertices that have been added; primitives of one node may share them.
  struct Vertices {
    std::int32_t first = 0;
    Index count = 0;
    bool has_normals = false;
    bool has_uvs = false;
    GltfUvs uvs;
  };

  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(file_.name(), 0, cause);
  }

  template <class T>
  const T& item(const std::vector<T>& list, int index, std::string_view kind) const {
    if (index < 0 || index >= std::ssize(list))
      fail(fmt::format("{} {} does not exist", kind, index));
    return list[index];
  }

  template <class T>
  Buffer<T> upload_padded(std::vector<T>& values, std::size_t size, T padding) {
    if (!values.empty()) values.resize(size, padding);
    return to_device(context_, values);
  }

  std::vector<int> root_nodes() const {
    if (!model_.scenes.empty())
      return item(model_.scenes, std::max(model_.defaultScene, 0), "scene").nodes;
    std::vector<int> roots(model_.nodes.size());
    std::iota(roots.begin(), roots.end(), 0);
    for (const tinygltf::Node& node : model_.nodes) {
      for (const int child : node.children)
        roots[&item(model_.nodes, child, "node") - model_.nodes.data()] = -1;
    }
    std::erase(roots, -1);
    return roots;
  }

  /// Returns the nodes that have meshes, with their world transforms, depth first in the file's
  /// order.
  std::vector<PlacedNode> placed_meshes() const {
    std::vector<PlacedNode> waiting;
    const auto push = [&](const std::vector<int>& nodes, const Matrix4& parent) {
      for (auto i = nodes.size(); i-- > 0;)
        waiting.push_back(
            {nodes[i], parent * local_transform(item(model_.nodes, nodes[i], "node"))});
    };
    push(root_nodes(), {});
    std::vector<PlacedNode> placed;
    std::vector<bool> seen(model_.nodes.size());
    while (!waiting.empty()) {
      const PlacedNode next = waiting.back();
      waiting.pop_back();
      if (seen[next.index])
        fail(fmt::format("node {} is in the scene twice, or is its own ancestor", next.index));
      seen[next.index] = true;
      if (model_.nodes[next.index].mesh >= 0) placed.push_back(next);
      push(model_.nodes[next.index].children, next.transform);
    }
    return placed;
  }

  /// Sizes the arrays once, and refuses a scene that does not fit in memory.
  Reservation make_room(const std::vector<PlacedNode>& nodes) {
    std::vector<int> meshes;
    for (const PlacedNode& node : nodes)
      item(model_.meshes, meshes.emplace_back(model_.nodes[node.index].mesh), "mesh");
    const GltfSize size = flattened_size(model_, meshes, file_);
    Reservation room = HostMemory(context_).reserve(size.bytes());
    const auto vertices = static_cast<std::size_t>(size.vertices);
    const auto triangles = static_cast<std::size_t>(size.triangles);
    coordinates_.reserve(vertices);
    normals_.reserve(size.has_normals ? vertices : 0);
    uvs_.reserve(size.has_uvs ? vertices : 0);
    colors_.reserve(size.has_colors ? vertices : 0);
    triangles_.reserve(triangles);
    normal_triangles_.reserve(size.has_normals ? triangles : 0);
    uv_triangles_.reserve(size.has_uvs ? triangles : 0);
    return room;
  }

  void add_node(const PlacedNode& placed) {
    const tinygltf::Node& node = model_.nodes[placed.index];
    const tinygltf::Mesh& source = model_.meshes[node.mesh];
    const std::string name = !node.name.empty()     ? node.name
                             : !source.name.empty() ? source.name
                                                    : fmt::format("node{}", placed.index);
    mesh_.objects.push_back(name);
    // Texture transforms are applied to the uvs, so vertices are shared only under the same one.
    std::map<std::array<int, 4>, std::vector<Vertices>> shared;
    for (const tinygltf::Primitive& primitive : source.primitives) {
      if (primitive.material >= 0) item(model_.materials, primitive.material, "material");
      const GltfUvs uvs = gltf_uvs(model_, primitive.material, file_);
      const std::array accessors = vertex_accessors(primitive, uvs);
      if (accessors[0] < 0) continue;
      std::vector<Vertices>& added = shared[accessors];
      auto vertices = std::ranges::find(added, uvs, &Vertices::uvs);
      if (vertices == added.end())
        vertices = added.insert(vertices, add_vertices(accessors, uvs, placed.transform));
      const Index first_triangle = std::ssize(triangles_);
      add_elements(primitive, *vertices, linear_determinant(placed.transform) < 0);
      if (std::ssize(triangles_) == first_triangle) continue;
      mesh_.parts.push_back({.first_triangle = first_triangle,
                             .object = static_cast<std::int32_t>(mesh_.objects.size() - 1),
                             .material = material_of(primitive)});
    }
  }

  /// It is a material that makes vertex colours follow glTF's rules, so a coloured primitive that
  /// has none gets glTF's default one, which follows the file's own.
  std::int32_t material_of(const tinygltf::Primitive& primitive) {
    if (primitive.material >= 0) return primitive.material;
    if (!primitive.attributes.contains("COLOR_0")) return -1;
    uses_default_material_ = true;
    return static_cast<std::int32_t>(model_.materials.size());
  }

  /// The accessors are of positions, normals, uvs and colours.
  Vertices add_vertices(const std::array<int, 4>& accessors, const GltfUvs& uvs,
                        const Matrix4& transform) {
    const GltfArray positions = read_accessor(model_, accessors[0], 3, file_.name());
    if (const tinygltf::Accessor& source = model_.accessors[accessors[0]];
        source.bufferView < 0 && !source.sparse.isSparse) {
      fail(
          fmt::format("accessor {} holds no positions; they may be compressed, as by "
                      "KHR_draco_mesh_compression",
                      accessors[0]));
    }
    const std::size_t first = coordinates_.size();
    require_within_limit(file_, std::ssize(coordinates_) + positions.count, "positions");
    for (Index i = 0; i < positions.count; ++i) {
      const Vec3d point = coordinates_.emplace_back(
          transform_point(transform, {positions[i][0], positions[i][1], positions[i][2]}));
      if (!fits_float(point.x) || !fits_float(point.y) || !fits_float(point.z)) {
        fail(
            fmt::format("position {} of accessor {} is not a finite float32 where its node puts it",
                        i, accessors[0]));
      }
    }
    const auto add = [&](int accessor, int components, auto& values, auto padding,
                         const auto& convert) {
      if (accessor < 0) return;
      const GltfArray array = read_accessor(model_, accessor, components, file_.name());
      if (array.count != positions.count)
        fail(fmt::format("accessors {} and {} differ in length", accessors[0], accessor));
      values.resize(first, padding);
      for (Index i = 0; i < array.count; ++i) values.push_back(convert(array[i]));
    };
    // The cofactors carry normals even through a transform that has no inverse.
    const Affine<double> to_normals(cofactors(linear_part(transform)));
    const double sign = linear_determinant(transform) < 0 ? -1 : 1;
    add(accessors[1], 3, normals_, Vec3f{}, [&](const double* n) {
      return cast<float>(normalized(to_normals.vector({n[0], n[1], n[2]}) * sign));
    });
    add(accessors[2], 2, uvs_, Vec2f{}, [&](const double* uv) { return uvs.place(uv); });
    add(accessors[3], 3, colors_, Vec3f{1, 1, 1}, linear_to_srgb);
    return {static_cast<std::int32_t>(first), positions.count, accessors[1] >= 0, accessors[2] >= 0,
            uvs};
  }

  std::vector<std::int32_t> read_indices(const tinygltf::Primitive& primitive,
                                         const Vertices& vertices) const {
    std::vector<std::int32_t> indices;
    if (primitive.indices < 0) {
      indices.resize(vertices.count);
      std::iota(indices.begin(), indices.end(), vertices.first);
      return indices;
    }
    for (const double index : read_accessor(model_, primitive.indices, 1, file_.name()).values) {
      if (!(index >= 0 && index < static_cast<double>(vertices.count))) {
        fail(fmt::format("accessor {} has the index {}, but there are {} vertices",
                         primitive.indices, index, vertices.count));
      }
      indices.push_back(vertices.first + static_cast<std::int32_t>(index));
    }
    return indices;
  }

  void add_elements(const tinygltf::Primitive& primitive, const Vertices& vertices, bool mirrored) {
    const std::vector<std::int32_t> v = read_indices(primitive, vertices);
    const std::size_t count = v.size();
    const std::size_t first = triangles_.size();
    const auto add = [&](int a, int b, int c) {
      triangles_.push_back(mirrored ? Vec3i{a, c, b} : Vec3i{a, b, c});
    };
    switch (primitive.mode) {
      case TINYGLTF_MODE_POINTS:
        points_.insert(points_.end(), v.begin(), v.end());
        break;
      case TINYGLTF_MODE_LINE:
      case TINYGLTF_MODE_LINE_LOOP:
      case TINYGLTF_MODE_LINE_STRIP:
        for (std::size_t i = 1; i < count; i += primitive.mode == TINYGLTF_MODE_LINE ? 2 : 1)
          lines_.push_back({v[i - 1], v[i]});
        if (primitive.mode == TINYGLTF_MODE_LINE_LOOP && count > 1)
          lines_.push_back({v.back(), v.front()});
        break;
      case TINYGLTF_MODE_TRIANGLES:
        if (count % 3 != 0)
          fail(fmt::format("a primitive of triangles has {} corners, which is not a multiple of 3",
                           count));
        for (std::size_t i = 0; i < count; i += 3) add(v[i], v[i + 1], v[i + 2]);
        break;
      case TINYGLTF_MODE_TRIANGLE_STRIP:
        for (std::size_t i = 0; i + 2 < count; ++i) add(v[i], v[i + 1 + i % 2], v[i + 2 - i % 2]);
        break;
      case TINYGLTF_MODE_TRIANGLE_FAN:
        for (std::size_t i = 0; i + 2 < count; ++i) add(v[i + 1], v[i + 2], v[0]);
        break;
      default:
        fail(fmt::format("a primitive has the unknown mode {}", primitive.mode));
    }
    require_within_limit(file_, std::ssize(triangles_), "triangles");
    for (const auto& [has, corners] : {std::pair{vertices.has_normals, &normal_triangles_},
                                       {vertices.has_uvs, &uv_triangles_}}) {
      if (!has || triangles_.size() == first) continue;
      corners->resize(first, no_corners);
      corners->insert(corners->end(), triangles_.begin() + static_cast<Index>(first),
                      triangles_.end());
    }
  }

  void warn_of_what_is_not_applied(const std::vector<PlacedNode>& nodes) const {
    const auto is_posed = [&](const PlacedNode& placed) {
      const tinygltf::Node& node = model_.nodes[placed.index];
      const std::vector<double>& weights =
          node.weights.empty() ? model_.meshes[node.mesh].weights : node.weights;
      return node.skin >= 0 ||
             std::ranges::any_of(weights, [](double weight) { return weight != 0; });
    };
    if (std::ranges::any_of(nodes, is_posed))
      warn_at(context_, file_, 0, "skins and morph targets are not applied");
    for (const char* name : {"EXT_mesh_gpu_instancing", "CESIUM_RTC"}) {
      if (std::ranges::count(model_.extensionsUsed, name) > 0) {
        warn_at(context_, file_, 0, fmt::format("the extension {} is not applied", excerpt(name)));
      }
    }
  }

  Context& context_;
  const InputFile& file_;
  AssetFinder& assets_;
  Reservation model_room_;
  tinygltf::Model model_;
  Mesh mesh_;
  bool uses_default_material_ = false;
  std::vector<Vec3d> coordinates_;
  std::vector<Vec3f> normals_, colors_;
  std::vector<Vec2f> uvs_;
  std::vector<Vec3i> triangles_, normal_triangles_, uv_triangles_;
  std::vector<Vec2i> lines_;
  std::vector<std::int32_t> points_;
};

}  // namespace

Mesh read_gltf(Context& context, const InputFile& file, MeshPrecision precision,
               AssetFinder& assets) {
  return SceneFlattener(context, file, assets).flatten(precision);
}

}  // namespace trilume
