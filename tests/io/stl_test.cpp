#include "trilume/mesh/measure.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string start = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\n";
const std::string facet = start + "vertex 0 3 0\nendloop\nendfacet\n";
const std::string meshlab = "COLOR=\x7F\x7F\x7F MATERIAL=\x7F\x7F\x7F \x7F\x7F\x7F \x7F\x7F\x7F";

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

  /// Reads a binary file whose facets end in these words.
  std::vector<Vec4f> colors_of(const std::string& header, const std::vector<std::uint16_t>& words) {
    std::string bytes = binary(header, static_cast<std::uint32_t>(words.size()), 0);
    for (const std::uint16_t word : words)
      bytes += bytes_of(Vec3f{}, Vec3f{}, Vec3f{2, 0, 0}, Vec3f{0, 3, 0}, word);
    return download(
        load_mesh(context(), folder.write(file_name, bytes), {.read_budget = 1 << 14}).face_colors);
  }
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

TEST_P(Stl, FacetsHaveTheColoursOfEachConvention) {
  constexpr Vec4f red{1, 0, 0, 1};
  constexpr Vec4f green{0, 1, 0, 1};
  constexpr Vec4f blue{0, 0, 1, 1};
  constexpr Vec4f white{1, 1, 1, 1};
  EXPECT_THAT(colors_of("VisCAM", {0, 0xFC00, 0x83E0, 0x801F, 0x8010}),
              ElementsAre(white, red, green, blue, Vec4f{0, 0, 132 / 255.0f, 1}));
  EXPECT_THAT(colors_of("", {0xFC00, 0xFC00}), ElementsAre(red, red));
  const std::string magics = "Magics COLOR=\xFF\x33\x66\xFF";
  constexpr Vec4f pink{1, 0.2f, 0.4f, 1};
  EXPECT_THAT(colors_of(magics, {0x001F, 0x8000, 0x7C00, 0}),
              ElementsAre(red, pink, blue, Vec4f{0, 0, 0, 1}));
  EXPECT_THAT(colors_of(magics, {0xFFFF, 0xFFFF}), ElementsAre(pink, pink));
  EXPECT_THAT(colors_of(meshlab, {0x801F, 0xFC00}), ElementsAre(red, blue));

  std::vector<std::uint16_t> last_only(5000);
  last_only.back() = 0x83E0;
  std::vector<Vec4f> wanted(last_only.size(), white);
  wanted.back() = green;
  EXPECT_EQ(colors_of("", last_only), wanted);
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(Stl, FillerAndAnExportersGreyAreNoColours) {
  for (const std::uint16_t word : std::array<std::uint16_t, 5>{0, 0x2020, 0xCCCC, 0xCDCD, 0xFFFF})
    EXPECT_THAT(colors_of("", {word, word}), testing::IsEmpty()) << word;
  EXPECT_THAT(colors_of("stale memory", {0x9A41, 0xC3F0, 0x3E12, 0xBF80}), testing::IsEmpty());
  EXPECT_THAT(colors_of("numbers of parts", {1, 1, 2, 3}), testing::IsEmpty());
  EXPECT_THAT(colors_of("STLB ATF COLOR=\xA0\xA0\xA0\xFF", {0x4E73, 0x4E73}), testing::IsEmpty());
  EXPECT_THAT(colors_of(meshlab, {0, 0}), testing::IsEmpty());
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
