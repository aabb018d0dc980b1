#include "io/mesh/gltf/write/primitives.h"

#include <algorithm>
#include <span>

#include "core/span.h"
#include "mesh/arrays.h"

namespace trilume::gltf_writing {
namespace {

bool has_any_index(const Buffer<Vec3i>& indices, const Primitive& primitive) {
  return !indices.empty() &&
         std::any_of(indices.data() + primitive.first, indices.data() + primitive.end,
                     [](Vec3i corners) { return max_component(corners) >= 0; });
}

template <class Test>
bool any_position(const Mesh& mesh, const Primitive& primitive, const Test& test) {
  const std::int32_t* indices = position_indices(mesh, primitive);
  for (Index i = 0; i < primitive.corners(); ++i) {
    if (test(indices != nullptr ? indices[i] : i)) return true;
  }
  return false;
}

class PrimitiveLister {
 public:
  PrimitiveLister(const ModelMesh& source, FunctionRef<bool(std::int32_t)> is_textured)
      : source_(source), mesh_(*source.mesh), is_textured_(is_textured) {}

  std::vector<Primitive> list() {
    for (const Primitive& run : triangle_runs()) add_triangles(run);
    // Lines and points belong to no object, unless the mesh has only one.
    if (!primitives_.empty() && piece_ > 0) ++piece_;
    add_runs(PrimitiveMode::lines, mesh_.segments.size(), mesh_.segment_materials);
    const bool is_cloud = primitives_.empty() && mesh_.points.empty();
    add_runs(PrimitiveMode::points, is_cloud ? mesh_.positions.size() : mesh_.points.size(),
             mesh_.point_materials);

    // Faces that lack the normals which others have are flat, and must stay so in a piece alone.
    const bool all_get_normals =
        needs_smooth_normals(source_) || (piece_ > 0 && !mesh_.normal_triangles.empty());
    for (Primitive& primitive : primitives_) {
      if (primitive.mode == PrimitiveMode::triangles)
        primitive.has.normals = all_get_normals || has_any_index(mesh_.normal_triangles, primitive);
      describe_colors(primitive);
    }
    return std::move(primitives_);
  }

 private:
  std::int32_t model_material(std::int32_t material) const {
    return material < 0 ? -1 : source_.materials[material];
  }

  /// Parts that differ only in their smoothing groups become one run.
  std::vector<Primitive> triangle_runs() const {
    const Part whole;
    const std::span parts = mesh_.parts.empty() ? std::span(&whole, 1) : std::span(mesh_.parts);
    std::vector<Primitive> runs;
    Part last;
    for (Index i = 0; i < std::ssize(parts); ++i) {
      const Part& part = parts[i];
      const Index end =
          i + 1 < std::ssize(parts) ? parts[i + 1].first_triangle : mesh_.triangles.size();
      if (end == part.first_triangle) continue;
      if (!runs.empty() && source_.variants.empty() && part.object == last.object &&
          part.group == last.group && part.material == last.material &&
          part.smoothing_group != last.smoothing_group) {
        runs.back().end = end;
      } else {
        runs.push_back({.first = part.first_triangle,
                        .end = end,
                        .material = model_material(part.material),
                        .part = static_cast<std::int32_t>(i),
                        .object = part.object,
                        .group = part.group});
      }
      last = part;
    }
    return runs;
  }

  void add_triangles(Primitive run) {
    if (!primitives_.empty() &&
        (run.object != primitives_.back().object || run.group != primitives_.back().group)) {
      ++piece_;
    }
    run.piece = piece_;
    run.has.uvs = has_any_index(mesh_.uv_triangles, run);
    if (!run.has.uvs || !is_textured_(run.material)) return primitives_.push_back(run);
    const auto is_mapped = [&](Index triangle) {
      const Vec3i corners = mesh_.uv_triangles.data()[triangle];
      return corners.x >= 0 && corners.y >= 0 && corners.z >= 0;
    };
    for (const Index end = run.end; run.first < end; run.first = run.end) {
      run.has.uvs = is_mapped(run.first);
      for (run.end = run.first + 1; run.end < end && is_mapped(run.end) == run.has.uvs;) ++run.end;
      primitives_.push_back(run);
    }
  }

  /// Whether an array belongs to the positions in order, and so to lines and points too.
  bool is_per_position(Index rows, const Buffer<Vec3i>& indices) const {
    if (rows != mesh_.positions.size()) return false;
    return std::ranges::equal(
               Span<const Vec3i>(indices), Span<const Vec3i>(mesh_.triangles),
               [](Vec3i own, Vec3i positions) { return own == positions || own.x < 0; }) ||
           indices.empty();
  }

  void add_runs(PrimitiveMode mode, Index count, const std::vector<ElementRun>& listed) {
    if (count == 0) return;
    const ElementRun whole;
    const std::span runs = listed.empty() ? std::span(&whole, 1) : std::span(listed);
    const bool normals = is_per_position(mesh_.normals.size(), mesh_.normal_triangles);
    const bool uvs = is_per_position(mesh_.uvs.size(), mesh_.uv_triangles);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      Primitive run{.mode = mode,
                    .first = runs[i].first,
                    .end = i + 1 < runs.size() ? runs[i + 1].first : count,
                    .material = model_material(runs[i].material),
                    .piece = piece_};
      if (run.end == run.first) continue;
      run.has.normals = normals && any_position(mesh_, run, [&](Index position) {
                          return is_usable(mesh_.normals.data()[position]);
                        });
      run.has.uvs = uvs && (mesh_.triangles.empty() || is_textured_(run.material));
      primitives_.push_back(run);
    }
  }

  void describe_colors(Primitive& primitive) const {
    if (!mesh_.colors.empty()) {
      primitive.has.colors = true;
      primitive.has_alpha = !mesh_.alphas.empty() && any_position(mesh_, primitive, [&](Index i) {
        return mesh_.alphas.data()[i] < 1;
      });
    } else if (!mesh_.face_colors.empty() && primitive.mode == PrimitiveMode::triangles) {
      const Vec4f* colors = mesh_.face_colors.data();
      primitive.has.colors = true;
      primitive.has_alpha = std::any_of(colors + primitive.first, colors + primitive.end,
                                        [](Vec4f color) { return color.w < 1; });
    }
  }

  const ModelMesh& source_;
  const Mesh& mesh_;
  FunctionRef<bool(std::int32_t)> is_textured_;
  std::vector<Primitive> primitives_;
  std::int32_t piece_ = 0;
};

}  // namespace

const std::int32_t* position_indices(const Mesh& mesh, const Primitive& primitive) {
  const View<const std::int32_t> all =
      primitive.mode == PrimitiveMode::triangles ? index_fields(mesh.triangles)
      : primitive.mode == PrimitiveMode::lines   ? index_fields(mesh.segments)
                                                 : index_fields(mesh.points);
  return all.empty() ? nullptr : all.data() + primitive.first * primitive.corners_each();
}

bool needs_smooth_normals(const ModelMesh& source) {
  return !source.deformation && source.mesh->normal_triangles.empty() &&
         std::ranges::any_of(source.mesh->parts,
                             [](const Part& part) { return part.smoothing_group != 0; });
}

std::vector<Primitive> list_primitives(const ModelMesh& source,
                                       FunctionRef<bool(std::int32_t material)> is_textured) {
  return PrimitiveLister(source, is_textured).list();
}

}  // namespace trilume::gltf_writing
