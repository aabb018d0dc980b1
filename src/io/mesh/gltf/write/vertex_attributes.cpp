#include "io/mesh/gltf/write/vertex_attributes.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "core/cpu/threads.h"
#include "core/math/srgb.h"
#include "io/mesh/gltf/write/custom_attributes.h"
#include "io/mesh/gltf/write/joint_weights.h"
#include "mesh/corners.h"

namespace trilume::gltf_writing {
namespace {

/// Returns a vector of unit length, or zero. One that is so already keeps its bits.
Vec3f unit_vector(Vec3f v) { return std::fabs(dot(v, v) - 1) < 1e-5f ? v : safely_normalized(v); }

Vec3f perpendicular_to(Vec3f normal) {
  return normalized(cross(normal, std::fabs(normal.y) < 0.9f ? Vec3f{0, 1, 0} : Vec3f{1, 0, 0}));
}

/// Decodes sRGB, with a table for the colours that came from bytes.
class LinearColors {
 public:
  explicit LinearColors(Notice& clamped) : clamped_(clamped) {
    for (int i = 0; i < 256; ++i)
      of_byte_[i] = static_cast<float>(decode_srgb(static_cast<float>(i) / 255));
  }

  float clamp(float value) const {
    if (ramp(value) != value) clamped_.raise();
    return ramp(value);
  }
  float decode(float value) const {
    const auto byte = static_cast<int>(clamp(value) * 255.5f);
    return static_cast<float>(byte) / 255 == value ? of_byte_[byte]
                                                   : static_cast<float>(decode_srgb(value));
  }

 private:
  Notice& clamped_;
  std::array<float, 256> of_byte_{};
};

class AttributeWriter {
 public:
  AttributeWriter(Document& document, const VertexSource& source)
      : document_(document),
        source_(source),
        mesh_(*source.model_mesh.mesh),
        vertices_(source.vertices),
        set_(source.set) {}

  Json write(OptionalAttributes has) {
    add_positions();
    if (has.normals) add_normals();
    if (has.normals && has_tangents()) add_tangents();
    if (has.uvs) add_uvs();
    if (has.colors) add_colors();
    add_custom_attributes(document_, source_, attributes_);
    Json targets;
    if (const Deformation* deformation = source_.model_mesh.deformation.get()) {
      add_joints(*deformation);
      for (const MorphTarget& target : deformation->targets) targets.push_back(add_target(target));
    }
    Json primitive = {{"attributes", std::move(attributes_)}};
    if (!targets.is_null()) primitive["targets"] = std::move(targets);
    return primitive;
  }

 private:
  /// `value_of(vertices, vertex)` gives a row.
  template <class ValueOf>
  auto rows(ValueOf value_of) const {
    return [value_of, &vertices = vertices_, &set = set_](Index i) {
      return value_of(vertices, set[i]);
    };
  }

  template <class ValueOf>
  Index add(int components, ValueOf value_of, ScalarType type = ScalarType::float32) {
    return document_.add_accessor({components, BufferTarget::vertices, type}, set_.count,
                                  rows(value_of));
  }

  /// Returns what `add` takes for an array that has a row for each position, or is empty for zeros.
  auto by_position(Span<const Vec3f> values) {
    return [values, &bad = document_.not_finite()](const Vertices& vertices, Index vertex) {
      const Index position = vertices.position(vertex);
      return position < values.size() ? bad.finite(values[position]) : Vec3f{};
    };
  }

  Index add_bounded(Span<const Vec3f> values, bool are_finite) {
    const bool in_place = are_finite && set_.listed.empty() && vertices_.count() == values.size();
    const Index accessor = in_place ? document_.add_accessor({3, BufferTarget::vertices},
                                                             {set_.count, 12, &values[set_.first]})
                                    : add(3, by_position(values));
    const auto row_at = rows(by_position(values));
    Box3f all;
    std::mutex mutex;
    parallel_for(document_.context(), set_.count, 1 << 16, [&](Index begin, Index end) {
      Box3f box;
      for (Index i = begin; i < end; ++i)
        box = merged(box, in_place ? values[set_.first + i] : row_at(i));
      const std::scoped_lock lock(mutex);
      all = merged(all, box);
    });
    // Adding zero turns -0 into 0, so that the order of merging cannot matter.
    const auto list = [](Vec3f v) { return Json::array({v.x, v.y, v.z}); };
    document_.set_bounds(accessor, list(all.min + Vec3f{}), list(all.max + Vec3f{}));
    return accessor;
  }

  void add_positions() { attributes_["POSITION"] = add_bounded(source_.positions, true); }

  void add_normals() {
    // Faces make up for a normal that has no direction, and nothing sees one that is not used.
    Notice* const lacking =
        mesh_.triangles.empty()
            ? &document_.change(
                  "glTF's normals have unit length, so those of no length point to +z")
            : nullptr;
    attributes_["NORMAL"] = add(3, [lacking](const Vertices& vertices, Index vertex) {
      const Vec3f normal = unit_vector(vertices.normal(vertex));
      if (normal != Vec3f{}) return normal;
      if (lacking != nullptr) lacking->raise();
      return Vec3f{0, 0, 1};
    });
  }

