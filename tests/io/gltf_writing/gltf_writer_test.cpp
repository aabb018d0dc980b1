// Models that only a program can make. python/tests/test_gltf_writing.py checks the format's rules.

#include <cmath>

#include "trilume/io/model_file.h"
#include "trilume/model/pose.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class GltfWriter : public DeviceTest {
 protected:
  Mesh triangle() {
    return {.positions = upload<Vec3f>({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}),
            .triangles = upload<Vec3i>({{0, 1, 2}})};
  }

  Model round_trip(const Model& model) {
    save_model(context(), model, folder.path() / "a.glb");
    return load_model(context(), folder.path() / "a.glb");
  }

  static std::shared_ptr<const std::vector<float>> keys(std::vector<float> numbers) {
    return std::make_shared<std::vector<float>>(std::move(numbers));
  }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(GltfWriter);

TEST_P(GltfWriter, KeepsTheUpTheUnitAndTheLackOfAMaterial) {
  Model model = make_model(triangle());
  model.meters_per_unit = 0.01;
  model.asset_extras = R"({"author":"A"})";
  const Model read = round_trip(model);
  EXPECT_EQ(read.up, (Vec3d{0, 0, 1}));
  EXPECT_EQ(read.meters_per_unit, 0.01);
  EXPECT_EQ(read.asset_extras, model.asset_extras);
  EXPECT_FALSE(read.materials.at(0).defined);
  EXPECT_EQ(read.materials.at(0).color, Material{}.color);
  EXPECT_THAT(read.materials.at(0).extras, IsEmpty());
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(GltfWriter, AClearCoatsNormalMapGetsTheTangentSpaceThatItNeeds) {
  Mesh mesh = triangle();
  mesh.uvs = upload<Vec2f>({{0, 0}, {1, 0}, {0, 1}});
  mesh.normals = upload(std::vector<Vec3f>(3, {0, 0, 1}));
  mesh.uv_triangles = upload<Vec3i>({{0, 1, 2}});
  mesh.normal_triangles = upload<Vec3i>({{0, 1, 2}});
  mesh.parts = {{.material = 0}};
  mesh.materials = {{.defined = true, .clearcoat = 1}};
  set_texture(mesh.materials[0], TextureSlot::clearcoat_normal,
              {.bytes = std::make_shared<std::string>("P6 1 1 255 abz")});
  const auto maps = [&] {
    return round_trip(make_model(to_device(context(), mesh))).materials.at(0).maps;
  };
  EXPECT_EQ(maps().at(TextureSlot::normal).strength, 0);
  EXPECT_EQ(maps().at(TextureSlot::clearcoat_normal).strength, 1);
  mesh.tangents = upload(std::vector<Vec4f>(3, {1, 0, 0, 1}));
  EXPECT_FALSE(maps().contains(TextureSlot::normal));
}

TEST_P(GltfWriter, LeavesOutAnEmptyMesh) {
  Model model = make_model(Mesh{});
  add_mesh(model, triangle());
  model.nodes.push_back({.mesh = 1});
  model.scenes.clear();
  const Model read = round_trip(model);
  EXPECT_EQ(read.meshes.size(), 1);
  EXPECT_EQ(read.nodes.at(0).mesh, -1);
  EXPECT_THAT(read.scenes.at(0).nodes, ElementsAre(0, 1));
}

TEST_P(GltfWriter, PlacesAndMorphsEachInstanceOfAFarMesh) {
  Mesh mesh = triangle();
  mesh.origin = {1e7 + 0.125, 0, 0};
  Model model = make_model(std::move(mesh));
  Deformation deformation;
  deformation.targets.push_back({"lift", upload<Vec3f>({{0, 0, 4}, {0, 0, 4}, {0, 0, 4}})});
  model.meshes[0].deformation = std::make_shared<Deformation>(std::move(deformation));
  model.nodes[0].matrix = Matrix4::translation({0, 5, 0});
  model.nodes[0].instances = {{}, {.scale = {2, 2, 2}}};
  // The channel has a weight too many, and starts before 0.
  model.animations = {{.channels = {{.property = AnimatedProperty::morph_weights,
                                     .times = keys({-1, 1}),
                                     .values = keys({0, 9, 1, 9})}}}};
  Model read = round_trip(model);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("no time before 0")));
  pose(read, 0.5);
  const PlacedMeshes placed = place_meshes(context(), read);
  std::vector<Vec3d> corners;
  for (const MeshPlacement& placement : placed.placements) {
    const Vec3f first = download(placed.meshes[placement.mesh]->positions)[0];
    corners.push_back(transform_point(placement.transform, cast<double>(first)));
  }
  EXPECT_THAT(corners, ElementsAre(Vec3d{1e7 + 0.125, 5, 1}, Vec3d{2e7 + 0.25, 5, 2}));
}

TEST_P(GltfWriter, MendsWhatTheFormatForbidsAndSaysSo) {
  Mesh mesh = triangle();
  mesh.uvs = upload<Vec2f>({{NAN, 0.25f}});
  mesh.uv_triangles = upload<Vec3i>({{0, 0, 0}});
  mesh.colors = upload<Vec3f>({{2, 0, 1}, {0, 0, 0}, {0, 0, 0}});
  Model model = make_model(std::move(mesh));
  model.extras = "{not JSON";
  model.nodes[0].extras = std::string(62, '[') + std::string(62, ']');
  model.materials = {{.defined = true, .roughness = 7, .emissive = {4, 2, 0}}};
  model.cameras = {{.z_near = 0}, {.orthographic = true}};
  model.lights = {{.type = LightType::spot, .color = {2, 1, 0}, .inner_cone_angle = 1}};
  const Model read = round_trip(model);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("nested too deeply, extras that are not JSON"),
                                      HasSubstr("neither NaN"), HasSubstr("clamped"),
                                      HasSubstr("7 for roughnessFactor, so it is 1 (and 1 more")));
  EXPECT_EQ(download(read.meshes[0].mesh->uvs)[0], (Vec2f{0, 0.25f}));
  EXPECT_EQ(download(read.meshes[0].mesh->colors)[0], (Vec3f{1, 0, 1}));
  EXPECT_EQ(read.materials[0].emissive * read.materials[0].emissive_strength, (Vec3f{4, 2, 0}));
  EXPECT_GT(read.cameras[0].z_near, 0);
  EXPECT_TRUE(read.cameras[1].z_far);
  EXPECT_EQ(read.lights[0].color * read.lights[0].intensity, (Vec3f{2, 1, 0}));
  EXPECT_LT(read.lights[0].inner_cone_angle, read.lights[0].outer_cone_angle);
}

TEST_P(GltfWriter, RefusesAGlbOfMoreThan4GiBBeforeWritingIt) {
  // Each of the model's meshes writes the attributes that they share, at four bytes for one.
  constexpr Index positions = 1 << 16;
  Mesh mesh{.positions = upload(std::vector<Vec3f>(positions))};
  for (int i = 0; i < 253; ++i)
    mesh.attributes.push_back({std::to_string(i), ScalarType::uint8, {context(), positions}});
  Model model = make_model(std::move(mesh));
  const ModelMesh first = model.meshes[0];
  model.meshes.resize(64, first);
  EXPECT_THAT([&] { round_trip(model); }, throws<FileError>("at most 4 GiB"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "a.glb"));
}

}  // namespace
}  // namespace trilume
