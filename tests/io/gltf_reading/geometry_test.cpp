#include <numeric>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "io/gltf_reading/gltf_builder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class GltfGeometry : public GltfModelTest {
 protected:
  /// Compresses a view that is already there, and leaves a fallback buffer with no data.
  void compress(int index, const char* mode, int count, int stride,
                const std::vector<unsigned char>& bytes, const char* filter = "NONE") {
    const int source = view(packed(bytes));
    Json compression = gltf["bufferViews"][source];
    compression.update(
        {{"mode", mode}, {"count", count}, {"byteStride", stride}, {"filter", filter}});
    gltf["bufferViews"][index].update(
        {{"buffer", 1}, {"extensions", {{"EXT_meshopt_compression", compression}}}});
    set("/buffers/1",
        R"({"byteLength": 1000, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})");
    set("/extensionsRequired", R"(["EXT_meshopt_compression"])");
  }

  static std::vector<unsigned char> encode_vertices(const std::string& bytes, std::size_t stride) {
    std::vector<unsigned char> encoded(
        meshopt_encodeVertexBufferBound(bytes.size() / stride, stride));
    encoded.resize(meshopt_encodeVertexBuffer(encoded.data(), encoded.size(), bytes.data(),
                                              bytes.size() / stride, stride));
    return encoded;
  }

  /// Makes the first primitive a compressed square whose red is 255 where x is 1.
  void use_draco_square(int method, bool as_points) {
    const std::array<Vec3f, 4> corners{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}};
    const std::array<std::array<std::uint8_t, 3>, 4> colors{{{0}, {255}, {255}, {0}}};
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int color = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
    const int position =
        builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (const unsigned i : {0U, 1U}) {
      builder.SetAttributeValuesForFace(position, draco::FaceIndex(i), &corners[0], &corners[i + 1],
                                        &corners[i + 2]);
      builder.SetAttributeValuesForFace(color, draco::FaceIndex(i), &colors[0], &colors[i + 1],
                                        &colors[i + 2]);
    }
    const std::unique_ptr<draco::Mesh> mesh = builder.Finalize();
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    draco::EncoderBuffer buffer;
    ASSERT_TRUE((as_points ? encoder.EncodePointCloudToBuffer(*mesh, &buffer)
                           : encoder.EncodeMeshToBuffer(*mesh, &buffer))
                    .ok());
    // The accessors' counts are wrong, as exporters often leave them.
    set_primitive("", {{"mode", as_points ? 0 : 4},
                       {"attributes",
                        {{"POSITION", accessor(f32, "VEC3", 6, "")},
                         {"COLOR_0", accessor(u8, "VEC3", 6, "", true)}}}});
    set_primitive("/extensions/KHR_draco_mesh_compression",
                  {{"bufferView", view({buffer.data(), buffer.size()})},
                   {"attributes", {{"POSITION", position}, {"COLOR_0", color}}}});
    set("/extensionsRequired", R"(["KHR_draco_mesh_compression"])");
  }
};

