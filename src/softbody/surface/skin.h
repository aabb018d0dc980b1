#pragma once

// A body's own mesh, skinned to its points. A vertex that rests at x blends the first-order
// displacements of its nearest points: u(x) = sum w_j (u_j + H_j (x - x_j)).

#include <memory>
#include <string_view>

#include "trilume/softbody/world.h"

#include "softbody/body_view.h"

namespace trilume::softbody {

struct alignas(16) Vertex {
  /// The position at rest, in the coordinates of `Rest::position`.
  Vec3f rest;
  /// The nearest point.
  std::uint32_t anchor;
};

/// The points that a vertex follows, and its skinning weights, which sum to 1.
struct alignas(16) SkinWeights {
  static constexpr int size = 8;
  std::uint32_t points[size];
  float weights[size];
};

class Skin {
 public:
  /// `home` is where the body's frame started. The body must never have been bonded again.
  Skin(Context& context, const Body& given, const BodyView& body, Vec3d home);

  /// Binds the vertices, unless they are bound to this version of the bonds.
  void bind(Context& context, const BodyView& body, Index bonds_version);

  /// Moves the mesh to the displacements `u`. `origin` is that of the body's frame.
  const std::shared_ptr<Mesh>& deform(Context& context, const BodyView& body, Span<Field> u,
                                      Vec3d origin);

  /// Makes the present shape the one at rest, just before the body does.
  void reset_rest_shape(Context& context, const BodyView& body, Span<Field> u);

  /// Returns a copy of the mesh as last deformed, without the triangles that span two pieces. It
  /// warns once, calling the body `name`, if that leaves holes much wider than the spacing.
  Mesh in_pieces(Context& context, Span<const std::int32_t> pieces, const Body& given,
                 std::string_view name);

 private:
  void share_normals(Context& context);
  void deform_into(Context& context, const BodyView& body, Span<Field> u, Vec3d offset,
                   Span<Vec3f> positions, Span<Vec3f> normals);

  std::shared_ptr<Mesh> mesh_;
  Buffer<Vertex> vertices_;
  Buffer<SkinWeights> bindings_;
  Index bonds_version_ = -1;
  bool was_reset_ = false;
  /// How many triangles had been dropped when their sizes were last looked at.
  Index dropped_count_ = 0;
  bool has_warned_ = false;
  /// For each normal of the mesh, its vertex and its direction at rest.
  Buffer<std::uint32_t> normal_vertices_;
  Buffer<Vec3f> rest_normals_;
};

}  // namespace trilume::softbody
