#include "spatial/sign/sign_rule.h"

#include "core/parallel/parallel.h"
#include "mesh/arrays.h"
#include "spatial/cloud/cloud.h"
#include "spatial/scene_state.h"
#include "spatial/sign/sign_rule_kernels.h"

namespace trilume {

SignRule sign_rule_for(const MeshCheck& check) {
  const bool is_sound = check.open_edges + check.flipped_edges + check.duplicate_faces == 0;
  return is_sound ? SignRule::crossings : SignRule::shells;
}

SignRule choose_sign_rule(Context& context, const Scene& scene) {
  require_scene_on_device(context, scene, "choose_sign_rule");
  return crossings_suffice(context, scene) ? SignRule::crossings : SignRule::shells;
}

SignRule choose_sign_rule(Context& context, const Mesh& mesh) {
  require_geometry(context, mesh, "choose_sign_rule");
  const Shells found = find_shells(context, mesh);
  return found.is_clean || found.is_inverted_shell ? SignRule::crossings : SignRule::shells;
}

void find_inside(Context& context, const Scene& scene, const PointBatch& batch, SignRule rule,
                 Span<std::uint8_t> inside) {
  require_faces_for_signs(scene);
  const Box3d bounds = scene.bounds();
  const Box3f box{cast<float>(bounds.min - scene.origin()),
                  cast<float>(bounds.max - scene.origin())};
  const auto find = [&]<class Rule>(const Rule& body) {
    const auto find_in = [&]<class SceneView>(const SceneView& view) {
      for_each(context, batch.count, FindInside<SceneView, Rule>{view, body, box, batch, inside});
    };
    if (scene.state().has_far_instances) {
      find_in(ExactView{scene.state().instances_view()});
    } else {
      with_scene_view(scene, find_in);
    }
  };
  if (rule == SignRule::crossings) find(ByCrossings{box});
  if (rule == SignRule::winding) find(ByWinding{prepare_moments(context, scene)});
  if (rule == SignRule::visibility) find(ByVisibility{});
  if (rule == SignRule::shells) find(ByShells{prepare_shells(context, scene)});
}

}  // namespace trilume
