#include <deque>
#include <set>

#include "io/mesh/gltf/gltf_material_table.h"
#include "io/mesh/gltf/read/gltf_arrays.h"
#include "io/mesh/gltf/read/gltf_sections.h"

namespace trilume {
namespace {

constexpr std::string_view variants_extension = "KHR_materials_variants";

/// The material of coloured triangles that have none follows the file's own.
std::int32_t default_material(const GltfDocument& document, Model& model) {
  const std::int32_t index = document["materials"].size();
  if (std::ssize(model.materials) == index) model.materials.push_back(gltf_color_material());
  return index;
}

void add_run(std::vector<ElementRun>& runs, Index first, std::int32_t material) {
  if (material == (runs.empty() ? -1 : runs.back().material)) return;
  if (runs.empty() && first > 0) runs.emplace_back();
  runs.push_back({first, material});
}

void add_variants(const GltfDocument& document, const GltfValue& mappings, std::size_t part,
                  std::vector<VariantMaterial>& variants) {
  const GltfValue names = document["extensions"][variants_extension]["variants"];
  for (const GltfValue& mapping : mappings) {
    const std::int32_t material = mapping["material"].index_into(document["materials"]);
    for (const GltfValue& variant : mapping["variants"])
      variants.push_back({static_cast<std::int32_t>(part), variant.index_into(names), material});
  }
}

/// Gives the mesh its parts and runs, and returns their materials in the model's variants.
std::vector<VariantMaterial> assign_materials(GltfDocument& document, GltfMeshArrays& arrays,
                                              Model& model) {
  std::vector<VariantMaterial> variants;
  Mesh& mesh = arrays.mesh;
  const GltfMeshLayout& layout = arrays.layout();
  for (std::size_t i = 0; i < layout.primitives.size(); ++i) {
    const GltfPrimitive& primitive = layout.primitives[i];
    if (primitive.elements() == 0) continue;
    const GltfValue mappings = primitive.source.extension(variants_extension)["mappings"];
    if (!primitive.has_triangles()) {
      add_run(primitive.mode == GltfMode::points ? mesh.point_materials : mesh.segment_materials,
              arrays.first_element(i), primitive.material);
      if (mappings) document.omit("the material variants of lines and points");
      continue;
    }
    const bool needs_default = primitive.material < 0 && layout.vertices[primitive.vertices].colors;
    add_variants(document, mappings, mesh.parts.size(), variants);
    mesh.parts.push_back(
        {.first_triangle = arrays.first_element(i),
         .material = needs_default ? default_material(document, model) : primitive.material});
  }
  return variants;
}

/// Each mesh holds copies of its materials.
void make_room_for_materials(GltfDocument& document, const GltfValue& source,
                             const GltfMeshLayout& layout, const Model& model) {
  std::set<std::int32_t> used;
  for (const GltfPrimitive& primitive : layout.primitives) {
    if (!used.insert(primitive.material).second) continue;
    document.make_room(source, 1, sizeof(Material));
    if (primitive.material < 0) continue;
    const Material& material = model.materials[primitive.material];
    document.make_room(source, 1, material.name.size() + material.extras.size());
    for (const auto& [slot, texture] : textures_of(material))
      document.make_room(source, 1, sizeof(Texture) + texture.file.native().size());
  }
}

/// Names the morph targets from an object's extras, and returns whether those have the names.
bool read_target_names(const GltfValue& owner, std::vector<MorphTarget>& targets) {
  if (targets.empty() || !owner["extras"].is_object()) return false;
  const GltfValue names = owner["extras"]["targetNames"];
  if (!names.is_list()) return false;
  for (std::size_t i = 0; i < targets.size(); ++i)
    targets[i].name = names.item(static_cast<std::int32_t>(i)).label();
  return true;
}

void add_gltf_mesh(GltfDocument& document, const GltfValue& source, GltfMeshArrays& arrays,
                   Model& model) {
  std::vector<VariantMaterial> variants = assign_materials(document, arrays, model);
  ModelMesh& added = add_mesh(model, std::move(arrays.mesh));
  Deformation& deformation = arrays.deformation;
  added.name = source["name"].label();
  added.variants = std::move(variants);
  const bool has_names = read_target_names(source, deformation.targets);
  // VRM's exporters put the names in each primitive.
  if (!has_names) read_target_names(source["primitives"].item(0), deformation.targets);
  added.extras = source["extras"].to_json(has_names ? "targetNames" : "");
  added.morph_weights = read_morph_weights(document, source, deformation.targets.size());
  if (deformation.influences > 0 || !deformation.targets.empty())
    added.deformation = std::make_shared<Deformation>(std::move(deformation));
}

}  // namespace

void read_gltf_meshes(Context& host, GltfDocument& document, GltfBuffers& buffers, Model& model) {
  for (const GltfValue& variant : document["extensions"][variants_extension]["variants"])
    model.variants.push_back(variant["name"].label());
  const GltfValue sources = document["meshes"];
  document.make_room(sources, sources.size(),
                     sizeof(GltfMeshArrays) + sizeof(Mesh) + sizeof(ModelMesh));
  const DracoPrimitives draco(document, buffers);
  std::deque<GltfMeshArrays> arrays;
  for (const GltfValue& source : sources) {
    GltfMeshLayout layout = find_mesh_layout(document, buffers, draco, model.materials, source);
    make_room_for_materials(document, source, layout, model);
    arrays.emplace_back(host, document, source, std::move(layout));
  }
  document.for_each_index(sources.size(), [&](Index i) { arrays[i].fill(); });
  model.meshes.reserve(arrays.size());
  for (std::int32_t i = 0; i < sources.size(); ++i)
    add_gltf_mesh(document, sources.item(i), arrays[i], model);
}

std::size_t count_morph_targets(const ModelMesh& mesh) {
  return mesh.deformation ? mesh.deformation->targets.size() : 0;
}

std::vector<float> read_morph_weights(GltfDocument& document, const GltfValue& owner,
                                      std::size_t targets) {
  const GltfValue source = owner["weights"];
  std::vector<float> weights;
  if (targets == 0 || source.size() == 0) return weights;
  document.make_room(source, static_cast<Index>(targets), sizeof(float));
  for (const GltfValue& weight : source) weights.push_back(weight.number32());
  if (weights.size() != targets)
    document.warn(source, "does not have one number for each morph target");
  weights.resize(targets);
  return weights;
}

}  // namespace trilume
