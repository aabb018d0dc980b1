// Slicers save the shapes that only steer printing (modifiers, negative volumes, and support
// blockers and enforcers) as meshes of the model. Only their own lists of settings tell them apart.

#include <array>

#include "io/mesh/three_mf/three_mf_package.h"

namespace trilume {
namespace {

std::vector<pugi::xml_node> children_named(pugi::xml_node element, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : element) {
    if (local_name(child.name()) == name) found.push_back(child);
  }
  return found;
}

/// Bambu Studio and OrcaSlicer list a part for each of an object's components.
bool remove_components(pugi::xml_node object, pugi::xml_node settings) {
  pugi::xml_node list = child_named(object, "components");
  const std::vector<pugi::xml_node> parts = children_named(settings, "part");
  const std::vector<pugi::xml_node> components = children_named(list, "component");
  bool has_removed = false;
  for (std::size_t i = 0; i < parts.size() && parts.size() == components.size(); ++i) {
    const std::string_view type = parts[i].attribute("subtype").as_string("normal_part");
    if (type != "normal_part") has_removed = list.remove_child(components[i]);
  }
  return has_removed;
}

void remove_unused_vertices(const ThreeMfPart& part, pugi::xml_node mesh) {
  constexpr std::array corners{"v1", "v2", "v3"};
  const std::vector<pugi::xml_node> vertices =
      children_named(child_named(mesh, "vertices"), "vertex");
  const std::vector<pugi::xml_node> triangles =
      children_named(child_named(mesh, "triangles"), "triangle");
  std::vector<std::int32_t> indices(vertices.size(), -1);
  for (const pugi::xml_node triangle : triangles) {
    for (const char* corner : corners) indices[part.index(triangle, corner, vertices.size())] = 0;
  }
  std::int32_t count = 0;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (indices[i] < 0) vertices[i].parent().remove_child(vertices[i]);
    if (indices[i] == 0) indices[i] = count++;
  }
  for (const pugi::xml_node triangle : triangles) {
    for (const char* corner : corners)
      triangle.attribute(corner) = indices[part.index(triangle, corner, vertices.size())];
  }
}

/// PrusaSlicer lists volumes, which are rising ranges of an object's triangles.
bool remove_triangles(const ThreeMfPart& part, pugi::xml_node object, pugi::xml_node settings) {
  const pugi::xml_node mesh = child_named(object, "mesh");
  pugi::xml_node list = child_named(mesh, "triangles");
  const std::vector<pugi::xml_node> triangles = children_named(list, "triangle");
  std::size_t next = 0;
  for (const pugi::xml_node volume : settings.children("volume")) {
    const pugi::xml_node type = volume.find_child_by_attribute("metadata", "key", "volume_type");
    if (type.attribute("value").as_string("ModelPart") == std::string_view("ModelPart")) continue;
    const std::size_t first = volume.attribute("firstid").as_uint();
    const std::size_t last = volume.attribute("lastid").as_uint();
    if (first < next || last >= triangles.size()) continue;
    for (next = first; next <= last; ++next) list.remove_child(triangles[next]);
  }
  if (next > 0) remove_unused_vertices(part, mesh);
  return next > 0;
}

}  // namespace

void ThreeMfPackage::remove_slicer_modifiers(const ThreeMfPart& root) {
  for (const char* name : {"Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"}) {
    if (!archive_.contains(name)) continue;
    std::string text = archive_.read(name);
    const Reservation room = HostMemory(context_).reserve(text.size(), 16);
    // Slicers do not always escape names, so a list counts as far as it is sound.
    pugi::xml_document list;
    list.load_buffer_inplace(text.data(), text.size());
    std::map<std::string_view, pugi::xml_node> by_id;
    for (const pugi::xml_node settings : list.document_element().children("object"))
      by_id.emplace(settings.attribute("id").value(), settings);
    for (const pugi::xml_node object : child_named(root.root(), "resources")) {
      const pugi::xml_node settings = by_id[object.attribute("id").value()];
      if (!settings.empty() &&
          (remove_components(object, settings) || remove_triangles(root, object, settings)))
        warn("the slicer's modifiers and negative volumes are skipped, and cut nothing away");
    }
  }
}

}  // namespace trilume
