#include "trilume/pipeline/convert.h"

#include "trilume/io/model_file.h"
#include "trilume/mesh/measure.h"
#include "trilume/model/pose.h"

#include "model/small_models.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class ConvertingModels : public MeshFileTest {
 protected:
  fs::path at(const std::string& name) const { return folder.path() / name; }

  /// Saves a skinned triangle whose tip rises from 0 to 4 in two seconds.
  fs::path save_figure() {
    Model model = bending_triangle(context());
    model.animations.push_back(
        {.channels = {{.node = 2,
                       .times = std::make_shared<std::vector<float>>(std::vector<float>{0, 2}),
                       .values = std::make_shared<std::vector<float>>(
                           std::vector<float>{1, 0, 0, 1, 4, 0})}}});
    save_model(context(), model, at("figure.glb"));
    return at("figure.glb");
  }
};

TEST_P(ConvertingModels, AMovedModelStillMoves) {
  convert(context(), save_figure(), at("moved.gltf"), {.scale = {2, 2, 2}, .translate = {0, 0, 1}});
  EXPECT_EQ(bounds(context(), load_mesh(context(), at("moved.gltf"), {.time = 1})),
            (Box3d{{0, 0, 1}, {4, 4, 1}}));
  EXPECT_THAT(warnings(), ElementsAre());
}

TEST_P(ConvertingModels, OneMeshHasThePoseAndNamesWhatItLacks) {
  convert(context(), save_figure(), at("posed.obj"), {}, {.time = 2});
  EXPECT_THAT(warnings(), testing::Contains(HasSubstr("animations, skins, morph targets")));
  EXPECT_EQ(bounds(context(), load_mesh(context(), at("posed.obj"))), (Box3d{{}, {2, 4, 0}}));
  load_mesh(context(), at("posed.obj"), {.time = 2});
  EXPECT_THAT(warnings().back(), HasSubstr("no animation"));
}

TEST_P(ConvertingModels, SimplifiesToAnyFormatAndKeepsInstances) {
  Model model = make_model(sphere(20).on(context()));
  model.nodes[0].instances = {{}, {.translation = {3, 0, 0}}, {.translation = {6, 0, 0}}};
  save_model(context(), model, at("balls.glb"));
  for (const std::string name : {"few.glb", "few.ply"}) {
    const Index count = convert(context(), at("balls.glb"), at(name), {.simplify = 300}).triangles;
    EXPECT_THAT(count, testing::AllOf(testing::Le(300), testing::Ge(280)));
    EXPECT_EQ(load_mesh(context(), at(name)).triangles.size(), count);
  }
  const PlacedMeshes placed = place_meshes(context(), load_model(context(), at("few.glb")));
  EXPECT_EQ(placed.meshes.size(), 1);
  EXPECT_EQ(placed.placements.size(), 3);
}

TEST_P(ConvertingModels, UpAndTheUnitFollowAChangeOfFrame) {
  Model model = make_model(sphere(4).on(context()));
  model.up = {0, 0, 1};
  model.meters_per_unit = 0.001;
  save_model(context(), model, at("part.glb"));
  save_model(context(), make_model(sphere(4).on(context())), at("part.stl"));
  const auto converted = [&](const std::string& input, const ConvertJob& job) {
    convert(context(), at(input), at("out.glb"), job);
    return load_model(context(), at("out.glb"));
  };
  const ConvertJob to_gltfs_frame{.scale = {0.001, 0.001, 0.001}, .rotate = {-90, 0, 0}};
  for (const std::string input : {"part.glb", "part.stl"}) {
    const Model upright = converted(input, to_gltfs_frame);
    EXPECT_EQ(upright.up, (Vec3d{0, 1, 0}));
    EXPECT_EQ(upright.meters_per_unit, 1);
  }
  const Model tipped = converted("part.glb", {.scale = {2, 2, 2}, .rotate = {90, 0, 0}});
  EXPECT_EQ(tipped.up, (Vec3d{0, 0, 1}));
  EXPECT_EQ(tipped.meters_per_unit, 0.001);

  warnings().clear();
  convert(context(), at("part.glb"), at("out.obj"), to_gltfs_frame);
  EXPECT_THAT(warnings(), ElementsAre());
  convert(context(), at("part.glb"), at("out.obj"), {});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the unit of length, the up direction")));
}

TEST_P(ConvertingModels, BytesGiveWhatTheirFileDoes) {
  const std::string bytes = read_whole_file(save_figure());
  EXPECT_EQ(decode_model(context(), bytes, "sample").animations.size(), 1);
  EXPECT_THAT(download(decode_mesh(context(), bytes, "sample", {.time = 2}).positions),
              ElementsAre(Vec3f{0, 0, 0}, Vec3f{2, 4, 0}, Vec3f{1, 3, 0}));
  EXPECT_THAT([&] { decode_mesh(context(), bytes.substr(0, 99), "sample"); },
              throws<ParseError>("sample"));
}

TRILUME_ON_EACH_DEVICE(ConvertingModels);

}  // namespace
}  // namespace trilume
