// How base colour and opacity are drawn, and that an OBJ file keeps that look.

#include <functional>
#include <numbers>

#include "trilume/io/image_file.h"
#include "trilume/render/render.h"
#include "trilume/render/surfels.h"

#include "support/mesh_file_test.h"
#include "support/picture_files.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The RGB values of a picture of 2 by 2 pixels.
using Quarters = std::vector<int>;

class Look : public MeshFileTest {
 protected:
  static Texture picture(int color_type, std::vector<std::uint16_t> values) {
    return {.bytes = std::make_shared<const std::string>(
                PngPicture{2, 2, color_type, 8, false, std::move(values)}.encode())};
  }

  /// Makes the square that fills the picture, with a white glTF material. Its first triangle holds
  /// the bottom right pixel, and its second the top left.
  Mesh square() {
    Mesh mesh = load_text(
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n");
    mesh.materials = {{.name = "m", .defined = true, .color = {1, 1, 1}, .multiply_colors = true}};
    mesh.parts = {{.material = 0}};
    return mesh;
  }

  Quarters draw(Mesh mesh) {
    const Scene scene(context(), std::move(mesh));
    const Camera camera =
        make_camera(context(), scene, {2, 2, Vec3d{0, 0, 1}, Vec3d{}, Vec3d{0, 1, 0}, 90});
    const RenderOptions options{.samples = 1, .shading = Shading::unlit, .background = {0, 0, 0}};
    const auto values = download(render(context(), scene, camera, options).color.values());
    return {values.begin(), values.end()};
  }

  Mesh saved(const Mesh& mesh) {
    save_mesh(context(), mesh, folder.path() / "out.obj");
    return load_mesh(context(), folder.path() / "out.obj");
  }
  std::string library() const { return read_whole_file(folder.path() / "out.mtl"); }

  /// Checks the picture of a changed square, and that of its OBJ file. Unless the case
  /// `needs_notes`, the OBJ file is read without the comments that only Trilume knows.
  void expect_look(const std::function<void(Mesh&, Material&)>& change, const Quarters& expected,
                   bool needs_notes = false) {
    const auto is_near = [](const std::tuple<int, int>& pair) {
      return std::abs(std::get<0>(pair) - std::get<1>(pair)) <= 1;
    };
    const auto is_right = testing::Pointwise(testing::Truly(is_near), expected);
    Mesh mesh = square();
    change(mesh, mesh.materials[0]);
    EXPECT_THAT(draw(saved(mesh)), is_right) << library();
    std::string plain = library();
    for (std::size_t at = plain.find("#t"); at != std::string::npos; at = plain.find("#t"))
      plain[at + 1] = ' ';
    folder.write("out.mtl", plain);
    if (needs_notes) {
      EXPECT_THAT(warnings(), testing::Contains(HasSubstr("only Trilume reads")));
    } else {
      EXPECT_THAT(draw(load_mesh(context(), folder.path() / "out.obj")), is_right) << plain;
      EXPECT_THAT(warnings(), Not(testing::Contains(HasSubstr("only Trilume reads"))));
    }
    std::filesystem::remove(folder.path() / "out.mtl");
    EXPECT_THAT(draw(std::move(mesh)), is_right);
  }

  /// Red and green above, and blue and white below. Their alphas are 1, 0, 0.2 and 0.8.
  const Texture colors =
      picture(6, {255, 0, 0, 255, 0, 255, 0, 0, 0, 0, 255, 51, 255, 255, 255, 204});
  const Texture opaque = picture(2, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255});
  /// The sRGB value of half the light, which is the byte 188.
  static constexpr float half = 0.73536f;
};

