#include "io/mesh/assimp/imported_model.h"

#include <algorithm>

#include "trilume/core/error.h"

#include "core/math/srgb.h"
#include "core/text.h"
#include "core/warning_list.h"

namespace trilume {
namespace {

void require_index(std::int32_t index, std::size_t count, const char* thing) {
  if (index < -1 || index >= static_cast<std::int64_t>(count))
    throw ArgumentError(std::string("the index of a ") + thing + " is out of range");
}

Vec3f ramp_each(Vec3f color) { return {ramp(color.x), ramp(color.y), ramp(color.z)}; }

/// An embedded picture keeps the path that it had on its author's machine.
std::string stem_of(const std::string& path) {
  return std::filesystem::path(path.substr(path.find_last_of('\\') + 1)).stem();
}

class ImportedMaterials {
 public:
  ImportedMaterials(const std::filesystem::path& file, std::vector<std::string>& pictures,
                    AssetFinder& assets, WarningList& warnings)
      : file_(file), assets_(assets), warnings_(warnings) {
    for (std::string& bytes : pictures)
      pictures_.push_back(std::make_shared<const std::string>(std::move(bytes)));
  }

  Material convert(const ImportedMaterial& given) {
    Material material{.name = given.name,
                      .defined = true,
                      .color = ramp_each(given.color),
                      .opacity = ramp(given.opacity),
                      .metallic = ramp(given.metallic),
                      .roughness = ramp(given.roughness),
                      .unlit = given.unlit};
    if (given.ior >= 1 && std::isfinite(given.ior)) material.ior = given.ior;
    if (is_finite(given.emissive)) {
      material.emissive_strength = std::max(1.0f, max_component(given.emissive));
      material.emissive = ramp_each(given.emissive / material.emissive_strength);
    }
    for (const ImportedTexture& texture : given.textures) add_texture(material, texture);
    // Writers name the colour's picture again to say that its alpha counts.
    const std::optional<Texture> opacity = texture_of(material, TextureSlot::opacity);
    if (opacity && opacity->file == material.texture && opacity->bytes == material.embedded_texture)
      material.maps.erase(TextureSlot::opacity);
    return material;
  }

 private:
  /// In these formats a texture replaces its factor, where in a model it multiplies it.
  void add_texture(Material& material, const ImportedTexture& given) {
    require_index(given.picture, pictures_.size(), "picture");
    if (given.slot > TextureSlot::height) throw ArgumentError("a texture has no known use");
    Texture texture = given.picture >= 0
                          ? Texture{.bytes = pictures_[given.picture], .name = stem_of(given.name)}
                          : assets_.texture(assets_.find(assets_.folder(), given.name), given.name,
                                            file_, 0, warnings_);
    texture.mapping = given.mapping;
    texture.strength = given.strength;
    const bool is_there = given.picture >= 0 || assets_.find(assets_.folder(), given.name).found;
    set_texture(material, given.slot, std::move(texture));
    if (!is_there) return;
    if (given.slot == TextureSlot::metallic) material.metallic = 1;
    if (given.slot == TextureSlot::roughness) material.roughness = 1;
    if (given.slot == TextureSlot::emissive) material.emissive = {1, 1, 1};
  }

  const std::filesystem::path& file_;
  AssetFinder& assets_;
  WarningList& warnings_;
  std::vector<std::shared_ptr<const std::string>> pictures_;
};

/// Writers disagree on whether 0 or 1 is opaque. Nobody makes a model that cannot be seen at all,
/// nor gives an opacity map to a material that is clear anyway.
void reveal_invisible_materials(std::vector<ImportedMaterial>& materials) {
  const bool are_all_clear =
      std::ranges::all_of(materials, [](const ImportedMaterial& m) { return m.opacity <= 0; });
  for (ImportedMaterial& material : materials) {
    const bool has_map =
        std::ranges::count(material.textures, TextureSlot::opacity, &ImportedTexture::slot) > 0;
    if (material.opacity <= 0 && (are_all_clear || has_map)) material.opacity = 1;
  }
}

std::shared_ptr<const Deformation> upload_deformation(Context& context, const ImportedMesh& mesh) {
  if (mesh.influences == 0 && mesh.targets.empty()) return nullptr;
  auto deformation = std::make_shared<Deformation>();
  deformation->influences = mesh.influences;
  deformation->joints = to_device(context, mesh.joints);
  deformation->weights = to_device(context, mesh.weights);
  deformation->dual_quaternion_shares = to_device(context, mesh.dual_quaternion_shares);
  for (const ImportedTarget& target : mesh.targets) {
    deformation->targets.push_back(
        {target.name, to_device(context, target.positions), to_device(context, target.normals)});
  }
  return deformation;
}

void add_imported_mesh(Context& context, Model& model, const ImportedMesh& given) {
  const auto require_materials = [&](const auto& runs) {
    for (const auto& run : runs) require_index(run.material, model.materials.size(), "material");
  };
  require_materials(given.arrays.parts);
  require_materials(given.arrays.segment_materials);
  require_materials(given.arrays.point_materials);
  ModelMesh& mesh = add_mesh(model, upload_mesh(context, given.arrays));
  mesh.name = given.name;
  mesh.deformation = upload_deformation(context, given);
  mesh.morph_weights = given.morph_weights;
}

ModelAnimation animation_of(ImportedAnimation& given) {
  using Numbers = const std::vector<float>;
  ModelAnimation animation{.name = given.name};
  for (ImportedChannel& channel : given.channels) {
    if (channel.property > AnimatedProperty::morph_weights)
      throw ArgumentError("an animation moves no known property");
    animation.channels.push_back({.node = channel.node,
                                  .property = channel.property,
                                  .times = std::make_shared<Numbers>(std::move(channel.times)),
                                  .values = std::make_shared<Numbers>(std::move(channel.values))});
  }
  return animation;
}

}  // namespace

Model make_imported_model(Context& context, const std::filesystem::path& file, ImportedScene scene,
                          AssetFinder& assets) {
  WarningList warnings;
  for (const std::string& warning : scene.warnings)
    warnings.add(at_line(file, 0, printable(warning.substr(0, 300))));
  if (scene.nodes.empty()) throw ParseError(file, 0, "the file has no scene");
  Model model{.nodes = std::move(scene.nodes),
              .scenes = {{.nodes = std::move(scene.roots)}},
              .skins = std::move(scene.skins),
              .lights = std::move(scene.lights),
              .cameras = std::move(scene.cameras),
              .up = scene.up};
  if (scene.meters_per_unit > 0 && std::isfinite(scene.meters_per_unit))
    model.meters_per_unit = scene.meters_per_unit;
  for (const std::string& omission : scene.omissions) {
    if (std::ranges::count(model.omissions, omission) == 0)
      model.omissions.push_back(printable(omission));
  }
  try {
    reveal_invisible_materials(scene.materials);
    ImportedMaterials materials(file, scene.pictures, assets, warnings);
    for (const ImportedMaterial& material : scene.materials)
      model.materials.push_back(materials.convert(material));
    for (ImportedMesh& mesh : scene.meshes)
      add_imported_mesh(context, model, std::exchange(mesh, {}));
    for (ImportedAnimation& animation : scene.animations)
      model.animations.push_back(animation_of(animation));
    validate(context, model, "the scene");
  } catch (const ArgumentError& error) {
    throw ParseError(file, 0, error.what());
  }
  warnings.give(context, file, "the model");
  return model;
}

}  // namespace trilume