  static Vec4f tangent_of(const Mesh& mesh, const Vertices& vertices, Index vertex) {
    const Index row = vertices.normal_row(vertex);
    return row >= 0 && row < mesh.tangents.size() ? mesh.tangents.data()[row] : Vec4f{};
  }

  bool has_tangents() const {
    for (Index i = 0; i < set_.count && !mesh_.tangents.empty(); ++i) {
      const Vec4f tangent = tangent_of(mesh_, vertices_, set_[i]);
      if (is_usable({tangent.x, tangent.y, tangent.z})) return true;
    }
    return false;
  }

  void add_tangents() {
    attributes_["TANGENT"] = add(4, [&mesh = mesh_](const Vertices& vertices, Index vertex) {
      const Vec4f given = tangent_of(mesh, vertices, vertex);
      Vec3f tangent = unit_vector({given.x, given.y, given.z});
      if (tangent == Vec3f{}) tangent = perpendicular_to(unit_vector(vertices.normal(vertex)));
      if (tangent == Vec3f{}) tangent = {1, 0, 0};
      return Vec4f{tangent.x, tangent.y, tangent.z, given.w < 0 ? -1.0f : 1.0f};
    });
  }

  void add_uvs() {
    for (std::size_t n = 0; n <= mesh_.extra_uvs.size(); ++n) {
      const Span<const Vec2f> uvs = n == 0 ? mesh_.uvs : mesh_.extra_uvs[n - 1];
      attributes_[fmt::format("TEXCOORD_{}", n)] =
          add(2, [uvs, &bad = document_.not_finite()](const Vertices& vertices, Index vertex) {
            const Index row = vertices.uv_row(vertex);
            const Vec2f uv = row >= 0 && row < uvs.size() ? uvs[row] : Vec2f{};
            return Vec2f{bad.finite(uv.x), 1 - bad.finite(uv.y)};
          });
    }
  }

  void add_colors() {
    const auto& linear = document_.keep<LinearColors>(
        document_.change("glTF's colours run from 0 to 1, so others are clamped"));
    const auto rgba = [&linear, &mesh = mesh_](const Vertices& vertices, Index vertex) {
      Vec4f color{1, 1, 1, 1};
      if (const Index i = vertices.position(vertex); !mesh.colors.empty()) {
        const Vec3f rgb = mesh.colors.data()[i];
        color = {rgb.x, rgb.y, rgb.z, mesh.alphas.empty() ? 1 : mesh.alphas.data()[i]};
      } else if (vertices.triangle(vertex) >= 0) {
        color = mesh.face_colors.data()[vertices.triangle(vertex)];
      }
      return Vec4f{linear.decode(color.x), linear.decode(color.y), linear.decode(color.z),
                   linear.clamp(color.w)};
    };
    const auto rgb = [rgba](const Vertices& vertices, Index vertex) {
      const Vec4f color = rgba(vertices, vertex);
      return Vec3f{color.x, color.y, color.z};
    };
    const bool is_opaque = !mesh_.colors.empty() && mesh_.alphas.empty();
    attributes_["COLOR_0"] = is_opaque ? add(3, rgb) : add(4, rgba);
  }

  void add_joints(const Deformation& deformation) {
    if (deformation.influences == 0) return;
    const auto& table = document_.keep<JointWeights>(
        document_.context(), deformation, set_.count,
        rows([](const Vertices& vertices, Index vertex) { return vertices.position(vertex); }));
    for (int n = 0; n < table.sets(); ++n) {
      attributes_[fmt::format("JOINTS_{}", n)] = document_.add_accessor(
          {4, BufferTarget::vertices, ScalarType::uint16}, {set_.count, 8, table.joints(n)});
      attributes_[fmt::format("WEIGHTS_{}", n)] =
          document_.add_accessor({4, BufferTarget::vertices}, {set_.count, 16, table.weights(n)});
    }
  }

  Json add_target(const MorphTarget& target) {
    Json result;
    if (!target.normals.empty() && attributes_.contains("NORMAL"))
      result["NORMAL"] = add(3, by_position(target.normals));
    if (!target.tangents.empty() && attributes_.contains("TANGENT"))
      result["TANGENT"] = add(3, by_position(target.tangents));
    if (!target.positions.empty() || result.is_null())
      result["POSITION"] = add_bounded(target.positions, false);
    return result;
  }

  Document& document_;
  const VertexSource& source_;
  const Mesh& mesh_;
  const Vertices& vertices_;
  const VertexSet& set_;
  Json attributes_;
};

}  // namespace

Json add_vertex_attributes(Document& document, const VertexSource& source, OptionalAttributes has) {
  return AttributeWriter(document, source).write(has);
}

}  // namespace trilume::gltf_writing
