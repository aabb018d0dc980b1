#include "trilume/mesh/measure.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string start = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\n";
const std::string facet = start + "vertex 0 3 0\nendloop\nendfacet\n";

std::string binary(std::string header, std::uint32_t declared, int facets, float x = 2) {
  header.resize(80, ' ');
  header += bytes_of(declared);
  for (int i = 0; i < facets; ++i)
    header += bytes_of(Vec3f{NAN, 0, 0}, Vec3f{}, Vec3f{x, 0, 0}, Vec3f{0, 3, 0}, std::uint16_t{7});
  return header;
}

class Stl : public MeshFileTest {
 protected:
  Stl() { file_name = "model.stl"; }
};

TEST_P(Stl, TheSizeSaysThatAFileIsBinary) {
  for (const char* header : {"", "solid part\nfacet normal 0 0 1\n", "\xFF\xFE", "ply\nformat"}) {
    const Mesh mesh = read(binary(header, 3, 3));
    EXPECT_EQ(mesh.positions.size(), 9);
    EXPECT_EQ(download(mesh.triangles)[2], (Vec3i{6, 7, 8}));
    EXPECT_EQ(area(context(), mesh), 9);
  }
}

TEST_P(Stl, AFarBinaryModelKeepsItsCoordinates) {
  const std::array corners{Vec3f{4e6, 0, 0}, Vec3f{4e6 + 0.25f, 0, 0}, Vec3f{4e6, 1, 0}};
  const Mesh mesh = read(binary("", 1, 0) +
                         bytes_of(Vec3f{}, corners[0], corners[1], corners[2], std::uint16_t{0}));
  EXPECT_NE(mesh.origin, Vec3d{});
  const std::vector<Vec3f> positions = download(mesh.positions);
  for (int k = 0; k < 3; ++k)
    EXPECT_LT(length(mesh.origin + cast<double>(positions[k]) - cast<double>(corners[k])), 1e-7);
}

TEST_P(Stl, ALoadForSavingNamesTheColoursThatItSkips) {
  std::string viscam = binary("", 1, 1);
  viscam.back() = '\x80';
  for (const std::string& bytes : {binary("STLB COLOR=abcd", 1, 1), viscam, binary("", 1, 1)}) {
    read(bytes);
    EXPECT_TRUE(warnings().empty());
    load_mesh(context(), folder.write(file_name, bytes), {.precision = MeshPrecision::exact});
    EXPECT_EQ(warnings().size(), bytes == binary("", 1, 1) ? 0U : 1U);
    EXPECT_THAT(warnings(), testing::Each(HasSubstr("the colours of the facets")));
  }
}

TEST_P(Stl, AMissingCountAndPaddingAreWarnings) {
  for (const std::string& bytes : {binary("", 0, 2), binary("", 2, 2) + std::string(300, '\0')}) {
    EXPECT_EQ(read(bytes).triangles.size(), 2);
    EXPECT_EQ(warnings().size(), 1U);
  }
}

TEST_P(Stl, TextInAnyLayout) {
  for (const std::string& text : std::vector<std::string>{
           "solid\n" + facet + "endsolid",
           "\xEF\xBB\xBF  SOLID a facet\r\tFacet Normal -1.#IND nan 0\rOuter  Loop\r\rVERTEX 0 0 "
           "0\rvertex +2E0 0 0\rvertex 0 3. 0\rEnd Loop\rEnd Facet\rend solid a\r",
           "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 0 3 0 endloop "
           "endfacet endsolid a"}) {
    EXPECT_THAT(download(read(text).positions),
                ElementsAre(Vec3f{}, Vec3f{2, 0, 0}, Vec3f{0, 3, 0}))
        << text;
    EXPECT_THAT(warnings(), testing::IsEmpty());
  }
}

TEST_P(Stl, SolidsBecomeObjects) {
  const Mesh mesh = read("solid left arm\n" + facet + facet + "endsolid\nsolid b\n" + facet);
  EXPECT_THAT(mesh.objects, ElementsAre("left arm", "b"));
  EXPECT_THAT(mesh.parts, ElementsAre(Part{0, 0}, Part{2, 1}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("no endsolid")));
}

TEST_P(Stl, ErrorsNameThePlace) {
  expect_error("solid\n" + start + "endloop\nendfacet\n" + facet, "6: a facet needs exactly 3");
  expect_error("solid\n" + start + "vertex 1 1 1\nvertex 1 2 1\n", "7: a facet needs exactly 3");
  expect_error("solid\n" + start + "vertex 1 1\n", "6: a vertex needs 3 numbers");
  expect_error("solid\n" + start + "vertex 1 1 1 1\n", "6: '1' is not a word of STL");
  expect_error("solid\n" + start + "vertex 1 x 1\n", "6: 'x' is not a number");
  expect_error("solid\n" + start + "vertex 1 nan 1\n", "6: the coordinate 'nan'");
  expect_error("solid\n" + facet + "vertex 0 0 0\n", "9: 'vertex' is out of place");
  expect_error("solid\n" + start, "5: the file ends within a facet");
  expect_error("solid\nendsolid\n", " the file has no facets");
  expect_error(binary("solid", 4000000000, 2),
               " byte 80: the header declares 4000000000 facets, but the file holds 2");
  expect_error(binary("", 1, 2), " byte 80: the header declares 1");
  expect_error(binary("", 2, 2, INFINITY), " byte 108: a vertex is not finite");
}

TRILUME_ON_EACH_DEVICE(Stl);

}  // namespace
}  // namespace trilume
