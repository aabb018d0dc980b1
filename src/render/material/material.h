#pragma once

// Evaluates materials: the base colour and opacity at a hit.

#include <cstdint>

#include "mesh/corners.h"
#include "render/material/texture.h"
#include "spatial/ray/traverse.h"

namespace trilume {

/// A colour in linear light, with straight (not premultiplied) alpha.
struct Rgba {
  Vec3f color;
  float opacity;
};

/// A texture, and the set of a mesh's texture coordinates that it is read at.
struct BoundTexture {
  TextureView view;
  Span<const Vec2f> uvs;
};

/// A `Material` in the form that kernels read.
struct RenderMaterial {
  Rgba rgba;
  /// The base colour's texture, and then one of which only the alpha counts.
  BoundTexture textures[2];
  /// This means the same as in `Material`. Vertex colours that multiply are also interpolated as
  /// glTF says.
  bool multiply_colors;
  /// Whether the alpha of vertex and face colours counts, and may be less than 1.
  bool takes_color_alpha;
  /// The threshold of the alpha test. It is negative unless the material is cut out.
  float alpha_cutoff;
};

/// The material of the triangles from `first_triangle` to the start of the next run.
struct MaterialRun {
  std::int32_t first_triangle;
  std::int32_t material;
};

struct MeshMaterials {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Span<const Vec3f> colors;
  Span<const float> alphas;
  /// This is empty if there are vertex colours.
  Span<const Vec4f> face_colors;
  Span<const Vec3i> uv_triangles;
  /// The runs are sorted, and the first starts at triangle 0.
  Span<const MaterialRun> runs;

  TRILUME_INLINE std::int32_t material_of(Index triangle) const {
    Index low = 0;
    for (Index high = runs.size(); high - low > 1;) {
      const Index middle = (low + high) / 2;
      (runs[middle].first_triangle <= triangle ? low : high) = middle;
    }
    return runs[low].material;
  }

  TRILUME_INLINE bool has_uvs(Index triangle) const {
    if (uv_triangles.empty()) return false;
    const Vec3i corners = uv_triangles[triangle];
    return corners.x >= 0 && corners.y >= 0 && corners.z >= 0;
  }

  /// glTF interpolates in linear light. The viewers of other formats interpolate the stored sRGB.
  TRILUME_INLINE Vec3f vertex_color(const Hit& hit, bool in_linear_light) const {
    const Corners<float> c = corners_of<float>(colors, triangles[hit.triangle]);
    const auto mix = [&](Vec3f first, Vec3f second, Vec3f third) {
      return first * (1 - hit.uv.x - hit.uv.y) + second * hit.uv.x + third * hit.uv.y;
    };
    return in_linear_light ? mix(srgb_to_linear(c.a), srgb_to_linear(c.b), srgb_to_linear(c.c))
                           : srgb_to_linear(mix(c.a, c.b, c.c));
  }

  /// Returns the alpha of the vertex colours, or else that of the face's colour.
  TRILUME_INLINE float color_alpha(const Hit& hit) const {
    if (alphas.empty()) return ramp(face_colors[hit.triangle].w);
    const Vec3i corners = triangles[hit.triangle];
    const float first = alphas[corners.x];
    return ramp(first + (alphas[corners.y] - first) * hit.uv.x +
                (alphas[corners.z] - first) * hit.uv.y);
  }
};

/// Ray differentials: how a ray's direction changes over the width and the height of its footprint
/// in the picture.
struct RayDifferentials {
  Vec3f across{};
  Vec3f down{};
  /// The t from the eye to the ray's origin, for a ray that starts on a near plane.
  float t_before = 0;
};

struct MaterialsView {
  Span<const MeshMaterials> meshes;
  Span<const RenderMaterial> materials;
  /// This is empty, or has one colour for each instance. A negative opacity means that the instance
  /// shows its mesh's materials.
  Span<const Rgba> instance_colors;
  Span<const Placement> placements;
  float opacity;

