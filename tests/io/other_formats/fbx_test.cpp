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

std::string fbx_property(const std::string& name, const std::string& numbers) {
  return fmt::format("P: \"{}\", \"{}\", \"\", \"\",{}\n", name,
                     numbers.find(',') == numbers.npos ? "Number" : "Vector3D", numbers);
}

/// The curve node 12 runs from 0 to `last` in two seconds.
std::string fbx_curve(const std::string& last, const std::string& defaults = "") {
  return "AnimationStack: 10, \"AnimStack::walk\", \"\" {\n}\n"
         "AnimationLayer: 11, \"AnimLayer::a\", \"\" {\n}\n"
         "AnimationCurveNode: 12, \"AnimCurveNode::a\", \"\" {\nProperties70: {\n" +
         defaults +
         "}\n}\n"
         "AnimationCurve: 13, \"AnimCurve::\", \"\" {\n" +
         fbx_array("KeyTime", "0,92372316000") + fbx_array("KeyValueFloat", "0," + last) + "}\n";
}

std::string fbx_node(int id, const std::string& name, const std::string& properties = "") {
  return fmt::format("Model: {}, \"Model::{}\", \"Null\" {{\nProperties70: {{\n{}}}\n}}\n", id,
                     name, properties);
}

template <class T>
std::string fbx_bytes(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

/// A record of a binary file.
struct FbxBinary {
  std::string key;
  std::vector<std::string> values;
  std::vector<FbxBinary> children;

  void append_to(std::string& file, std::size_t word_size) const {
    const auto word = [&](std::uint64_t number) { return fbx_bytes(number).substr(0, word_size); };
    const std::size_t start = file.size();
    std::string bytes;
    for (const std::string& value : values) bytes += value;
    file += word(0) + word(values.size()) + word(bytes.size()) + static_cast<char>(key.size()) +
            key + bytes;
    for (const FbxBinary& child : children) child.append_to(file, word_size);
    if (!children.empty()) file.append(3 * word_size + 1, '\0');
    file.replace(start, word_size, word(file.size()));
  }
};

template <class T>
FbxBinary fbx_binary_array(const std::string& key, const std::vector<T>& numbers) {
  std::string bytes = (sizeof(T) == 8 ? 'd' : 'i') + fbx_bytes<std::uint32_t>(numbers.size()) +
                      fbx_bytes(0) + fbx_bytes<std::uint32_t>(numbers.size() * sizeof(T));
  for (const T number : numbers) bytes += fbx_bytes(number);
  return {key, {bytes}};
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
      fbx_text(fbx_property("RotationPivot", "1,0,0") + fbx_property("Lcl Rotation", "0,0,90")));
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
      fbx_text(fbx_property("PreRotation", "90,0,0") + fbx_property("Lcl Translation", "0,0,3"),
               fbx_curve("80"), {"11,10", "12,11", "12,2, \"Lcl Rotation\"", "13,12, \"d|Z\""}));
  const Matrix4 rest = Matrix4::translation({0, 0, 3}) * Matrix4::rotation({90, 0, 0});
  EXPECT_EQ(model.animations.at(0).name, "walk");
  expect_positions(model, moved_corners(rest));
  expect_positions(model, moved_corners(rest * Matrix4::rotation({0, 0, 20})), 0.5);
}

TEST_P(FbxFiles, AnAnimatedNodeUndoesItsPostRotation) {
  const Model model =
      model_of(fbx_text(fbx_property("PostRotation", "30,0,0"), fbx_curve("80"),
                        {"11,10", "12,11", "12,2, \"Lcl Rotation\"", "13,12, \"d|Z\""}));
  expect_positions(
      model, moved_corners(Matrix4::rotation({0, 0, 20}) * Matrix4::rotation({-30, 0, 0})), 0.5);
}

TEST_P(FbxFiles, AnAxisWithNoCurveKeepsItsValue) {
  const Model model = model_of(
      fbx_text(fbx_property("RotationPivot", "1,0,0") + fbx_property("Lcl Translation", "7,0,0"),
               fbx_curve("80", fbx_property("d|X", "7")),
               {"11,10", "12,11", "12,2, \"Lcl Translation\"", "13,12, \"d|Z\""}));
  expect_positions(model, moved_corners(Matrix4::translation({7, 0, 20})), 0.5);
}

TEST_P(FbxFiles, NodesOfOneNameMoveApart) {
  const Model model =
      model_of(fbx_text("", fbx_curve("80") + fbx_node(3, "part"),
                        {"3,0", "11,10", "12,11", "12,3, \"Lcl Translation\"", "13,12, \"d|Z\""}));
  EXPECT_EQ(model.nodes.at(model.animations.at(0).channels.at(0).node).mesh, -1);
  EXPECT_EQ(model.nodes.at(1).name, "part");
  expect_positions(model, moved_corners({}), 0.5);
}

