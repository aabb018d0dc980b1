#include <fmt/format.h>

#include "trilume/io/mesh_file.h"
#include "trilume/render/render.h"

#include "support/bytes.h"
#include "support/device_test.h"
#include "support/picture_files.h"
#include "support/scratch_folder.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Vec3f black{0, 0, 0};

double to_linear(double byte) {
  return byte <= 10 ? byte / 255 / 12.92 : std::pow((byte / 255 + 0.055) / 1.055, 2.4);
}

double to_srgb(double x) {
  return 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
}

/// Returns a picture that is red and green above, and blue and white below.
std::string four_colors() {
  return PngPicture{2, 2, 2, 8, false, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}}.encode();
}

struct Picture {
  std::vector<std::uint8_t> values;
  int width;
  int channels;

  std::vector<int> at(int x, int y) const {
    const auto first = values.begin() + Index{channels} * (y * width + x);
    return {first, first + channels};
  }
};

/// Matches a pixel that is within a rounding step of a linear colour.
auto is_linear(double red, double green, double blue) {
  const auto near = [](double linear) {
    return testing::AllOf(testing::Gt(to_srgb(linear) - 1), testing::Lt(to_srgb(linear) + 1));
  };
  return ElementsAre(near(red), near(green), near(blue));
}

class Color : public DeviceTest {
 protected:
  /// The square from -1 to 1 at z = 0 just fills the picture.
  Picture draw(const Scene& scene, int side, const RenderOptions& options, double height = 1) {
    const Camera camera = make_camera(
        context(), scene, {side, side, Vec3d{0, 0, height}, Vec3d{}, Vec3d{0, 1, 0}, 90});
    const Image<std::uint8_t> image = render(context(), scene, camera, options).color;
    return {download(image.values()), side, image.channels()};
  }

  /// Draws a mesh unlit, on black.
  Picture draw(Mesh mesh, int side, int samples = 1) {
    return draw(Scene(context(), std::move(mesh)), side,
                {.samples = samples, .shading = Shading::unlit, .background = black});
  }

  /// Makes the square that fills the picture, with uvs from 0 to 1.
  Mesh square_of(const std::string& material) {
    folder.write("a.mtl", "newmtl m\n" + material);
    return load_mesh(context(),
                     folder.write("a.obj",
                                  "mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                                  "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"));
  }

  /// Makes a triangle that covers the picture's square. Its glTF uvs run from 0 to 1 in the square,
  /// and on to 2 outside it.
  Mesh gltf_of(const std::string& picture, bool embedded, const std::string& material) {
    const std::string data =
        bytes_of(-1.f, 1.f, 0.f, -1.f, -3.f, 0.f, 3.f, 1.f, 0.f, 0.f, 0.f, 0.f, 2.f, 2.f, 0.f) +
        bytes_of(1.f, 1.f, .5f, 1.f, 1.f, .5f, 1.f, 1.f, .5f) + picture;
    folder.write("a.bin", data);
    folder.write("a b.png", picture);
    const std::string text = fmt::format(
        R"({{"asset":{{"version":"2.0"}},"nodes":[{{"mesh":0}}],"meshes":[{{"primitives":[
        {{"attributes":{{"POSITION":0,"TEXCOORD_0":1,"COLOR_0":2}},"material":0}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}},
        {{"bufferView":0,"byteOffset":36,"componentType":5126,"count":3,"type":"VEC2"}},
        {{"bufferView":0,"byteOffset":60,"componentType":5126,"count":3,"type":"VEC3"}}],
        "bufferViews":[{{"buffer":0,"byteLength":96}},{{"buffer":0,"byteOffset":96,"byteLength":{}}}],
        "buffers":[{{"uri":"a.bin","byteLength":{}}}],"images":[{{{}}}],
        "samplers":[{{"wrapS":33071,"wrapT":33648}}],"textures":[{{"source":0,"sampler":0}}],
        "materials":[{{{}"pbrMetallicRoughness":{{"baseColorFactor":[0.25,1,1,1],
        "baseColorTexture":{{"index":0}}}}}}]}})",
        picture.size(), data.size(),
        embedded ? R"("bufferView":1,"mimeType":"image/png")" : R"("uri":"a%20b.png")", material);
    return load_mesh(context(), folder.write("a.gltf", text));
  }

  /// Large squares at z = 0, -1, -2 and so on, whose diagonals pass below the eye.
  Scene sheets(int count) {
    const Shape sheet{{{-99, -99, 0}, {99, -99, 0}, {99, 99, 0}, {-99, 99, 0}},
                      {{0, 1, 2}, {0, 2, 3}}};
    std::vector<Instance> instances(count);
    for (int i = 0; i < count; ++i) instances[i].transform = Matrix4::translation({0, 0, -1.0 * i});
    return {context(), {std::make_shared<Mesh>(sheet.on(context()))}, instances};
  }

  ScratchFolder folder;
};

