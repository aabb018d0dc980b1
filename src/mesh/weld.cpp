#include "trilume/mesh/weld.h"

#include "core/parallel.h"
#include "mesh/checks.h"
#include "mesh/duplicates.h"
#include "mesh/index_fields.h"
#include "mesh/weld_kernels.h"

namespace trilume {

Index weld(Context& context, Mesh& mesh) {
  require_valid(context, mesh, "weld");
  const Buffer<std::uint32_t> firsts = first_equal_points(context, mesh.positions);
  const Ranks ranks = rank_firsts(context, firsts);
  const Index removed = mesh.positions.size() - ranks.count;
  if (removed == 0) return 0;

  const auto kept = [&](const Buffer<Vec3f>& values) {
    Buffer<Vec3f> result(context, values.empty() ? 0 : ranks.count);
    for_each(context, values.size(), KeepFirsts{firsts, ranks.before, values, result});
    return result;
  };
  Buffer<Vec3f> positions = kept(mesh.positions);
  mesh.colors = kept(mesh.colors);  // the last step that can run out of memory
  mesh.positions = std::move(positions);
  for (const View<std::int32_t> indices :
       {index_fields(mesh.triangles), index_fields(mesh.lines), index_fields(mesh.points)}) {
    for_each(context, indices.size(), RenumberPositions{firsts, ranks.before, indices});
  }
  return removed;
}

}  // namespace trilume
