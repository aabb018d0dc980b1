#include <bit>
#include <cmath>
#include <numbers>

#include <fmt/ranges.h>

#include "io/other_formats/fbx_text.h"
#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

constexpr double fbx_second = 46186158000;

/// Keys that share their flags and numbers.
struct FbxKeys {
  std::vector<double> seconds;
  std::vector<double> values;
  std::uint32_t flags = 0x4;
  float slope_out = 0;
  float slope_in = 0;
  std::uint32_t weights = 0;
  std::string more_records;

  std::string text(int id) const {
    std::vector<long long> ticks;
    ticks.reserve(seconds.size());
    for (const double time : seconds) ticks.push_back(std::llround(time * fbx_second));
    return fmt::format("AnimationCurve: {}, \"AnimCurve::\", \"\" {{\n", id) +
           fbx_array("KeyTime", fmt::to_string(fmt::join(ticks, ","))) +
           fbx_array("KeyValueFloat", fmt::to_string(fmt::join(values, ","))) +
           fbx_array("KeyAttrFlags", std::to_string(flags)) +
           fbx_array("KeyAttrDataFloat",
                     fmt::format("{},{},{},0", std::bit_cast<std::int32_t>(slope_out),
                                 std::bit_cast<std::int32_t>(slope_in), weights)) +
           fbx_array("KeyAttrRefCount", std::to_string(seconds.size())) + more_records + "}\n";
  }
};

/// A file that is built up around the node 2 of `fbx_text`, with one take.
struct FbxDraft {
  std::string node_properties;
  std::string take_properties;
  std::string objects;
  std::vector<std::string> links;
  int last_id = 100;

  int add(const std::string& key, const std::string& kind, int parent, const std::string& records) {
    objects += fmt::format("{}: {}, \"::n{}\", \"{}\" {{\n{}}}\n", key, last_id + 1, last_id + 1,
                           kind, records);
    links.push_back(fmt::format("{},{}", ++last_id, parent));
    return last_id;
  }
  int add_node(int parent, const std::string& properties) {
    return add("Model", "Null", parent, "Properties70: {\n" + properties + "}\n");
  }
  int add_layer(const std::string& properties = "") {
    return add("AnimationLayer", "", 10, "Properties70: {\n" + properties + "}\n");
  }
  void animate(int layer, int target, const std::string& property, const std::string& axis,
               const FbxKeys& keys) {
    const int group = add("AnimationCurveNode", "", layer, "");
    objects += keys.text(++last_id);
    links.push_back(fmt::format("{},{}, \"{}\"", group, target, property));
    links.push_back(fmt::format("{},{}, \"d|{}\"", last_id, group, axis));
  }
  void set_range(double start, double stop) {
    take_properties = fbx_property("LocalStart", std::to_string(std::llround(start * fbx_second))) +
                      fbx_property("LocalStop", std::to_string(std::llround(stop * fbx_second)));
  }
  std::string text(int parent = 0) const {
    std::string file = fbx_text(node_properties,
                                "AnimationStack: 10, \"::take\", \"\" {\nProperties70: {\n" +
                                    take_properties + "}\n}\n" + objects,
                                links);
    return file.replace(file.find("\"OO\",2,0") + 7, 1, std::to_string(parent));
  }
};

class FbxMotion : public OtherFormatTest {
 protected:
  Model sliding(const FbxKeys& keys, FbxDraft draft = {}) {
    draft.animate(draft.add_layer(), 2, "Lcl Translation", "X", keys);
    return model_of(draft.text());
  }

  static double slid(Model model, double time) {
    pose(model, time);
    return model.nodes.at(0).transform.translation.x;
  }

