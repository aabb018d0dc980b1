#include "trilume/mesh/measure.h"
#include "trilume/model/pose.h"

#include "io/gltf_reading/gltf_builder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class GltfScene : public GltfModelTest {
 protected:
  void animate(int node, const char* property, const std::vector<float>& times,
               const std::vector<float>& values) {
    gltf["animations"][0] = {
        {"channels", {{{"sampler", 0}, {"target", {{"node", node}, {"path", property}}}}}}};
    set("/animations/0/samplers/0",
        {{"input", floats("SCALAR", static_cast<int>(times.size()), times)},
         {"output", floats("SCALAR", static_cast<int>(values.size()), values)}});
  }
};

TEST_P(GltfScene, MorphTargetsAtRestAndInTime) {
  set_primitive("/targets/0/POSITION", floats("VEC3", 3, {0, 0, 0, 0, 0, 0, 0, 2, 0}));
  set("/meshes/0/weights", {0.5});
  set("/meshes/0/extras", R"({"targetNames": ["tall"], "part": 7})");
  const Model model = load();
  EXPECT_EQ(model.meshes.at(0).deformation->targets.at(0).name, "tall");
  EXPECT_EQ(model.meshes[0].extras, R"({"part":7})");
  expect_positions(read(file()), {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}});
  set("/nodes/0/weights", {2});
  expect_positions(read(file()), {{0, 0, 0}, {1, 0, 0}, {0, 5, 0}});
  animate(0, "weights", {0, 2}, {0, 1});
  expect_positions(load_at(0.5), {{0, 0, 0}, {1, 0, 0}, {0, 1.5, 0}});
}

TEST_P(GltfScene, JointsPlaceASkinnedMeshAndItsNodeDoesNot) {
  set("/nodes",
      R"([{"scale": [0.01, 0.01, 0.01], "children": [1, 2, 3]}, {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
                    {}, {"translation": [0, 0, 100]}])");
  const std::vector<float> to_joint{100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1};
  set("/skins/0",
      {{"joints", {2, 3}},
       {"inverseBindMatrices", accessor(f32, "MAT4", 2, packed(to_joint) + packed(to_joint))}});
  // Joint 255 has no weight. The last corner is shared between both sets.
  set_primitive("/attributes/JOINTS_0", accessor(u8, "VEC4", 3, bytes_of(0xFF00U, 1U, 0U)));
  set_primitive("/attributes/WEIGHTS_0", accessor(u8, "VEC4", 3, bytes_of(255U, 255U, 204U), true));
  set_primitive("/attributes/JOINTS_1", accessor(u8, "VEC4", 3, bytes_of(0U, 0U, 1U)));
  set_primitive("/attributes/WEIGHTS_1", accessor(u8, "VEC4", 3, bytes_of(0U, 0U, 51U), true));
  expect_positions(read(file()), {{0, 0, 0}, {1, 0, 1}, {0, 1, 0.2f}});
  EXPECT_THAT(warnings(), IsEmpty());
  animate(3, "translation", {0, 1}, {0, 0, 0, 0, 0, 1000});
  expect_positions(load_at(0.5), {{0, 0, 0}, {1, 0, 5}, {0, 1, 1}});
  expect_refusal("/skins/0/joints", {2},
                 "nodes[1] has a mesh that uses joint 1, and a skin of 1 joint");
  expect_refusal("/skins/0/joints", {1, 2, 3},
                 "skins[0].inverseBindMatrices has 2 elements for 3 joints");
}

TEST_P(GltfScene, AnAnimatedMatrixKeepsItsOtherParts) {
  animate(0, "translation", {0}, {0, 0, 7});
  // This mirrors, stretches, and turns x to y and y to z.
  set("/nodes/0/matrix", {0, 2, 0, 0, 0, 0, 3, 0, -1, 0, 0, 0, 5, 0, 0, 1});
  expect_positions(read(file()), {{5, 0, 0}, {5, 2, 0}, {5, 0, 3}});
  expect_positions(load_at(1), {{0, 0, 7}, {0, 2, 7}, {0, 0, 10}});
  set("/animations/0/channels/0/target",
      R"({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}})");
  expect_positions(load_at(1), {{0, 0, 7}, {0, 2, 7}, {0, 0, 10}});
  set("/animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer",
      R"("/materials/0/alphaCutoff")");
  EXPECT_THAT(load().omissions, ElementsAre(HasSubstr("the animation of anything but")));
}

TEST_P(GltfScene, FaultyKeyframesDoNotStopTheGeometry) {
  const auto expect_skipped = [&](const std::vector<float>& times, const char* fault) {
    animate(0, "scale", times, {1, 1, 1, 2, 2, 2});
    EXPECT_THAT(load().animations.at(0).channels, IsEmpty());
    EXPECT_THAT(warnings(),
                ElementsAre(HasSubstr(std::string("animations[0].samplers[0] has ") + fault)));
  };
  expect_skipped({1, 0}, "times that are out of order");
  expect_skipped({0, NAN}, "a number that is not finite");
  expect_skipped({0, 1, 2}, "the wrong number of values");
}