TEST_P(GltfGeometry, QuantisedAndSparseAttributes) {
  set_primitive(
      "/attributes/POSITION",
      accessor(i16, "VEC3", 3, packed<std::int16_t>({0, 0, 0, 9, 32767, 0, 0, 9, 0, -32768, 0, 9}),
               true));
  set("/bufferViews/1/byteStride", 8);
  set_primitive(
      "/attributes/NORMAL",
      accessor(i8, "VEC3", 3, packed<std::int8_t>({0, 0, 127, 0, 0, 127, 0, -100, 0}), true));
  set_primitive("/attributes/TEXCOORD_0",
                accessor(u16, "VEC2", 3, packed<std::uint16_t>({0, 0, 3, 0, 0, 5})));
  set_primitive("/attributes/TEXCOORD_2", accessor(f32, "VEC2", 3, ""));
  set("/accessors/4/sparse", {{"count", 1},
                              {"indices", {{"bufferView", view("\2")}, {"componentType", u8}}},
                              {"values", {{"bufferView", view(bytes_of(0.5f, 0.25f))}}}});
  set_primitive("/attributes/TANGENT", floats("VEC4", 3, {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, -1}));
  set_primitive("/attributes/COLOR_0",
                accessor(u8, "VEC4", 3, bytes_of(~0U, ~0U, 0x330000FFU), true));
  const std::shared_ptr<const Mesh> mesh = load().meshes.at(0).mesh;
  expect_positions(*mesh, {{0, 0, 0}, {1, 0, 0}, {0, -1, 0}});
  EXPECT_EQ(download(mesh->normals).at(2), (Vec3f{0, -1, 0}));
  EXPECT_THAT(download(mesh->uvs), ElementsAre(Vec2f{0, 1}, Vec2f{3, 1}, Vec2f{0, -4}));
  EXPECT_THAT(download(mesh->extra_uvs.at(1)),
              ElementsAre(Vec2f{0, 1}, Vec2f{0, 1}, Vec2f{0.5, 0.75}));
  EXPECT_EQ(download(mesh->tangents).at(2), (Vec4f{1, 0, 0, -1}));
  EXPECT_THAT(download(mesh->alphas), ElementsAre(1, 1, 0.2f));
  EXPECT_EQ(mesh->materials.at(0).name, "default");
  expect_refusal("/accessors/4/sparse/indices/bufferView", view("\3"),
                 "accessors[4] has the sparse index 3");
  expect_refusal("/accessors/2/count", 2,
                 "accessors[2] has 2 elements, but meshes[0].primitives[0] has 3 positions");
  expect_refusal("/bufferViews/1/byteStride", 4,
                 "bufferViews[1].byteStride is 4, and must be from 6");
}

TEST_P(GltfGeometry, ALongStridedAccessorIsReadWhole) {
  constexpr int count = 10'000;
  std::vector<float> values(4 * count);
  std::iota(values.begin(), values.end(), 0.0f);
  set_primitive("", {{"mode", 0}, {"attributes", {{"POSITION", floats("VEC3", count, values)}}}});
  set("/bufferViews/1/byteStride", 16);
  std::vector<Vec3f> expected;
  expected.reserve(count);
  for (int i = 0; i < count; ++i)
    expected.push_back(cast<float>(Vec3i{4 * i, 4 * i + 1, 4 * i + 2}));
  EXPECT_EQ(download(load().meshes.at(0).mesh->positions), expected);
}

