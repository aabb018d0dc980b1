#include "io/mesh/gltf/read/gltf_arrays.h"

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "core/math/srgb.h"
#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/text/scalars.h"

namespace trilume {
namespace {

constexpr std::array target_arrays{&MorphTarget::positions, &MorphTarget::normals,
                                   &MorphTarget::tangents};

/// The sRGB values of the 256 linear ones that a byte can hold.
const auto srgb_of_linear_byte = [] {
  std::array<float, 256> values{};
  for (int i = 0; i < 256; ++i) values[i] = encode_srgb(i / 255.0);
  return values;
}();

/// Returns the rows of an array that belong to a run of vertices, or none if it is empty.
template <class T>
std::span<T> rows_of(Buffer<T>& array, const GltfVertices& run, Index each = 1) {
  if (array.empty()) return {};
  return {array.data() + run.first * each, static_cast<std::size_t>(run.count() * each)};
}

/// Fills vectors of floats from an accessor. What that lacks is taken from `absent`.
template <class Vector>
void read_rows(const GltfAccessor* accessor, std::span<Vector> rows, Vector absent = {}) {
  constexpr int width = sizeof(Vector) / sizeof(float);
  if (accessor == nullptr || accessor->components() < width) std::ranges::fill(rows, absent);
  if (accessor == nullptr || rows.empty()) return;
  accessor->read(reinterpret_cast<float*>(rows.data()), std::min(width, accessor->components()),
                 width);
}

const GltfAccessor* if_any(const std::optional<GltfAccessor>& accessor) {
  return accessor ? &*accessor : nullptr;
}

template <class Key>
const GltfAccessor* if_any(const std::map<Key, GltfAccessor>& accessors, const Key& key) {
  const auto found = accessors.find(key);
  return found == accessors.end() ? nullptr : &found->second;
}

void require_finite_rows(const GltfAccessor& accessor, std::span<const Vec3f> rows) {
  const auto bad = std::ranges::find_if(rows, [](Vec3f row) { return !is_finite(row); });
  if (bad != rows.end())
    accessor.source.fail(
        fmt::format("has a position that is not finite, at element {}", bad - rows.begin()));
}

ScalarType kept_type(const GltfAccessor& accessor) {
  return accessor.normalized ? ScalarType::float32 : accessor.type;
}

/// Writes a primitive's corners, as indices into the whole mesh's vertices.
void read_corners(const GltfPrimitive& primitive, const GltfVertices& run, std::int32_t* out) {
  const std::span corners(reinterpret_cast<std::uint32_t*>(out), primitive.corners);
  const auto first = static_cast<std::uint32_t>(run.first);
  if (!primitive.indices) return std::iota(corners.begin(), corners.end(), first);
  primitive.indices->read(corners.data(), 1);
  std::uint32_t largest = 0;
  for (std::uint32_t& corner : corners) {
    largest = std::max(largest, corner);
    corner += first;
  }
  if (largest < run.count()) return;
  primitive.indices->source.fail(fmt::format("has the index {}, but {} has {}", largest,
                                             primitive.source.path(),
                                             counted(run.count(), "position")));
}

}  // namespace

GltfMeshArrays::GltfMeshArrays(Context& host, GltfDocument& document, const GltfValue& source,
                               GltfMeshLayout layout)
    : host_(host), document_(document), source_(source), layout_(std::move(layout)) {
  allocate_vertices();
  allocate_deformation();
  allocate_attributes();
  allocate_elements();
  mesh.up = usual_up(MeshFormat::gltf);
}

template <class T>
Buffer<T> GltfMeshArrays::allocate(Index count) {
  document_.count_output(source_, count, sizeof(T));
  return Buffer<T>(host_, count);
}

template <class T>
void GltfMeshArrays::allocate_per_vertex(Buffer<T>& array) {
  if (array.empty()) array = allocate<T>(layout_.vertex_count());
}

void GltfMeshArrays::allocate_vertices() {
  allocate_per_vertex(mesh.positions);
  for (const GltfVertices& run : layout_.vertices) {
    if (run.count() == 0) continue;
    if (run.normals) allocate_per_vertex(mesh.normals);
    if (run.tangents) allocate_per_vertex(mesh.tangents);
    if (run.colors) allocate_per_vertex(mesh.colors);
    if (run.colors && run.colors->components() == 4) allocate_per_vertex(mesh.alphas);
    if (run.uvs.empty()) continue;
    allocate_per_vertex(mesh.uvs);
    while (std::ssize(mesh.extra_uvs) < run.uvs.rbegin()->first)
      allocate_per_vertex(mesh.extra_uvs.emplace_back());
  }
}

void GltfMeshArrays::allocate_deformation() {
  std::vector<MorphTarget>& targets = deformation.targets;
  for (const GltfVertices& run : layout_.vertices) {
    if (run.count() == 0) continue;
    deformation.influences =
        std::max(deformation.influences, 4 * static_cast<std::int32_t>(run.influences.size()));
    targets.resize(std::max(targets.size(), run.targets.size()));
    for (std::size_t i = 0; i < run.targets.size(); ++i) {
      for (std::size_t kind = 0; kind < target_arrays.size(); ++kind) {
        if (run.targets[i][kind]) allocate_per_vertex(targets[i].*target_arrays[kind]);
      }
    }
  }
  // Each run visits each target, even one that has no arrays.
  document_.count_output(source_, std::ssize(targets), layout_.vertices.size());
  deformation.joints = allocate<std::uint16_t>(layout_.vertex_count() * deformation.influences);
  deformation.weights = allocate<float>(deformation.joints.size());
}

void GltfMeshArrays::allocate_attributes() {
  struct Shape {
    ScalarType type;
    int components;
  };
  std::map<std::string, Shape> shapes;
  for (const GltfVertices& run : layout_.vertices) {
    if (run.count() == 0) continue;
    for (const auto& [name, accessor] : run.custom) {
      Shape& shape = shapes.try_emplace(name, Shape{kept_type(accessor), 0}).first->second;
      if (shape.type != kept_type(accessor)) shape.type = ScalarType::float64;
      shape.components = std::max(shape.components, accessor.components());
    }
  }
  for (const auto& [name, shape] : shapes) {
    document_.make_room(source_, shape.components, 2 * (sizeof(Attribute) + name.size()));
    document_.count_output(source_, shape.components, layout_.vertices.size());
    for (int k = 0; k < shape.components; ++k) {
      attribute_sources_.emplace_back(name, k);
      mesh.attributes.push_back(
          {shape.components == 1 ? name : fmt::format("{}_{}", name, k), shape.type,
           allocate<std::byte>(layout_.vertex_count() * size_of(shape.type))});
    }
  }
}

void GltfMeshArrays::allocate_elements() {
  Index points = 0;
  Index segments = 0;
  Index triangles = 0;
  bool has_normals = false;
  bool has_uvs = false;
  for (const GltfPrimitive& primitive : layout_.primitives) {
    Index& count = primitive.has_triangles()            ? triangles
                   : primitive.mode == GltfMode::points ? points
                                                        : segments;
    first_elements_.push_back(count);
    count += primitive.elements();
    if (count > max_mesh_elements)
      source_.fail(fmt::format("has more elements than the limit of {}", max_mesh_elements));
    if (!primitive.has_triangles() || primitive.elements() == 0) continue;
    has_normals = has_normals || layout_.vertices[primitive.vertices].normals;
    has_uvs = has_uvs || !layout_.vertices[primitive.vertices].uvs.empty();
  }
  mesh.points = allocate<std::int32_t>(points);
  mesh.segments = allocate<Vec2i>(segments);
  mesh.triangles = allocate<Vec3i>(triangles);
  if (has_normals) mesh.normal_triangles = allocate<Vec3i>(triangles);
  if (has_uvs) mesh.uv_triangles = allocate<Vec3i>(triangles);
}

void GltfMeshArrays::fill() {
  const Index runs = std::ssize(layout_.vertices);
  document_.for_each_index(runs + std::ssize(layout_.primitives), [&](Index i) {
    if (i >= runs) return fill_elements(layout_.primitives[i - runs], first_elements_[i - runs]);
    const GltfVertices& run = layout_.vertices[i];
    if (run.count() == 0) return;
    fill_vertices(run);
    fill_colors(run);
    fill_influences(run);
    fill_targets(run);
    fill_attributes(run);
  });
  const std::span<const float> alphas(mesh.alphas.data(), mesh.alphas.size());
  if (std::ranges::all_of(alphas, [](float alpha) { return alpha == 1; })) mesh.alphas = {};
}

void GltfMeshArrays::fill_vertices(const GltfVertices& run) {
  read_rows(&run.positions, rows_of(mesh.positions, run));
  require_finite_rows(run.positions, rows_of(mesh.positions, run));
  read_rows(if_any(run.normals), rows_of(mesh.normals, run));
  if (run.normals && run.normals->type != ScalarType::float32) {
    for (Vec3f& normal : rows_of(mesh.normals, run)) normal = normalized(normal);
  }
  read_rows(if_any(run.tangents), rows_of(mesh.tangents, run),
            Vec4f{0, 0, 0, run.tangents ? 1.0f : 0.0f});
  for (int set = 0; set <= std::ssize(mesh.extra_uvs); ++set) {
    const std::span<Vec2f> uvs = rows_of(set == 0 ? mesh.uvs : mesh.extra_uvs[set - 1], run);
    read_rows(if_any(run.uvs, set), uvs);
    if (!run.uvs.contains(set)) continue;
    for (Vec2f& uv : uvs) uv.y = 1 - uv.y;
  }
}

void GltfMeshArrays::fill_colors(const GltfVertices& run) {
  const std::span<Vec3f> colors = rows_of(mesh.colors, run);
  const std::span<float> alphas = rows_of(mesh.alphas, run);
  read_rows(if_any(run.colors), colors, {1, 1, 1});
  std::ranges::fill(alphas, 1.0f);
  if (!run.colors) return;
  const bool is_byte = run.colors->type == ScalarType::uint8;
  const auto encode = [&](float linear) {
    return is_byte ? srgb_of_linear_byte[to_byte(linear)] : encode_srgb(linear);
  };
  for (Vec3f& color : colors) color = {encode(color.x), encode(color.y), encode(color.z)};
  if (run.colors->components() < 4) return;
  run.colors->read(alphas.data(), 1, 1, 3);
  for (float& alpha : alphas) alpha = ramp(alpha);
}

void GltfMeshArrays::fill_influences(const GltfVertices& run) {
  const Index each = deformation.influences;
  const std::span<std::uint16_t> joints = rows_of(deformation.joints, run, each);
  const std::span<float> weights = rows_of(deformation.weights, run, each);
  std::ranges::fill(weights, 0.0f);
  for (std::size_t set = 0; set < run.influences.size(); ++set) {
    const GltfVertices::Influences& source = run.influences[set];
    const int width = std::min(source.joints.components(), source.weights.components());
    source.joints.read(&joints[4 * set], width, each);
    source.weights.read(&weights[4 * set], width, each);
  }
  // Exporters leave any number as the joint of an influence that is not used.
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0 && weights[i] <= FLT_MAX) continue;
    joints[i] = 0;
    weights[i] = 0;
  }
}

