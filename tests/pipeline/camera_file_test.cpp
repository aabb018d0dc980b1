#include "trilume/pipeline/camera_file.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

class CameraFile : public testing::Test {
 protected:
  /// Each argument is empty, or keys that end in a comma.
  CameraSet read(const std::string& in_file, const std::string& in_camera) {
    return load_cameras(folder_.write("c.json", "{" + in_file + R"("width": 8.0, "height": 6,
      "cameras": [{)" + in_camera + R"("K": [[9,0,3],[0,9,2],[0,0,1]],
        "world_to_camera": [[1,0,0,0],[0,1,0,0],[0,0,1,3],[0,0,0,1]]}]})"));
  }

 private:
  ScratchFolder folder_;
};

TEST_F(CameraFile, PassesOverOtherProgramsKeys) {
  const CameraSet set =
      read(R"("name": "rig", "camera_model": "OPENCV", "k1": 0.0,)",
           R"("frame": 3, "dist": 2.5, "D": [0, 0, 0, 0], "weight": 0.5, "width": 8,)");
  EXPECT_EQ(set.cameras.at(0).width, 8);
  EXPECT_EQ(set.cameras.at(0).fx, 9);
}

TEST_F(CameraFile, RefusesDistortion) {
  for (const char* key :
       {R"("distortion": [0.1, 0, 0, 0],)", R"("D": [[0, 0, 1e-3, 0, 0]],)", R"("k1": -0.2,)",
        R"("lens": {"radial": [0.1]},)", R"("distortion": {"a": 0.1},)", R"("is_fisheye": true,)",
        R"("camera_model": "OPENCV_FISHEYE",)"}) {
    EXPECT_THAT([&] { read(key, ""); }, throws<ParseError>("a lens's distortion")) << key;
    EXPECT_THAT([&] { read("", key); }, throws<ParseError>("c.json: camera 0: ")) << key;
  }
}

TEST_F(CameraFile, RefusesAMisspeltOrMisplacedKey) {
  EXPECT_THAT([&] { read(R"("normalisation": [],)", ""); },
              throws<ParseError>("if it means 'normalization'"));
  EXPECT_THAT([&] { read("", R"("Height": 7,)"); }, throws<ParseError>("if it means 'height'"));
  EXPECT_THAT([&] { read("", R"("width": 16,)"); }, throws<ParseError>("its width is not the"));
}

}  // namespace
}  // namespace trilume
