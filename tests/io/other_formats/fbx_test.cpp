#include <zlib.h>

#include "io/other_formats/fbx_text.h"
#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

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
  const char type =
      std::is_integral_v<T> ? (sizeof(T) == 8 ? 'l' : 'i') : (sizeof(T) == 8 ? 'd' : 'f');
  uLongf size = compressBound(numbers.size() * sizeof(T));
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(numbers.data()), numbers.size() * sizeof(T));
  return {key,
          {type + fbx_bytes<std::uint32_t>(numbers.size()) + fbx_bytes(1) +
           fbx_bytes<std::uint32_t>(size) + packed.substr(0, size)}};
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

TEST_P(FbxFiles, ABinaryFileHasItsShapesAndCurves) {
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
    const auto connect = [&](int child, int parent, const std::string& property = "") {
      connections.children.push_back(
          {"C", {text(property.empty() ? "OO" : "OP"), id(child), id(parent)}});
      if (!property.empty()) connections.children.back().values.push_back(text(property));
    };
    for (int child = 1; child <= 5; ++child) connect(child, child - 1);
    connect(7, 6);
    connect(8, 7);
    connect(8, 1, "Lcl Translation");
    connect(9, 8, "d|Y");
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
                 fbx_binary_array<double>("Vertices", {0, 0, 4})}),
         object("Audio", 10, "Clip", {{"Channels", {"Z\2"}}}), object("AnimationStack", 6, ""),
         object("AnimationLayer", 7, ""), object("AnimationCurveNode", 8, ""),
         object("AnimationCurve", 9, "",
                {fbx_binary_array<std::int64_t>("KeyTime", {0, 46186158000}),
                 fbx_binary_array<float>("KeyValueFloat", {0, 16}),
                 fbx_binary_array<std::int32_t>("KeyAttrFlags", {0x408}),
                 fbx_binary_array<float>("KeyAttrDataFloat", {0, 32, 0, 0}),
                 fbx_binary_array<std::int32_t>("KeyAttrRefCount", {2})})}};
    const FbxBinary header{"FBXHeaderExtension", {}, {{"FBXVersion", {'I' + fbx_bytes(version)}}}};
    std::string file = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + fbx_bytes(version);
    for (const FbxBinary& record : {header, objects, connections})
      record.append_to(file, version < 7500 ? 4 : 8);
    const Model model = model_of(file + std::string(25, '\0'));
    EXPECT_EQ(model.nodes.at(0).name, "a");
    expect_positions(model, {{0, 0, 0}, {1, 0, 2}, {0, 1, 0}});
    // The curve is 16 t².
    expect_positions(model, {{0, 1, 0}, {1, 1, 2}, {0, 2, 0}}, 0.25);
  }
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
  EXPECT_EQ(material.texture_name, "a");
}

TEST_P(FbxFiles, OnlyTheFinestLevelOfDetailIsPlaced) {
  const Model model = model_of(fbx_text("",
                                        "Model: 3, \"Model::levels\", \"LodGroup\" {\n}\n" +
                                            fbx_node(4, "fine", fbx_property("Visibility", "0")) +
                                            fbx_node(5, "coarse"),
                                        {"3,0", "4,3", "5,3", "1,4", "1,5"}));
  const PlacedMeshes placed = place_meshes(context(), model);
  ASSERT_EQ(placed.placements.size(), 2);
  EXPECT_EQ(model.nodes.at(placed.placements[1].node).name, "fine");
  EXPECT_THAT(model.omissions, testing::ElementsAre("coarser levels of detail"));
}

TEST_P(FbxFiles, ANumberMayHaveAnyCountOfDigits) {
  std::string text = fbx_text("");
  const std::string digits(60, '0');
  text.replace(text.find("0,0,0,0\n"), 7, "0,0,0." + digits + ",7." + digits);
  text.insert(text.find("a: 2") + 4, "." + digits);
  std::vector<Vec3f> corners = moved_corners({});
  corners[5].z = 7;
  expect_positions(model_of(text), corners);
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
      {std::string("Kaydara FBX Binary  \0\x1A\1\0\0\x1C\xE8", 27), "big-endian"},
      // A node that is its own ancestor overflows assimp's stack.
      {fbx_text("", "Model: 3, \"Model::a\", \"Null\" {\n}\n", {"3,2", "2,3"}), "model: "}};
  for (const auto& given : cases)
    EXPECT_THAT([&] { model_of(given.first); }, throws<ParseError>(given.second));
}

}  // namespace
}  // namespace trilume