  TRILUME_INLINE Rgba at(const Ray& ray, const RayDifferentials& differentials,
                         const Hit& hit) const {
    const bool is_overridden =
        !instance_colors.empty() && instance_colors[hit.instance].opacity >= 0;
    const Rgba rgba =
        is_overridden ? instance_colors[hit.instance] : material_color(ray, differentials, hit);
    return {rgba.color, rgba.opacity * opacity};
  }

  TRILUME_INLINE Rgba material_color(const Ray& ray, const RayDifferentials& differentials,
                                     const Hit& hit) const {
    const MeshMaterials& mesh = meshes[placements[hit.instance].mesh];
    const RenderMaterial& material = materials[mesh.material_of(hit.triangle)];
    Rgba rgba = material.rgba;
    const auto apply = [&](Vec3f color) {
      rgba.color = material.multiply_colors ? rgba.color * color : color;
    };
    bool shows_colors = true;
    // A loop keeps one copy of the filter in each kernel.
    TRILUME_NO_UNROLL
    for (int k = 0; k < 2; ++k) {
      const BoundTexture& texture = material.textures[k];
      if (texture.view.levels.empty() || !mesh.has_uvs(hit.triangle)) continue;
      const PremultipliedRgba texel = look_up(texture, mesh, ray, differentials, hit);
      rgba.opacity *= minimum(texel.alpha, 1.0f);
      if (k > 0) break;
      apply(texel.straight_color());
      shows_colors = material.multiply_colors;
    }
    if (shows_colors) {
      if (!mesh.colors.empty()) apply(mesh.vertex_color(hit, material.multiply_colors));
      if (!mesh.face_colors.empty()) {
        const Vec4f face = mesh.face_colors[hit.triangle];
        apply(srgb_to_linear(Vec3f{face.x, face.y, face.z}));
      }
      if (material.takes_color_alpha) rgba.opacity *= mesh.color_alpha(hit);
    }
    if (material.alpha_cutoff >= 0) rgba.opacity = rgba.opacity >= material.alpha_cutoff ? 1 : 0;
    return rgba;
  }

  /// Filters a texture at a hit. Each ray differential dD is transferred to the triangle's plane
  /// (Igehy 1999, "Tracing Ray Differentials"),
  ///
  ///     dP = t (dD - D (dD . N) / (D . N)),
  ///
  /// and from there, through barycentric coordinates, to texture coordinates.
  TRILUME_INLINE PremultipliedRgba look_up(const BoundTexture& texture, const MeshMaterials& mesh,
                                           const Ray& ray, const RayDifferentials& differentials,
                                           const Hit& hit) const {
    const Vec3i corners = mesh.uv_triangles[hit.triangle];
    const Vec2f a = texture.uvs[corners.x];
    const Vec2f b = texture.uvs[corners.y];
    const Vec2f c = texture.uvs[corners.z];
    const auto uv_step = [&](float toward_b, float toward_c) {
      return Vec2f{(b.x - a.x) * toward_b + (c.x - a.x) * toward_c,
                   (b.y - a.y) * toward_b + (c.y - a.y) * toward_c};
    };

    const Affine<float>& to_scene = placements[hit.instance].to_scene;
    const Corners<float> local = corners_of<float>(mesh.positions, mesh.triangles[hit.triangle]);
    // The edges are in units of the triangle's size, so that no product leaves the range of
    // float32.
    const Vec3f first_edge = to_scene.vector(local.b - local.a);
    const float size = max_component(absolute(first_edge));
    const Vec3f to_b = first_edge / size;
    const Vec3f to_c = to_scene.vector(local.c - local.a) / size;
    const Vec3f normal = cross(to_b, to_c);
    const auto transferred = [&](Vec3f differential) {
      const Vec3f shift = (differential - ray.direction * (dot(differential, normal) /
                                                           dot(ray.direction, normal))) *
                          ((hit.t + differentials.t_before) / size / dot(normal, normal));
      return uv_step(dot(cross(shift, to_c), normal), dot(cross(to_b, shift), normal));
    };
    const Vec2f step = uv_step(hit.uv.x, hit.uv.y);
    return texture.view.filtered({a.x + step.x, a.y + step.y}, transferred(differentials.across),
                                 transferred(differentials.down));
  }
};

}  // namespace trilume
