#include <fmt/format.h>

#include "trilume/io/image_file.h"

#include "io/ply/ply_forms.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PlyWriting : public PlyFormsTest {
 protected:
  /// Makes two triangles, each with its own material, that share an edge unless they are `apart`.
  Mesh two_triangles(const Material& first, const Material& second, bool apart = false) {
    Mesh mesh{.positions = upload<Vec3f>(
                  {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 2, 0}, {-1, 1, 0}}),
              .triangles = upload<Vec3i>({{0, 1, 2}, apart ? Vec3i{3, 4, 5} : Vec3i{0, 2, 3}})};
    mesh.materials = {first, second};
    mesh.parts = {{.material = 0}, {.first_triangle = 1, .material = 1}};
    return mesh;
  }

  std::vector<std::uint8_t> pixel_of(const Material& material) {
    return download(load_image(context(), material.texture).values());
  }
};

TEST_P(PlyWriting, PlyGivesBackAllThatWasRead) {
  write_picture("a.png", {255, 0, 0, 255});
  write_picture("b.png", {0, 255, 0, 255});
  const std::string text = encodings(
      "comment TextureFile a.png;comment TextureFile b.png;element vertex 4;" + float_xyz +
          "uchar red;uchar green;uchar blue;uchar alpha;element face 2;list uchar int "
          "vertex_indices;list uchar double texcoord;int texnumber;float nx;float ny;float "
          "nz;uchar "
          "red;uchar green;uchar blue;uchar alpha;int object_id;float quality;element edge 1;int "
          "vertex1;int vertex2",
      "0 0 0 1 2 3 4\n1 0 0 5 6 7 8\n1 1 0 9 9 9 255\n0 1 1 9 9 9 0\n"
      "3 0 1 2 6 0 0 1 0 0.123456789012 1 1 0 0 1 1 2 3 4 17 0.5\n"
      "3 0 2 3 6 0.5 0.5 1 1 0 1 0 0 1 0 5 6 7 255 18 0.25\n1 3\n")[0];
  const Mesh mesh =
      load_mesh(context(), folder.write(file_name, text), {.precision = MeshPrecision::exact});
  through(through(mesh), "text.ply", true);
  EXPECT_EQ(read_whole_file(folder.path() / "text.ply"), text);
  EXPECT_THAT(warnings(), IsEmpty());

  const Mesh moved = through(mesh, "elsewhere/deep/out.ply");
  EXPECT_THAT(pixel_of(moved.materials.at(1)), ElementsAre(0, 255, 0, 255));
  EXPECT_EQ(moved.materials[1].texture.parent_path(), folder.path() / "elsewhere/deep");
}

TEST_P(PlyWriting, SeamsKeepThePositionsAndEachCorner) {
  file_name = "seam.obj";
  const Mesh mesh = load_text(
      "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt .5 .5\nvn 0 0 1\nvn 0 1 0\n"
      "f 1/1/1 2/2/1 3/3/2\nf 1/4/2 3/3/1 4/2/1\n");
  for (const bool ascii : {false, true}) {
    const Mesh again = through(mesh, "out.ply", ascii);
    EXPECT_EQ(download(again.triangles), download(mesh.triangles));
    EXPECT_EQ(at_corners(again.uvs, again.uv_triangles), at_corners(mesh.uvs, mesh.uv_triangles));
    EXPECT_EQ(at_corners(again.normals, again.normal_triangles),
              at_corners(mesh.normals, mesh.normal_triangles));
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_P(PlyWriting, MaterialsColourTheVerticesOrElseTheFaces) {
  const Material red{.defined = true, .color = {1, 0, 0}};
  const Material glass{.defined = true, .color = {0, 0.2f, 1}, .opacity = 0.4f};
  const Mesh apart = through(two_triangles(red, glass, true));
  EXPECT_EQ(download(apart.colors).at(2), red.color);
  EXPECT_EQ(download(apart.colors).at(3), glass.color);
  EXPECT_THAT(download(apart.alphas), ElementsAre(1, 1, 1, 0.4f, 0.4f, 0.4f));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("materials (other than their base colours")));

  const Mesh joined = through(two_triangles(red, glass));
  EXPECT_TRUE(joined.colors.empty());
  EXPECT_THAT(download(joined.face_colors),
              ElementsAre(Vec4f{1, 0, 0, 1}, Vec4f{0, 0.2f, 1, 0.4f}));
  EXPECT_TRUE(through(two_triangles({.name = "undefined"}, {})).face_colors.empty());
}

