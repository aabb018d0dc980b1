#include "trilume/mesh/measure.h"

#include "io/gltf_reading/gltf_builder.h"

namespace trilume {
namespace {

using nlohmann::json;
using testing::ElementsAre;

/// A unit square's corners in strip order, each followed by a colour; then indices; then a picture.
const std::string square_data =
    bytes_of(Vec3f{0, 0, 0}, 0xFF0000FFU, Vec3f{1, 0, 0}, 0xFF000000U, Vec3f{0, 1, 0}, 0xFF800000U,
             Vec3f{1, 1, 0}, 0xFF000000U, 0x02030100U) +
    "\x89PNG";

json square() {
  return json::parse(R"({
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
    "buffers": [{"byteLength": 72}],
    "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16},
                    {"buffer": 0, "byteOffset": 64, "byteLength": 4},
                    {"buffer": 0, "byteOffset": 68, "byteLength": 4}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
                  {"bufferView": 0, "byteOffset": 12, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4},
                  {"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 4},
                  {"bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 4}]})");
}

std::string glb(const json& model) { return glb_of(model.dump(), square_data); }

json with(const char* pointer, const json& value, json model = square()) {
  model[json::json_pointer(pointer)] = value;
  return model;
}

json textured(const char* material) {
  json model = square();
  model["meshes"][0]["primitives"][0].update(
      {{"material", 0}, {"attributes", {{"POSITION", 0}, {"TEXCOORD_1", 3}}}});
  model["images"] = json::parse(R"([{"bufferView": 2, "mimeType": "image/png"}])");
  model["textures"] = json::parse(R"([{"source": 0}])");
  model["materials"].push_back(json::parse(material));
  return model;
}

class Gltf : public MeshFileTest {
 protected:
  Gltf() { file_name = "model.glb"; }
};

TEST_P(Gltf, StripsAndFansKeepTheirWinding) {
  EXPECT_THAT(download(read(glb(square())).triangles), ElementsAre(Vec3i{0, 1, 2}, Vec3i{1, 3, 2}));
  const json fan =
      with("/meshes/0/primitives/0/indices", 2, with("/meshes/0/primitives/0/mode", 6));
  EXPECT_THAT(download(read(glb(fan)).triangles), ElementsAre(Vec3i{1, 3, 0}, Vec3i{3, 2, 0}));
}

TEST_P(Gltf, TheDefaultSceneWithItsNodesTransforms) {
  json model = square();
  model["scene"] = 1;
  model["scenes"].push_back({{"nodes", {1}}});
  model["nodes"] = json::parse(R"([{"mesh": 0},
      {"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1], "children": [2, 3]},
      {"name": "turned", "mesh": 0, "scale": [2, 1, 1], "rotation": [0, 0, 0.70710678, 0.70710678], "translation": [10, 0, 0]},
      {"name": "mirrored", "mesh": 0, "scale": [-1, 1, 1]}])");
  const Mesh mesh = read(glb(model));
  EXPECT_THAT(mesh.objects, ElementsAre("turned", "mirrored"));
  EXPECT_LT(length(download(mesh.positions)[3] - Vec3f{9, 2, 5}), 1e-6);
  EXPECT_EQ(download(mesh.triangles)[2], (Vec3i{4, 6, 5}));
  EXPECT_EQ(mesh.up, (Vec3d{0, 1, 0}));
}

TEST_P(Gltf, ColoursBecomeSrgbAndAnEmbeddedTextureIsSaved) {
  json model = square();
  model["meshes"][0]["primitives"][0].update(
      {{"material", 0}, {"attributes", {{"POSITION", 0}, {"COLOR_0", 1}, {"TEXCOORD_0", 3}}}});
  model.update(json::parse(
      R"({"images": [{"bufferView": 2, "mimeType": "image/png"}], "textures": [{"source": 0}],
      "materials": [{"name": "m", "alphaMode": "BLEND",
                     "pbrMetallicRoughness": {"baseColorFactor": [0.214041, 0, 1, 0.5], "baseColorTexture": {"index": 0}}}]})"));
  Mesh mesh = read(glb(model));
  EXPECT_EQ(download(mesh.colors)[0], (Vec3f{1, 0, 0}));
  EXPECT_NEAR(download(mesh.colors)[2].z, 0.7366, 1e-4);
  EXPECT_EQ(download(mesh.uvs)[1], (Vec2f{1, 1}));
  EXPECT_NEAR(mesh.materials.at(0).color.x, 0.5, 1e-5);
  EXPECT_EQ(mesh.materials[0].opacity, 0.5);
  EXPECT_THAT(mesh.materials[0].embedded_texture, testing::Pointee(std::string("\x89PNG")));
  const std::string picture = "P5 1 1 255 a";
  mesh.materials[0].embedded_texture = std::make_shared<std::string>(picture);
  // With no factor and no vertex colours to multiply it, the picture is saved as it is.
  mesh.materials[0].color = {1, 1, 1};
  mesh.colors = {};
  save_mesh(context(), mesh, folder.path() / "out.obj");
  EXPECT_EQ(
      read_whole_file(load_mesh(context(), folder.path() / "out.obj").materials.at(0).texture),
      picture);
}

TEST_P(Gltf, ATextureTransformMovesTheUvsOfItsOwnMaterial) {
  json model =
      textured(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {
      "KHR_texture_transform": {"texCoord": 1, "offset": [0, 1], "rotation": 1.57079632679, "scale": [0.5, 0.25]}}}}})");
  model["extensionsUsed"] = model["extensionsRequired"] = json::array({"KHR_texture_transform"});
  model["materials"].push_back(json::parse(
      R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1}}})"));
  json& primitives = model["meshes"][0]["primitives"];
  primitives.push_back(with("/material", 1, primitives[0]));
  const auto uvs = download(read(glb(model)).uvs);
  // glTF's (1, 1) is scaled to (0.5, 0.25), turned to (0.25, -0.5) and moved to (0.25, 0.5).
  EXPECT_NEAR(uvs.at(3).x, 0.25, 1e-6);
  EXPECT_NEAR(uvs.at(3).y, 0.5, 1e-6);
  EXPECT_EQ(uvs.at(7), (Vec2f{1, 0}));
  EXPECT_THAT(warnings(), ElementsAre());
  expect_error(glb(with("/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/"
                        "KHR_texture_transform/scale",
                        2, model)),
               " materials[0].pbrMetallicRoughness.baseColorTexture.extensions.KHR_texture_"
               "transform.scale must be 2 numbers");
}

