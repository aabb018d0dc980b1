#include "io/ply/ply_forms.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

class ScanWriting : public PlyFormsTest {
 protected:
  Mesh two_points(const std::string& properties, const std::string& rows) {
    return load_text(encodings("element vertex 2;" + float_xyz + properties, rows)[1]);
  }

  std::string written(const std::string& name) { return read_whole_file(folder.path() / name); }
};

TEST_P(ScanWriting, PcdHasPclsNamesAndPackedColors) {
  const Mesh mesh =
      two_points("float nx;float ny;float nz;uchar red;uchar green;uchar blue;short #ring",
                 "1 2 3 0 0 1 255 0 1 -7\n4 5 6.5 1 0 0 0 128 0 9\n");
  const std::string header =
      "VERSION 0.7\nFIELDS x y z normal_x normal_y normal_z rgb _#ring\nSIZE 4 4 4 4 4 4 4 2\n"
      "TYPE F F F F F F U I\nCOUNT 1 1 1 1 1 1 1 1\nWIDTH 2\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
      "POINTS 2\nDATA ";
  through(mesh, "text.pcd", true);
  EXPECT_THAT(written("text.pcd"),
              EndsWith(header + "ascii\n1 2 3 0 0 1 4294901761 -7\n4 5 6.5 1 0 0 4278222848 9\n"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("PCD cannot hold the name '#ring'")));

  const Mesh back = through(mesh, "binary.pcd");
  EXPECT_THAT(written("binary.pcd"),
              EndsWith(header + "binary\n" +
                       bytes_of(1.0f, 2.0f, 3.0f, 0.0f, 0.0f, 1.0f, 0xFFFF0001U, std::int16_t{-7}) +
                       bytes_of(4.0f, 5.0f, 6.5f, 1.0f, 0.0f, 0.0f, 0xFF008000U, std::int16_t{9})));
  EXPECT_EQ(download(back.colors), download(mesh.colors));
}

TEST_P(ScanWriting, PcdKeepsAlphaAndASurveysDigits) {
  file_name = "model.obj";
  const Mesh mesh = load_text("v 5412340.01 0 0 1 0 0 0.2\nv 5412340.02 0 0 0 1 0 1\n");
  const Mesh back = through(mesh, "out.pcd", true);
  EXPECT_THAT(written("out.pcd"), HasSubstr("FIELDS x y z rgba\nSIZE 8 8 8 4\n"));
  EXPECT_THAT(written("out.pcd"),
              EndsWith("5412340.01 0 0 872349696\n5412340.02 0 0 4278255360\n"));
  EXPECT_THAT(download(back.alphas), ElementsAre(0.2f, 1));
}

TEST_P(ScanWriting, PtsHasACountAndTheColumnsOfScanners) {
  const Mesh scan = two_points("uchar red;uchar green;uchar blue;short Intensity",
                               "1 2 3 255 0 10 -2047\n4 5 6.5 0 128 0 9\n");
  EXPECT_EQ(download(through(scan, "out.pts").colors), download(scan.colors));
  EXPECT_EQ(written("out.pts"), "2\n1 2 3 -2047 255 0 10\n4 5 6.5 9 0 128 0\n");
  EXPECT_THAT(warnings(), IsEmpty());

  through(
      two_points("float red;float green;float blue;int label", "1 2 3 1 0 0.3 7\n4 5 6 0 1 0 8\n"),
      "OUT.PTS");
  EXPECT_EQ(written("OUT.PTS"), "2\n1 2 3 0 255 0 76\n4 5 6 0 0 255 0\n");
  EXPECT_THAT(warnings(),
              ElementsAre(EndsWith("colours' precision beyond 8 bits, attributes ('label')")));
}

TEST_P(ScanWriting, PointsBesideFacesAreNamedWhenTheyAreLost) {
  file_name = "model.obj";
  const Mesh mesh = load_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 2 2 2\nf 1 2 3\np 4\n");
  for (const char* name : {"out.stl", "out.ply"}) {
    through(mesh, name);
    EXPECT_THAT(warnings(), ElementsAre(EndsWith("does not keep the mesh's single points")));
  }
}

TRILUME_ON_EACH_DEVICE(ScanWriting);

}  // namespace
}  // namespace trilume
