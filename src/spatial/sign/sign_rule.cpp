#include "spatial/sign/sign_rule.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "spatial/scene_state.h"
#include "spatial/sign/sign_rule_kernels.h"

namespace trilume {
namespace {

/// Counts the faults that make the orientation of faces unreliable.
Index orientation_faults(const MeshCheck& check) {
  return check.flipped_edges + check.duplicate_faces;
}

/// Sums the faults that matter to signs, over the meshes that have instances.
MeshCheck check_scene(Context& context, const detail::SceneState& scene) {
  std::vector<bool> is_placed(scene.meshes.size());
  for (const Instance& instance : scene.instances) is_placed[instance.mesh] = true;
  const std::scoped_lock lock(scene.lock);
  MeshCheck total;
  for (std::size_t mesh = 0; mesh < is_placed.size(); ++mesh) {
    if (!is_placed[mesh]) continue;
    std::optional<MeshCheck>& kept = scene.checks[mesh];
    if (!kept) kept = check(context, *scene.meshes[mesh]);
    total.open_edges += kept->open_edges;
    total.flipped_edges += kept->flipped_edges;
    total.duplicate_faces += kept->duplicate_faces;
  }
  return total;
}

}  // namespace

SignRule sign_rule_for(const MeshCheck& check) {
  if (orientation_faults(check) > check.open_edges) return SignRule::visibility;
  return check.open_edges > 0 ? SignRule::winding : SignRule::crossings;
}

SignRule choose_sign_rule(Context& context, const Scene& scene) {
  require_scene_on_device(context, scene, "choose_sign_rule");
  const MeshCheck faults = check_scene(context, scene.state());
  const SignRule rule = sign_rule_for(faults);
  if (faults.open_edges > 0 && orientation_faults(faults) > 0) {
    context.warn(fmt::format(
        "signs may be wrong: the surface has both open edges ({}) and flipped edges or duplicate "
        "faces ({}), and the {} rule allows for only the {}",
        faults.open_edges, orientation_faults(faults),
        rule == SignRule::winding ? "winding" : "visibility",
        rule == SignRule::winding ? "former" : "latter"));
  } else if (rule == SignRule::visibility &&
             orientation_faults(faults) <= scene.triangle_count() / 8) {
    // So few faults should not change the answer for a whole cavity without a warning.
    context.warn(fmt::format(
        "signs come from the visibility rule, because of flipped edges or duplicate faces ({}); it "
        "fills cavities, which the winding rule keeps",
        orientation_faults(faults)));
  }
  return rule;
}

void find_inside(Context& context, const Scene& scene, const PointBatch& batch, SignRule rule,
                 Span<std::uint8_t> inside) {
  const Box3d bounds = scene.bounds();
  const Box3f box{cast<float>(bounds.min - scene.origin()),
                  cast<float>(bounds.max - scene.origin())};
  const auto find = [&]<class Rule>(const Rule& body) {
    with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
      for_each(context, batch.count, FindInside<SceneView, Rule>{view, body, box, batch, inside});
    });
  };
  if (rule == SignRule::crossings) find(ByCrossings{box});
  if (rule == SignRule::winding) find(ByWinding{prepare_moments(context, scene)});
  if (rule == SignRule::visibility) find(ByVisibility{});
}

}  // namespace trilume