  /// Two joints hold the whole mesh in equal parts, and the second is turned about z, 5 along x.
  Model twisted(const std::string& skin_records) {
    FbxDraft draft;
    const int skin = draft.add("Deformer", "Skin", 1, skin_records);
    for (const char* angle : {"0,0,0", "0,0,120"}) {
      const int cluster = draft.add(
          "Deformer", "Cluster", skin,
          fbx_array("Indexes", "0,1,2,3,4,5") + fbx_array("Weights", ".5,.5,.5,.5,.5,.5") +
              fbx_array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,-5,0,0,1") +
              fbx_array("TransformLink", "1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1"));
      const int joint = draft.add_node(
          0, fbx_property("Lcl Translation", "5,0,0") + fbx_property("Lcl Rotation", angle));
      draft.links.push_back(fmt::format("{},{}", joint, cluster));
    }
    return model_of(draft.text());
  }
};
TRILUME_ON_EACH_DEVICE(FbxMotion);

TEST_P(FbxMotion, ACubicCurveFollowsItsSlopes) {
  // These are the values and the slopes of t³ - 3t.
  const Model model = sliding({{0, 2}, {0, 2}, 0x408, -3, 9});
  for (const double t : {0.1, 0.37, 1.0, 1.61, 1.99})
    EXPECT_NEAR(slid(model, t), t * t * t - 3 * t, 2e-3) << t;
}

TEST_P(FbxMotion, WeightedHandlesBendTime) {
  // The control points are (0, 0), (0.8, 0), (0.9, 1) and (1, 1).
  const Model model = sliding({{0, 1}, {0, 1}, 0x3000408, 0, 0, 8000 + (1000 << 16)});
  for (const double u : {0.2, 0.5, 0.7}) {
    const double v = 1 - u;
    EXPECT_NEAR(slid(model, 2.4 * v * v * u + 2.7 * v * u * u + u * u * u),
                3 * v * u * u + u * u * u, 1e-3);
  }
}

TEST_P(FbxMotion, AutomaticSlopesComeFromTheNeighbours) {
  // Both a Catmull-Rom spline and one of no tension reproduce t² between inner keys.
  for (const std::uint32_t flags : {0x108, 0x2108, 0x208})
    EXPECT_NEAR(slid(sliding({{0, 1, 2, 3}, {0, 1, 4, 9}, flags}), 1.3), 1.69, 5e-3) << flags;
  // A clamped curve stays between its keys, where the others would pass 1.
  const FbxKeys plateau{{0, 1, 2, 3}, {0, 1, 1, 0}, 0x6108};
  EXPECT_EQ(slid(sliding(plateau), 1.5), 1);
}

TEST_P(FbxMotion, AStepIsTakenAtItsKey) {
  const Model held = sliding({{0, 0.1, 7}, {1, 2, 3}, 0x2});
  EXPECT_EQ(slid(held, 0.09999), 1);
  EXPECT_EQ(slid(held, 0.1), 2);
  EXPECT_EQ(slid(held, 6.9999), 2);
  EXPECT_EQ(slid(held, 7), 3);
  const Model early = sliding({{0, 0.1, 7}, {1, 2, 3}, 0x102});
  EXPECT_EQ(slid(early, 0.1), 2);
  EXPECT_EQ(slid(early, 0.10001), 3);
}

TEST_P(FbxMotion, ACurveGoesOnPastItsEndsAsItSays) {
  struct Case {
    std::string type;
    int repetitions;
    double before;
    double after;
  };
  // The keys are at 3 and 4 s, the take starts at 1 s, and these are its values at 2.25 and 6.25 s.
  for (const Case& given : std::vector<Case>{{"C", -1, 0, 8},
                                             {"K", -1, -6, 26},
                                             {"R", -1, 2, 2},
                                             {"M", -1, 6, 6},
                                             {"A", -1, -6, 26},
                                             {"A", 1, -6, 16}}) {
    const std::string rule = fmt::format("-Extrapolation: {{\nType: {}\nRepetition: {}\n}}\n",
                                         given.type, given.repetitions);
    FbxDraft draft;
    draft.set_range(1, 8);
    const Model model = sliding(
        {.seconds = {3, 4}, .values = {0, 8}, .more_records = fmt::format("Pre{0}Post{0}", rule)},
        draft);
    EXPECT_EQ(duration(model.animations.at(0)), 7);
    EXPECT_NEAR(slid(model, 1.25), given.before, 1e-4) << given.type;
    EXPECT_NEAR(slid(model, 5.25), given.after, 1e-4) << given.type;
  }
}

