// Gives a merged mesh its parts, names and materials.

#include <algorithm>

#include <fmt/format.h>

#include "core/host_memory.h"
#include "core/warning_gatherer.h"
#include "mesh/splats.h"
#include "model/merge.h"

namespace trilume {
namespace {

class PartMerger {
 public:
  PartMerger(Context& context, const Model& model, const PlacedMeshes& placed, Mesh& merged)
      : model_(model), placed_(placed), merged_(merged), room_(context) {}

  void add(const MeshPlacement& placement) {
    const Mesh& source = *placed_.meshes[placement.mesh];
    const ModelMesh& entry = model_.meshes[placed_.sources[placement.mesh]];
    if (placement.node != node_) add_objects(placement.node, entry);
    node_ = placement.node;
    if (!source.triangles.empty()) add_parts(entry);
    add_runs(entry, source.segment_materials, source.segments.size(), merged_.segment_materials,
             segments_);
    if (merged_.points.empty()) return;
    add_runs(entry, source.point_materials,
             has_implied_points(source) ? source.positions.size() : source.points.size(),
             merged_.point_materials, points_);
  }

  void finish() {
    for (auto* runs : {&merged_.segment_materials, &merged_.point_materials}) {
      if (runs->size() == 1 && runs->front().material < 0) runs->clear();
    }
  }

 private:
  void add_objects(std::int32_t node, const ModelMesh& entry) {
    const std::string& name =
        model_.nodes[node].name.empty() ? entry.name : model_.nodes[node].name;
    first_object_ = static_cast<std::int32_t>(merged_.objects.size());
    has_own_objects_ = name.empty() && !entry.mesh->objects.empty();
    const std::vector one{name.empty() ? fmt::format("node{}", node) : name};
    for (const std::string& object : has_own_objects_ ? entry.mesh->objects : one) {
      room_.add(2 * sizeof(std::string) + object.size());
      merged_.objects.push_back(object);
    }
  }

  void add_parts(const ModelMesh& entry) {
    const Mesh& source = *entry.mesh;
    const std::vector<Part> whole(1);
    for (Part part : source.parts.empty() ? whole : source.parts) {
      part.first_triangle += triangles_;
      if (!has_own_objects_) part.object = 0;
      if (part.object >= 0) part.object += first_object_;
      if (part.group >= 0) part.group = group_of(source.groups[part.group]);
      part.material = material_of(entry, part.material);
      room_.add(2 * sizeof(Part));
      merged_.parts.push_back(part);
    }
    triangles_ += source.triangles.size();
  }

  std::int32_t group_of(const std::string& name) {
    const auto [group, is_new] = groups_.emplace(name, groups_.size());
    if (is_new) merged_.groups.push_back(name);
    return group->second;
  }

  /// A mesh with no colours is white where others have them. That would hide the colour of a
  /// material that does not multiply, so such a mesh gets a copy that does.
  std::int32_t material_of(const ModelMesh& entry, std::int32_t slot) {
    if (slot < 0) return -1;
    const std::int32_t index = entry.materials[slot];
    const bool is_padded = entry.mesh->colors.empty() && entry.mesh->face_colors.empty() &&
                           !(merged_.colors.empty() && merged_.face_colors.empty());
    const Material& material = model_.materials[index];
    if (!is_padded || material.multiply_colors || texture_of(material, TextureSlot::base_color))
      return index;
    const auto [copy, is_new] = multiplying_.emplace(index, merged_.materials.size());
    if (is_new) merged_.materials.emplace_back(material).multiply_colors = true;
    return copy->second;
  }

  void add_runs(const ModelMesh& entry, const std::vector<ElementRun>& runs, Index count,
                std::vector<ElementRun>& all, Index& before) {
    if (count == 0) return;
    const std::vector<ElementRun> whole(1);
    for (const ElementRun& run : runs.empty() ? whole : runs) {
      const std::int32_t material = material_of(entry, run.material);
      if (!all.empty() && all.back().material == material) continue;
      room_.add(2 * sizeof(ElementRun));
      all.push_back({before + run.first, material});
    }
    before += count;
  }

  const Model& model_;
  const PlacedMeshes& placed_;
  Mesh& merged_;
  GrowingReservation room_;
  std::map<std::string, std::int32_t> groups_;
  std::map<std::int32_t, std::int32_t> multiplying_;
  Index triangles_ = 0;
  Index segments_ = 0;
  Index points_ = 0;
  // The instances of one node share its objects.
  std::int32_t node_ = -1;
  std::int32_t first_object_ = 0;
  bool has_own_objects_ = false;
};

void place_splats(Context& context, const PlacedMeshes& placed,
                  std::span<const MeshPlacement> placements, Mesh& merged) {
  gather_warnings(context, [&] {
    Index first = 0;
    for (const MeshPlacement& placement : placements) {
      const Mesh& source = *placed.meshes[placement.mesh];
      if (!source.attributes.empty())
        transform_splats(context, placement.transform, merged, first, source.positions.size());
      first += source.positions.size();
    }
  });
}

}  // namespace

bool is_bare_mesh(const Model& model) {
  if (model.nodes.size() != 1 || model.meshes.size() != 1) return false;
  const ModelNode& node = model.nodes.front();
  const ModelMesh& entry = model.meshes.front();
  // The formats that have scenes also have units.
  return node.mesh == 0 && node.name.empty() && entry.name.empty() && !entry.deformation &&
         !node.matrix && node.transform == NodeTransform{} && node.instances.empty() &&
         !model.meters_per_unit && entry.materials.size() == model.materials.size() &&
         std::ranges::is_sorted(entry.materials);
}

Mesh merge_meshes(Context& context, const Model& model, const PlacedMeshes& placed,
                  std::span<const MeshPlacement> placements) {
  Mesh mesh = merge_arrays(context, placed, placements);
  if (!mesh.attributes.empty()) place_splats(context, placed, placements, mesh);
  mesh.materials = model.materials;
  mesh.up = model.up;
  mesh.asset_paths = model.asset_paths;
  PartMerger parts(context, model, placed, mesh);
  for (const MeshPlacement& placement : placements) parts.add(placement);
  parts.finish();
  validate(context, mesh, "flatten");
  apply_texture_mappings(context, mesh);
  return mesh;
}

Mesh flatten(Context& context, const Model& model) {
  const PlacedMeshes placed = place_meshes(context, model);
  if (placed.placements.size() == 1 && is_bare_mesh(model)) {
    validate(context, *placed.meshes.front(), "flatten");
    return to_device(context, *placed.meshes.front());
  }
  return merge_meshes(context, model, placed, placed.placements);
}

}  // namespace trilume
