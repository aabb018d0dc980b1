#include "trilume/ar/calibration.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume::ar {
namespace {

class CalibrationFile : public testing::Test {
 protected:
  Calibration read(std::string_view text) {
    return load_calibration(folder_.write("camera", text));
  }

  void expect_refused(const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { read(text); }, throws<ParseError>(message));
  }

  const Calibration expected{640, 480, 535.5, 536, 342.25, 235, {-0.25, 0.04, 0.001, -2e-4, 0.2}};
  const std::string matrix = "camera_matrix: [535.5, 0, 342.25, 0, 536, 235, 0, 0, 1]\n";

 private:
  ScratchFolder folder_;
};

TEST_F(CalibrationFile, ReadsOpenCvsYamlWithAnyLineEnds) {
  const std::string body = R"(calibration_time: "Mon Jan  5 10:00:00 2026"
image_width: 640
image_height: 480
board_width: 9
fisheye_model: 0
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.355e+02, 0., 3.4225e+02, 0.,
       536., 235., 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.5e-01, 0.04, 1.0e-03, -2.0e-04, 0.2 ]
)";
  EXPECT_EQ(read("%YAML:1.0\n" + body), expected);
  EXPECT_EQ(read("%YAML 1.2\n---\n" + body), expected);
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : "%YAML:1.0\n---\n" + body) windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(read(windows), expected);
}

TEST_F(CalibrationFile, ReadsXmlJsonAndRos) {
  EXPECT_EQ(read(R"(<?xml version="1.0"?>
<opencv_storage>
<cameraResolution>
  640 480</cameraResolution>
<!-- flags: none -->
<cameraMatrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt>
  <data>
    535.5 0. 342.25 0. 536.
    235. 0. 0. 1.</data></cameraMatrix>
<dist_coeffs type_id="opencv-matrix"><data>-0.25 0.04 0.001 -2e-4 0.2</data></dist_coeffs>
</opencv_storage>)"),
            expected);
  EXPECT_EQ(read(R"({"mtx": [[535.5, 0, 342.25], [0, 536, 235], [0, 0, 1]],
	"dist": [[-0.25, 0.04, 0.001, -2e-4, 0.2]], "image_size": [640, 480]})"),
            expected);
  EXPECT_EQ(
      read("height: 480\nwidth: 640\ndistortion_model: plumb_bob\n"
           "D: [-0.25, 0.04, 0.001, -2e-4, 0.2]\nK: [535.5, 0, 342.25, 0, 536, 235, 0, 0, 1]\n"
           "P: [500, 0, 340, 0, 0, 500, 230, 0, 0, 0, 1, 0]\n"),
      expected);
  EXPECT_EQ(read(matrix), (Calibration{0, 0, 535.5, 536, 342.25, 235}));
}

TEST_F(CalibrationFile, RefusesWhatItWouldMisread) {
  expect_refused("", "there is no camera_matrix");
  expect_refused("M1: [1]\nM2: [1]\n", "of a stereo pair");
  expect_refused("a: 1\nK: [535, 0, 0, 0, 536, 0, 342, 235, 1]\n",
                 "camera:2: 'K' must read fx, 0, cx");
  expect_refused("K: [535, 0, 342, 0, 536, 235]\n", "must have 9 numbers, not 6");
  expect_refused("K: [0.8, 0, 0.5, 0, 1.1, 0.5, 0, 0, 1]\n", "camera:1: fx and fy must be");
  expect_refused(matrix + "K: [1, 0, 1, 0, 1, 1, 0, 0, 1]\n", "camera:2: 'K' contradicts");
  expect_refused(matrix + "D: [0, .Nan, 0, 0]\n", "camera:2: 'D' holds '.Nan'");
  expect_refused(matrix + "D: [0, 0, 0]\n", "4, 5, 8, 12 or 14");
  expect_refused(matrix + "D: [0,0,0,0,0,0,0,0,0,0,0,0,0.1,0]\n", "tilted sensor");
  expect_refused(matrix + "lens_distortion: [0.1, 0, 0, 0]\n", "call it distortion_coefficients");
  expect_refused(matrix + "distortion_model: equidistant\n", "'equidistant' is not supported");
  expect_refused(matrix + "fisheye_model: 1\n", "camera:2: the fisheye model");
  expect_refused(matrix + "model: OPENCV_FISHEYE\nD: [0, 0, 0, 0]\n",
                 "camera:2: the fisheye model");
  expect_refused(matrix + "k1: 0.1\nk2: 0\n", "camera:2: give the distortion as");
  expect_refused(matrix + "image_width: 640\n", "a width and a height");
  expect_refused(matrix + "D: [0, 0\nx: }", "not YAML, JSON or XML");
  expect_refused("<a>\n<K>\n</a>", "camera:3: the XML is malformed");
  expect_refused(std::string("PK\3\4\0", 5), "not text");
}

}  // namespace
}  // namespace trilume::ar
