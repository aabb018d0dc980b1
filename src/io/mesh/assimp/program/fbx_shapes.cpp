#include "io/mesh/assimp/program/fbx_shapes.h"

#include <algorithm>

namespace trilume {
namespace {

/// Blender gives each offset of a shape a percentage, from the vertex group that masks it. Before
/// version 5.3, assimp drops a shape that has no normals.
void complete_shape(FbxRecords& records, FbxRecord& shape, const std::vector<double>& percents) {
  const bool is_masked = std::ranges::count(percents, 100) < std::ssize(percents);
  if (!is_masked && shape.find("Normals") != nullptr) return;
  std::vector<double> offsets = records.array_in(shape, "Vertices");
  if (offsets.empty()) return;
  if (is_masked && offsets.size() == 3 * percents.size()) {
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] *= percents[i / 3] / 100;
    *shape.find("Vertices") = records.make_array("Vertices", offsets);
  }
  if (shape.find("Normals") == nullptr)
    shape.children.push_back(records.make_array("Normals", std::vector<double>(offsets.size())));
}

}  // namespace

FbxShapes::FbxShapes(FbxObjects& objects) : objects_(objects) {
  const bool is_from_blender = objects.is_from_blender();
  for (const FbxObject& deformer : objects.all()) {
    for (const FbxObject::Link& link : deformer.links) {
      if (deformer.kind == "BlendShape" && link.child->kind == "BlendShapeChannel")
        split_channel(link, is_from_blender);
    }
  }
}

/// assimp names a target after its channel or its shape, as its version has it, so both get the
/// shape's tag.
void FbxShapes::split_channel(const FbxObject::Link& link, bool is_from_blender) {
  const FbxObject& channel = *link.child;
  const std::vector<double> percents = objects_.records().array_in(*channel.record, "FullWeights");
  const bool has_percents = !is_from_blender && percents.size() == channel.children("Shape").size();
  std::vector<Stage> stages;
  for (const auto& [shape, connection] : channel.links) {
    if (shape->kind != "Shape") continue;
    const double percent = has_percents ? percents[stages.size()] : 0;
    stages.push_back({&channel, shape, std::isnormal(percent) ? percent : 100});
    objects_.set_tag(*shape->record, *shape);
    complete_shape(objects_.records(), *shape->record,
                   is_from_blender ? percents : std::vector<double>());

    FbxRecord copy = *channel.record;
    objects_.set_tag(copy, *shape);
    const std::string_view id = objects_.add_object(std::move(copy));
    objects_.add_connection(*connection).values[2] = id;
    objects_.add_connection(*link.connection).values[1] = id;
  }
  link.disconnect();
  std::ranges::stable_sort(stages, {}, &Stage::percent);
  stages_.emplace(&channel, std::move(stages));
}

/// The mesh goes straight from each stage to the next, and on past the outermost. At 0 it has its
/// own shape.
double FbxShapes::weight_of(const Stage& stage, double percent) const {
  const std::vector<Stage>& stages = stages_.at(stage.channel);
  std::vector<std::pair<double, double>> weights{{0, 0}};
  for (const Stage& each : stages) weights.emplace_back(each.percent, &each == &stage ? 1 : 0);
  std::ranges::stable_sort(weights, {}, &std::pair<double, double>::first);
  const auto above = std::partition_point(weights.begin() + 1, weights.end() - 1,
                                          [&](const auto& each) { return each.first < percent; });
  const auto below = std::prev(above);
  const double span = above->first - below->first;
  return std::lerp(below->second, above->second, span > 0 ? (percent - below->first) / span : 1);
}

/// From version 5.3, assimp lists the targets in no fixed order.
std::vector<const FbxShapes::Stage*> FbxShapes::sort_targets(ImportedMesh& mesh) const {
  std::multimap<const FbxObject*, ImportedTarget> by_shape;
  for (ImportedTarget& target : std::exchange(mesh.targets, {})) {
    const FbxObject* shape = objects_.tagged(target.name);
    by_shape.emplace(shape, std::move(target));
  }
  std::vector<const Stage*> order;
  const FbxObject* geometry = objects_.tagged(mesh.name);
  if (geometry == nullptr) return order;
  for (const FbxObject* deformer : geometry->children("BlendShape")) {
    for (const FbxObject* channel : deformer->children("BlendShapeChannel")) {
      const std::vector<Stage>& stages = stages_.at(channel);
      for (const Stage& stage : stages) {
        auto found = by_shape.extract(stage.shape);
        if (found.empty()) continue;
        order.push_back(&stage);
        mesh.targets.push_back(std::move(found.mapped()));
        mesh.targets.back().name = &stage == &stages.back() ? channel->name : stage.shape->name;
      }
    }
  }
  return order;
}

std::vector<FbxProperty> FbxShapes::percents_of(const std::vector<const Stage*>& stages,
                                                const FbxTake& take) const {
  std::vector<FbxProperty> percents;
  percents.reserve(stages.size());
  for (const Stage* stage : stages) {
    // Blender writes the weight as a record, and not as a property.
    const FbxObject& channel = *stage->channel;
    const double stated = objects_.records().number_in(channel.record, "DeformPercent").value_or(0);
    percents.push_back(take.property(channel, "DeformPercent", stated));
  }
  return percents;
}

void FbxShapes::weigh(const FbxTake& rest, std::vector<FbxAnimation>& animations,
                      ImportedScene& scene) const {
  std::vector<std::vector<const Stage*>> stages_of;
  const auto weights_at = [&](const std::vector<const Stage*>& stages,
                              const std::vector<FbxProperty>& percents, double time) {
    Eigen::VectorXd weights(std::ssize(stages));
    for (Index k = 0; k < weights.size(); ++k)
      weights[k] = weight_of(*stages[k], percents[k].at(time).x());
    return weights;
  };
  for (ImportedMesh& mesh : scene.meshes) {
    const std::vector<const Stage*>& stages = stages_of.emplace_back(sort_targets(mesh));
    for (const double weight : weights_at(stages, percents_of(stages, rest), 0))
      mesh.morph_weights.push_back(static_cast<float>(weight));
  }
  for (std::int32_t node = 0; node < std::ssize(scene.nodes); ++node) {
    const std::int32_t mesh = scene.nodes[node].mesh;
    if (mesh < 0 || stages_of[mesh].empty()) continue;
    for (FbxAnimation& animation : animations) {
      const std::vector<FbxProperty> percents = percents_of(stages_of[mesh], animation.take());
      FbxSources sources;
      for (const FbxProperty& percent : percents) sources.push_back(&percent);
      animation.add_channel(sources, {node, AnimatedProperty::morph_weights}, [&](double time) {
        return weights_at(stages_of[mesh], percents, time);
      });
    }
  }
}

}  // namespace trilume
