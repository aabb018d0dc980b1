#include "trilume/mesh/normals.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "trilume/mesh/options.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/arrays.h"
#include "mesh/duplicates.h"
#include "mesh/normals_kernels.h"

namespace trilume {

Buffer<Vec3f> face_normals(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "face_normals");
  Buffer<Vec3f> normals(context, mesh.triangles.size());
  for_each(context, normals.size(), FindFaceNormals{mesh.positions, mesh.triangles, normals});
  return normals;
}

Buffer<Vec3f> vertex_normals(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "vertex_normals");
  Buffer<Vec3<std::uint64_t>> sums(context, mesh.positions.size());
  fill_fields(context, sums.view(), 0);
  for_each(context, mesh.triangles.size(),
           AddNormalsToPositions{mesh.positions, mesh.triangles, sums});
  Buffer<Vec3f> normals(context, sums.size());
  for_each(context, sums.size(), NormalizeSums{sums, normals});
  return normals;
}

Buffer<Vec3f> corner_normals(Context& context, const Mesh& mesh,
                             const CornerNormalOptions& options) {
  require_in_range(options, "corner_normals");
  require_geometry(context, mesh, "corner_normals");
  const Index count = 3 * mesh.triangles.size();
  Buffer<FaceShape> faces(context, mesh.triangles.size());
  Buffer<std::uint32_t> places(context, count);
  for_each(context, faces.size(),
           DescribeFaces{mesh.positions, mesh.triangles,
                         first_equal_points(context, mesh.positions), faces, places});

  Buffer<std::uint32_t> corners(context, count);
  fill_sequence(context, corners);
  sort_pairs(context, places, corners,
             static_cast<int>(std::bit_width(static_cast<std::uint64_t>(mesh.positions.size()))));
  Buffer<Vec2<std::uint32_t>> runs(context, mesh.positions.size());
  for_each(context, count, FindPlaceRuns{places, runs});

  // The margin keeps faces at exactly the crease angle together, whatever the rounding.
  const auto min_cosine =
      static_cast<float>(std::cos(options.crease_angle * std::numbers::pi / 180) - 1e-5);
  Buffer<Vec3f> normals(context, count);
  for_each(context, count, SmoothCorners{places, corners, runs, faces, min_cosine, normals});
  return normals;
}

}  // namespace trilume
