#include "io/mesh/gltf/write/node_graph.h"

#include <unordered_set>

namespace trilume::gltf_writing {

NodeGraph::NodeGraph(Document& document, const Model& model) : document_(document), model_(model) {
  for (const ModelNode& node : model.nodes) {
    add(document.named(node.name, node.extras),
        {.children = {node.children.begin(), node.children.end()}});
  }
  for (Index i = 0; i < std::ssize(links_); ++i) {
    for (const Index child : links_[i].children) links_[child].parent = i;
  }
}

Index NodeGraph::add(Json item, Links links) {
  links_.push_back(std::move(links));
  return document_.add("nodes", std::move(item));
}

Index NodeGraph::add_child(Index parent, Json item) {
  const Index child = add(std::move(item), {.parent = parent});
  links_[parent].new_children.push_back(child);
  return child;
}

void NodeGraph::add_parent(const std::vector<Index>& children, Json item) {
  const Index added = add(std::move(item), {.parent = parent(children[0]), .children = children});
  for (const Index child : children) links_[child].parent = added;
}

Json NodeGraph::children_of(Index ancestor, const std::vector<Index>& nodes) const {
  Json list = Json::array();
  std::unordered_set<Index> listed;
  for (Index node : nodes) {
    while (parent(node) != ancestor) node = parent(node);
    if (listed.insert(node).second) list.push_back(node);
  }
  return list;
}

void NodeGraph::finish() {
  for (Index i = 0; i < std::ssize(links_); ++i) {
    std::vector<Index> children = std::move(links_[i].new_children);
    children.insert(children.end(), links_[i].children.begin(), links_[i].children.end());
    if (!children.empty()) (*this)[i]["children"] = children_of(i, children);
  }
  const auto add_scene = [&](Json scene, const std::vector<Index>& roots) {
    if (!roots.empty()) scene["nodes"] = children_of(-1, roots);
    document_.add("scenes", std::move(scene));
  };
  for (const ModelScene& scene : model_.scenes)
    add_scene(document_.named(scene.name, scene.extras), {scene.nodes.begin(), scene.nodes.end()});
  if (model_.scenes.empty()) {
    std::vector<Index> roots;
    for (Index i = 0; i < std::ssize(model_.nodes); ++i) {
      Index above = parent(i);
      while (above >= std::ssize(model_.nodes)) above = parent(above);
      if (above < 0) roots.push_back(i);
    }
    add_scene(Json::object(), roots);
  }
  document_.root()["scene"] = model_.scenes.empty() ? 0 : model_.scene;
}

}  // namespace trilume::gltf_writing
