#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

#include "trilume/mesh/measure.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "mesh/arrays.h"
#include "mesh/checks_kernels.h"
#include "mesh/origin.h"
#include "model/merge.h"
#include "model/merge_kernels.h"

namespace trilume {
namespace {

template <class T>
Span<const std::byte> bytes_of_rows(const Buffer<T>& rows) {
  return {reinterpret_cast<const std::byte*>(rows.data()), static_cast<Index>(rows.size_bytes())};
}

class ArrayMerger {
 public:
  ArrayMerger(Context& context, const PlacedMeshes& placed,
              std::span<const MeshPlacement> placements)
      : context_(context),
        given_(placements),
        room_(HostMemory(context).reserve(placements.size(),
                                          sizeof(MergedPlacement) + sizeof(Index))) {
    std::vector<std::int32_t> places(placed.meshes.size(), -1);
    placements_.reserve(placements.size());
    for (const auto& [mesh, node, transform] : placements) {
      if (places[mesh] < 0) {
        places[mesh] = static_cast<std::int32_t>(meshes_.size());
        require_array_sizes(context, *meshes_.emplace_back(placed.meshes[mesh].get()), "flatten");
      }
      placements_.push_back(
          {Affine<double>::from(transform), places[mesh], linear_determinant(transform) < 0});
      is_moved_ = is_moved_ || transform != Matrix4{};
    }
    device_placements_ = queue_upload(context, placements_);
  }

  Mesh merge() {
    const Layout positions = layout("positions", [](const Mesh& m) { return m.positions.size(); });
    const Layout triangles = layout("triangles", [](const Mesh& m) { return m.triangles.size(); });
    Mesh mesh;
    mesh.triangles = indices(triangles, &Mesh::triangles, positions);
    merge_positions(positions, mesh);
    mesh.colors = rows(positions, &Mesh::colors, Vec3f{1, 1, 1});
    mesh.alphas = rows(positions, &Mesh::alphas, 1.0f);
    mesh.face_colors = rows(triangles, &Mesh::face_colors, Vec4f{1, 1, 1, 1});
    mesh.attributes = attributes(positions, &Mesh::attributes);
    mesh.face_attributes = attributes(triangles, &Mesh::face_attributes);
    if (any_has(&Mesh::normals)) merge_normals(triangles, mesh);
    if (any_has(&Mesh::uvs)) merge_uvs(triangles, mesh);
    merge_segments_and_points(positions, mesh);
    return mesh;
  }

 private:
  struct Layout {
    Buffer<Index> starts;
    Index count = 0;
  };

  template <class T>
  bool any_has(Buffer<T> Mesh::* array) const {
    return std::ranges::any_of(meshes_, [&](const Mesh* mesh) { return !(mesh->*array).empty(); });
  }

  /// Uploads one value for each mesh.
  template <class Value>
  Buffer<Value> table(const std::function<Value(const Mesh&)>& value_of) const {
    std::vector<Value> values;
    values.reserve(meshes_.size());
    for (const Mesh* mesh : meshes_) values.push_back(value_of(*mesh));
    return queue_upload(context_, values);
  }

  Layout layout(std::string_view name, const std::function<Index(const Mesh&)>& count_of) const {
    std::vector<Index> starts{0};
    for (const MergedPlacement& placement : placements_)
      starts.push_back(starts.back() + count_of(*meshes_[placement.mesh]));
    require(starts.back() <= max_mesh_elements,
            "as one mesh, the model would have {} {}, and the limit is {}", starts.back(), name,
            max_mesh_elements);
    return {queue_upload(context_, starts), starts.back()};
  }

  /// A mesh that has no such rows gets an unused one for each position, so that rows which belong
  /// to positions in order still do.
  template <class T>
  Layout padded_layout(std::string_view name, Buffer<T> Mesh::* array) const {
    return layout(name, [&](const Mesh& m) {
      return (m.*array).empty() ? m.positions.size() : (m.*array).size();
    });
  }

  MergedRows rows_of(const Layout& layout) const { return {device_placements_, layout.starts}; }

  using ByteSource = std::function<Span<const std::byte>(const Mesh&)>;

  void merge_bytes(const Layout& layout, const ByteSource& source, const void* padding, Index width,
                   void* output) const {
    const auto sources = table(source);
    MergeBytes body{rows_of(layout), sources, width, {}, static_cast<std::byte*>(output)};
    std::memcpy(body.padding, padding, width);
    for_each(context_, layout.count, body);
  }

  template <class T>
  Buffer<T> rows(const Layout& layout, Buffer<T> Mesh::* array, T padding) const {
    if (!any_has(array)) return {};
    Buffer<T> merged(context_, layout.count);
    merge_bytes(
        layout, [&](const Mesh& m) { return bytes_of_rows(m.*array); }, &padding, sizeof(T),
        merged.data());
    return merged;
  }

  template <class T>
  Buffer<T> indices(const Layout& layout, Buffer<T> Mesh::* array, const Layout& target) const {
    constexpr int width = sizeof(T) / 4;
    Buffer<T> merged(context_, layout.count);
    const auto sources =
        table<Span<const std::int32_t>>([&](const Mesh& m) { return index_fields(m.*array); });
    for_each(context_, layout.count,
             MergeIndices{rows_of(layout), sources, target.starts, width, index_fields(merged)});
    return merged;
  }

