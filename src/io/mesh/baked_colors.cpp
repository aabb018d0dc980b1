#include "io/mesh/baked_colors.h"

#include <optional>

#include "core/host_memory.h"
#include "core/math/srgb.h"
#include "io/mesh/surface_look.h"

namespace trilume {
namespace {

float on_byte_scale(float value) { return static_cast<float>(to_byte(value)) / 255; }

/// What decides the colour of a triangle, a segment or a point, besides its own.
struct Finish {
  std::int32_t material = -1;
  bool is_textured = false;

  bool operator==(const Finish&) const = default;
};

class ColorBaker {
 public:
  ColorBaker(Context& context, const Mesh& mesh, const std::vector<bool>& is_textured)
      : host_(make_host_context(context)), mesh_(mesh), is_textured_(is_textured) {}

  BakedColors bake() {
    BakedColors result{mesh_.colors, mesh_.alphas, mesh_.face_colors};
    if (mesh_.materials.empty()) return result;
    Mesh& baked = result.storage;
    const bool has_vertex_colors = !mesh_.colors.empty();
    const bool suits_vertices =
        (has_vertex_colors || mesh_.face_colors.empty()) && bake_vertices(baked);
    if (has_vertex_colors || suits_vertices) {
      result.is_faithful = suits_vertices;
      if (is_changed_) result.colors = baked.colors;
      if (is_changed_) result.alphas = baked.alphas;
    } else {
      baked = {};
      bake_faces(baked);
      result.is_faithful = mesh_.segment_materials.empty() && mesh_.point_materials.empty();
      if (is_changed_) result.face_colors = baked.face_colors;
    }
    result.multiply_textures = tints_texture_ && !is_hidden_by_texture_;
    result.is_faithful = result.is_faithful && !(tints_texture_ && is_hidden_by_texture_);
    return result;
  }

 private:
  /// Calls `visit(finish, triangle)` for each triangle.
  template <class Visit>
  void visit_triangles(const Visit& visit) const {
    visit_runs(mesh_.parts, &Part::first_triangle, mesh_.triangles.size(),
               [&](std::int32_t material, Index i) {
                 const bool has_picture =
                     material >= 0 && material < std::ssize(is_textured_) && is_textured_[material];
                 visit(Finish{material, has_picture && has_all_uvs(mesh_, i)}, i);
               });
  }

  /// Returns the colour and the opacity that are seen where a vertex or a face has `own`.
  Vec4f shade(Finish finish, std::optional<Vec4f> own) {
    constexpr Vec3f white{1, 1, 1};
    const Material& material = finish.material < 0 ? plain_ : mesh_.materials[finish.material];
    Vec3f color = own ? Vec3f{own->x, own->y, own->z} : white;
    float alpha = own && material.texture_alpha != TextureAlpha::ignore ? own->w : 1;
    if (finish.is_textured) {
      if (color != white || alpha != 1)
        (material.multiply_colors ? tints_texture_ : is_hidden_by_texture_) = true;
    } else {
      if (!own) {
        color = material.color;
        is_changed_ = is_changed_ || material.defined || color != plain_.color;
      } else if (material.multiply_colors) {
        color = product_of_lights(color, material.color);
      }
      alpha *= ramp(material.opacity);
      if (material.texture_alpha == TextureAlpha::cut_out)
        alpha = alpha >= material.alpha_cutoff ? 1 : 0;
    }
    if (own == Vec4f{color.x, color.y, color.z, alpha}) return {color.x, color.y, color.z, alpha};
    is_changed_ = is_changed_ || own || alpha != 1;
    return {on_byte_scale(color.x), on_byte_scale(color.y), on_byte_scale(color.z),
            on_byte_scale(alpha)};
  }

  std::optional<Vec4f> own_color(Index position) const {
    if (mesh_.colors.empty()) return std::nullopt;
    const Vec3f color = mesh_.colors.data()[position];
    return Vec4f{color.x, color.y, color.z,
                 mesh_.alphas.empty() ? 1 : mesh_.alphas.data()[position]};
  }

  /// Returns false if some position needs two colours. It keeps the first.
  bool bake_vertices(Mesh& baked) {
    const Index count = mesh_.positions.size();
    baked.colors = {host_, count};
    baked.alphas = {host_, count};
    const Reservation room = HostMemory(host_).reserve(count, sizeof(std::optional<Finish>));
    std::vector<std::optional<Finish>> finishes(count);
    bool is_consistent = true;
    const auto paint = [&](Index position, Finish finish) {
      if (finishes[position] == finish) return;
      const Vec4f seen = shade(finish, own_color(position));
      Vec3f& color = baked.colors.data()[position];
      float& alpha = baked.alphas.data()[position];
      if (finishes[position]) {
        is_consistent = is_consistent && seen == Vec4f{color.x, color.y, color.z, alpha};
        return;
      }
      finishes[position] = finish;
      color = {seen.x, seen.y, seen.z};
      alpha = seen.w;
    };
    visit_triangles([&](Finish finish, Index i) {
      for (int c = 0; c < 3; ++c) paint(mesh_.triangles.data()[i][c], finish);
    });
    visit_runs(mesh_.segment_materials, &ElementRun::first, mesh_.segments.size(),
               [&](std::int32_t material, Index i) {
                 if (material < 0) return;
                 paint(mesh_.segments.data()[i].x, {material});
                 paint(mesh_.segments.data()[i].y, {material});
               });
    visit_runs(mesh_.point_materials, &ElementRun::first, mesh_.points.size(),
               [&](std::int32_t material, Index i) {
                 if (material >= 0) paint(mesh_.points.data()[i], {material});
               });
    for (Index i = 0; i < count; ++i) {
      if (!finishes[i]) paint(i, {});
    }
    return is_consistent;
  }

  void bake_faces(Mesh& baked) {
    baked.face_colors = {host_, mesh_.triangles.size()};
    visit_triangles([&](Finish finish, Index i) {
      baked.face_colors.data()[i] =
          shade(finish, mesh_.face_colors.empty() ? std::nullopt
                                                  : std::optional(mesh_.face_colors.data()[i]));
    });
  }

  Context host_;
  const Mesh& mesh_;
  const std::vector<bool>& is_textured_;
  const Material plain_;
  bool is_changed_ = false;
  bool tints_texture_ = false;
  bool is_hidden_by_texture_ = false;
};

}  // namespace

BakedColors bake_colors(Context& context, const Mesh& mesh, const std::vector<bool>& is_textured) {
  return ColorBaker(context, mesh, is_textured).bake();
}

}  // namespace trilume
