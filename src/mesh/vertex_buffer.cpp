#include "trilume/mesh/vertex_buffer.h"

#include "core/parallel/parallel.h"
#include "mesh/checks.h"
#include "mesh/duplicates.h"
#include "mesh/index_fields.h"
#include "mesh/vertex_buffer_kernels.h"

namespace trilume {

VertexBuffer make_vertex_buffer(Context& context, const Mesh& mesh) {
  require_attributes(context, mesh, "make_vertex_buffer");
  VertexBuffer result;
  result.indices = first_equal_corners(context, mesh);
  const Ranks ranks = rank_firsts(context, result.indices);
  result.vertices = Buffer<Vertex>(context, ranks.count);
  result.colors = Buffer<Vec3f>(context, mesh.colors.empty() ? 0 : ranks.count);
  for_each(context, result.indices.size(),
           GatherVertices{.positions = {mesh.positions, index_fields(mesh.triangles)},
                          .normals = {mesh.normals, index_fields(mesh.normal_triangles)},
                          .uvs = {mesh.uvs, index_fields(mesh.uv_triangles)},
                          .position_colors = mesh.colors,
                          .ranks = ranks.before,
                          .indices = result.indices,
                          .vertices = result.vertices,
                          .colors = result.colors});
  return result;
}

Index count_vertices(Context& context, const Mesh& mesh) {
  require_attributes(context, mesh, "count_vertices");
  return count_firsts(context, first_equal_corners(context, mesh));
}

}  // namespace trilume