TEST_P(Look, AFactorMultipliesATextureWhoseAlphaMayBeUnusedOrCut) {
  const auto with = [&](TextureAlpha mode, float cutoff = 0.5f) {
    return [=, this](Mesh&, Material& material) {
      set_texture(material, TextureSlot::base_color, colors);
      material.color = {half, half, 1};
      material.texture_alpha = mode;
      material.alpha_cutoff = cutoff;
    };
  };
  expect_look(with(TextureAlpha::ignore), {188, 0, 0, 0, 188, 0, 0, 0, 255, 188, 188, 255});
  expect_look(with(TextureAlpha::blend), {188, 0, 0, 0, 0, 0, 0, 0, 124, 170, 170, 231});
  expect_look(with(TextureAlpha::cut_out), {188, 0, 0, 0, 0, 0, 0, 0, 0, 188, 188, 255});
  expect_look(with(TextureAlpha::cut_out, 0.9f), {188, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  expect_look(with(TextureAlpha::cut_out, 1.5f), Quarters(12, 0));
}

TEST_P(Look, AnOpacityMapReplacesTheTexturesAlpha) {
  for (const Texture& mask :
       {picture(0, {0, 255, 255, 0}), picture(4, {255, 0, 0, 255, 9, 255, 255, 0})}) {
    expect_look(
        [&](Mesh&, Material& material) {
          set_texture(material, TextureSlot::base_color, colors);
          set_texture(material, TextureSlot::opacity, mask);
        },
        {0, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0});
  }
}

TEST_P(Look, ATextureIsReadThroughItsMapping) {
  const auto through = [&](TextureMapping mapping) {
    return [=, this](Mesh& mesh, Material& material) {
      set_texture(material, TextureSlot::base_color, {.bytes = opaque.bytes, .mapping = mapping});
      mesh.extra_uvs.push_back(upload(std::vector<Vec2f>{{1, 0}, {0, 0}, {0, 1}, {1, 1}}));
    };
  };
  expect_look(through({.rotation = std::numbers::pi_v<float> / 2}),
              {0, 0, 255, 255, 0, 0, 255, 255, 255, 0, 255, 0});
  expect_look(through({.uv_set = 1}), {0, 255, 0, 255, 0, 0, 255, 255, 255, 0, 0, 255});
  expect_look(through({.offset = {1, 0}, .wrap_u = TextureWrap::mirror}),
              {0, 255, 0, 255, 0, 0, 255, 255, 255, 0, 0, 255}, true);
  expect_look(through({.offset = {0.2f, 0}, .mag_filter = TextureFilter::nearest}),
              {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}, true);
}

TEST_P(Look, MaterialsWithDifferentMappingsMayShareCoordinates) {
  Mesh mesh = square();
  set_texture(mesh.materials[0], TextureSlot::base_color, opaque);
  mesh.materials.push_back(mesh.materials[0]);
  mesh.materials[1].name = "moved";
  mesh.materials[1].texture_mapping.offset = {0.5f, 0};
  mesh.parts.push_back({.first_triangle = 1, .material = 1});
  const Quarters picture = draw(saved(mesh));
  EXPECT_THAT(Quarters(picture.begin(), picture.begin() + 3), ElementsAre(0, 255, 0));
  EXPECT_THAT(Quarters(picture.begin() + 9, picture.end()), ElementsAre(255, 255, 255));
}

TEST_P(Look, VertexAndFaceColoursMultiplyAndHaveAlpha) {
  const auto all = [](int red, int green, int blue) {
    return Quarters{red, green, blue, red, green, blue, red, green, blue, red, green, blue};
  };
  for (const bool by_face : {false, true}) {
    for (const TextureAlpha mode : {TextureAlpha::blend, TextureAlpha::ignore}) {
      expect_look(
          [&](Mesh& mesh, Material& material) {
            material.color = {half, 1, 1};
            material.texture_alpha = mode;
            if (by_face) {
              mesh.face_colors = upload(std::vector(2, Vec4f{half, 1, 0, 0.5f}));
              return;
            }
            mesh.colors = upload(std::vector(4, Vec3f{half, 1, 0}));
            mesh.alphas = upload(std::vector(4, 0.5f));
          },
          mode == TextureAlpha::blend ? all(99, 188, 0) : all(137, 255, 0));
    }
  }
  expect_look(
      [&](Mesh& mesh, Material& material) {
        set_texture(material, TextureSlot::base_color, opaque);
        mesh.colors = upload(std::vector(4, Vec3f{half, 1, 0}));
      },
      {188, 0, 0, 0, 255, 0, 0, 0, 0, 188, 255, 0}, true);
}

TEST_P(Look, PointsShowTheirMaterials) {
  folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
  const Mesh cloud = load_text(
      "mtllib a.mtl\nv -.5 .5 0\nv .5 .5 0\nv -.5 -.5 0\nv .5 -.5 0\n"
      "usemtl red\np 1 2 4\nusemtl blue\np 3\n");
  EXPECT_THAT(draw(make_surfels(context(), cloud, {.radius = 0.2})),
              ElementsAre(255, 0, 0, 255, 0, 0, 0, 0, 255, 255, 0, 0));
}

TEST_P(Look, TheRestOfAMaterialIsWrittenOrNamed) {
  Mesh mesh = square();
  Material& material = mesh.materials[0];
  material.metallic = 0.2f;
  material.emissive = {1, 0.5f, 0};
  material.emissive_strength = 4;
  material.clearcoat = 0.25f;
  material.transmission = 1;
  material.maps = {{TextureSlot::metallic_roughness, opaque},
                   {TextureSlot::normal, colors},
                   {TextureSlot::occlusion, opaque}};
  const Material again = saved(mesh).materials.at(0);
  const auto grey = [&](TextureSlot slot) {
    return download(load_image(context(), again.maps.at(slot).file).values());
  };
  EXPECT_THAT(grey(TextureSlot::roughness), ElementsAre(0, 255, 0, 255));
  EXPECT_THAT(grey(TextureSlot::metallic), ElementsAre(0, 0, 51, 51));
  EXPECT_EQ(again.metallic, 1);
  EXPECT_EQ(read_whole_file(again.maps.at(TextureSlot::normal).file), *colors.bytes);
  EXPECT_THAT(library(), testing::AllOf(HasSubstr("\nKe 4 2 0\n"), HasSubstr("\nPc 0.25\n")));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("occlusion maps, transmission")));
}

TEST_P(Look, AChangedMaterialWinsOverItsStatements) {
  folder.write("a.png", *colors.bytes);
  folder.write("a.mtl", "newmtl m\nKa 0.1\nNs 30\nTr 0.5\nmap_Kd -s 2 2 a.png\nbump a.png\n");
  Mesh mesh = load_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nvt 0 0\nf 1/1 1/1 1/1\n");
  Material& material = mesh.materials[0];
  material.roughness = 1;
  material.opacity = 0.75f;
  material.color = {1, 0, 0};
  material.texture_mapping.scale = {3, 3};
  material.maps.clear();
  Material again = saved(mesh).materials.at(0);
  EXPECT_THAT(again.statements, testing::Contains("Ka 0.1"));
  again.statements = material.statements;
  again.library = material.library;
  EXPECT_TRUE(again == material) << library();
  EXPECT_THAT(warnings(), IsEmpty());
}

TRILUME_ON_EACH_DEVICE(Look);

}  // namespace
}  // namespace trilume
