#include <cmath>
#include <numbers>

#include "trilume/mesh/transform.h"
#include "trilume/mesh/weld.h"
#include "trilume/model/pose.h"

#include "mesh/refine.h"
#include "support/bytes.h"
#include "support/device_test.h"
#include "support/mesh_file_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

class Flattening : public DeviceTest {
 protected:
  Mesh triangle() { return Shape{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}}.on(context()); }

  /// Makes a triangle that has every array.
  Mesh rich_triangle() {
    Mesh mesh = triangle();
    mesh.colors = upload(std::vector<Vec3f>(3, {1, 0, 0}));
    mesh.alphas = upload<float>({0, 0.5f, 1});
    mesh.normals = upload<Vec3f>({{0, 0, 1}});
    mesh.tangents = upload<Vec4f>({{1, 0, 0, 1}});
    mesh.normal_triangles = upload<Vec3i>({{0, 0, 0}});
    mesh.uvs = upload<Vec2f>({{0, 0}, {1, 0}, {0, 1}});
    mesh.extra_uvs.push_back(upload<Vec2f>({{5, 5}, {6, 5}, {5, 6}}));
    mesh.uv_triangles = upload<Vec3i>({{0, 1, 2}});
    mesh.face_colors = upload<Vec4f>({{0, 1, 0, 0.25f}});
    mesh.face_attributes.push_back({"label", ScalarType::uint8, upload<std::byte>({std::byte{7}})});
    mesh.segments = upload<Vec2i>({{0, 2}});
    return mesh;
  }
};

TEST_P(Flattening, PlacesEveryArrayAndPadsThoseThatAMeshLacks) {
  using testing::ElementsAre;
  Model model{.materials = {{.name = "unused"}, {.name = "red", .color = {1, 0, 0}}}};
  Mesh plain = triangle();
  plain.parts = {{.material = 1}};
  add_mesh(model, std::move(plain)).name = "plain";
  add_mesh(model, rich_triangle());
  add_mesh(model, Shape{{{9, 9, 9}}, {}}.on(context()));
  model.nodes = {{.children = {2, 1}, .transform = {.translation = {0, 0, 3}}, .mesh = 0},
                 {.name = "cloud", .mesh = 2},
                 {.transform = {.scale = {-2, 1, 1}}, .mesh = 1}};
  const Mesh mesh = flatten(context(), model);

  EXPECT_THAT(mesh.objects, ElementsAre("plain", "node2", "cloud"));
  EXPECT_EQ(download(mesh.positions)[4], (Vec3f{-2, 0, 3}));
  EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 1, 2}, Vec3i{3, 5, 4}));
  EXPECT_THAT(download(mesh.uv_triangles), ElementsAre(Vec3i{-1, -1, -1}, Vec3i{3, 5, 4}));
  EXPECT_THAT(download(mesh.alphas), ElementsAre(1, 1, 1, 0, 0.5f, 1, 1));
  EXPECT_EQ(download(mesh.normals)[3], (Vec3f{0, 0, 1}));
  EXPECT_EQ(download(mesh.tangents)[3], (Vec4f{-1, 0, 0, -1}));
  EXPECT_EQ(download(mesh.extra_uvs.at(0))[4], (Vec2f{6, 5}));
  EXPECT_EQ(download(mesh.face_colors)[1], (Vec4f{0, 1, 0, 0.25f}));
  EXPECT_THAT(values_in<std::uint8_t>(download(mesh.face_attributes.at(0).values)),
              ElementsAre(0, 7));
  EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{3, 5}));
  EXPECT_THAT(download(mesh.points), ElementsAre(6));
  // The white that pads the first mesh must not hide its red.
  const Material& red = mesh.materials.at(mesh.parts.at(0).material);
  EXPECT_EQ(red.color, (Vec3f{1, 0, 0}));
  EXPECT_TRUE(red.multiply_colors);
}

