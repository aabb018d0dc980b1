#include "io/mesh/format_detection.h"
#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

class FormatDetection : public OtherFormatTest {};
TRILUME_ON_EACH_DEVICE(FormatDetection);

TEST_P(FormatDetection, AFormatThatIsNotReadIsNamed) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a", "#usda 1.0\ndef Mesh \"t\" {\n point3f[] points = [(0, 0, 0)] }", "the USD format"},
      {"a.obj", "PXR-USDC", "the USD format"},
      {"a", zip_of({{"scene.usdc", "PXR-USDC"}}), "the USD format"},
      {"a", "ISO-10303-21;\nHEADER;", "the STEP format"},
      {"a.ifc", "ISO-10303-21;\nHEADER;", "the IFC format"},
      {"a", "BLENDER-v304", "the Blender format"},
      {"a.blend", "\x28\xB5\x2F\xFD", "the Blender format"},
      {"a", "LASF", "the LAS format"},
      {"a.LAZ", "LASF", "the LAZ format"},
      {"a", "  0\r\nSECTION\r\n  2\r\n", "the DXF format"},
      {"a", "<?xml version='1.0'?><X3D/>", "the X3D format"},
      {"a", "DRACO\x02\x02", "the Draco format"},
      {"a.splat", "1 2 3\n", "Gaussian splat"},
      {"a", "\xABKTX 20\xBB", "a KTX2 texture"},
      {"a", "<?xml version='1.0'?><robot/>", "XML of some kind"},
      {"a", zip_of({{"a.txt", "1 2 3"}}), "a ZIP archive"},
      {"a.fbx", "version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"}};
  for (const auto& given : cases) {
    EXPECT_THAT([&] { load_mesh(context(), folder.write(given[0], given[1])); },
                throws<ParseError>(given[2]));
  }
  EXPECT_EQ(unread_format_name("a/b.USDZ"), "USD");
  EXPECT_EQ(unread_format_name("a/b.fbx"), std::nullopt);
  EXPECT_EQ(unread_format_name("a/b"), std::nullopt);
}

TEST_P(FormatDetection, BytesComeBeforeTheName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a.step", "# by hand\nCOFF\n1 0 0\n1 2 3 0 0 0\n"},
      {"a.obj",
       "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
       "WIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA ascii\n1 2 3\n"},
      {"a.csv", "offset,x,y,z\n0,1,2,3\n"}};
  for (const auto& [name, bytes] : cases) {
    EXPECT_THAT(download(load_mesh(context(), folder.write(name, bytes)).positions),
                testing::ElementsAre(Vec3f{1, 2, 3}));
  }
}

}  // namespace
}  // namespace trilume
