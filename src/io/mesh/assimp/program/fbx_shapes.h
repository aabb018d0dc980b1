#pragma once

#include <map>
#include <vector>

#include "io/mesh/assimp/program/fbx_animation.h"

namespace trilume {

/// A blend shape's channel has one weight, and moves a mesh through one or more shapes, of which
/// all but the last are in-betweens. Each shape becomes a morph target.
class FbxShapes {
 public:
  /// Rewrites the file so that each shape has a channel of its own, which is all that assimp reads
  /// rightly.
  explicit FbxShapes(FbxObjects& objects);

  /// Puts the targets in the file's order, and gives them their names and their weights, at rest
  /// and in the animations.
  void weigh(const FbxTake& rest, std::vector<FbxAnimation>& animations,
             ImportedScene& scene) const;

 private:
  struct Stage {
    const FbxObject* channel;
    const FbxObject* shape;
    /// The channel's percentage at which the shape is whole.
    double percent;
  };

  void split_channel(const FbxObject::Link& link, bool is_from_blender);
  double weight_of(const Stage& stage, double percent) const;
  std::vector<const Stage*> sort_targets(ImportedMesh& mesh) const;
  std::vector<FbxProperty> percents_of(const std::vector<const Stage*>& stages,
                                       const FbxTake& take) const;

  FbxObjects& objects_;
  /// The stages of each channel, by rising percentage.
  std::map<const FbxObject*, std::vector<Stage>> stages_;
};

}  // namespace trilume
