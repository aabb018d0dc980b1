#include "pipeline/instanced_info.h"

#include <algorithm>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/vertex_buffer.h"

#include "mesh/origin.h"
#include "model/merge.h"
#include "spatial/extent.h"
#include "spatial/sample/placed_area.h"
#include "spatial/sign/shells.h"

namespace trilume {
namespace {

/// Adds the sizes of the arrays that merging `copies` of each mesh would give.
void count_elements(const PlacedMeshes& placed, const std::vector<Index>& copies, MeshInfo& info) {
  const auto total = [&](const auto& count_of) {
    Index sum = 0;
    for (std::size_t i = 0; i < copies.size(); ++i) sum += copies[i] * count_of(*placed.meshes[i]);
    return sum;
  };
  const auto rows = [&](auto array) {
    return total([&](const Mesh& m) { return (m.*array).size(); });
  };
  // A mesh that lacks an array which others have gets a row of it for each position.
  const auto padded_rows = [&](auto array) {
    const auto missing = [&](const Mesh& m) { return (m.*array).empty() ? m.positions.size() : 0; };
    return rows(array) == 0 ? 0 : rows(array) + total(missing);
  };
  info.positions = rows(&Mesh::positions);
  info.triangles = rows(&Mesh::triangles);
  info.uvs = padded_rows(&Mesh::uvs);
  info.normals = padded_rows(&Mesh::normals);
  info.colors = padded_rows(&Mesh::colors);
  info.segments = rows(&Mesh::segments);
  const Index implied =
      total([](const Mesh& m) { return has_implied_points(m) ? m.positions.size() : 0; });
  info.points = implied == info.positions ? 0 : rows(&Mesh::points) + implied;
}

void find_names(Context& context, const Model& model, const PlacedMeshes& placed, MeshInfo& info) {
  std::vector<MeshPlacement> firsts;
  for (const MeshPlacement& one : placed.placements) {
    if (one.mesh == std::ssize(firsts)) firsts.push_back(one);
  }
  take_names(merge_meshes(context, model, placed, firsts), info);
  // Objects are named for nodes, so these need every placement, but none of the geometry.
  const PlacedMeshes hollow{std::vector(placed.meshes.size(), std::make_shared<const Mesh>()),
                            placed.sources};
  info.objects = merge_meshes(context, model, hollow, placed.placements).objects;
}

void measure_instances(Context& context, const PlacedMeshes& placed, MeshInfo& info) {
  SceneParts parts{placed.meshes};
  for (const MeshPlacement& one : placed.placements)
    parts.instances.push_back({one.mesh, one.transform});
  const Box3d box = tight_bounds(context, parts, CountedPoints::all_positions);
  info.origin = choose_origin(box);
  info.bbox = {file_position(info.origin, cast<float>(box.min - info.origin)),
               file_position(info.origin, cast<float>(box.max - info.origin))};
  info.area = placed_area(context, parts);
}

void add_checks(Context& context, const Mesh& mesh, Index copies, MeshInfo& info) {
  info.vertices += copies * count_vertices(context, mesh);
  if (mesh.triangles.empty()) return;
  info.closed = info.closed && is_closed(context, mesh);
  const MeshCheck faults = check(context, mesh);
  for (const auto count :
       {&MeshCheck::open_edges, &MeshCheck::flipped_edges, &MeshCheck::non_manifold_edges,
        &MeshCheck::duplicate_faces, &MeshCheck::degenerate_faces})
    info.check.*count += copies * faults.*count;
  if (info.sign_rule == SignRule::crossings) info.sign_rule = sign_rule_for(faults);
  // A mesh with no faults can still have shells that face inward.
  if (info.sign_rule == SignRule::crossings && !find_shells(context, mesh).is_clean)
    info.sign_rule = SignRule::shells;
}

}  // namespace

void take_names(const Mesh& mesh, MeshInfo& info) {
  info.objects = mesh.objects;
  info.groups = mesh.groups;
  for (const Material& material : mesh.materials) info.materials.push_back(material.name);
  for (const Attribute& attribute : mesh.attributes) info.attributes.push_back(attribute.name);
}

MeshInfo instanced_info(Context& context, const Model& model, const PlacedMeshes& placed,
                        const std::vector<bool>& is_instanced) {
  std::vector<Index> copies(placed.meshes.size());
  std::vector<MeshPlacement> others;
  for (const MeshPlacement& one : placed.placements) {
    ++copies[one.mesh];
    if (!is_instanced[one.mesh]) others.push_back(one);
  }
  MeshInfo info{.sign_rule = SignRule::crossings};
  count_elements(placed, copies, info);
  find_names(context, model, placed, info);
  measure_instances(context, placed, info);
  info.closed = info.triangles > 0;
  add_checks(context, merge_meshes(context, model, placed, others), 1, info);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (is_instanced[i]) add_checks(context, *placed.meshes[i], copies[i], info);
  }
  return info;
}

}  // namespace trilume
