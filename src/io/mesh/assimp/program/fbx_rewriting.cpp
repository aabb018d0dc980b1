// Changes an FBX file into one that assimp reads rightly.

#include <set>

#include "io/mesh/assimp/program/fbx_import.h"

namespace trilume {
namespace {

using FbxNodeSet = std::set<const FbxObject*>;

void add_subtree(const FbxObject* top, FbxNodeSet& nodes) {
  for (std::vector waiting{top}; !waiting.empty();) {
    const FbxObject* node = waiting.back();
    waiting.pop_back();
    if (!nodes.insert(node).second) continue;
    for (const FbxObject* child : node->children("Model")) waiting.push_back(child);
  }
}

/// The levels of detail lie in one place, and the first is the finest. A file hides those that its
/// author's camera did not show.
void keep_first_level(const FbxObject& group, FbxNodeSet& finest, FbxNodeSet& coarser) {
  const std::vector<const FbxObject*> levels = group.children("Model");
  for (const FbxObject::Link& link : group.links) {
    if (link.child->kind != "Model") continue;
    if (link.child == levels[0]) {
      finest.insert(link.child);
    } else {
      link.disconnect();
      add_subtree(link.child, coarser);
    }
  }
}

/// Files keep such things as the sources of blend shapes hidden. A file that hides all its meshes
/// does not mean it.
void skip_hidden_meshes(const FbxObjects& objects, ImportedScene& scene) {
  FbxNodeSet finest;
  FbxNodeSet coarser;
  for (const FbxObject& node : objects.all()) {
    if (node.kind == "Model" && objects.records().text(node.record->values[2]) == "LodGroup")
      keep_first_level(node, finest, coarser);
  }
  if (!coarser.empty()) scene.omissions.emplace_back("coarser levels of detail");
  std::vector<const FbxObject*> hidden;
  bool shows_one = false;
  for (const FbxObject& node : objects.all()) {
    if (node.kind != "Model" || node.children("Mesh").empty() || coarser.contains(&node)) continue;
    const bool is_hidden = objects.property(node, "Visibility") == 0 && !finest.contains(&node);
    if (is_hidden) hidden.push_back(&node);
    shows_one = shows_one || !is_hidden;
  }
  if (!shows_one) return;
  for (const FbxObject* node : hidden) {
    scene.warnings.push_back("the mesh of the hidden node '" + std::string(node->name) +
                             "' is skipped");
    for (const FbxObject::Link& link : node->links) {
      if (link.child->kind == "Mesh") link.disconnect();
    }
  }
}

void warn_of_lost_numbers(const FbxRecords& records, const FbxObject& node, ImportedScene& scene) {
  const FbxRecord* list = node.record->find("Properties70");
  if (list == nullptr) return;
  const auto is_finite_number = [&](std::string_view value) {
    return std::isfinite(records.number(value));
  };
  for (const FbxRecord& property : list->children) {
    if (std::ranges::all_of(property.values, is_finite_number)) continue;
    scene.warnings.push_back("the node '" + std::string(node.name) + "' has a number in " +
                             std::string(records.text(property.values[0])) +
                             " that is not finite, so the default is used");
  }
}

/// assimp gives every instance of a geometry the materials of the first. So each list of materials
/// gets its own copy.
void copy_geometries(FbxObjects& objects) {
  std::map<const FbxObject*, std::map<std::vector<const FbxObject*>, std::string_view>> ids;
  for (const FbxObject& node : objects.all()) {
    for (const auto& [geometry, connection] : node.links) {
      if (node.kind != "Model" || geometry->kind != "Mesh" || connection->key.empty()) continue;
      const auto [id, is_new] = ids[geometry].emplace(node.children("Material"), geometry->id());
      if (is_new && ids[geometry].size() > 1) {
        id->second = objects.add_object(*geometry->record);
        for (const FbxObject::Link& deformer : geometry->links)
          objects.add_connection(*deformer.connection).values[2] = id->second;
      }
      connection->values[1] = id->second;
    }
  }
}

}  // namespace

void rewrite_fbx(FbxObjects& objects, ImportedScene& scene) {
  for (const FbxObject& object : objects.all()) {
    if (object.kind == "Model" || object.kind == "Mesh") objects.set_tag(*object.record, object);
    if (object.kind == "Model") warn_of_lost_numbers(objects.records(), object, scene);
    if (object.kind == "NurbsSurface" || object.kind == "Nurbs")
      scene.warnings.emplace_back("a NURBS surface is skipped; export it as polygons");
    if (object.kind == "Mesh" && object.record->find("Shape") != nullptr)
      scene.warnings.emplace_back(
          "blend shapes in the form of FBX 2011 are skipped; export a newer version");
    if (object.kind == "NurbsCurve") scene.omissions.emplace_back("NURBS curves");
  }
  skip_hidden_meshes(objects, scene);
  copy_geometries(objects);
  objects.withhold("Animation");
}

void restore_fbx_names(const FbxObjects& objects, ImportedScene& scene) {
  const auto restore = [&](auto& things) {
    for (auto& thing : things) thing.name = objects.with_names(thing.name);
  };
  restore(scene.nodes);
  restore(scene.meshes);
  restore(scene.lights);
  restore(scene.cameras);
  for (const ModelNode& node : scene.nodes) {
    if (node.mesh >= 0 && scene.meshes[node.mesh].name.empty())
      scene.meshes[node.mesh].name = node.name;
  }
  for (std::string& warning : scene.warnings) warning = objects.with_names(warning);
}

}  // namespace trilume
