// Reads a glTF or GLB file into a model, on the host.

#include <algorithm>

#include <fmt/format.h>

#include "trilume/model/edit.h"

#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/gltf/read/gltf_materials.h"
#include "io/mesh/gltf/read/gltf_sections.h"
#include "io/mesh/mesh_formats.h"

namespace trilume {
namespace {

/// The extensions that are read, beside those of materials.
constexpr auto extensions_read = std::to_array<std::string_view>(
    {"CESIUM_RTC", "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_avif",
     "EXT_texture_webp", "KHR_animation_pointer", "KHR_draco_mesh_compression",
     "KHR_lights_punctual", "KHR_materials_variants", "KHR_mesh_quantization",
     "KHR_meshopt_compression", "KHR_node_visibility", "KHR_texture_basisu",
     "KHR_texture_transform", "MSFT_texture_dds"});

/// An extension whose name has one of these words changes shading or behaviour, or adds metadata.
constexpr auto words_of_harmless_extensions = std::to_array<std::string_view>(
    {"material",   "texture",     "light",    "image", "shad",     "technique",
     "blend",      "environment", "packing",  "audio", "physics",  "collision",
     "interactiv", "hoverab",     "selectab", "xmp",   "metadata", "features",
     "outline",    "vrm",         "ngon",     "_lod",  "splatting"});

bool is_extension_read(std::string_view name) {
  return std::ranges::count(extensions_read, name) > 0 || is_material_extension(name);
}

bool leaves_geometry_alone(std::string_view extension) {
  const std::string name = lower_case(extension);
  return std::ranges::any_of(words_of_harmless_extensions,
                             [&](std::string_view word) { return name.find(word) != name.npos; });
}

void check_extensions(GltfDocument& document) {
  for (const GltfValue& required : document["extensionsRequired"]) {
    const std::string name = excerpt(required.text());
    if (is_extension_read(required.text())) continue;
    if (!leaves_geometry_alone(required.text())) {
      throw ParseError(
          document.name(), 0,
          fmt::format("the file requires the extension {}, which is not supported", name));
    }
    document.warn(
        "extension",
        fmt::format("the extension {} is not applied; the geometry does not need it", name));
  }
  for (const char* list : {"extensionsRequired", "extensionsUsed"}) {
    for (const GltfValue& used : document[list]) {
      if (!is_extension_read(used.text()))
        document.omit("the extension " + printable(used.text().substr(0, 60)));
    }
  }
}

void read_asset(const GltfDocument& document, Model& model) {
  model.copyright = document["asset"]["copyright"].label();
  model.extras = document["extras"].to_json();
  model.up = usual_up(MeshFormat::gltf);
  model.meters_per_unit = 1;
  const GltfValue extras = document["asset"]["extras"];
  const bool is_ours = extras.is_object() && extras["trilume"].is_object();
  model.asset_extras = extras.to_json(is_ours ? "trilume" : "");
  if (!is_ours) return;
  const GltfValue up = extras["trilume"]["up"];
  model.up = up.vector(model.up);
  if (!std::isnormal(length(model.up))) up.fail("must be a direction");
  const GltfValue unit = extras["trilume"]["metersPerUnit"];
  if (unit.number(1) <= 0) unit.fail("must be above 0");
  model.meters_per_unit = unit.number(1);
}

/// CESIUM_RTC gives the model's place in the Earth's frame, which has z where glTF has y.
void move_to_center(const GltfDocument& document, Model& model) {
  const Vec3d center = document["extensions"]["CESIUM_RTC"]["center"].vector({});
  if (center != Vec3d{}) transform(Matrix4::translation({center.x, center.z, -center.y}), model);
}

Model read_gltf_on_host(Context& host, GltfDocument& document, AssetFinder& assets) {
  check_extensions(document);
  GltfBuffers buffers(document, assets);
  Model model{.is_from_gltf = true};
  read_asset(document, model);
  model.materials = read_gltf_materials(document, buffers, assets);
  read_gltf_meshes(host, document, buffers, model);
  read_gltf_cameras_and_lights(document, model);
  read_gltf_skins(document, buffers, model);
  read_gltf_nodes(document, buffers, model);
  read_gltf_scenes(document, model);
  read_gltf_animations(document, buffers, model);
  move_to_center(document, model);
  model.omissions = document.omissions();
  document.give_warnings();
  return model;
}

}  // namespace

Model read_gltf(Context& context, const InputFile& file, AssetFinder& assets) {
  GltfDocument document(context, file);
  if (context.device().is_cpu()) return read_gltf_on_host(context, document, assets);
  Context host = make_host_context(context);
  return to_device(context, read_gltf_on_host(host, document, assets));
}

}  // namespace trilume