void GltfMeshArrays::fill_targets(const GltfVertices& run) {
  for (std::size_t i = 0; i < deformation.targets.size(); ++i) {
    for (std::size_t kind = 0; kind < target_arrays.size(); ++kind) {
      const GltfAccessor* accessor =
          i < run.targets.size() ? if_any(run.targets[i][kind]) : nullptr;
      const std::span<Vec3f> rows = rows_of(deformation.targets[i].*target_arrays[kind], run);
      read_rows(accessor, rows);
      if (accessor != nullptr && kind == 0) require_finite_rows(*accessor, rows);
    }
  }
}

void GltfMeshArrays::fill_attributes(const GltfVertices& run) {
  if (mesh.attributes.empty()) return;
  const Reservation room = document_.memory().reserve(run.count(), sizeof(double));
  std::vector<double> values(run.count());
  for (std::size_t i = 0; i < mesh.attributes.size(); ++i) {
    const auto& [name, component] = attribute_sources_[i];
    const GltfAccessor* accessor = if_any(run.custom, name);
    if (accessor != nullptr && component < accessor->components()) {
      accessor->read(values.data(), 1, 1, component);
    } else {
      std::ranges::fill(values, 0);
    }
    Attribute& attribute = mesh.attributes[i];
    const Column column{attribute.values.data(),
                        static_cast<std::uint16_t>(size_of(attribute.type)), attribute.type};
    for (Index row = 0; row < run.count(); ++row) column.store(run.first + row, values[row]);
  }
}