TEST_P(Color, ATextureStandsUprightAndKeepsItsBytes) {
  std::vector<std::uint16_t> values(16 * 16 * 3);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i * 37 % 256;
  folder.write("t.png", PngPicture{16, 16, 2, 8, false, values}.encode());
  EXPECT_THAT(draw(square_of("Kd 0 0 0\nmap_Kd t.png"), 16).values,
              testing::ElementsAreArray(values));
  EXPECT_THAT(warnings(), ElementsAre());
}

TEST_P(Color, MtlOptionsMoveScaleAndClampATexture) {
  folder.write("t.png", four_colors());
  EXPECT_THAT(draw(square_of("map_Kd -o 0.5 t.png"), 2).at(0, 0), ElementsAre(0, 255, 0));
  EXPECT_THAT(draw(square_of("map_Kd -o 0 -0.5 0 t.png"), 2).at(0, 0), ElementsAre(0, 0, 255));
  EXPECT_THAT(draw(square_of("map_Kd -s 2 2 1 t.png"), 4).at(2, 0), ElementsAre(255, 0, 0));
  EXPECT_THAT(draw(square_of("map_Kd -clamp on -s 2 2 t.png"), 4).at(2, 1), ElementsAre(0, 255, 0));
  Mesh mirrored = square_of("map_Kd -s 2 2 t.png");
  mirrored.materials[0].texture_mapping.wrap_u = TextureWrap::mirror;
  EXPECT_THAT(draw(std::move(mirrored), 4).at(3, 0), ElementsAre(255, 0, 0));
}

TEST_P(Color, AFineTextureBecomesItsMeanInLinearLight) {
  for (const int side : {256, 255}) {
    std::vector<std::uint16_t> checks(side * side);
    for (int i = 0; i < side * side; ++i) checks[i] = (i / side + i % side) % 2;
    folder.write("t.png", PngPicture{side, side, 0, 1, false, checks}.encode());
    for (const int samples : {1, 8}) {
      EXPECT_THAT(draw(square_of("map_Kd t.png"), 13, samples).values,
                  Each(testing::AllOf(testing::Ge(186), testing::Le(189))));
    }
  }
}

TEST_P(Color, ATextureSqueezedOneWayStaysSharpTheOther) {
  std::vector<std::uint16_t> stripes(16 * 128);
  for (int i = 0; i < 16 * 128; ++i) stripes[i] = i % 2 * (i / 16 % 2);
  folder.write("t.png", PngPicture{16, 128, 0, 1, false, stripes}.encode());
  const Picture picture = draw(square_of("map_Kd t.png"), 16);
  EXPECT_THAT(picture.at(6, 5), is_linear(0, 0, 0));
  EXPECT_THAT(picture.at(7, 5), is_linear(0.5, 0.5, 0.5));
}

TEST_P(Color, GltfMultipliesItsFactorTextureAndVertexColours) {
  for (const bool embedded : {false, true}) {
    const Picture picture = draw(gltf_of(four_colors(), embedded, ""), 4);
    EXPECT_THAT(picture.at(0, 0), is_linear(0.25, 0, 0));
    EXPECT_THAT(picture.at(3, 3), is_linear(0.25, 1, 0.5));
  }
}

