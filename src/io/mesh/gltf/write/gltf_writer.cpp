// Writes a model as one glTF or GLB file, which holds its buffer and its pictures.

#include <numbers>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/version.h"

#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/gltf/write/animation_writer.h"
#include "io/mesh/gltf/write/joint_scenes.h"
#include "io/mesh/mesh_formats.h"

namespace trilume {
namespace gltf_writing {
namespace {

/// The least number that float32 tells from 0, for those that must be above it.
constexpr double least_positive = 1e-37;

void add_asset(Document& document, const Model& model) {
  Json asset = document.named("", model.asset_extras);
  asset["version"] = "2.0";
  asset["generator"] = fmt::format("Trilume {}", version());
  if (!model.copyright.empty()) asset["copyright"] = document.text(model.copyright);
  Json frame;
  if (const Vec3d up = model.up; up != usual_up(MeshFormat::gltf)) frame["up"] = {up.x, up.y, up.z};
  if (const double unit = model.meters_per_unit.value_or(1); unit != 1)
    frame["metersPerUnit"] = unit;
  if (!frame.is_null()) {
    Json& extras = asset["extras"];
    if (!extras.is_null() && !extras.is_object()) extras = {{"value", extras}};
    extras["trilume"] = std::move(frame);
  }
  document.root() = document.named("", model.extras);
  document.root()["asset"] = std::move(asset);
}

Json describe_camera(Document& document, const ModelCamera& camera) {
  const auto positive = [&](double value, std::string_view what, double most = INFINITY) {
    return document.in_range(value, least_positive, most, what);
  };
  Json lens;
  const double near = camera.orthographic ? document.in_range(camera.z_near, 0, 1e37, "znear")
                                          : positive(camera.z_near, "znear", 1e37);
  lens["znear"] = near;
  // An orthographic camera must have a far plane.
  if (camera.orthographic || std::isfinite(camera.z_far.value_or(INFINITY))) {
    lens["zfar"] = document.in_range(camera.z_far.value_or(1e38),
                                     near * (1 + 1e-6) + least_positive, INFINITY, "zfar");
  }
  if (camera.orthographic) {
    lens["xmag"] =
        std::copysign(positive(std::fabs(camera.half_size.x), "xmag"), camera.half_size.x);
    lens["ymag"] =
        std::copysign(positive(std::fabs(camera.half_size.y), "ymag"), camera.half_size.y);
  } else {
    lens["yfov"] = positive(camera.y_fov, "yfov");
    if (camera.aspect_ratio) lens["aspectRatio"] = positive(*camera.aspect_ratio, "aspectRatio");
  }
  const char* type = camera.orthographic ? "orthographic" : "perspective";
  Json item = document.named(camera.name);
  item["type"] = type;
  item[type] = std::move(lens);
  return item;
}

Json describe_light(Document& document, const ModelLight& light) {
  constexpr std::array types{"point", "spot", "directional"};
  Json item = document.named(light.name);
  item["type"] = types[static_cast<int>(light.type)];
  // What a colour has above 1 goes into the intensity.
  const float peak = std::max(1.0f, max_component(light.color));
  for (int k = 0; k < 3; ++k)
    item["color"][k] = document.in_range(shortest(light.color[k] / peak), 0, 1, "a light's colour");
  item["intensity"] = document.in_range(shortest(light.intensity * peak), 0, INFINITY, "intensity");
  if (const float range = light.range.value_or(0);
      range > 0 && std::isfinite(range) && light.type != LightType::directional) {
    item["range"] = shortest(range);
  }
  if (light.type != LightType::spot) return item;
  // A cone with a hard edge, or as wide as float32's right angle, moves only within rounding.
  const double outer =
      std::min(document.in_range(shortest(light.outer_cone_angle), 1e-6, 1.5708, "outerConeAngle"),
               std::numbers::pi / 2);
  const double inner =
      document.in_range(shortest(light.inner_cone_angle), 0, 1.5708, "innerConeAngle");
  item["spot"] = {{"innerConeAngle", std::min(inner, outer * (1 - 1e-6))},
                  {"outerConeAngle", outer}};
  return item;
}

void add_model(Document& document, const Model& model) {
  add_asset(document, model);
  MaterialWriter materials(document, model);
  std::vector<WrittenMesh> meshes;
  meshes.reserve(model.meshes.size());
  for (const ModelMesh& mesh : model.meshes)
    meshes.push_back(add_model_mesh(document, mesh, materials));
  materials.finish();
  add_animations(document, model, add_nodes(document, model, meshes));
  for (const ModelCamera& camera : model.cameras)
    document.add("cameras", describe_camera(document, camera));
  for (const ModelLight& light : model.lights) {
    document.extension(document.root(), "KHR_lights_punctual")["lights"].push_back(
        describe_light(document, light));
  }
  for (const std::string& variant : model.variants) {
    document.extension(document.root(), "KHR_materials_variants")["variants"].push_back(
        {{"name", document.text(variant)}});
  }
}

}  // namespace
}  // namespace gltf_writing

void write_gltf(Context& context, const Model& model, OutputFile& file, bool binary) {
  const std::optional<Model> mended = gltf_writing::with_joints_in_scenes(model);
  gltf_writing::Document document(context, file);
  gltf_writing::add_model(document, mended ? *mended : model);
  if (!model.omissions.empty()) {
    document
        .change(printable(fmt::format("it lacks what was not read from the model's file: {}",
                                      fmt::join(model.omissions, ", "))))
        .raise();
  }
  document.commit(context, binary);
}

}  // namespace trilume