TEST_P(FbxMotion, NewerFilesCountTimeInOtherTicks) {
  FbxDraft draft;
  draft.animate(draft.add_layer(), 2, "Lcl Translation", "X",
                {{0, 141120000 / fbx_second}, {0, 8}});
  std::string text = draft.text();
  text.insert(text.find("FBXVersion"),
              "FBXHeaderVersion: 1004\nOtherFlags: {\nTCDefinition: 0\n}\n");
  EXPECT_NEAR(slid(model_of(text), 0.25), 2, 1e-6);
}

TEST_P(FbxMotion, WholeTurnsBetweenTwoKeysAreMadeAboutThePivot) {
  FbxDraft draft{fbx_property("RotationPivot", "1,0,0")};
  draft.animate(draft.add_layer(), 2, "Lcl Rotation", "Z", {{0, 4}, {0, 1440}});
  expect_positions(model_of(draft.text()),
                   moved_corners(Matrix4::translation({1, -1, 0}) * Matrix4::rotation({0, 0, 90})),
                   2.25);
}

TEST_P(FbxMotion, BakedAnglesThatWrapTakeTheShortWay) {
  FbxDraft draft;
  draft.animate(draft.add_layer(), 2, "Lcl Rotation", "Z", {{0, 0.04}, {170, -170}});
  expect_positions(model_of(draft.text()), moved_corners(Matrix4::rotation({0, 0, 175})), 0.01);
}

TEST_P(FbxMotion, LayersAddAndBlendByTheirWeights) {
  const auto layered = [&](const std::string& settings, const std::string& property, double base,
                           double above) {
    FbxDraft draft;
    draft.animate(draft.add_layer(), 2, property, "X", {{0}, {base}});
    draft.animate(draft.add_layer(fbx_property("Weight", "50") + settings), 2, property,
                  property == "Lcl Rotation" ? "Z" : "X", {{0}, {above}});
    return model_of(draft.text());
  };
  EXPECT_EQ(slid(layered("", "Lcl Translation", 2, 10), 0), 7);
  EXPECT_EQ(slid(layered(fbx_property("BlendMode", "1"), "Lcl Translation", 2, 10), 0), 10);
  EXPECT_EQ(slid(layered(fbx_property("BlendMode", "2"), "Lcl Translation", 2, 10), 0), 6);
  EXPECT_EQ(slid(layered(fbx_property("Mute", "1"), "Lcl Translation", 2, 10), 0), 2);
  expect_positions(layered("", "Lcl Scaling", 2, 9), moved_corners(Matrix4::scaling({6, 1, 1})), 0);
  // This product is a gimbal lock.
  expect_positions(layered("", "Lcl Rotation", 90, 180),
                   moved_corners(Matrix4::rotation({90, 0, 0}) * Matrix4::rotation({0, 0, 90})), 0);
  expect_positions(layered(fbx_property("RotationAccumulationMode", "1"), "Lcl Rotation", 90, 180),
                   moved_corners(Matrix4::rotation({90, 0, 90})), 0);
}

TEST_P(FbxMotion, TheRotationsOrderAndSpaceCountOnlyWhenActive) {
  const std::string properties = fbx_property("RotationOrder", "4") +
                                 fbx_property("PreRotation", "0,5,0") +
                                 fbx_property("Lcl Rotation", "10,20,30");
  expect_positions(model_of(fbx_text(properties + fbx_property("RotationActive", "1"))),
                   moved_corners(Matrix4::rotation({0, 5, 0}) * Matrix4::rotation({10, 20, 0}) *
                                 Matrix4::rotation({0, 0, 30})));
  std::string text = fbx_text(properties);
  text.insert(text.find("Objects:"),
              "Definitions: {\nObjectType: \"Model\" {\nPropertyTemplate: \"FbxNode\" "
              "{\nProperties70: {\n" +
                  fbx_property("RotationActive", "0") + "}\n}\n}\n}\n");
  expect_positions(model_of(text), moved_corners(Matrix4::rotation({10, 20, 30})));
}