TEST_P(Color, ATexturesAlphaBlendsCutsOutOrIsIgnored) {
  const std::string png = PngPicture{2, 1, 4, 8, false, {255, 51, 255, 204}}.encode();
  const auto greens = [&](const std::string& mode) {
    const Picture picture = draw(gltf_of(png, true, mode), 2);
    return std::pair{picture.at(0, 0)[1], picture.at(1, 0)[1]};
  };
  EXPECT_THAT(greens(""), testing::Pair(255, 255));
  EXPECT_THAT(greens(R"("alphaMode":"MASK",)"), testing::Pair(0, 255));
  EXPECT_THAT(greens(R"("alphaMode":"MASK","alphaCutoff":0.9,)"), testing::Pair(0, 0));
  EXPECT_THAT(greens(R"("alphaMode":"BLEND",)"),
              testing::Pair(std::lround(to_srgb(0.2)), std::lround(to_srgb(0.8))));
}

TEST_P(Color, MapsSeeThroughTheHolesThatThePictureHas) {
  // The left half of each picture is the clearer. Behind it, at a depth of 2, lies a wall.
  const auto depths = [&](Mesh mesh, RenderOptions options = {.color = false}) {
    const Shape wall{{{-9, -9, -1}, {9, -9, -1}, {0, 9, -1}}, {{0, 1, 2}}};
    const Scene scene(context(), std::vector<std::shared_ptr<const Mesh>>{
                                     std::make_shared<Mesh>(std::move(mesh)),
                                     std::make_shared<Mesh>(wall.on(context()))});
    const Camera camera =
        make_camera(context(), scene, {4, 2, Vec3d{0, 0, 1}, Vec3d{}, Vec3d{0, 1, 0}, 60});
    options.depth = options.ids = true;
    const Rendering maps = render(context(), scene, camera, options);
    const auto depth = download(maps.depth.values());
    EXPECT_EQ(download(maps.ids.values())[2], depth[1] > 1.5 ? 1 : 0);
    return std::vector{std::lround(depth[1]), std::lround(depth[2])};
  };
  const std::string png = PngPicture{2, 1, 4, 8, false, {255, 51, 255, 204}}.encode();
  const std::string mask = R"("alphaMode":"MASK",)";
  EXPECT_THAT(depths(gltf_of(png, true, mask)), ElementsAre(2, 1));
  EXPECT_THAT(depths(gltf_of(png, false, mask), {}), ElementsAre(2, 1));
  EXPECT_THAT(depths(gltf_of(png, true, mask), {.solid_maps = true}), ElementsAre(1, 1));
  EXPECT_THAT(depths(gltf_of(png, true, R"("alphaMode":"BLEND",)")), ElementsAre(1, 1));
  EXPECT_THAT(depths(gltf_of(png, true, "")), ElementsAre(1, 1));
  EXPECT_THAT(depths(square_of("d 0")), ElementsAre(2, 2));
  EXPECT_THAT(depths(square_of("d 0"), {.instance_colors = {InstanceColor{}, std::nullopt}}),
              ElementsAre(1, 1));
  folder.write("t.png",
               PngPicture{4, 1, 3, 8, false, {0, 0, 1, 1}, {9, 9, 9, 9, 9, 9}, {0}}.encode());
  EXPECT_THAT(depths(square_of("map_Kd t.png")), ElementsAre(2, 1));

  const Scene alone(context(), square_of("map_Kd t.png"));
  const Camera camera =
      make_camera(context(), alone, {4, 2, Vec3d{0, 0, 1}, Vec3d{}, Vec3d{0, 1, 0}, 60});
  const auto depth = download(render(context(), alone, camera, {.depth = true}).depth.values());
  EXPECT_EQ(depth[1], INFINITY);
  EXPECT_NEAR(depth[2], 1, 1e-6);
}

