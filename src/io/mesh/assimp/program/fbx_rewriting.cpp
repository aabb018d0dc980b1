#include <array>
#include <set>

#include "io/mesh/assimp/program/fbx_objects.h"

namespace trilume {
namespace {

void disconnect(const FbxObject::Link& link) { link.connection->key = {}; }

/// Keeps the last shape of a channel, which is its whole one. Before version 5.3, assimp drops a
/// shape that has no normals.
void simplify_channel(FbxObjects& objects, const FbxObject& channel, ImportedScene& scene) {
  const std::vector<const FbxObject*> shapes = channel.children("Shape");
  const FbxObject& shape = *shapes.back();
  if (shapes[0] != &shape) scene.omissions.emplace_back("in-between blend shapes");
  std::size_t left = shapes.size();
  for (const FbxObject::Link& link : channel.links) {
    if (link.child->kind == "Shape" && --left > 0) disconnect(link);
  }
  objects.set_tag(shape, channel);
  const FbxRecord* offsets = shape.record->find("Vertices");
  if (offsets != nullptr && shape.record->find("Normals") == nullptr)
    shape.record->children.push_back(objects.records().make_array("Normals", *offsets, 0));
}

/// assimp's keyframes find their targets only if a mesh has one deformer, whose channels have one
/// shape each.
void merge_blend_shapes(FbxObjects& objects, const FbxObject& geometry, ImportedScene& scene) {
  std::set<const FbxObject*> seen;
  const FbxObject* first = nullptr;
  for (const FbxObject::Link& deformer : geometry.links) {
    if (deformer.child->kind != "BlendShape") continue;
    if (first != nullptr) disconnect(deformer);
    if (first == nullptr) first = deformer.child;
    if (!seen.insert(deformer.child).second) continue;
    for (const FbxObject::Link& channel : deformer.child->links) {
      if (!seen.insert(channel.child).second || channel.child->children("Shape").empty()) {
        disconnect(channel);
      } else {
        channel.connection->values[2] = first->id();
        simplify_channel(objects, *channel.child, scene);
      }
    }
  }
}

/// In a node that has a pivot, assimp sets to 0 the axes that have no curve. So they get one that
/// stands still.
void complete_curves(FbxObjects& objects, const FbxObject& curves) {
  FbxRecords& records = objects.records();
  std::map<std::string_view, FbxObject::Link> given;
  for (const FbxObject::Link& link : curves.links) {
    if (link.connection->values.size() > 3 && link.child->record->find("KeyTime") != nullptr)
      given.emplace(records.text(link.connection->values[3]), link);
  }
  if (given.empty()) return;
  const FbxObject::Link& other = given.begin()->second;
  const FbxRecord& times = *other.child->record->find("KeyTime");
  for (const char* axis : {"d|X", "d|Y", "d|Z"}) {
    const std::optional<double> value = objects.property(curves, axis, 0);
    if (given.contains(axis) || !value) continue;
    const std::string_view id =
        objects.add_object({.key = "AnimationCurve",
                            .values = other.child->record->values,
                            .has_list = true,
                            .children = {times, records.make_array("KeyValueFloat", times,
                                                                   static_cast<float>(*value))}});
    FbxRecord& connection = objects.add_connection(*other.connection);
    connection.values[1] = id;
    connection.values[3] = records.make_text(axis);
  }
}

/// assimp would let a later layer replace the first, where it should add to it.
void keep_first_layer(const FbxObject& stack, ImportedScene& scene) {
  bool has_one = false;
  for (const FbxObject::Link& link : stack.links) {
    if (link.child->children("AnimationCurveNode").empty() || !std::exchange(has_one, true))
      continue;
    disconnect(link);
    scene.omissions.emplace_back("the layers of an animation after its first");
  }
}

/// Files keep such things as the sources of blend shapes hidden. A file that hides all its meshes
/// does not mean it.
void skip_hidden_meshes(const FbxObjects& objects, ImportedScene& scene) {
  std::vector<const FbxObject*> hidden;
  bool shows_one = false;
  for (const FbxObject& node : objects.all()) {
    if (node.kind != "Model" || node.children("Mesh").empty()) continue;
    const bool is_hidden = objects.property(node, "Visibility", 0) == 0;
    if (is_hidden) hidden.push_back(&node);
    shows_one = shows_one || !is_hidden;
  }
  if (!shows_one) return;
  for (const FbxObject* node : hidden) {
    scene.warnings.push_back("the mesh of the hidden node '" + std::string(node->name) +
                             "' is skipped");
    for (const FbxObject::Link& link : node->links) {
      if (link.child->kind == "Mesh") disconnect(link);
    }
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
  constexpr auto tagged_kinds =
      std::to_array<std::string_view>({"Model", "Mesh", "BlendShapeChannel"});
  for (const FbxObject& object : objects.all()) {
    if (std::ranges::count(tagged_kinds, object.kind) > 0) objects.set_tag(object, object);
    if (object.kind == "Mesh") merge_blend_shapes(objects, object, scene);
    if (object.kind == "AnimationStack") keep_first_layer(object, scene);
    if (object.kind == "AnimationCurveNode") complete_curves(objects, object);
    if (object.kind == "NurbsSurface" || object.kind == "Nurbs")
      scene.warnings.emplace_back("a NURBS surface is skipped; export it as polygons");
    if (object.kind == "NurbsCurve") scene.omissions.emplace_back("NURBS curves");
  }
  skip_hidden_meshes(objects, scene);
  copy_geometries(objects);
}

}  // namespace trilume
