#include <fmt/format.h>

#include "trilume/mesh/measure.h"

#include "io/ply/ply_forms.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PlyForms : public PlyFormsTest {};

const std::string square_vertices = "element vertex 4;" + float_xyz;
const std::string square_rows = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const std::string corner_list = "list uchar int vertex_indices;";

TEST_P(PlyForms, ATextureOfVerticesOrOfFaces) {
  const std::filesystem::path picture = write_picture("my paint.png", {255, 0, 0, 255});
  const std::string comment = "comment TextureFile  my paint.png ;";
  const auto of_vertices = encodings(
      comment + square_vertices + "float texture_u;float texture_v;element face 2;" + corner_list,
      "0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n3 0 1 2\n3 0 2 3\n");
  const auto of_faces = encodings(
      comment + square_vertices + "element face 2;" + corner_list + "list uchar float texcoord",
      square_rows + "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 0 0 1 1 0 1\n");
  for (const auto& files : {of_vertices, of_faces}) {
    for (const std::string& file : files) {
      const Mesh mesh = read(file);
      EXPECT_THAT(at_corners(mesh.uvs, mesh.uv_triangles),
                  ElementsAre(Vec2f{0, 0}, Vec2f{1, 0}, Vec2f{1, 1}, Vec2f{0, 0}, Vec2f{1, 1},
                              Vec2f{0, 1}));
      EXPECT_EQ(mesh.uvs.size(), 4);
      EXPECT_EQ(mesh.materials.at(mesh.parts.at(0).material).texture, picture);
      EXPECT_THAT(warnings(), IsEmpty());
    }
  }
}

TEST_P(PlyForms, PolygonsGiveTheirDataToEachOfTheirTriangles) {
  write_picture("a.png", {255, 0, 0, 255});
  write_picture("b.png", {0, 255, 0, 255});
  // The quad is concave, so its fan must turn. Each uv is a quarter of its position.
  const auto files =
      encodings("comment TextureFile a.png;comment texturefile b.png;element vertex 4;" +
                    float_xyz + "element face 4;list uchar double texcoord;short id;" +
                    corner_list + "int texnumber;uchar red;uchar green;uchar blue;uchar alpha",
                "0 0 0\n2 1 0\n4 0 0\n2 4 0\n"
                "8 0 0 .5 .25 1 0 .5 1 7 4 0 1 2 3 1 255 0 0 255\n0 8 2 0 1 0 0 0 0 0\n"
                "0 9 3 0 1 3 -1 0 255 0 51\n4 1 1 1 1 -5 3 1 2 3 0 0 0 255 255\n");
  for (const std::string& file : files) {
    const Mesh mesh = read(file);
    const std::vector<Vec3f> corners = at_corners(mesh.positions, mesh.triangles);
    const std::vector<Vec2f> uvs = at_corners(mesh.uvs, mesh.uv_triangles);
    ASSERT_EQ(uvs.size(), 12U);
    for (int i = 0; i < 6; ++i) EXPECT_EQ(uvs[i], (Vec2f{corners[i].x / 4, corners[i].y / 4}));
    EXPECT_EQ(area(context(), mesh), 12);
    EXPECT_EQ(download(mesh.uv_triangles)[3], (Vec3i{-1, -1, -1}));
    EXPECT_THAT(download(mesh.face_colors), ElementsAre(Vec4f{1, 0, 0, 1}, Vec4f{1, 0, 0, 1},
                                                        Vec4f{0, 1, 0, 0.2f}, Vec4f{0, 0, 1, 1}));
    ASSERT_EQ(mesh.face_attributes.size(), 1U);
    EXPECT_THAT(values_of<std::int16_t>(mesh.face_attributes[0]), ElementsAre(7, 7, 9, -5));
    EXPECT_THAT(mesh.parts, ElementsAre(Part{.material = 1}, Part{.first_triangle = 2},
                                        Part{.first_triangle = 3, .material = 0}));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("fewer than 3"), HasSubstr("of 1 of the faces")));
  }
}

TEST_P(PlyForms, ATextureCannotLeadOutOfTheModelsFolders) {
  const ScratchFolder other;
  const std::string secret = other.write("secret.png", "private");
  const Mesh mesh = read(encodings(
      "comment TextureFile " + secret + ";element vertex 1;" + float_xyz + "float s;float t",
      "0 0 0 0 0\n")[0]);
  EXPECT_NE(mesh.materials.at(0).texture, secret);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("model.ply:3: ")));
}

TEST_P(PlyForms, AlphaStaysAnAttributeAndHidesNoScan) {
  const std::vector<std::tuple<std::string, double, double, std::vector<float>>> cases{
      {"uchar", 0, 0, {}},         {"uchar", 255, 255, {}},     {"uchar", 1, 1, {}},
      {"float", 1, 1, {}},         {"float", -3, 0.5, {}},      {"uchar", 51, 255, {0.2f, 1}},
      {"float", 0, 0.5, {0, 0.5}}, {"ushort", 0, 65535, {0, 1}}};
  for (const auto& [type, first, second, alphas] : cases) {
    const Mesh mesh =
        read(encodings(fmt::format("element vertex 2;{}uchar red;uchar green;uchar blue;{} alpha",
                                   float_xyz, type),
                       fmt::format("0 0 0 1 2 3 {}\n1 0 0 1 2 3 {}\n", first, second))[1]);
    EXPECT_EQ(download(mesh.alphas), alphas) << type << first;
    EXPECT_EQ(mesh.attributes.at(0).name, "alpha");
  }
}