TEST_P(GltfGeometry, AnApplicationsAttributesKeepTheirTypes) {
  set_primitive("/attributes/_ID", accessor(u32, "SCALAR", 3, bytes_of(1U, 2U, 4'000'000'001U)));
  // Each column of these matrices is padded to four bytes.
  set_primitive("/attributes/_M", accessor(u8, "MAT2", 3, "ab..cd..ef..gh..ij..kl.."));
  set_primitive("/attributes/COLOR_1", 0);
  const Model model = load();
  const std::vector<Attribute>& attributes = model.meshes.at(0).mesh->attributes;
  ASSERT_EQ(attributes.size(), 5U);
  EXPECT_EQ(attributes[0].name, "id");
  EXPECT_THAT(values_in<std::uint32_t>(download(attributes[0].values)),
              ElementsAre(1, 2, 4'000'000'001));
  EXPECT_EQ(attributes[3].name, "m_2");
  EXPECT_THAT(values_in<char>(download(attributes[3].values)), ElementsAre('c', 'g', 'k'));
  EXPECT_THAT(model.omissions, ElementsAre("the attribute 'COLOR_1'"));
}

TEST_P(GltfGeometry, LinesAndPointsHaveMaterials) {
  set("/materials", R"([{}, {"name": "wire"}])");
  set("/meshes/0/primitives", R"([{"attributes": {"POSITION": 0}, "mode": 1}, {"attributes": {}},
      {"attributes": {"POSITION": 0}, "mode": 2, "material": 1}, {"attributes": {"POSITION": 0}, "mode": 3},
      {"attributes": {"POSITION": 0}, "mode": 0, "material": 0}])");
  const Mesh mesh = read(file());
  EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{0, 1}, Vec2i{0, 1}, Vec2i{1, 2},
                                                   Vec2i{2, 0}, Vec2i{0, 1}, Vec2i{1, 2}));
  EXPECT_THAT(mesh.segment_materials,
              ElementsAre(ElementRun{0, -1}, ElementRun{1, 1}, ElementRun{4, -1}));
  EXPECT_THAT(download(mesh.points), ElementsAre(0, 1, 2));
  EXPECT_THAT(mesh.point_materials, ElementsAre(ElementRun{0, 0}));
}

TEST_P(GltfGeometry, AMeshWhoseCornersMakeNothingIsNoPointCloud) {
  set("/meshes/1/primitives", R"([{"attributes": {"POSITION": 0}, "mode": 5}])");
  set("/meshes/1/primitives/0/indices", accessor(u8, "SCALAR", 2, "\1\2"));
  set("/nodes", R"([{"mesh": 0, "children": [1]}, {"mesh": 1}])");
  const Mesh mesh = read(file());
  EXPECT_EQ(mesh.positions.size(), 3);
  EXPECT_TRUE(mesh.points.empty());
}

TEST_P(GltfGeometry, DracoMeshesAndPoints) {
  for (const auto& [method, as_points] : {std::pair{0, true}, {0, false}, {1, false}}) {
    use_draco_square(method, as_points);
    const Mesh mesh = read(file());
    const std::vector<Vec3f> p = download(mesh.positions);
    const std::vector<Vec3f> colors = download(mesh.colors);
    EXPECT_THAT(p, testing::UnorderedElementsAre(Vec3f{0, 0, 0}, Vec3f{1, 0, 0}, Vec3f{1, 1, 0},
                                                 Vec3f{0, 1, 0}));
    for (std::size_t i = 0; i < p.size(); ++i) EXPECT_EQ(colors.at(i), (Vec3f{p[i].x, 0, 0}));
    EXPECT_EQ(mesh.points.size(), as_points ? 4 : 0);
    EXPECT_EQ(mesh.triangles.size(), as_points ? 0 : 2);
    for (const Vec3i t : download(mesh.triangles))
      EXPECT_EQ(cross(p[t.y] - p[t.x], p[t.z] - p[t.x]), (Vec3f{0, 0, 1}));
  }
  const std::string pointer = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
  const std::string path = "meshes[0].primitives[0].extensions.KHR_draco_mesh_compression";
  expect_refusal(pointer + "/attributes/POSITION", 7,
                 path + ".attributes.POSITION is 7, and the Draco data has no such");
  expect_refusal(pointer + "/bufferView", 0,
                 path + " names a buffer view that does not hold Draco data");
  const std::string a_billion_points =
      std::string("DRACO\2\3\0\0\0\0", 11) + bytes_of(1'000'000'000);
  expect_refusal(pointer + "/bufferView", view(a_billion_points),
                 path + " takes the model past the limit");
  expect_refusal("/bufferViews/3/byteLength", 30, path + " holds damaged Draco data");
}

TEST_P(GltfGeometry, MeshoptViewsWithFilters) {
  // The exponential filter has a power of two in the top byte, and a whole number below it.
  const std::vector<std::uint32_t> positions{0, 0, 0, 0xFF000003, 0, 0, 0, 0x02000001, 0};
  compress(0, "ATTRIBUTES", 3, 12, encode_vertices(packed(positions), 12), "EXPONENTIAL");
  const std::string normals = packed<std::int8_t>({0, 0, 127, 0, 127, 0, 127, 0, 0, -127, 127, 0});
  set_primitive("/attributes/NORMAL", accessor(i8, "VEC3", 3, normals, true));
  set("/bufferViews/2/byteStride", 4);
  compress(2, "ATTRIBUTES", 3, 4, encode_vertices(normals, 4), "OCTAHEDRAL");
  const std::vector<std::uint32_t> corners{0, 2, 1};
  set_primitive("/indices", accessor(u16, "SCALAR", 3, "unused"));
  for (const bool as_triangles : {true, false}) {
    std::vector<unsigned char> encoded(100);
    encoded.resize(as_triangles
                       ? meshopt_encodeIndexBuffer(encoded.data(), 100, corners.data(), 3)
                       : meshopt_encodeIndexSequence(encoded.data(), 100, corners.data(), 3));
    compress(4, as_triangles ? "TRIANGLES" : "INDICES", 3, 2, encoded);
    const Mesh mesh = read(file());
    expect_positions(mesh, {{0, 0, 0}, {1.5, 0, 0}, {0, 4, 0}});
    EXPECT_THAT(download(mesh.normals),
                ElementsAre(Vec3f{0, 0, 1}, Vec3f{1, 0, 0}, Vec3f{0, -1, 0}));
    EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 2, 1}));
  }
  const std::string pointer = "/bufferViews/0/extensions/EXT_meshopt_compression";
  const std::string path = "bufferViews[0].extensions.EXT_meshopt_compression";
  expect_refusal(pointer + "/count", 1e12, path + " declares 1,000,000,000,000 elements");
  expect_refusal(pointer + "/byteStride", 6, path + ".mode is 'ATTRIBUTES', which is no mode for");
  expect_refusal(pointer + "/filter", R"("QUATERNION")",
                 path + ".filter is 'QUATERNION', which is no filter");
  expect_refusal(pointer + "/byteLength", 9, path + " holds damaged data");
  if (MESHOPTIMIZER_VERSION < 250)
    expect_refusal(pointer + "/filter", R"("COLOR")", path + " uses the COLOR filter, which needs");
}