TEST_P(FbxFiles, AJointNeedNotInheritItsParentsScale) {
  std::string text =
      fbx_text(fbx_property("InheritType", "2") + fbx_property("Lcl Translation", "0,0,3"),
               fbx_node(3, "parent", fbx_property("Lcl Scaling", "2,2,2")), {"3,0", "2,3"});
  text.erase(text.find("C: \"OO\",2,0"), 11);
  expect_positions(model_of(text), moved_corners(Matrix4::translation({0, 0, 6})));
}

TEST_P(FbxFiles, InstancesHaveTheirOwnMaterialsAndHiddenOnesAreSkipped) {
  const Model model = model_of(fbx_text(
      "",
      fbx_node(3, "b") + fbx_node(4, "c") + fbx_node(5, "d", fbx_property("Visibility", "0")) +
          "Material: 6, \"Material::red\", \"\" {\n}\nMaterial: 7, \"Material::blue\", \"\" {\n}\n",
      {"3,0", "4,0", "5,0", "1,3", "1,4", "1,5", "6,2", "7,3", "7,4"}));
  const auto material_of = [&](int node) {
    return model.materials.at(model.meshes.at(model.nodes.at(node).mesh).materials.at(0)).name;
  };
  EXPECT_EQ(material_of(0), "red");
  EXPECT_EQ(material_of(1), "blue");
  EXPECT_EQ(model.nodes[1].mesh, model.nodes[2].mesh);
  EXPECT_EQ(model.nodes.at(3).mesh, -1);
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("hidden node 'd'")));
}

TEST_P(FbxFiles, EachOfSeveralDeformersMovesItsOwnShape) {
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

TEST_P(FbxFiles, ABinaryFileIsRewrittenToo) {
  for (const std::uint32_t version : {7400, 7500}) {
    const auto id = [](std::int64_t number) { return 'L' + fbx_bytes(number); };
    const auto text = [](const std::string& letters) {
      return 'S' + fbx_bytes<std::uint32_t>(letters.size()) + letters;
    };
    const auto object = [&](const std::string& key, int number, const std::string& kind,
                            const std::vector<FbxBinary>& children = {{"Version"}}) {
      return FbxBinary{
          key, {id(number), text(std::string("a\0\1", 3) + key), text(kind)}, children};
    };
    FbxBinary connections{"Connections"};
    for (int child = 1; child <= 5; ++child)
      connections.children.push_back({"C", {text("OO"), id(child), id(child - 1)}});
    const FbxBinary objects{
        "Objects",
        {},
        {object("Model", 1, "Mesh"),
         object("Geometry", 2, "Mesh",
                {fbx_binary_array<double>("Vertices", {0, 0, 0, 1, 0, 0, 0, 1, 0}),
                 fbx_binary_array<std::int32_t>("PolygonVertexIndex", {0, 1, -3})}),
         object("Deformer", 3, "BlendShape"),
         object("Deformer", 4, "BlendShapeChannel", {{"DeformPercent", {'D' + fbx_bytes(50.0)}}}),
         object("Geometry", 5, "Shape",
                {fbx_binary_array<std::int32_t>("Indexes", {1}),
                 fbx_binary_array<double>("Vertices", {0, 0, 4})})}};
    const FbxBinary header{"FBXHeaderExtension", {}, {{"FBXVersion", {'I' + fbx_bytes(version)}}}};
    std::string file = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + fbx_bytes(version);
    for (const FbxBinary& record : {header, objects, connections})
      record.append_to(file, version < 7500 ? 4 : 8);
    const Model model = model_of(file + std::string(25, '\0'));
    EXPECT_EQ(model.nodes.at(0).name, "a");
    expect_positions(model, {{0, 0, 0}, {1, 0, 2}, {0, 1, 0}});
  }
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

TEST_P(FbxFiles, AMaterialHasItsColourOpacityAndEmbeddedPicture) {
  const Model model = model_of(fbx_text(
      "",
      "Material: 3, \"Material::glass\", \"\" {\nProperties70: {\n" +
          fbx_property("DiffuseColor", "1,0.214041,0") + fbx_property("TransparentColor", "1,1,1") +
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

TEST_P(FbxFiles, ANurbsSurfaceIsNamedAsSkipped) {
  EXPECT_EQ(model_of(fbx_text("", "Geometry: 3, \"Geometry::\", \"NurbsSurface\" {\n}\n", {"3,2"}))
                .meshes.size(),
            1);
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("a NURBS surface is skipped")));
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
