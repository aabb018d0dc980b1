#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

class OffFiles : public OtherFormatTest {
 protected:
  OffFiles() { file_name = "model.off"; }
};
TRILUME_ON_EACH_DEVICE(OffFiles);

TEST_P(OffFiles, EveryHeaderKeepsThePositionsInOrder) {
  for (const std::string header : {"OFF\n5 1 0\n", "OFF5 1 0\n", "OFF 5 1 0 # a\r\n", "5 1 0\n",
                                   "# a\n\nOFF\n# b\n5 1\n", "nOFF\n3\n5 1 0\n"}) {
    const Mesh mesh = load_text(header + "9 9 9\n0 0 0\n\n0.1 0 0\n0 1 0\n0 1 0\n3 1 2 4\n");
    EXPECT_THAT(download(mesh.positions), ElementsAre(Vec3f{9, 9, 9}, Vec3f{}, Vec3f{0.1f, 0, 0},
                                                      Vec3f{0, 1, 0}, Vec3f{0, 1, 0}));
    EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{1, 2, 4}));
    EXPECT_THAT(warnings(), ElementsAre());
  }
}

TEST_P(OffFiles, ColoursNormalsAndTextureCoordinatesAreRead) {
  const Mesh mesh = load_text(
      "STCNOFF\n3 1 0\n0 0 0 0 0 1 255 0 0 255 0 0\n1 0 0 0 1 0 0 51 0 51 1 0\n"
      "0 1 0 1 0 0 0 0 255 0 1\n3 0 1 2\n");
  EXPECT_THAT(download(mesh.colors),
              ElementsAre(Vec3f{1, 0, 0}, Vec3f{0, 0.2f, 0}, Vec3f{0, 0, 1}));
  EXPECT_THAT(download(mesh.alphas), ElementsAre(1, 0.2f, 1));
  EXPECT_EQ(download(mesh.normals)[1], (Vec3f{0, 1, 0}));
  EXPECT_THAT(download(mesh.uvs), ElementsAre(Vec2f{0, 0}, Vec2f{1, 0}, Vec2f{0, 1}));
}

TEST_P(OffFiles, ALargeConcaveFaceKeepsItsShapeAndColour) {
  // A comb of three teeth.
  const Mesh mesh = load_text(
      "OFF\n12 3 0\n0 0 0\n5 0 0\n5 2 0\n4 2 0\n4 1 0\n3 1 0\n3 2 0\n2 2 0\n2 1 0\n1 1 0\n1 2 0\n"
      "0 2 0\n12 0 1 2 3 4 5 6 7 8 9 10 11 0 0.5 1 0.25\n2 0 1\n1 4\n");
  EXPECT_EQ(area_of(mesh), 8);
  EXPECT_EQ(download(mesh.face_colors), std::vector(10, Vec4f{0, 0.5f, 1, 0.25f}));
  EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{0, 1}));
  EXPECT_THAT(download(mesh.points), ElementsAre(4));
}

TEST_P(OffFiles, FaultsHaveALineAndACause) {
  const std::string three = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n";
  expect_error(three + "3 0 1 3\n", "6: an index is 3");
  expect_error(three + "4 0 1 2\n", "6: the count of corners is 4");
  expect_error(three, "5: the file ends after 0 of 1 faces");
  expect_error("OFF\n1000000000 1 0\n0 0 0\n", "3: the file ends after 1 of 1000000000 vertices");
  expect_error("OFF\n1 0 0\n0 nan 0\n", "3: 'nan' is not a finite number");
  expect_error("OFF\n1 0 0\n0 0\n", "3: a vertex needs 3 numbers");
  expect_error("OFF BINARY\n", "1: binary OFF");
}

}  // namespace
}  // namespace trilume