TEST_P(Gltf, ASpecularGlossinessMaterialGivesItsDiffuseColour) {
  const Mesh mesh = read(
      glb(textured(R"({"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness": {
      "diffuseFactor": [0.214041, 0, 1, 0.25], "diffuseTexture": {"index": 0, "texCoord": 1}}}})")));
  const Material& material = mesh.materials.at(0);
  EXPECT_LT(length(material.color - Vec3f{0.5f, 0, 1}), 1e-5);
  EXPECT_EQ(material.opacity, 0.25);
  EXPECT_THAT(material.embedded_texture, testing::Pointee(std::string("\x89PNG")));
  EXPECT_EQ(mesh.uvs.size(), 4);
}

TEST_P(Gltf, ExternalBuffersSparseValuesAndFarNodes) {
  file_name = "model.gltf";
  folder.write("my data.bin", square_data);
  json model =
      with("/buffers/0/uri", "my%20data.bin", with("/nodes/0/translation", {6378137.25, 0, 0}));
  model["accessors"][0]["sparse"] = json::parse(
      R"({"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 48}})");
  const Mesh mesh = read(model.dump());
  EXPECT_EQ(download(mesh.positions)[0], download(mesh.positions)[3]);
  EXPECT_NEAR(bounds(context(), mesh).max.x, 6378138.25, 1e-7);
  folder.write("a+b.bin", square_data);
  EXPECT_EQ(read(with("/buffers/0/uri", "a+b.bin").dump()).triangles.size(), 2);
}

TEST_P(Gltf, ErrorsNameTheCause) {
  expect_error(glb(with("/extensionsRequired/0", "VENDOR_mesh_squeeze")),
               " the file requires the extension 'VENDOR_mesh_squeeze'");
  expect_error(glb(with("/accessors/0/count", 5)), " accessors[0] declares 5 elements");
  expect_error(glb(with("/accessors/0/count", 1e15)), " ");
  expect_error(glb(with("/accessors/0/count", 3, with("/meshes/0/primitives/0/indices", 2))),
               " accessors[2] has the index 3");
  expect_error(glb(with("/accessors/0/bufferView", 9)),
               " accessors[0].bufferView is '9', which is not an index into the 3 bufferViews");
  expect_error(glb(with("/nodes/0/translation", {1, 2})),
               " nodes[0].translation must be 3 numbers");
  expect_error(glb(with("/nodes/0/children/0", 0)), " nodes[0] is its own ancestor");
  expect_error(glb(with("/meshes/0/primitives/0/mode", 4)),
               " meshes[0].primitives[0] has 4 corners");
  expect_error(glb(square()).substr(0, 300), " the header declares");
  expect_error("{\n\"asset\": oops", "2: the JSON is malformed");
  expect_error(with("/buffers/0/uri", "gone.bin").dump(),
               " buffers[0].uri names 'gone.bin', which cannot be found");
}

TRILUME_ON_EACH_DEVICE(Gltf);

}  // namespace
}  // namespace trilume