TEST_P(GltfScene, GpuInstancesShareOneMesh) {
  const std::string pointer = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
  set("/nodes/0/translation", {0, 0, 1});
  set(pointer, {{"TRANSLATION", floats("VEC3", 2, {0, 0, 0, 5, 0, 0})},
                {"ROTATION",
                 accessor(i8, "VEC4", 2, packed<std::int8_t>({0, 0, 0, 127, 0, 0, 90, 90}), true)},
                {"SCALE", floats("VEC3", 2, {1, 1, 1, 2, 3, 1})}});
  EXPECT_EQ(place_meshes(context(), load()).meshes.size(), 1U);
  expect_positions(read(file()),
                   {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {5, 0, 1}, {5, 2, 1}, {2, 0, 1}});
  expect_refusal(pointer + "/SCALE", 0, "accessors[0] has 3 elements for 2 instances");
  constexpr int too_many = max_model_instances + 1;
  expect_refusal(pointer, {{"_ID", accessor(u8, "SCALAR", too_many, std::string(too_many, 'a'))}},
                 "nodes[0] takes the model past the limit of 4,194,304 instances");
}

TEST_P(GltfScene, CamerasLightsAndWhatTheAssetSays) {
  gltf.update(Json::parse(R"({"extras": [1], "extensionsUsed": ["KHR_lights_punctual", "MSFT_lod"],
    "asset": {"version": "2.0", "copyright": "CC0", "extras": {"author": "A", "trilume": {"up": [0, 0, 1], "metersPerUnit": 0.01}}},
    "scene": 1, "scenes": [{"nodes": [0]}, {"name": "empty stage", "nodes": [1]}],
    "nodes": [{"mesh": 0}, {"camera": 1, "extras": {"a": 1}, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 2}},
                {"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 4, "znear": 0, "zfar": 9}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 20, "range": 5, "spot": {"innerConeAngle": 0.25}}]}}})"));
  const Model model = load();
  EXPECT_EQ(std::tuple(model.up, model.meters_per_unit, model.copyright),
            std::tuple(Vec3d{0, 0, 1}, 0.01, "CC0"));
  EXPECT_EQ(model.asset_extras + model.extras + model.nodes.at(1).extras,
            R"({"author":"A"}[1]{"a":1})");
  EXPECT_EQ(model.scenes.at(model.scene).name, "empty stage");
  EXPECT_EQ(std::tuple(model.nodes[1].camera, model.nodes[1].light), std::tuple(1, 0));
  EXPECT_EQ(std::tuple(model.cameras.at(0).y_fov, model.cameras[0].z_far),
            std::tuple(0.5, std::nullopt));
  EXPECT_TRUE(model.cameras.at(1).orthographic &&
              model.cameras[1].half_size == (Vec2<double>{3, 4}));
  const ModelLight& light = model.lights.at(0);
  EXPECT_EQ(std::tuple(light.type, light.intensity, light.range, light.inner_cone_angle),
            std::tuple(LightType::spot, 20, 5, 0.25));
  EXPECT_THAT(model.omissions, ElementsAre("the extension MSFT_lod"));
}

TEST_P(GltfScene, ACesiumCenterIsTurnedToYUp) {
  set("/extensions/CESIUM_RTC/center", {6378137.25, 10, 20});
  set("/extensionsRequired", R"(["CESIUM_RTC"])");
  EXPECT_LT(length(bounds(context(), read(file())).max - Vec3d{6378138.25, 21, -10}), 1e-6);
}

TEST_P(GltfScene, EachVisibleNodeIsPlacedOnce) {
  set("/nodes", R"([{"translation": [0, 0, 1], "children": [1, 2]}, {"mesh": 0},
                    {"children": [3], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0}])");
  set("/scenes/0/nodes", {0, 1, 0});
  expect_positions(read(file()), {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("scenes[0] has a node twice")));
  set("/scenes/0/nodes", {1});
  expect_positions(read(file()), {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
  expect_refusal("/nodes/3/children", {1}, "nodes[1] is a child twice, of nodes 0 and 3");
}

TEST_P(GltfScene, ANodeThatPlacesItsMeshTooFarIsNamed) {
  set("/nodes", R"([{"mesh": 0, "scale": [2e38, 1, 1], "children": [1]}, {"mesh": 0}])");
  expect_refusal("/nodes/1/scale", {2, 1, 1},
                 "the transforms that place node 1 are beyond the range of float32");
  expect_refusal("/nodes/1/translation", {1, 0, 0},
                 "position 1 of node 1 is not finite in float32, once it is posed and placed");
}

TEST_P(GltfScene, VersionsAreNamed) {
  expect_refusal("/asset/version", R"("1.0")", "this is glTF 1.0");
  expect_refusal("/asset/version", R"("3.0")", "asset.version is '3.0', and only glTF 2.0");
  expect_refusal("/asset", "{}", "asset.version is missing");
  expect_error(file().replace(4, 1, "\1"), " this is glTF 1.0");
  expect_error(glb_of(R"({"a": 1e999})", ""), "1: the JSON is malformed at byte 26");
}

TRILUME_ON_EACH_DEVICE(GltfScene);

}  // namespace
}  // namespace trilume