TEST_P(Color, GltfVertexColoursAreInterpolatedInLinearLight) {
  // The picture's middle lies a quarter of the way to the green corner, and as far to the blue.
  folder.write("a.bin", bytes_of(Vec3f{-1, 1, 0}, Vec3f{-1, -3, 0}, Vec3f{3, 1, 0}, Vec3f{1, 0, 0},
                                 Vec3f{0, 1, 0}, Vec3f{0, 0, 1}));
  for (const char* material : {"", R"(,"material":0)"}) {
    const std::string text = R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"materials":[{}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
                     {"bufferView":0,"byteOffset":36,"componentType":5126,"count":3,"type":"VEC3"}],
        "bufferViews":[{"buffer":0,"byteLength":72}],"buffers":[{"uri":"a.bin","byteLength":72}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0,"COLOR_0":1})" +
                             std::string(material) + "}]}]}";
    EXPECT_THAT(draw(load_mesh(context(), folder.write("a.gltf", text)), 1).at(0, 0),
                is_linear(0.5, 0.25, 0.25));
  }
}

TEST_P(Color, EachViewOfARenderingCanBeTakenAlone) {
  const Scene scene(context(), square_of("Kd 0 1 0"));
  const auto toward = [&](double from, double to) {
    return make_camera(context(), scene,
                       {3, 2, Vec3d{0, 0, from}, Vec3d{0, 0, to}, Vec3d{0, 1, 0}, 10});
  };
  const RenderOptions options{.depth = true, .shading = Shading::unlit};
  const Rendering views =
      render_views(context(), scene, {toward(2, 0), toward(2, 9), toward(4, 0)}, options);
  EXPECT_EQ(views.view_count, 3);
  const RenderedView last = views.view(2);
  EXPECT_EQ((Vec2i{last.width, last.height}), (Vec2i{3, 2}));
  EXPECT_THAT(download(last.depth),
              testing::AllOf(testing::SizeIs(6), Each(testing::FloatNear(4, 1e-5f))));
  EXPECT_EQ(download(last.color).at(16), 255);
  EXPECT_TRUE(last.ids.empty());
  EXPECT_THAT(blank_views(context(), views, options), ElementsAre(1));
  EXPECT_THAT([&] { views.view(3); }, throws<ArgumentError>("there is no view 3"));
}

TEST_P(Color, ABadTextureGetsOneWarningAndFallsBack) {
  folder.write("t.png", four_colors().substr(0, 50));
  Mesh mesh = square_of("Kd 0 1 0\nmap_Kd t.png");
  mesh.materials.push_back(mesh.materials[0]);
  mesh.parts.push_back({.first_triangle = 1, .material = 1});
  EXPECT_THAT(draw(std::move(mesh), 2).at(0, 0), ElementsAre(0, 255, 0));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("t.png: cannot decode the PNG")));
  EXPECT_THAT(draw(square_of("Kd 0 0 0\nmap_Kd none.png"), 2).at(0, 0), Each(testing::Gt(99)));
  EXPECT_THAT(warnings().back(), HasSubstr("none.png: no such file"));
}

TEST_P(Color, AMaterialsOpacityBlendsInLinearLight) {
  EXPECT_THAT(draw(square_of("Kd 1 1 0\nd 0.25"), 3).at(1, 1), is_linear(0.25, 0.25, 0));
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_THAT(draw(square_of("d 0"), 3).values, Each(0));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("mesh 0 is invisible")));
}

TEST_P(Color, TheNearestLayersBlendFrontToBackByTheirCosine) {
  RenderOptions options{.samples = 1, .shading = Shading::headlight, .background = {0, 0, 1}};
  for (int i = 0; i < 12; ++i)
    options.instance_colors.emplace_back(
        InstanceColor{{i % 2 == 0 ? 1.f : 0.f, i % 2 == 0 ? 0.f : 1.f, 0}, 0.25f});
  options.instance_colors[1] = InstanceColor{.opacity = 0};
  for (const int layers : {1, 2, 10, 50}) {
    options.layers = layers;
    const Picture picture = draw(sheets(12), 5, options);
    // Both pixels lie on the edge that each sheet's triangles share.
    for (const auto& [x, cosine] : {std::pair{2, 1.0}, {4, 1 / std::sqrt(1 + 2 * 0.8 * 0.8)}}) {
      std::array<double, 2> seen{};
      double left = 1;
      for (int i = 0; i <= std::min(layers == 1 ? 0 : layers, 11); ++i) {
        if (i == 1) continue;
        seen[i % 2] += left * 0.25 * cosine;
        left *= 0.75;
      }
      EXPECT_THAT(picture.at(x, 4 - x), is_linear(seen[0], seen[1], left)) << layers;
    }
  }
}