TEST_P(FbxMotion, AParentsScaleIsInheritedInThreeWays) {
  for (const char* type : {"0", "1", "2"}) {
    FbxDraft draft{fbx_property("InheritType", type) + fbx_property("Lcl Translation", "1,1,1") +
                   fbx_property("Lcl Rotation", "0,0,30")};
    const int parent = draft.add_node(0, fbx_property("Lcl Scaling", "2,2,2"));
    const auto expected = [&](Vec3d factors) {
      const Matrix4 scale = Matrix4::scaling(factors);
      const Matrix4 turn = Matrix4::rotation({0, 0, 30});
      return moved_corners(Matrix4::translation(factors) * (*type == '0'   ? turn * scale
                                                            : *type == '1' ? scale * turn
                                                                           : turn));
    };
    expect_positions(model_of(draft.text(parent)), expected({2, 2, 2}));
    draft.animate(draft.add_layer(), parent, "Lcl Scaling", "X", {{0, 1, 2}, {2, 5, 0}});
    const Model model = model_of(draft.text(parent));
    expect_positions(model, expected({2, 2, 2}));
    expect_positions(model, expected({5, 2, 2}), 1);
    expect_positions(model, expected({0, 2, 2}), 2);
  }
}

TEST_P(FbxMotion, AGeometricTransformLeavesTheChildrenAlone) {
  FbxDraft draft{fbx_property("GeometricScaling", "2,0,1")};
  draft.links.push_back(fmt::format("1,{}", draft.add_node(2, "")));
  std::vector<Vec3f> corners = moved_corners({});
  for (const Vec3f corner : moved_corners(Matrix4::scaling({2, 0, 1}))) corners.push_back(corner);
  expect_positions(model_of(draft.text()), corners);
}

TEST_P(FbxMotion, AMeshPassesThroughItsInBetweenShapes) {
  FbxDraft draft;
  const int channel =
      draft.add("Deformer", "BlendShapeChannel", draft.add("Deformer", "BlendShape", 1, ""),
                "DeformPercent: 10\n" + fbx_array("FullWeights", "25,100"));
  for (const char* offset : {"5,0,0", "2,0,6"})
    draft.add("Geometry", "Shape", channel,
              fbx_array("Indexes", "0") + fbx_array("Vertices", offset));
  draft.animate(draft.add_layer(), channel, "DeformPercent", "DeformPercent", {{0, 1}, {0, 100}});
  const Model model = model_of(draft.text());
  std::vector<Vec3f> corners = moved_corners({});
  corners[0] = {4, 0, 0};
  expect_positions(model, corners);
  corners[0] = {7, 0, 0};
  expect_positions(model, corners, 0.25);
  corners[0] = {5, 0, 4};
  expect_positions(model, corners, 0.75);
}

TEST_P(FbxMotion, OneFullWeightIsBlendersMaskAndOtherwiseAPercentage) {
  FbxDraft draft;
  const int channel =
      draft.add("Deformer", "BlendShapeChannel", draft.add("Deformer", "BlendShape", 1, ""),
                "DeformPercent: 50\n" + fbx_array("FullWeights", "25"));
  draft.add("Geometry", "Shape", channel,
            fbx_array("Indexes", "0") + fbx_array("Vertices", "0,0,8"));
  std::string text = draft.text();
  std::vector<Vec3f> corners = moved_corners({});
  corners[0].z = 16;
  expect_positions(model_of(text), corners);
  corners[0].z = 1;
  expect_positions(model_of(text.insert(text.find("FBXVersion"), "Creator: \"Blender\"\n")),
                   corners);
}

TEST_P(FbxMotion, OtherPropertiesDoNotSpoilATake) {
  for (const std::string property : {"Visibility", "mood"}) {
    FbxDraft draft;
    const int layer = draft.add_layer();
    draft.animate(layer, 2, "Lcl Translation", "X", {{0, 1}, {0, 8}});
    draft.animate(layer, 2, property, property, {{1, 0}, {0, INFINITY}});
    const Model model = model_of(draft.text());
    EXPECT_EQ(slid(model, 0.5), 4);
    EXPECT_EQ(model.omissions.size(), property == "Visibility" ? 1 : 0);
  }
}

