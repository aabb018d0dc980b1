#include "trilume/mesh/measure.h"
#include "trilume/mesh/weld.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Points : public MeshFileTest {
 protected:
  Points() { file_name = "points.csv"; }

  void expect_the_two_points(const std::string& text, const std::string& warning = "") {
    EXPECT_THAT(download(read(text).positions), ElementsAre(Vec3f{1.5, -2, 3}, Vec3f{4, 5, 6.25}))
        << text;
    EXPECT_EQ(warnings().size(), warning.empty() ? 0U : 1U) << text;
    EXPECT_THAT(warnings(), testing::Each(HasSubstr(warning)));
  }
};

TEST_P(Points, AsSpreadsheetsAndScannersSaveThem) {
  for (const char* text : {
           "1.5,-2,3\n4,5,6.25",
           "  1.5   -2\t3 \r\n\r\n4 5 6.25\r\n",
           "\t1.5\t\t-2\t3\r4\t5\t6.25\r",
           "\xEF\xBB\xBFX;Y;Z\r\n1,5;-2;3\r\n;;\r\n4;5;6,25;\r\n",
           "sep=;\nSurvey of 3 May, site 2;;\n\nZ (m);x [m];\"Y\"\n3;1,5;-2\n6,25;4;5\n",
           "\"x\",\"y\",\"z\"\n\"1.5\", \"-2\" ,\"+3\"\n\"\",\"\",\"\"\n4, 5, 625E-2\n",
           "# x y z\n1.5,-2,3\n# more\n4,5,6.25\n",
           "//X,Y,Z\n1.5,-2,3\n4,5,6.25\n",
           ",x,y,z\n0,1.5,-2,3\n1,4,5,6.25\n",
           ",,1.5,-2,3\n,,4,5,6.25\n",
           "# Columns: x y z\n1.5 -2 3\n4 5 6.25",
           "//X,Y,Z\n2\n1.5,-2,3\n4,5,6.25",
           "Y_m,X_m,Z/m\n-2,1.5,3\n5,4,6.25",
           "2\n1.5 -2 3\n4 5 6.25\n",
           "The x y z of a scan\nx|y|z\n1.5|-2|3\n4|5|6.25\n",
           "Northing\tEasting\tElevation\n-2\t1.5\t3\n5\t4\t6.25\n",
       }) {
    expect_the_two_points(text);
  }
}

TEST_P(Points, GuessesAreWarnings) {
  expect_the_two_points("1,5 -2 3\n4 5 6,25\n", ":1: commas are read as decimal points");
  expect_the_two_points("x,y,z\n\"1,5\",-2,3\n4,5,\"6,25\"\n", ":2: commas");
  expect_the_two_points("1.5 -2 3 9\n4 5 6.25 9\n", "the first numbers are read as x, y, z");
  expect_the_two_points("# Points as x y z in metres\n1.5 -2 3\n4 5 6.25", "does not fit the rows");
  expect_the_two_points("P1,1.5,-2,3\nP2,4,5,6.25", "the first numbers");
  expect_the_two_points(",0,1,2\n0,1.5,-2,3\n1,4,5,6.25", "is read as a header");
  expect_the_two_points("1.0-2.0 3.0\n1.5 -2 3\n4 5 6.25", "line 1, '1.0-2.0 3.0', is skipped");
  expect_the_two_points("a,b,c\n1.5,-2,3\n4,5,6.25\n", "line 1, 'a,b,c', is skipped");
  expect_the_two_points("x,y,z\nm,m,m\n1.5,-2,3\n4,5,6.25\n", "line 2");
  expect_the_two_points("name,x,y,z\n\"a, \"\"b\"\"\",1.5,-2,3\nB 2,4,5,6.25\n",
                        "'name' is skipped");
  expect_the_two_points("x,y,z\n#7,8,9\n1.5,-2,3\n4,5,6.25\n", ":2: the line looks like a row");
  expect_the_two_points("x,y,z,i\n1.5,-2,3,1\n4,5,6.25\n", ":3: the row has too few");
}

TEST_P(Points, OtherColumnsAreKeptThroughWelding) {
  Mesh mesh = read(
      "time,B,G,R,x,y,z,nx,ny,nz\n1700000000.125,0,51,255,1,2,3,0,0,1\n5,0,0,0,1,2,3,1,0,0\n,0,0,0,"
      "4,5,6,0,1,0\n");
  EXPECT_EQ(weld(context(), mesh), 1);
  EXPECT_THAT(download(mesh.colors), ElementsAre(Vec3f{1, 0.2f, 0}, Vec3f{}));
  EXPECT_THAT(download(mesh.normals), ElementsAre(Vec3f{0, 0, 1}, Vec3f{0, 1, 0}));
  EXPECT_THAT(values_in<double>(download(mesh.attributes.at(0).values)),
              ElementsAre(1700000000.125, testing::IsNan()));
}

TEST_P(Points, SurveyCoordinatesKeepTheirDetail) {
  EXPECT_NEAR(bounds(context(), read("x;y;z\n512340,01;1;1\n512340,09;1;1")).size().x, 0.08, 1e-8);
}

TEST_P(Points, ErrorsNameTheLine) {
  expect_error("x,y,z\n1,2,3\n1,5,2,5,3,5\n",
               "3: the row has too many fields; the header has 3 (decimal commas");
  expect_error("x,y,z\n1,2,3\n\n1,2", "4: the row has too few");
  expect_error("1 2 3 4\n1 2 3\n", "2: the row has too few");
  expect_error("x,y,z\n1,,3\n", "2: a field that needs a number is empty");
  expect_error("x,y,z\n1,2,3\n#N/A,2,3\n", "3: '#N/A' is not a number");
  expect_error("1.5,NA,NA\n2.5,NA,NA\n4,5,6", "1: 'NA' is not a number");
  expect_error("1,2,oops\n4,5,6\n", "1: 'oops' is not a number");
  expect_error("x;y;z\n1.234,5;2;3\n", "2: '1.234,5' is not a number; save it without thousands");
  expect_error("x;y;z\n1,5;2;3\n1.234;2;3\n", "3: the file has both '1.234' and '1,5'");
  expect_error("x,y,z\n1,2,inf\n", "2: 'inf' is not a finite");
  expect_error("x,y,z,note\n1,2,3,\"two\nlines\"\n", "2: a quote is not closed");
  expect_error("x,y,depth\n1,2,3\n", "1: the header has no column z");
  expect_error("id,a,b,c\n1,2,3,4\n", "1: the header does not name");
  expect_error("x,y,z,X\n1,2,3,4\n", "1: two columns are called x");
  expect_error("x,y,z\n", "1: the header is followed by no rows");
  expect_error("1,2\n3,4\n", "1: no header names the columns");
}

TRILUME_ON_EACH_DEVICE(Points);

}  // namespace
}  // namespace trilume
