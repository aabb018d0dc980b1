#include "trilume/mesh/weld.h"

#include "core/parallel/parallel.h"
#include "mesh/duplicates.h"
#include "mesh/index_fields.h"
#include "mesh/weld_kernels.h"

namespace trilume {

Index weld(Context& context, Mesh& mesh) {
  validate(context, mesh, "weld");
  const Buffer<std::uint32_t> firsts = first_equal_points(context, mesh.positions);
  const Ranks ranks = rank_firsts(context, firsts);
  const Index removed = mesh.positions.size() - ranks.count;
  if (removed == 0) return 0;

  // All memory is allocated before anything changes.
  const Index count = mesh.positions.size();
  const auto kept = [&]<class T>(const Buffer<T>& values) {
    Buffer<T> result(context, values.size() / count * ranks.count);
    for_each(context, values.empty() ? 0 : count,
             KeepFirsts{firsts, ranks.before, reinterpret_cast<const std::byte*>(values.data()),
                        reinterpret_cast<std::byte*>(result.data()),
                        Index(values.size_bytes()) / count});
    return result;
  };
  const auto kept_if_per_position = [&]<class T>(const Buffer<T>& values) {
    return mesh.triangles.empty() && values.size() == count ? kept(values) : Buffer<T>();
  };
  Buffer<Vec3f> positions = kept(mesh.positions);
  Buffer<Vec3f> colors = kept(mesh.colors);
  Buffer<Vec3f> normals = kept_if_per_position(mesh.normals);
  Buffer<Vec2f> uvs = kept_if_per_position(mesh.uvs);
  std::vector<Attribute> attributes;
  attributes.reserve(mesh.attributes.size());
  for (const auto& [name, type, values] : mesh.attributes)
    attributes.push_back({name, type, kept(values)});

  mesh.positions = std::move(positions);
  mesh.colors = std::move(colors);
  mesh.attributes = std::move(attributes);
  if (!normals.empty()) mesh.normals = std::move(normals);
  if (!uvs.empty()) mesh.uvs = std::move(uvs);
  for (const View<std::int32_t> indices :
       {index_fields(mesh.triangles), index_fields(mesh.segments), index_fields(mesh.points)}) {
    for_each(context, indices.size(), RenumberPositions{firsts, ranks.before, indices});
  }
  return removed;
}

}  // namespace trilume
