#include <fmt/format.h>

#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

/// A file whose node 2 places the geometry 1, an L of area 3. Each connection is "child,parent".
std::string fbx_text(const std::string& node_properties, const std::string& objects = "",
                     const std::vector<std::string>& connections = {},
                     const std::string& corners = "0,1,2,3,4,-6") {
  std::string links;
  for (const std::string& link : connections)
    links += fmt::format("C: \"{}\",{}\n", link.ends_with('"') ? "OP" : "OO", link);
  return fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",2.54
}}
}}
Objects: {{
Geometry: 1, "Geometry::shape", "Mesh" {{
Vertices: *18 {{
a: 2,0,0,2,1,0,1,1,0,1,2,0,0,2,0,0,0,0
}}
PolygonVertexIndex: *6 {{
a: {}
}}
LayerElementMaterial: 0 {{
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {{
a: 0
}}
}}
Layer: 0 {{
LayerElement: {{
Type: "LayerElementMaterial"
TypedIndex: 0
}}
}}
}}
Model: 2, "Model::part", "Mesh" {{
Properties70: {{
{}
}}
}}
{}
}}
Connections: {{
C: "OO",2,0
C: "OO",1,2
{}}}
)",
                     corners, node_properties, objects, links);
}

std::string fbx_array(const std::string& name, const std::string& numbers) {
  return fmt::format("{}: *{} {{\na: {}\n}}\n", name, 1 + std::ranges::count(numbers, ','),
                     numbers);
}

std::string fbx_vector(const std::string& name, const std::string& numbers) {
  return fmt::format("P: \"{}\", \"Vector3D\", \"\", \"\",{}\n", name, numbers);
}

/// The curve node 12 runs from 0 to `last` in two seconds.
std::string fbx_curve(const std::string& last) {
  return "AnimationStack: 10, \"AnimStack::walk\", \"\" {\n}\n"
         "AnimationLayer: 11, \"AnimLayer::a\", \"\" {\n}\n"
         "AnimationCurveNode: 12, \"AnimCurveNode::a\", \"\" {\n}\n"
         "AnimationCurve: 13, \"AnimCurve::\", \"\" {\n" +
         fbx_array("KeyTime", "0,92372316000") + fbx_array("KeyValueFloat", "0," + last) + "}\n";
}

std::vector<Vec3f> moved_corners(const Matrix4& matrix) {
  std::vector<Vec3f> corners{{2, 0, 0}, {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}, {0, 0, 0}};
  for (Vec3f& corner : corners) corner = cast<float>(transform_point(matrix, cast<double>(corner)));
  return corners;
}

class FbxFiles : public OtherFormatTest {};
TRILUME_ON_EACH_DEVICE(FbxFiles);

TEST_P(FbxFiles, UpAndUnitsAreRecordedAndPivotsAreFolded) {
  const Model model = model_of(
      fbx_text(fbx_vector("RotationPivot", "1,0,0") + fbx_vector("Lcl Rotation", "0,0,90")));
  EXPECT_EQ(model.up, (Vec3d{0, 0, 1}));
  EXPECT_EQ(model.meters_per_unit, 0.0254);
  ASSERT_EQ(model.nodes.size(), 1);
  EXPECT_EQ(model.nodes[0].name, "part");
  EXPECT_NEAR(area_of(*model.meshes[0].mesh), 3, 1e-6);
  expect_positions(model,
                   moved_corners(Matrix4::translation({1, -1, 0}) * Matrix4::rotation({0, 0, 90})));
}

TEST_P(FbxFiles, AnAnimatedNodeIsPreRotatedOnce) {
  const Model model = model_of(
      fbx_text(fbx_vector("PreRotation", "90,0,0") + fbx_vector("Lcl Translation", "0,0,3"),
               fbx_curve("80"), {"11,10", "12,11", "12,2, \"Lcl Rotation\"", "13,12, \"d|Z\""}));
  const Matrix4 rest = Matrix4::translation({0, 0, 3}) * Matrix4::rotation({90, 0, 0});
  EXPECT_EQ(model.animations.at(0).name, "walk");
  expect_positions(model, moved_corners(rest));
  expect_positions(model, moved_corners(rest * Matrix4::rotation({0, 0, 20})), 0.5);
}

TEST_P(FbxFiles, BlendShapesHaveWeightsAtRestAndInTime) {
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

TEST_P(FbxFiles, ASkinFollowsItsBoneFromTheBindPose) {
  const Model model =
      model_of(fbx_text(fbx_vector("GeometricTranslation", "5,0,0"),
                        "Model: 3, \"Model::bone\", \"LimbNode\" {\nProperties70: {\n" +
                            fbx_vector("Lcl Translation", "0,0,3") +
                            "}\n}\nDeformer: 4, \"Deformer::a\", \"Skin\" {\n}\nDeformer: 5, "
                            "\"SubDeformer::a\", \"Cluster\" {\n" +
                            fbx_array("Indexes", "0") + fbx_array("Weights", "1") +
                            fbx_array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,-1,1") +
                            fbx_array("TransformLink", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,1,1") + "}\n",
                        {"3,0", "4,1", "5,4", "3,5"}));
  std::vector<Vec3f> corners = moved_corners(Matrix4::translation({5, 0, 0}));
  corners[0].z = 2;
  expect_positions(model, corners);
}

TEST_P(FbxFiles, AMaterialHasItsColourOpacityAndEmbeddedPicture) {
  const Model model = model_of(fbx_text(
      "",
      "Material: 3, \"Material::glass\", \"\" {\nProperties70: {\n" +
          fbx_vector("DiffuseColor", "1,0.214041,0") + fbx_vector("TransparentColor", "1,1,1") +
          "P: \"TransparencyFactor\", \"Number\", \"\", \"\",0.25\n}\n}\n"
          "Texture: 4, \"Texture::a\", \"\" {\nRelativeFilename: \"C:\\a.png\"\n}\n"
          "Video: 5, \"Video::a\", \"Clip\" {\nRelativeFilename: \"a.png\"\nContent: , "
          "\"YWJj\"\n}\n",
      {"3,2", "5,4", "4,3, \"DiffuseColor\""}));
  const Material& material = model.materials.at(0);
  EXPECT_EQ(material.name, "glass");
  EXPECT_NEAR(material.color.y, 0.5, 1e-5);
  EXPECT_EQ(material.opacity, 0.75f);
  ASSERT_NE(material.embedded_texture, nullptr);
  EXPECT_EQ(*material.embedded_texture, "abc");
}

TEST_P(FbxFiles, FaultsAreErrors) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {fbx_text("", "", {}, "0,1,2,3,4,-7"), "polygon vertex index out of range"},
      {fbx_text("").substr(0, 400), "FBX-"},
      {"; FBX 6.1.0\nFBXHeaderExtension: {\nFBXVersion: 6100\n}\n", "before 2011"},
      // A node that is its own ancestor overflows assimp's stack.
      {fbx_text("", "Model: 3, \"Model::a\", \"Null\" {\n}\n", {"3,2", "2,3"}), "model: "}};
  for (const auto& given : cases)
    EXPECT_THAT([&] { model_of(given.first); }, throws<ParseError>(given.second));
}

}  // namespace
}  // namespace trilume
