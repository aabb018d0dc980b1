#pragma once

#include <vector>

#include "trilume/model/model.h"

#include "io/mesh/gltf/write/document.h"

namespace trilume::gltf_writing {

/// The trees of a file's nodes and its scenes, which start as the model's and may gain nodes.
class NodeGraph {
 public:
  NodeGraph(Document& document, const Model& model);

  /// The reference lasts until a node is added.
  Json& operator[](Index node) { return document_.root()["nodes"][node]; }
  /// Returns -1 for a root.
  Index parent(Index node) const { return links_[node].parent; }

  /// Adds a node that comes after the parent's other new children, and before the model's own.
  Index add_child(Index parent, Json item);
  /// Adds a node that takes the place of some siblings or roots, which become its children.
  void add_parent(const std::vector<Index>& children, Json item);

  /// Writes the lists of children, and the scenes.
  void finish();

 private:
  struct Links {
    Index parent = -1;
    std::vector<Index> new_children;
    /// Any of these may have been put under a new parent since.
    std::vector<Index> children;
  };

  Index add(Json item, Links links);
  /// Returns the ancestors of the nodes that are children of `ancestor`, each once.
  Json children_of(Index ancestor, const std::vector<Index>& nodes) const;

  Document& document_;
  const Model& model_;
  std::vector<Links> links_;
};

}  // namespace trilume::gltf_writing
