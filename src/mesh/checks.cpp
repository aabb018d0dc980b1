
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "core/text.h"
#include "mesh/arrays.h"
#include "mesh/checks_kernels.h"

namespace trilume {
namespace {

class MeshChecker {
 public:
  MeshChecker(Context& context, const Mesh& mesh, std::string_view function,
              bool reads_values = true)
      : context_(context), mesh_(mesh), function_(function), reads_values_(reads_values) {}

  void geometry() const {
    array(mesh_.positions, "positions");
    require(is_finite(mesh_.origin), "{}: the mesh's origin is not finite", function_);
    const Index row =
        reads_values_
            ? reduce(context_, mesh_.positions.size(), FindNonFinitePoint{{}, mesh_.positions}).item
            : FindFirst::none;
    require(row == FindFirst::none, "{}: row {} of positions is not finite", function_, row);
    indices(mesh_.triangles, "triangles", 0, mesh_.positions.size(), "positions");
  }

  void attributes() const {
    geometry();
    array(mesh_.colors, "colors");
    array(mesh_.uvs, "uvs");
    array(mesh_.normals, "normals");
    one_for_each(mesh_.colors.size(), "colors", mesh_.positions.size(), "positions");
    const Index triangles = mesh_.triangles.size();
    one_for_each(mesh_.uv_triangles.size(), "uv_triangles", triangles, "triangles");
    one_for_each(mesh_.normal_triangles.size(), "normal_triangles", triangles, "triangles");
    indices(mesh_.uv_triangles, "uv_triangles", -1, mesh_.uvs.size(), "uvs");
    indices(mesh_.normal_triangles, "normal_triangles", -1, mesh_.normals.size(), "normals");
    companion(mesh_.alphas, "alphas", mesh_.colors.size(), "colors");
    companion(mesh_.face_colors, "face_colors", triangles, "triangles");
    companion(mesh_.tangents, "tangents", mesh_.normals.size(), "normals");
    for (const Buffer<Vec2f>& uvs : mesh_.extra_uvs) {
      array(uvs, "extra_uvs");
      require(uvs.size() == mesh_.uvs.size(), "{}: a set of extra_uvs has {} rows, but uvs has {}",
              function_, uvs.size(), mesh_.uvs.size());
    }
  }

  void everything() const {
    attributes();
    columns(mesh_.attributes, mesh_.positions.size(), "position");
    columns(mesh_.face_attributes, mesh_.triangles.size(), "triangle");
    runs(mesh_.segment_materials, "segment_materials", mesh_.segments.size());
    runs(mesh_.point_materials, "point_materials", mesh_.points.size());
    array(mesh_.exact.positions, "exact.positions");
    array(mesh_.exact.normals, "exact.normals");
    array(mesh_.exact.uvs, "exact.uvs");
    for (const auto& [name, texts] : mesh_.exact.attributes) array(texts, "exact.attributes");
    indices(mesh_.segments, "segments", 0, mesh_.positions.size(), "positions");
    indices(mesh_.points, "points", 0, mesh_.positions.size(), "positions");
    require(is_finite(mesh_.up) && mesh_.up != Vec3d{}, "{}: the mesh's up is not a direction",
            function_);
    for (std::size_t i = 0; i < mesh_.parts.size(); ++i) {
      const Part& part = mesh_.parts[i];
      const Index least = i == 0 ? 0 : mesh_.parts[i - 1].first_triangle;
      const Index most = i == 0 ? 0 : mesh_.triangles.size();
      require(part.first_triangle >= least && part.first_triangle <= most,
              "{}: row {} of parts cannot start at triangle {}", function_, i, part.first_triangle);
      part_name(i, part.object, mesh_.objects.size(), "objects");
      part_name(i, part.group, mesh_.groups.size(), "groups");
      part_name(i, part.material, mesh_.materials.size(), "materials");
    }
  }

 private:
  template <class T>
  void array(const Buffer<T>& rows, std::string_view name) const {
    require_on_device(context_, rows, function_, name);
    require(rows.size() <= max_mesh_elements, "{}: {} has {} rows, and the limit is {}", function_,
            name, rows.size(), max_mesh_elements);
  }

  void one_for_each(Index rows, std::string_view name, Index expected,
                    std::string_view other) const {
    require(rows == 0 || rows == expected, "{}: {} has {} rows, but {} has {}", function_, name,
            rows, other, expected);
  }

  template <class T>
  void companion(const Buffer<T>& rows, std::string_view name, Index expected,
                 std::string_view other) const {
    array(rows, name);
    one_for_each(rows.size(), name, expected, other);
  }

  void columns(const std::vector<Attribute>& list, Index rows, std::string_view owner) const {
    for (const auto& [name, type, values] : list) {
      require_on_device(context_, values, function_, "an attribute");
      require(values.size() == rows * size_of(type),
              "{}: the attribute {} has {} bytes, which is not {} for each {}", function_,
              excerpt(name), values.size(), size_of(type), owner);
    }
  }

  void runs(const std::vector<ElementRun>& list, std::string_view name, Index elements) const {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto [first, material] = list[i];
      require(i == 0 ? first == 0 : first >= list[i - 1].first && first <= elements,
              "{}: row {} of {} cannot start at {}", function_, i, name, first);
      require(material >= -1 && material < std::ssize(mesh_.materials),
              "{}: row {} of {} has the index {}, but there are {} materials", function_, i, name,
              material, mesh_.materials.size());
    }
  }

  template <class T>
  void indices(const Buffer<T>& rows, std::string_view name, std::int32_t least, Index count,
               std::string_view target) const {
    array(rows, name);
    if (!reads_values_) return;
    const View<const std::int32_t> fields = index_fields(rows);
    const FindIndexOutOfRange search{{}, fields, least, static_cast<std::int32_t>(count)};
    const Index field = reduce(context_, fields.size(), search).item;
    if (field == FindFirst::none) return;
    throw ArgumentError(fmt::format("{}: row {} of {} has the index {}, but there are {} {}",
                                    function_, field / Index{sizeof(T) / 4}, name,
                                    read_element(context_, fields, field), count, target));
  }

  void part_name(std::size_t row, Index index, std::size_t count, std::string_view target) const {
    require(index >= -1 && index < static_cast<Index>(count),
            "{}: row {} of parts has the index {}, but there are {} {}", function_, row, index,
            count, target);
  }

  Context& context_;
  const Mesh& mesh_;
  std::string_view function_;
  bool reads_values_;
};

}  // namespace

void require_geometry(Context& context, const Mesh& mesh, std::string_view function) {
  MeshChecker(context, mesh, function).geometry();
}

void require_attributes(Context& context, const Mesh& mesh, std::string_view function) {
  MeshChecker(context, mesh, function).attributes();
}

void require_array_sizes(Context& context, const Mesh& mesh, std::string_view function) {
  MeshChecker(context, mesh, function, false).everything();
}

void validate(Context& context, const Mesh& mesh, std::string_view name) {
  MeshChecker(context, mesh, name).everything();
}

}  // namespace trilume