  void require_finite_positions(const Layout& layout, const Mesh& mesh) const {
    const Index row = reduce(context_, layout.count, FindNonFinitePoint{{}, mesh.positions}).item;
    if (row == FindFirst::none) return;
    const std::vector<Index> starts = to_host(context_, layout.starts);
    const Index placement = std::ranges::upper_bound(starts, row) - starts.begin() - 1;
    throw ArgumentError(
        fmt::format("position {} of node {} is not finite in float32, once it is posed and placed",
                    row - starts[placement], given_[placement].node));
  }

  void merge_positions(const Layout& layout, Mesh& mesh) const {
    const auto sources = table<FileCoordinates>(
        [](const Mesh& m) { return FileCoordinates{m.positions, m.origin, m.exact.positions}; });
    mesh.positions = Buffer<Vec3f>(context_, layout.count);
    for_each(context_, layout.count, MergePositions{rows_of(layout), sources, mesh.positions, {}});
    require_finite_positions(layout, mesh);
    const Box3f box = bounds(context_, mesh.positions);
    const bool has_more_digits = is_moved_ || std::ranges::any_of(meshes_, [](const Mesh* m) {
                                   return m->origin != Vec3d{} || !m->exact.positions.empty();
                                 });
    if (!may_need_origin(box) &&
        !(has_more_digits && is_survey({cast<double>(box.min), cast<double>(box.max)})))
      return;
    Buffer<Vec3d> coordinates(context_, layout.count);
    for_each(context_, layout.count, MergePositions{rows_of(layout), sources, {}, coordinates});
    shift_to_origin(context_, mesh, coordinates);
    if (!has_more_digits && mesh.origin == Vec3d{}) mesh.exact.positions = {};
  }

  void merge_normals(const Layout& triangles, Mesh& mesh) const {
    const Layout normals = padded_layout("normals", &Mesh::normals);
    mesh.normals = rows(normals, &Mesh::normals, Vec3f{});
    mesh.tangents = rows(normals, &Mesh::tangents, Vec4f{});
    for_each(context_, normals.count,
             TurnMergedFrames{rows_of(normals), mesh.normals, mesh.tangents});
    if (any_has(&Mesh::normal_triangles))
      mesh.normal_triangles = indices(triangles, &Mesh::normal_triangles, normals);
  }

  void merge_uvs(const Layout& triangles, Mesh& mesh) const {
    const Layout uvs = padded_layout("texture coordinates", &Mesh::uvs);
    constexpr Vec2f padding{};
    mesh.uvs = rows(uvs, &Mesh::uvs, padding);
    if (any_has(&Mesh::uv_triangles))
      mesh.uv_triangles = indices(triangles, &Mesh::uv_triangles, uvs);
    std::size_t sets = 0;
    for (const Mesh* source : meshes_) sets = std::max(sets, source->extra_uvs.size());
    for (std::size_t set = 0; set < sets; ++set) {
      // A texture whose set is missing is drawn with the first.
      const auto source = [&](const Mesh& m) {
        return bytes_of_rows(set < m.extra_uvs.size() ? m.extra_uvs[set] : m.uvs);
      };
      merge_bytes(uvs, source, &padding, sizeof(padding),
                  mesh.extra_uvs.emplace_back(context_, uvs.count).data());
    }
  }

  void merge_segments_and_points(const Layout& positions, Mesh& mesh) const {
    mesh.segments = indices(layout("segments", [](const Mesh& m) { return m.segments.size(); }),
                            &Mesh::segments, positions);
    if (std::ranges::all_of(meshes_, [](const Mesh* m) { return has_implied_points(*m); })) return;
    const auto count = [](const Mesh& m) {
      return has_implied_points(m) ? m.positions.size() : m.points.size();
    };
    mesh.points = indices(layout("points", count), &Mesh::points, positions);
  }

  /// Attributes are matched by name and type. A mesh that lacks one gives NaN, or 0 for integers.
  std::vector<Attribute> attributes(const Layout& layout,
                                    std::vector<Attribute> Mesh::* list) const {
    std::vector<Attribute> merged;
    std::map<std::pair<std::string_view, ScalarType>, std::map<const Mesh*, const Attribute*>> held;
    for (const Mesh* mesh : meshes_) {
      for (const Attribute& attribute : mesh->*list) {
        auto& holders = held[{attribute.name, attribute.type}];
        if (holders.empty()) merged.push_back({attribute.name, attribute.type});
        holders.emplace(mesh, &attribute);
      }
    }
    constexpr float float_nan = std::numeric_limits<float>::quiet_NaN();
    constexpr double double_nan = std::numeric_limits<double>::quiet_NaN();
    constexpr std::uint64_t zero = 0;
    for (auto& [name, type, values] : merged) {
      const auto& holders = held[{name, type}];
      const auto source = [&](const Mesh& m) {
        const auto found = holders.find(&m);
        return found == holders.end() ? Span<const std::byte>()
                                      : bytes_of_rows(found->second->values);
      };
      const void* padding = &zero;
      if (type == ScalarType::float32) padding = &float_nan;
      if (type == ScalarType::float64) padding = &double_nan;
      values = Buffer<std::byte>(context_, layout.count * size_of(type));
      merge_bytes(layout, source, padding, size_of(type), values.data());
    }
    return merged;
  }

  Context& context_;
  std::span<const MeshPlacement> given_;
  Reservation room_;
  std::vector<const Mesh*> meshes_;
  std::vector<MergedPlacement> placements_;
  Buffer<MergedPlacement> device_placements_;
  bool is_moved_ = false;
};

}  // namespace

Mesh merge_arrays(Context& context, const PlacedMeshes& placed,
                  std::span<const MeshPlacement> placements) {
  return ArrayMerger(context, placed, placements).merge();
}

}  // namespace trilume