void GltfMeshArrays::fill_elements(const GltfPrimitive& primitive, Index first) {
  const GltfVertices& run = layout_.vertices[primitive.vertices];
  const Index count = primitive.elements();
  if (count == 0) return;
  if (primitive.mode == GltfMode::points)
    return read_corners(primitive, run, mesh.points.data() + first);
  if (primitive.mode == GltfMode::triangles) {
    read_corners(primitive, run, reinterpret_cast<std::int32_t*>(mesh.triangles.data() + first));
  } else {
    const Reservation room = document_.memory().reserve(primitive.corners, sizeof(std::int32_t));
    std::vector<std::int32_t> v(primitive.corners);
    read_corners(primitive, run, v.data());
    for (Index i = 0; i < count; ++i) {
      if (primitive.mode == GltfMode::triangle_strip) {
        mesh.triangles.data()[first + i] = {v[i], v[i + 1 + i % 2], v[i + 2 - i % 2]};
      } else if (primitive.mode == GltfMode::triangle_fan) {
        mesh.triangles.data()[first + i] = {v[i + 1], v[i + 2], v[0]};
      } else {
        const Index start = primitive.mode == GltfMode::lines ? 2 * i : i;
        mesh.segments.data()[first + i] = {v[start], v[(start + 1) % primitive.corners]};
      }
    }
  }
  if (!primitive.has_triangles()) return;
  const auto share_corners = [&](Buffer<Vec3i>& corners, bool has_any) {
    if (corners.empty()) return;
    has_any ? std::copy_n(mesh.triangles.data() + first, count, corners.data() + first)
            : std::fill_n(corners.data() + first, count, Vec3i{-1, -1, -1});
  };
  share_corners(mesh.normal_triangles, run.normals.has_value());
  share_corners(mesh.uv_triangles, !run.uvs.empty());
}

}  // namespace trilume