TEST_P(PlyForms, OtherNamesForNormalsAndColours) {
  for (const char* names :
       {"float NormalX;float NormalY;float NormalZ;uchar diffuse_red;uchar diffuse_green;uchar "
        "diffuse_blue",
        "float normal_x;float normal_y;float normal_z;uchar r;uchar g;uchar b"}) {
    const Mesh mesh =
        read(encodings("element vertex 1;" + float_xyz + names, "0 0 0 0 0 1 255 51 0\n")[0]);
    EXPECT_THAT(download(mesh.normals), ElementsAre(Vec3f{0, 0, 1}));
    EXPECT_THAT(download(mesh.colors), ElementsAre(Vec3f{1, 0.2f, 0}));
  }
  for (const std::string& file :
       encodings("element vertex 2;" + float_xyz + "uint rgba",
                 fmt::format("0 0 0 {}\n1 0 0 {}\n", 0xFFFF3300U, 0x330000FFU))) {
    const Mesh mesh = read(file);
    EXPECT_THAT(download(mesh.colors), ElementsAre(Vec3f{1, 0.2f, 0}, Vec3f{0, 0, 1}));
    EXPECT_THAT(download(mesh.alphas), ElementsAre(1, 0.2f));
  }
}

TEST_P(PlyForms, StripsKeepTheirWinding) {
  const std::string header = square_vertices + "element tristrips 2;list int int vertex_indices";
  for (const std::string& file :
       encodings(header, square_rows + "9 0 1 3 2 -1 3 3 1 2\n4 -1 0 1 2\n")) {
    EXPECT_THAT(download(read(file).triangles),
                ElementsAre(Vec3i{0, 1, 3}, Vec3i{3, 1, 2}, Vec3i{1, 3, 2}, Vec3i{0, 1, 2}));
  }
  expect_error(encodings(header, square_rows + "0\n3 0 1 -2\n")[0], "15: the index '-2'");
}

TEST_P(PlyForms, EdgesBecomeSegments) {
  const std::string header =
      square_vertices + "element edge 2;int vertex1;ushort vertex2;uchar red";
  for (const std::string& file : encodings(header, square_rows + "0 1 9\n3 2 9\n")) {
    const Mesh mesh = read(file);
    EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{0, 1}, Vec2i{3, 2}));
    EXPECT_TRUE(is_point_cloud(mesh));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("skipped: 'red' of each edge")));
  }
  expect_error(encodings(header, square_rows + "0 1 9\n3 4 9\n")[0], "17: the index '4'");
}

TEST_P(PlyForms, UnmeasuredPointsGoWithAllThatUsesThem) {
  for (const std::string& file :
       encodings("element vertex 6;double x;double y;double z;float nx;float ny;float nz;uchar id;"
                 "element face 3;" +
                     corner_list + "int id;element edge 2;int vertex1;int vertex2",
                 "nan nan nan nan nan nan 0\n5412340.01 0 0 1 0 0 1\n5412340.02 0 0 0 1 0 2\n"
                 "inf -inf inf 0 0 0 3\n5412340.02 .01 0 0 0 1 4\n5412340.01 .01 0 0 0 -1 5\n"
                 "4 1 2 4 0 10\n3 3 1 2 11\n4 1 2 4 5 12\n0 1\n5 4\n")) {
    const Mesh mesh = read(file);
    EXPECT_THAT(values_of<std::uint8_t>(mesh.attributes.at(0)), ElementsAre(1, 2, 4, 5));
    EXPECT_EQ(download(mesh.exact.positions).at(2), (Vec3d{5412340.02, 0.01, 0}));
    EXPECT_EQ(download(mesh.normals).at(3), (Vec3f{0, 0, -1}));
    EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 1, 2}, Vec3i{0, 2, 3}));
    EXPECT_THAT(values_of<std::int32_t>(mesh.face_attributes.at(0)), ElementsAre(12, 12));
    EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{3, 2}));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("2 of the 6 points"), HasSubstr("origin")));
  }
  expect_error(encodings("element vertex 1;" + float_xyz, "nan 0 0\n")[0], " none of the file's");
}

TEST_P(PlyForms, HeadersThatExportersGetWrong) {
  const std::string faces = square_vertices + "element face 1;" + corner_list +
                            "uchar red;uchar green;uchar blue;uchar alpha";
  const std::string rows = square_rows + "3 0 1 2 9 1 1 1 1 1 1 1 1 1\n";
  EXPECT_EQ(read(encodings("comment VCGLIB generated;" + faces, rows)[0]).triangles.size(), 1);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'color' of each face")));
  expect_error(encodings(faces, rows)[0], "18: the row has more values");
  std::string bare = encodings(square_vertices, square_rows)[0];
  bare.insert(bare.find("end_header"), "property list uchar uint vertex_indices\n");
  EXPECT_EQ(read(bare).positions.size(), 4);
}

TEST_P(PlyForms, ALoadForSavingNamesAllThatItSkips) {
  const std::filesystem::path path = folder.write(
      file_name,
      encodings("element vertex 1;" + float_xyz + "list uchar int near;element camera 1;float f",
                "0 0 0 1 5\n2\n")[1]);
  load_mesh(context(), path);
  EXPECT_THAT(warnings(), IsEmpty());
  load_mesh(context(), path, {.precision = MeshPrecision::exact});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'near' of each vertex, the element 'camera'")));
}

TRILUME_ON_EACH_DEVICE(PlyForms);

}  // namespace
}  // namespace trilume