TEST_P(GltfGeometry, SharedDataMayExpandOnlySoFar) {
  set_primitive("", {{"mode", 0},
                     {"attributes",
                      {{"POSITION", accessor(u8, "VEC3", 100'000, std::string(300'000, 'a'))}}}});
  set_primitive("/targets", std::vector<Json>(1000, {{"POSITION", 1}}));
  expect_error(file(), " meshes[0] takes the model past the limit of 250 MB and 1000 times");
  expect_refusal("/accessors/1", R"({"componentType": 5126, "type": "VEC3", "count": 1e9})",
                 "accessors[1] has no data, and declares more elements than the file has bytes");
}

TEST_P(GltfGeometry, ManyBuffersOfEveryKind) {
  for (int i = 1; i <= 20; ++i) {
    const std::string name = std::to_string(i) + ".bin";
    folder.write(name, bytes_of(cast<float>(Vec3i{i, 0, 0})));
    // These digits are 1, 0 and 0 in float32.
    gltf["buffers"].push_back(
        {{"uri", i == 1 ? "data:application/gltf-buffer;base64,AACAPwAAAAAAAAAA" : name},
         {"byteLength", 12}});
    gltf["bufferViews"].push_back({{"buffer", i}, {"byteLength", 12}});
    set("/accessors/" + std::to_string(accessor(f32, "VEC3", 1, "")) + "/bufferView", i);
    gltf["meshes"][0]["primitives"][i - 1] = {{"mode", 0}, {"attributes", {{"POSITION", i}}}};
  }
  const std::vector<Vec3f> positions = download(read(file()).positions);
  for (int i = 1; i <= 20; ++i) EXPECT_EQ(positions.at(i - 1).x, i);
  EXPECT_THAT(warnings(), IsEmpty());
  expect_refusal("/buffers/1/uri", R"("data:;base64,A?")", "buffers[1].uri is not valid base64");
  expect_refusal("/buffers/2/byteLength", 99,
                 "buffers[2].byteLength is 99, but the buffer holds 12 bytes");
  expect_refusal("/bufferViews/2/byteOffset", 4,
                 "bufferViews[2] ends at byte 16, past the end of its buffer");
}

TEST_P(GltfGeometry, NamesThatAreNotUtf8AreMended) {
  set("/nodes/0/name", R"("caf#")");
  std::string bytes = file();
  bytes[bytes.find('#')] = '\xE9';
  EXPECT_THAT(read(bytes).objects, ElementsAre("caf\uFFFD"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("not UTF-8")));
}

TRILUME_ON_EACH_DEVICE(GltfGeometry);

}  // namespace
}  // namespace trilume