TEST_P(PlyWriting, FactorsMultiplyInLinearLight) {
  // A half of a half, in linear light, is 137 of 255 in sRGB.
  constexpr float half = 0.735357f;
  const Material tint{.color = {half, 1, 0}, .multiply_colors = true};
  Mesh mesh = two_triangles(tint, {.color = {0, 0, 0}}, true);
  mesh.colors = upload(std::vector<Vec3f>(6, {half, 1, 1}));
  for (const char* name : {"out.ply", "out.csv"}) {
    const std::vector<Vec3f> colors = download(through(mesh, name).colors);
    EXPECT_EQ(colors.at(0), (Vec3f{137.0f / 255, 1, 0}));
    EXPECT_EQ(colors.at(5), (Vec3f{half, 1, 1}));
  }

  Material painted = tint;
  painted.embedded_texture =
      std::make_shared<std::string>(read_whole_file(write_picture("a.png", {188, 77, 99, 0})));
  painted.texture_alpha = TextureAlpha::ignore;
  painted.texture_mapping = {.scale = {2, 1}, .offset = {0.5f, 0}, .uv_set = 1};
  mesh = two_triangles(painted, {.color = {0, 0, 1}});
  mesh.uvs = upload<Vec2f>({{0, 0}});
  mesh.extra_uvs.push_back(upload<Vec2f>({{1, 3}}));
  mesh.uv_triangles = upload<Vec3i>({{0, 0, 0}, {0, 0, 0}});
  const Mesh again = through(mesh);
  EXPECT_THAT(pixel_of(again.materials.at(0)), ElementsAre(137, 77, 0));
  EXPECT_EQ(at_corners(again.uvs, again.uv_triangles).at(0), (Vec2f{2.5f, 3}));
  EXPECT_THAT(again.parts, ElementsAre(Part{.material = 0}, Part{.first_triangle = 1}));
  EXPECT_EQ(download(again.face_colors).at(1), (Vec4f{0, 0, 1, 1}));

  Material& masked = mesh.materials[0];
  masked.texture_alpha = TextureAlpha::blend;
  masked.opacity = 0.5f;
  set_texture(
      masked, TextureSlot::opacity,
      {.file = write_picture("mask.png", {100, 100, 100, 255}), .mapping = masked.texture_mapping});
  EXPECT_THAT(pixel_of(through(mesh).materials.at(0)), ElementsAre(137, 77, 0, 50));
}

TEST_P(PlyWriting, VertexColoursStillMultiplyTheirTexture) {
  Material painted{.color = {1, 1, 1}, .texture = write_picture("a.png", {9, 99, 199, 255})};
  for (const bool multiplies : {false, true}) {
    painted.multiply_colors = multiplies;
    Mesh mesh = two_triangles(painted, painted);
    mesh.colors = upload(std::vector<Vec3f>(6, {1, 0.2f, 0}));
    mesh.uvs = upload<Vec2f>({{0, 0}});
    mesh.uv_triangles = upload<Vec3i>({{0, 0, 0}, {0, 0, 0}});
    const Mesh again = through(mesh);
    EXPECT_EQ(again.materials.at(0).multiply_colors, multiplies);
    EXPECT_EQ(download(again.colors), download(mesh.colors));
  }
}

TEST_P(PlyWriting, AColourStandsInForAMissingTexture) {
  const Material red{.defined = true, .color = {1, 0, 0}, .texture = folder.path() / "gone.png"};
  Mesh mesh = two_triangles(red, red);
  mesh.uvs = upload<Vec2f>({{0, 0}});
  mesh.uv_triangles = upload<Vec3i>({{0, 0, 0}, {0, 0, 0}});
  const Mesh again = through(mesh);
  EXPECT_EQ(download(again.colors).at(0), red.color);
  EXPECT_EQ(again.materials.at(0).texture, red.texture);
}

TEST_P(PlyWriting, ManyTexturesAreNotAllOpenAtOnce) {
  constexpr int count = 200;
  Mesh mesh{.positions = upload<Vec3f>({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}}),
            .triangles = upload(std::vector<Vec3i>(count, {0, 1, 2})),
            .uvs = upload<Vec2f>({{0, 0}}),
            .uv_triangles = upload(std::vector<Vec3i>(count))};
  for (std::uint16_t i = 0; i < count; ++i) {
    mesh.materials.push_back({.texture = write_picture(fmt::format("{}.png", i), {i, 0, 0, 255})});
    mesh.parts.push_back({.first_triangle = i, .material = i});
  }
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = open_files();
  std::ptrdiff_t most = 0;
  context().on_progress([&](const Progress&) {
    most = std::max(most, open_files());
    return true;
  });
  std::filesystem::create_directories(folder.path() / "else/where");
  save_mesh(context(), mesh, folder.path() / "else/where/out.ply");
  context().on_progress({});
  EXPECT_GT(most, before);
  EXPECT_LT(most, before + count / 4);
  const Mesh again = load_mesh(context(), folder.path() / "else/where/out.ply");
  EXPECT_THAT(pixel_of(again.materials.at(count - 1)), ElementsAre(count - 1, 0, 0, 255));
}

TEST_P(PlyWriting, AlphaIsKeptOrNamed) {
  Mesh mesh = two_triangles({}, {});
  mesh.materials.clear();
  mesh.parts.clear();
  mesh.colors = upload(std::vector<Vec3f>(6, {1, 0, 0}));
  mesh.alphas = upload<float>({0, 0.25f, 0.5f, 1, 1, 1});
  mesh.face_colors = upload(std::vector<Vec4f>(2, {1, 0, 0, 1}));
  mesh.face_attributes.push_back({"id", ScalarType::uint8, upload(std::vector<std::byte>(2))});
  EXPECT_EQ(download(through(mesh, "out.csv").alphas), download(mesh.alphas));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("faces, face colours, face attributes ('id')")));
  through(mesh, "out.stl");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("colours, vertex alpha, face colours")));

  Mesh again = through(mesh);
  EXPECT_EQ(download(again.alphas), download(mesh.alphas));
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(download(through(again, "out.obj").alphas), download(mesh.alphas));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("mesh's face colours, face attributes")));
  again.alphas = upload(std::vector<float>(6, 0.5f));
  through(again);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("vertex alpha")));
}

TRILUME_ON_EACH_DEVICE(PlyWriting);

}  // namespace
}  // namespace trilume