TEST_P(Flattening, GivesBackAMeshAsItWasAndFollowsChangedMaterials) {
  Mesh mesh = rich_triangle();
  mesh.materials = {{.name = "old", .texture = "a.png", .texture_mapping = {.scale = {2, 2}}}};
  mesh.parts = {{.material = 0}};
  const std::string before = fingerprint(context(), mesh);
  Model model = make_model(std::move(mesh));
  EXPECT_EQ(fingerprint(context(), flatten(context(), model)), before);
  model.materials[0].name = "new";
  EXPECT_EQ(flatten(context(), model).materials[0].name, "new");
}

TEST_P(Flattening, AppliesTheBaseColoursMappingAndLeavesOtherTexturesInPlace) {
  const TextureMapping turned{
      .scale = {2, 2}, .offset = {10, 0}, .rotation = std::numbers::pi_v<float> / 2, .uv_set = 1};
  Model model{.nodes = {{.name = "tile", .mesh = 0}},
              .materials = {{.texture = "a.png", .texture_mapping = turned}, {}}};
  set_texture(model.materials[0], TextureSlot::normal, {.file = "n.png"});
  set_texture(model.materials[0], TextureSlot::emissive, {.file = "e.png", .mapping = turned});
  Mesh given = rich_triangle();
  given.face_colors = {};
  given.face_attributes.clear();
  given.normal_triangles = {};
  given.triangles = upload(std::vector<Vec3i>(2, {0, 1, 2}));
  given.uv_triangles = upload(std::vector<Vec3i>(2, {0, 1, 2}));
  given.parts = {{.material = 0}, {.first_triangle = 1, .material = 1}};
  add_mesh(model, std::move(given));

  const Mesh mesh = flatten(context(), model);
  const std::vector<Vec3i> corners = download(mesh.uv_triangles);
  const std::vector<Vec2f> uvs = download(mesh.uvs);
  EXPECT_NEAR(uvs[corners[0].y].x, 0, 1e-5);
  EXPECT_NEAR(uvs[corners[0].y].y, 12, 1e-5);
  EXPECT_EQ(uvs[corners[1].y], (Vec2f{1, 0}));
  const auto textures = textures_of(mesh.materials[0]);
  EXPECT_EQ(textures.at(TextureSlot::base_color).mapping, TextureMapping{});
  EXPECT_EQ(textures.at(TextureSlot::emissive).mapping, TextureMapping{});
  const std::int32_t set = textures.at(TextureSlot::normal).mapping.uv_set;
  EXPECT_EQ(download(mesh.extra_uvs.at(set - 1))[corners[0].y], (Vec2f{1, 0}));
}

TEST_P(Flattening, RefusesAnIndexThatWouldReachAnotherMeshAndTooManyTriangles) {
  Model model{.nodes = {{.mesh = 0, .instances = std::vector<NodeTransform>(2)}}};
  add_mesh(model, Shape{{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 2}}}.on(context()));
  EXPECT_THAT([&] { flatten(context(), model); }, throws<ArgumentError>("row 0 of triangles"));
  add_mesh(model, sphere(130).on(context()));
  model.nodes = {{.mesh = 1, .instances = std::vector<NodeTransform>(20000)}};
  EXPECT_THAT([&] { flatten(context(), model); }, throws<ArgumentError>("and the limit is"));
}

TEST_P(Flattening, MovingWeldingAndRefiningCarryEveryArray) {
  Mesh mesh = rich_triangle();
  transform(context(), Matrix4::rotation({0, 0, 90}) * Matrix4::scaling({1, -1, 1}), mesh);
  EXPECT_EQ(download(mesh.tangents)[0], (Vec4f{0, 1, 0, -1}));

  Mesh fine = split_long_edges(context(), mesh, 1.1);
  validate(context(), fine);
  EXPECT_EQ(download(fine.alphas).at(3), 0.75f);
  EXPECT_EQ(download(fine.extra_uvs[0]).at(3), (Vec2f{5.5f, 5.5f}));
  EXPECT_EQ(download(fine.face_colors).at(1), (Vec4f{0, 1, 0, 0.25f}));

  fine.positions = upload<Vec3f>({{0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
  EXPECT_EQ(weld(context(), fine), 1);
  EXPECT_THAT(download(fine.alphas), testing::ElementsAre(0, 1, 0.75f));
}

TRILUME_ON_EACH_DEVICE(Flattening);

}  // namespace
}  // namespace trilume
