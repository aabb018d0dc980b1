#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <span>
#include <utility>

#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

/// Gives a light or a camera to the nodes of its name. In a model it faces -z, so one that faces
/// another way gets a child node that turns it.
void attach(ImportedScene& result, const NodesByName& nodes, const aiString& name,
            std::int32_t ModelNode::* field, std::size_t index, Vec4d turn) {
  for (auto [at, end] = nodes.equal_range(name.C_Str()); at != end; ++at) {
    std::int32_t node = at->second;
    if (turn.w != 1) {
      const auto child = static_cast<std::int32_t>(result.nodes.size());
      result.nodes[std::exchange(node, child)].children.push_back(child);
      result.nodes.push_back({.name = at->first + " Direction", .transform = {.rotation = turn}});
    }
    result.nodes[node].*field = static_cast<std::int32_t>(index);
  }
}

constexpr double half_root = std::numbers::sqrt2 / 2;

ModelLight light_of(const aiLight& given) {
  const Vec3f color =
      maximum(Vec3f{given.mColorDiffuse.r, given.mColorDiffuse.g, given.mColorDiffuse.b}, {});
  ModelLight light{.name = given.mName.C_Str(), .intensity = max_component(color)};
  if (light.intensity > 0) light.color = color / light.intensity;
  if (given.mType == aiLightSource_DIRECTIONAL) light.type = LightType::directional;
  if (given.mType == aiLightSource_SPOT) {
    // Both formats state the angle across the whole cone.
    light.type = LightType::spot;
    light.outer_cone_angle =
        std::clamp(given.mAngleOuterCone / 2, 1e-3f, std::numbers::pi_v<float> / 2);
    light.inner_cone_angle =
        std::clamp(given.mAngleInnerCone / 2, 0.0f, 0.999f * light.outer_cone_angle);
  }
  return light;
}

}  // namespace

void add_lights(const aiScene& scene, const NodesByName& nodes, ImportedScene& result) {
  std::set<std::string> names;
  for (const aiLight* given : std::span(scene.mLights, scene.mNumLights)) {
    if (given->mType != aiLightSource_POINT && given->mType != aiLightSource_SPOT &&
        given->mType != aiLightSource_DIRECTIONAL) {
      result.omissions.emplace_back("ambient and area lights");
    } else if (names.emplace(given->mName.C_Str()).second) {
      const bool faces_down = given->mType != aiLightSource_POINT && given->mDirection.y < 0;
      attach(result, nodes, given->mName, &ModelNode::light, result.lights.size(),
             faces_down ? Vec4d{-half_root, 0, 0, half_root} : Vec4d{0, 0, 0, 1});
      result.lights.push_back(light_of(*given));
    }
  }
}

void add_fbx_cameras(const aiScene& scene, const NodesByName& nodes, ImportedScene& result) {
  for (const aiCamera* given : std::span(scene.mCameras, scene.mNumCameras)) {
    ModelCamera camera{.name = given->mName.C_Str()};
    const double aspect = given->mAspect > 0 && std::isfinite(given->mAspect) ? given->mAspect : 1;
    const double half_angle = given->mHorizontalFOV / (assimp_is_at_least(5, 3) ? 1.0 : 2.0);
    camera.aspect_ratio = aspect;
    if (half_angle > 0 && half_angle < std::numbers::pi / 2)
      camera.y_fov = 2 * std::atan(std::tan(half_angle) / aspect);
    if (given->mClipPlaneNear > 0) camera.z_near = given->mClipPlaneNear;
    if (given->mClipPlaneFar > camera.z_near) camera.z_far = given->mClipPlaneFar;
    // An FBX camera looks along +x.
    attach(result, nodes, given->mName, &ModelNode::camera, result.cameras.size(),
           {0, -half_root, 0, half_root});
    result.cameras.push_back(std::move(camera));
  }
}

}  // namespace trilume
