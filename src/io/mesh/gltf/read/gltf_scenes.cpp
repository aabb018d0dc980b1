#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/gltf/read/gltf_sections.h"

namespace trilume {
namespace {

constexpr std::int32_t max_node_depth = 100'000;

/// Where a node is in its tree.
struct NodeLineage {
  std::int32_t parent = -1;
  std::int32_t root = -1;
  std::int32_t depth = 1;
};

/// Returns the nodes with each parent before its children. Throws unless they form trees.
std::vector<std::int32_t> trace_lineages(const GltfValue& sources, const Model& model,
                                         std::vector<NodeLineage>& lineages) {
  const auto count = static_cast<std::int32_t>(model.nodes.size());
  lineages.assign(count, {});
  for (std::int32_t node = 0; node < count; ++node) {
    for (const std::int32_t child : model.nodes[node].children) {
      if (lineages[child].parent >= 0) {
        sources.item(child).fail(
            fmt::format("is a child twice, of nodes {} and {}", lineages[child].parent, node));
      }
      lineages[child].parent = node;
    }
  }
  std::vector<std::int32_t> order;
  for (std::int32_t node = 0; node < count; ++node) {
    if (lineages[node].parent < 0) order.push_back(lineages[node].root = node);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    const NodeLineage lineage = lineages[order[i]];
    if (lineage.depth > max_node_depth)
      sources.item(order[i]).fail(
          fmt::format("lies deeper than the limit of {}", counted(max_node_depth, "node")));
    for (const std::int32_t child : model.nodes[order[i]].children) {
      lineages[child] = {order[i], lineage.root, lineage.depth + 1};
      order.push_back(child);
    }
  }
  if (std::ssize(order) == count) return order;
  // A node that no root reaches lies on a cycle or below one.
  auto node = static_cast<std::int32_t>(std::ranges::find(lineages, -1, &NodeLineage::root) -
                                        lineages.begin());
  for (std::int32_t step = 0; step < count; ++step) node = lineages[node].parent;
  sources.item(node).fail("is its own ancestor");
}

/// A scene should list only roots. A node that it lists from a tree that no scene shows is cut
/// from its parent. Returns whether there were any.
bool detach_listed_children(const std::vector<std::int32_t>& order,
                            const std::vector<NodeLineage>& lineages, Model& model) {
  std::vector<bool> is_listed(order.size());
  for (const ModelScene& scene : model.scenes) {
    for (const std::int32_t node : scene.nodes) is_listed[node] = true;
  }
  std::vector<bool> is_shown(order.size());
  std::size_t detached = 0;
  for (const std::int32_t node : order) {
    const std::int32_t parent = lineages[node].parent;
    is_shown[node] = is_listed[node] || (parent >= 0 && is_shown[parent]);
    if (is_shown[node]) continue;
    detached += std::erase_if(model.nodes[node].children,
                              [&](std::int32_t child) { return is_listed[child]; });
  }
  return detached > 0;
}

/// Some exporters list all of a scene's nodes, children included. Each is placed once.
void keep_only_roots(GltfDocument& document, const GltfValue& source,
                     const std::vector<NodeLineage>& lineages, ModelScene& scene) {
  const std::set<std::int32_t> listed(scene.nodes.begin(), scene.nodes.end());
  std::set<std::int32_t> seen;
  std::vector<std::int32_t> roots;
  for (const std::int32_t node : scene.nodes) {
    if (!listed.contains(lineages[node].root)) {
      source.fail(fmt::format("lists node {}, which is a child of node {} in another scene", node,
                              lineages[node].parent));
    }
    if (lineages[node].parent < 0 && seen.insert(node).second) roots.push_back(node);
  }
  if (roots.size() < scene.nodes.size())
    document.warn(source, "has a node twice, or lists a child as a root; each is placed once");
  scene.nodes = std::move(roots);
}

/// KHR_node_visibility hides the meshes and lights of a node and of all below it.
void empty_hidden_nodes(GltfDocument& document, const std::vector<std::int32_t>& order,
                        const std::vector<NodeLineage>& lineages, Model& model) {
  const GltfValue sources = document["nodes"];
  std::vector<bool> is_hidden(order.size());
  for (const std::int32_t index : order) {
    const std::int32_t parent = lineages[index].parent;
    is_hidden[index] = (parent >= 0 && is_hidden[parent]) ||
                       !sources.item(index).extension("KHR_node_visibility")["visible"].flag(true);
    if (!is_hidden[index]) continue;
    document.omit("the places of hidden meshes and lights");
    ModelNode& node = model.nodes[index];
    node.mesh = node.skin = node.light = -1;
    node.morph_weights.clear();
    node.instances.clear();
  }
}

}  // namespace

void read_gltf_scenes(GltfDocument& document, Model& model) {
  const GltfValue nodes = document["nodes"];
  const GltfValue sources = document["scenes"];
  document.make_room(sources, sources.size(), 2 * sizeof(ModelScene));
  for (const GltfValue& source : sources) {
    ModelScene scene{.name = source["name"].label(), .extras = source["extras"].to_json()};
    for (const GltfValue& node : source["nodes"]) scene.nodes.push_back(node.index_into(nodes));
    model.scenes.push_back(std::move(scene));
  }
  if (!model.scenes.empty())
    model.scene = std::max(document["scene"].optional_index_into(sources), 0);
  std::vector<NodeLineage> lineages;
  std::vector<std::int32_t> order = trace_lineages(nodes, model, lineages);
  if (detach_listed_children(order, lineages, model))
    order = trace_lineages(nodes, model, lineages);
  for (std::int32_t i = 0; i < sources.size(); ++i)
    keep_only_roots(document, sources.item(i), lineages, model.scenes[i]);
  empty_hidden_nodes(document, order, lineages, model);
}

}  // namespace trilume
