#include <cmath>

#include "trilume/io/textures.h"

#include "io/gltf_reading/gltf_builder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointee;

class GltfMaterial : public GltfModelTest {
 protected:
  GltfMaterial() {
    set_primitive("/material", 0);
    set("/images", {{{"bufferView", view("P5 2 1 255 ab")}}, {{"bufferView", view(ktx2)}}});
    set("/textures", R"([{"source": 0}])");
    set("/materials",
        R"([{"name": "m", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
  }

  const std::string ktx2 = "\xABKTX 20\xBB\r\n\x1A\n";
};

TEST_P(GltfMaterial, FactorsAndTheirDefaults) {
  set("/materials",
      R"([{}, {"alphaMode": "MASK", "alphaCutoff": 1.5, "doubleSided": true, "emissiveFactor": [4, 2, 0],
      "pbrMetallicRoughness": {"metallicFactor": 0.25, "roughnessFactor": 7},
      "normalTexture": {"index": 0, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.5},
      "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 0}}, "KHR_materials_unlit": {},
                     "KHR_materials_volume": {"attenuationColor": [1, 0.5, 0]}, "KHR_materials_ior": {"ior": 2}}}])");
  set("/extensionsRequired", R"(["KHR_materials_clearcoat"])");
  const Model model = load();
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(model.materials.at(0), (Material{.name = "material0",
                                             .defined = true,
                                             .color = {1, 1, 1},
                                             .texture_alpha = TextureAlpha::ignore,
                                             .multiply_colors = true,
                                             .metallic = 1,
                                             .double_sided = false}));
  const Material& m = model.materials.at(1);
  EXPECT_THAT((std::array{m.alpha_cutoff, m.metallic, m.roughness, m.clearcoat, m.ior,
                          m.attenuation_color.y}),
              ElementsAre(1.5, 0.25, 1, 0.5, 2, 0.5));
  EXPECT_EQ(m.emissive * m.emissive_strength, (Vec3f{4, 2, 0}));
  EXPECT_TRUE(m.double_sided && m.unlit && m.texture_alpha == TextureAlpha::cut_out);
  EXPECT_EQ(m.maps.at(TextureSlot::normal).strength, 2);
  EXPECT_EQ(m.maps.at(TextureSlot::occlusion).strength, 0.5);
  EXPECT_EQ(m.maps.at(TextureSlot::clearcoat).bytes, m.maps.at(TextureSlot::normal).bytes);
}

TEST_P(GltfMaterial, EachTextureHasItsOwnSamplerAndTransform) {
  set("/samplers", R"([{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}])");
  set("/textures/1", R"({"source": 0, "sampler": 0})");
  set("/materials/0/emissiveTexture", R"({"index": 1, "texCoord": 1, "extensions": {
      "KHR_texture_transform": {"offset": [0.1, 0.2], "rotation": 0.3, "scale": [2, 5]}}})");
  const Material material = load().materials.at(0);
  EXPECT_EQ(material.texture_mapping, TextureMapping{});
  const TextureMapping m = material.maps.at(TextureSlot::emissive).mapping;
  EXPECT_EQ(std::tuple(m.uv_set, m.wrap_u, m.wrap_v, m.mag_filter, m.min_filter, m.mipmap_filter),
            std::tuple(1, TextureWrap::clamp, TextureWrap::mirror, TextureFilter::nearest,
                       TextureFilter::linear, MipmapFilter::nearest));
  // glTF's (0.5, 0.25) is our (0.5, 0.75), and both must come to one place in the picture.
  const double u = 0.5 * m.scale.x;
  const double v = 0.75 * m.scale.y;
  EXPECT_NEAR(u * std::cos(m.rotation) - v * std::sin(m.rotation) + m.offset.x,
              std::cos(0.3) + 1.25 * std::sin(0.3) + 0.1, 1e-6);
  EXPECT_NEAR(u * std::sin(m.rotation) + v * std::cos(m.rotation) + m.offset.y,
              1 - (1.25 * std::cos(0.3) - std::sin(0.3) + 0.2), 1e-6);
}

TEST_P(GltfMaterial, WebpIsPreferredAndKtx2IsNamed) {
  set("/textures/0", R"({"source": 1, "extensions": {"EXT_texture_webp": {"source": 0}}})");
  EXPECT_THAT(load().materials.at(0).embedded_texture, Pointee(HasSubstr("P5")));
  set("/textures/0", R"({"source": 0, "extensions": {"KHR_texture_basisu": {"source": 1}}})");
  EXPECT_THAT(load().materials.at(0).embedded_texture, Pointee(HasSubstr("P5")));
  EXPECT_THAT(warnings(), IsEmpty());
  gltf["textures"][0].erase("source");
  set("/extensionsRequired", R"(["KHR_texture_basisu"])");
  EXPECT_THAT(load().materials.at(0).embedded_texture, Pointee(ktx2));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the texture of 'm' is KTX2")));
}

TEST_P(GltfMaterial, AnUnknownExtensionForShadingIsOnlyAWarning) {
  set("/extensionsRequired", R"(["VENDOR_materials_fur"])");
  EXPECT_THAT(load().omissions, ElementsAre("the extension VENDOR_materials_fur"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'VENDOR_materials_fur' is not applied")));
}

TEST_P(GltfMaterial, VariantsNameTheirParts) {
  set("/materials/1", "{}");
  set("/extensions/KHR_materials_variants/variants", R"([{"name": "day"}, {"name": "night"}])");
  set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0},
      "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}})");
  const Model model = load();
  EXPECT_THAT(model.variants, ElementsAre("day", "night"));
  EXPECT_THAT(model.meshes.at(0).variants, ElementsAre(testing::FieldsAre(1, 1, 1)));
}

TEST_P(GltfMaterial, PicturesAreDecodedOnceInTheOrderOfTheirFirstUse) {
  folder.write("side.ppm", "P6 1 1 255 rgb");
  set("/images/2", R"({"uri": "side.ppm"})");
  set("/textures", R"([{"source": 0}, {"source": 1}, {"source": 2}])");
  set("/materials/1",
      R"({"emissiveTexture": {"index": 1}, "normalTexture": {"index": 2}, "occlusionTexture": {"index": 0}})");
  const Model model = load();
  const std::vector<Image<std::uint8_t>> images = load_textures(context(), model);
  ASSERT_EQ(images.size(), 3U);
  EXPECT_THAT(to_host(context(), images[0].values()), ElementsAre('a', 'b'));
  EXPECT_THAT(to_host(context(), images[1].values()), ElementsAre('r', 'g', 'b'));
  EXPECT_TRUE(images[2].empty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the texture of 'material1'")));
  const PictureList pictures(model.materials);
  EXPECT_EQ(pictures.index_of(model.materials[1].maps.at(TextureSlot::occlusion)), 0);
  EXPECT_EQ(pictures.index_of({.file = "other.png"}), -1);
}

TRILUME_ON_EACH_DEVICE(GltfMaterial);

}  // namespace
}  // namespace trilume