TEST_P(FbxMotion, APropertyThatIsNotFiniteHasItsDefault) {
  expect_positions(model_of(fbx_text(fbx_property("Lcl Scaling", "2,nan,3"))),
                   moved_corners(Matrix4::scaling({2, 1, 3})));
  EXPECT_THAT(warnings(),
              testing::ElementsAre(testing::HasSubstr("'part' has a number in Lcl Scaling")));
}

TEST_P(FbxMotion, DualQuaternionsKeepTheDistanceFromATwistedJoint) {
  const auto about_joint = [](double scale) {
    return moved_corners(Matrix4::translation({5, 0, 0}) * Matrix4::rotation({0, 0, 60}) *
                         Matrix4::scaling({scale, scale, 1}) * Matrix4::translation({-5, 0, 0}));
  };
  expect_positions(twisted("SkinningType: \"DualQuaternion\"\n"), about_joint(1));
  // Blended matrices shrink it by the cosine of half the twist.
  std::vector<Vec3f> corners = about_joint(0.5);
  expect_positions(twisted("SkinningType: \"Linear\"\n"), corners);
  corners[1] = about_joint(1)[1];
  corners[4] = about_joint(0.75)[4];
  expect_positions(twisted("SkinningType: \"Blend\"\n" + fbx_array("Indexes", "4,1") +
                           fbx_array("BlendWeights", "0.5,1")),
                   corners);
}

TEST_P(FbxMotion, ADamagedOrEndlessTakeCostsOnlyItself) {
  FbxDraft endless;
  endless.set_range(0, 1e5);
  const std::vector<std::pair<FbxKeys, std::string>> cases{
      {{{0, 1}, {0}}, "a value for each of its times"},
      {{{1, 0}, {0, 1}}, "out of order"},
      {{{0, 1}, {0, NAN}}, "not finite"},
      {{.seconds = {0, 1},
        .values = {0, 1e38},
        .more_records = "Post-Extrapolation: {\nType: K\n}\n"},
       "beyond the range of float32"},
      {{.seconds = {0, 0.001},
        .values = {0, 1},
        .more_records = "Post-Extrapolation: {\nType: R\n}\n"},
       "more than 1,048,576 keys"}};
  for (const auto& [keys, cause] : cases) {
    const Model model = sliding(keys, endless);
    EXPECT_TRUE(model.animations.empty());
    EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr(cause)));
    expect_positions(model, moved_corners({}));
  }
}

TEST_P(FbxMotion, AnAnimatedNodeIsPreRotatedOnce) {
  const Model model = model_of(
      fbx_text(fbx_property("PreRotation", "90,0,0") + fbx_property("Lcl Translation", "0,0,3"),
               fbx_curve("80"), {"11,10", "12,11", "12,2, \"Lcl Rotation\"", "13,12, \"d|Z\""}));
  const Matrix4 rest = Matrix4::translation({0, 0, 3}) * Matrix4::rotation({90, 0, 0});
  EXPECT_EQ(model.animations.at(0).name, "walk");
  expect_positions(model, moved_corners(rest));
  expect_positions(model, moved_corners(rest * Matrix4::rotation({0, 0, 20})), 0.5);
}

TEST_P(FbxMotion, AnAnimatedNodeUndoesItsPostRotation) {
  const Model model =
      model_of(fbx_text(fbx_property("PostRotation", "30,0,0"), fbx_curve("80"),
                        {"11,10", "12,11", "12,2, \"Lcl Rotation\"", "13,12, \"d|Z\""}));
  expect_positions(
      model, moved_corners(Matrix4::rotation({0, 0, 20}) * Matrix4::rotation({-30, 0, 0})), 0.5);
}

TEST_P(FbxMotion, AnAxisWithNoCurveKeepsItsValue) {
  const Model model = model_of(
      fbx_text(fbx_property("RotationPivot", "1,0,0") + fbx_property("Lcl Translation", "7,0,0"),
               fbx_curve("80", fbx_property("d|X", "7")),
               {"11,10", "12,11", "12,2, \"Lcl Translation\"", "13,12, \"d|Z\""}));
  expect_positions(model, moved_corners(Matrix4::translation({7, 0, 20})), 0.5);
}