TEST_P(Color, AnInstanceWithoutAColourKeepsItsOwn) {
  const Scene scene(context(), {std::make_shared<Mesh>(square_of("Kd 0 1 0"))},
                    {{0, Matrix4::translation({-1, 0, 0})}, {0, Matrix4::translation({1, 0, 0})}});
  RenderOptions options{.shading = Shading::unlit};
  options.instance_colors = {InstanceColor{{0.2f, 0.4f, 0.6f}}, std::nullopt};
  EXPECT_THAT(draw(scene, 2, options).at(0, 0), ElementsAre(51, 102, 153));
  EXPECT_THAT(draw(scene, 2, options).at(1, 0), ElementsAre(0, 255, 0));
  options.instance_colors.pop_back();
  EXPECT_THAT([&] { draw(scene, 2, options); }, throws<ArgumentError>("1 rows, but there are 2"));
  options.instance_colors.emplace_back(InstanceColor{{0, 255, 0}});
  EXPECT_THAT([&] { draw(scene, 2, options); }, throws<ArgumentError>("row 1"));
}

TEST_P(Color, AlphaIsCoverageAndEdgesKeepTheirColour) {
  const Picture picture =
      draw(Scene(context(), square_of("Kd 1 0.2 0")), 6,
           {.samples = 64, .shading = Shading::unlit, .transparent = true}, 2.4);
  EXPECT_THAT(picture.at(2, 2), ElementsAre(255, 51, 0, 255));
  EXPECT_THAT(picture.at(1, 2), ElementsAre(255, 51, 0, 64));
  EXPECT_THAT(picture.at(0, 2), ElementsAre(0, 0, 0, 0));
}

TEST_P(Color, ATransparentPictureOverAColourIsThePictureWithThatBackground) {
  const Scene scene(context(), sphere(8).on(context()));
  const Camera camera =
      make_camera(context(), scene, {.width = 64, .height = 48, .eye = Vec3d{0, -7, 5}});
  const auto clear =
      download(render(context(), scene, camera, {.transparent = true}).color.values());
  const auto white =
      download(render(context(), scene, camera, {.background = {1, 1, 1}}).color.values());
  int shadows = 0;
  for (int i = 0; i < 64 * 48; ++i) {
    const double alpha = clear[4 * i + 3] / 255.0;
    if (clear[4 * i] == 0) {
      shadows += alpha > 0.1 ? 1 : 0;
      EXPECT_NEAR(white[3 * i], 255 * (1 - alpha), 2.5);
    } else if (alpha == 1) {
      EXPECT_NEAR(to_linear(white[3 * i]), to_linear(clear[4 * i]), 0.01);
    }
  }
  EXPECT_GT(shadows, 20);
  EXPECT_EQ(white[0], 255);
}

TEST_P(Color, ShadowsFollowOpacityAndCanBeTurnedOff) {
  const auto square = std::make_shared<Mesh>(square_of("Kd 0.5 0.5 0.5"));
  // The upper square is out of sight, between the key light and the middle of the lower.
  const Scene scene(context(), {square}, {{}, {0, Matrix4::translation({-1.1, 1.36, 1.24})}});
  const auto middle = [&](float opacity, bool shadows) {
    const RenderOptions options{.floor_shadow = false,
                                .shadows = shadows,
                                .instance_colors = {std::nullopt, InstanceColor{black, opacity}}};
    return to_linear(draw(scene, 9, options).at(4, 4)[0]);
  };
  EXPECT_LT(middle(1, true), 0.6 * middle(0, true));
  EXPECT_NEAR(middle(0.5f, true), (middle(0, true) + middle(1, true)) / 2, 0.003);
  EXPECT_NEAR(middle(1, false), middle(0, true), 0.003);
}

TRILUME_ON_EACH_DEVICE(Color);

}  // namespace
}  // namespace trilume