TEST_P(FbxMotion, NodesOfOneNameMoveApart) {
  const Model model =
      model_of(fbx_text("", fbx_curve("80") + fbx_node(3, "part"),
                        {"3,0", "11,10", "12,11", "12,3, \"Lcl Translation\"", "13,12, \"d|Z\""}));
  EXPECT_EQ(model.nodes.at(model.animations.at(0).channels.at(0).node).mesh, -1);
  EXPECT_EQ(model.nodes.at(1).name, "part");
  expect_positions(model, moved_corners({}), 0.5);
}

TEST_P(FbxMotion, EachOfSeveralDeformersMovesItsOwnShape) {
  const auto deformer = [](int id, const std::string& offset) {
    return fmt::format(
        "Deformer: {}, \"Deformer::\", \"BlendShape\" {{\n}}\n"
        "Deformer: {}, \"SubDeformer::a\", \"BlendShapeChannel\" {{\nDeformPercent: 25\n}}\n"
        "Geometry: {}, \"Geometry::b\", \"Shape\" {{\n{}{}}}\n",
        id, id + 1, id + 2, fbx_array("Indexes", "0"), fbx_array("Vertices", offset));
  };
  const Model model =
      model_of(fbx_text("", fbx_curve("100") + deformer(20, "4,0,0") + deformer(30, "0,0,4"),
                        {"20,1", "21,20", "22,21", "30,1", "31,30", "32,31", "11,10", "12,11",
                         "12,31, \"DeformPercent\"", "13,12, \"d|DeformPercent\""}));
  std::vector<Vec3f> corners = moved_corners({});
  corners[0] = {3, 0, 3};
  expect_positions(model, corners, 1.5);
}

TEST_P(FbxMotion, BlendShapesHaveWeightsAtRestAndInTime) {
  const Model model = model_of(fbx_text(
      "",
      fbx_curve("100") + "Deformer: 3, \"Deformer::a\", \"BlendShape\" {\n}\n" +
          "Deformer: 4, \"SubDeformer::smile\", \"BlendShapeChannel\" {\nDeformPercent: 25\n}\n" +
          "Geometry: 5, \"Geometry::smile\", \"Shape\" {\n" + fbx_array("Indexes", "0") +
          fbx_array("Vertices", "0,0,4") + fbx_array("Normals", "0,0,0") + "}\n",
      {"3,1", "4,3", "5,4", "11,10", "12,11", "12,4, \"DeformPercent\"",
       "13,12, \"d|DeformPercent\""}));
  EXPECT_EQ(model.meshes[0].deformation->targets.at(0).name, "smile");
  std::vector<Vec3f> corners = moved_corners({});
  corners[0].z = 1;
  expect_positions(model, corners);
  corners[0].z = 3;
  expect_positions(model, corners, 1.5);
}

TEST_P(FbxMotion, ASkinFollowsItsBoneFromTheBindPose) {
  const Model model = model_of(fbx_text(
      fbx_property("GeometricTranslation", "5,0,0") + fbx_property("Lcl Translation", "0,9,0"),
      "Model: 3, \"Model::bone\", \"LimbNode\" {\nProperties70: {\n" +
          fbx_property("Lcl Translation", "0,0,3") +
          "}\n}\nDeformer: 4, \"Deformer::a\", \"Skin\" {\n}\nDeformer: 5, "
          "\"SubDeformer::a\", \"Cluster\" {\n" +
          fbx_array("Indexes", "0") + fbx_array("Weights", "1") +
          fbx_array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,-1,1") +
          fbx_array("TransformLink", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,1,1") + "}\n",
      {"3,0", "4,1", "5,4", "3,5"}));
  // The mesh was bound before its node moved, which only the positions with no joint follow.
  std::vector<Vec3f> corners = moved_corners(Matrix4::translation({5, 9, 0}));
  corners[0] = {7, 0, 2};
  expect_positions(model, corners);
}

}  // namespace
}  // namespace trilume
