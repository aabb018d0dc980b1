#include "trilume/ar/calibration.h"

#include <fmt/format.h>

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume::ar {
namespace {

class CalibrationFile : public testing::Test {
 protected:
  Calibration read(std::string_view text, std::optional<LensModel> lens = {}) {
    return load_calibration(folder_.write("camera", text), lens);
  }

  void expect_refused(const std::string& text, const std::string& message,
                      std::optional<LensModel> lens = {}) {
    EXPECT_THAT([&] { read(text, lens); }, throws<ParseError>(message)) << text.substr(0, 200);
  }

  const Calibration expected{640, 480, 535.5, 536, 342.25, 235, {-0.25, 0.04, 0.001, -2e-4, 0.2}};
  const Calibration fisheye{
      640, 480, 535.5, 536, 342.25, 235, {-0.25, 0.04, 0.001, -2e-4}, LensModel::fisheye};
  const std::string size = "image_width: 640\nimage_height: 480\n";
  const std::string four = "D: [-0.25, 0.04, 0.001, -2e-4]\n";
  const std::string five = "D: [-0.25, 0.04, 0.001, -2e-4, 0.2]\n";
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

TEST_F(CalibrationFile, ReadsTheSizeByItsShortNames) {
  for (const char* sides : {"img_w: 640\nimg_h: 480", "imageW: 640\nimageH: 480\nimages: 20",
                            "DIM: [640, 480]", "frame_size: [640, 480]"})
    EXPECT_EQ(read(matrix + five + sides), expected) << sides;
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
  expect_refused(matrix + "image_width: 640\n", "a width and a height");
  expect_refused(matrix + "D: [0, 0\nx: }", "not YAML, JSON or XML");
  expect_refused("<a>\n<K>\n</a>", "camera:3: the XML is malformed");
  expect_refused(std::string("PK\3\4\0", 5), "not text");
  expect_refused(", a", "not YAML, JSON or XML");
  expect_refused("left:\n  " + matrix + "right:\n  " + matrix, "camera:3: this is a second camera");
}

TEST_F(CalibrationFile, FourCoefficientsNeedTheirModel) {
  expect_refused(matrix + four, "camera:2: these coefficients suit both");
  expect_refused(matrix + "k1: 0.1\nk2: 0\n", "give --lens fisheye");
  EXPECT_EQ(read(matrix + size + four, LensModel::fisheye), fisheye);
  EXPECT_EQ(read(matrix + four, LensModel::pinhole).distortion, fisheye.distortion);
  EXPECT_EQ(read(matrix + "D: [0, 0, 0, 0]\n").lens, LensModel::pinhole);
  EXPECT_EQ(read(matrix + "D: [0, 0, 0, 0]\n", LensModel::fisheye).lens, LensModel::fisheye);
  const std::string unnamed = matrix + size + four;
  for (const char* name :
       {"distortion_model: equidistant", "fisheye_model: 1", "is_fisheye: True",
        "model: OPENCV_FISHEYE", "lens: fisheye", "Camera.type: KannalaBrandt8"}) {
    EXPECT_EQ(read(unnamed + name), fisheye) << name;
    EXPECT_EQ(read(unnamed + name, LensModel::fisheye), fisheye) << name;
    expect_refused(unnamed + name, "says that the lens is a fisheye", LensModel::pinhole);
  }
  for (const char* name : {"distortion_model: radtan", "fisheye_model: 0", "model: pinhole"}) {
    EXPECT_EQ(read(unnamed + name).lens, LensModel::pinhole) << name;
    expect_refused(unnamed + name, "says that the lens is a pinhole", LensModel::fisheye);
  }
  expect_refused(matrix + five, "has 5 numbers", LensModel::fisheye);
  expect_refused(matrix + five + "fisheye_model: 1", "must have 4 numbers for a fisheye");
  expect_refused(unnamed + "distortion_model: equidistant\nfisheye_model: 0", "contradicts");
}

TEST_F(CalibrationFile, ReadsKalibrColmapAndNerfstudio) {
  EXPECT_EQ(read(R"(cam0:
  T_cam_imu: [[1, 0, 0, 0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  cam_overlaps: []
  camera_model: pinhole
  distortion_coeffs: [-0.25, 0.04, 0.001, -2e-4]
  distortion_model: equidistant
  intrinsics: [535.5, 536, 342.25, 235]
  resolution: [640, 480]
  rostopic: /cam0/image_raw
)"),
            fisheye);
  // These two put the centre of the first pixel at 0.5.
  EXPECT_EQ(read("# Number of cameras: 1\n"
                 "1 OPENCV_FISHEYE 640 480 535.5 536 342.75 235.5 -0.25 0.04 0.001 -2e-4\n"),
            fisheye);
  EXPECT_EQ(read("7 SIMPLE_RADIAL 640 480 500 320 240 0.1"),
            (Calibration{640, 480, 500, 500, 319.5, 239.5, {0.1}}));
  const std::string nerfstudio = R"({"w": 640, "h": 480, "fl_x": 535.5, "fl_y": 536, "cx": 342.75,
    "cy": 235.5, "frames": [{"file_path": "a.png"}], "k1": -0.25, "k2": 0.04, )";
  EXPECT_EQ(read(nerfstudio + R"("k3": 0.001, "k4": -2e-4, "camera_model": "OPENCV_FISHEYE"})"),
            fisheye);
  EXPECT_EQ(read(nerfstudio + R"("p1": 0.001, "p2": -2e-4, "k3": 0.2, "k4": 0})"), expected);
  expect_refused(nerfstudio + R"("k4": 0.1, "camera_model": "OPENCV"})", "k4 is not understood");
}

TEST_F(CalibrationFile, ReadsMatlabsPixelsFromOneAndItsRowsFirst) {
  const std::string rest = R"("RadialDistortion": [-0.25, 0.04, 0.2], "ImageSize": [480, 640],
    "TangentialDistortion": [0.001, -2e-4], "NumRadialDistortionCoefficients": 3,
    "EstimateSkew": false, "EstimateTangentialDistortion": true, "WorldUnits": "mm"})";
  for (const char* intrinsics :
       {R"({"K": [[535.5, 0, 343.25], [0, 536, 236], [0, 0, 1]],)",
        R"({"IntrinsicMatrix": [[535.5, 0, 0], [0, 536, 0], [343.25, 236, 1]],)",
        R"({"FocalLength": [535.5, 536], "PrincipalPoint": [343.25, 236], "Skew": 0,)"})
    EXPECT_EQ(read(intrinsics + rest), expected) << intrinsics;
}

TEST_F(CalibrationFile, ReadsDistortionInPartsAndWithinOtherKeys) {
  const std::string camera = matrix + size;
  for (const char* distortion :
       {"radial_distortion: [-0.25, 0.04, 0.2]\ntangential_distortion: [0.001, -2e-4]",
        "distortion_parameters: {k1: -0.25, k2: 0.04, k3: 0.2, p1: 0.001, p2: -2e-4}",
        "distortion: {model: plumb_bob, coefficients: [-0.25, 0.04, 0.001, -2e-4, 0.2]}",
        "dist: [-0.25, 0.04, 0.001, -2e-4]\nk3: 0.2\nmodel: pinhole",
        "spare: &d [-0.25, 0.04, 0.001, -2e-4, 0.2]\nD: *d",
        "spare: &d {k1: -0.25, k2: 0.04, k3: 0.2, p1: 0.001, p2: -2e-4}\ndistortion: *d",
        "...\n---\nD: [-0.25, 0.04, 0.001, -2e-4, 0.2]"})
    EXPECT_EQ(read(camera + distortion), expected) << distortion;
  EXPECT_EQ(read(R"(<c><K>535.5 0 342.25 0 536 235 0 0 1</K><resolution><_>640</_><_>480</_>
    </resolution><distortion k1="-0.25" k2="0.04" k3="0.2" p1="0.001" p2="-2e-4"/></c>)"),
            expected);
}

TEST_F(CalibrationFile, NeverDropsDistortionOrAMisspeltKey) {
  for (const char* distortion :
       {"kc: [0.1, 0.2, 0, 0, 0]", "D1: [0.1, 0, 0, 0, 0]", "dsit: [0.1, 0, 0, 0, 0]", "xi: 1",
        "best_dist_coeffs: [0.1, 0, 0, 0, 0]", "barrel_distortion: 0.1", "distortion: {a: 0.1}",
        "results: {dist: [0.1, 0, 0, 0, 0]}", "lens_dist: '0.1, 0.2'", "extra: [{k1: 0.1}]",
        "dist_k1: 0.1", "d0: 0.1"})
    expect_refused(matrix + distortion, "is not understood");
  const std::string camera = matrix + five;
  expect_refused(camera + "thin_prism: [0.1, 0, 0, 0]", "camera:3: 'thin_prism' is not understood");
  expect_refused(camera + "distortion_model: none", "'distortion_model' contradicts 'D'");
  EXPECT_EQ(read(matrix + "D: [0, 0, 0, 0, 0]\ndistortion_model: none"), read(matrix));
  expect_refused(camera + "k1: 0.3", "'k1' contradicts 'D'");
  for (const char* model :
       {"distortion_model: fov", "camera_model: omni", "distortion_model: mine",
        "model: THIN_PRISM_FISHEYE", "projection: omnidirectional", "distortion: {name: division}"})
    expect_refused(camera + model, "is not supported");
  expect_refused(camera + "image_widht: 640", "if it means 'image_width'");
  expect_refused(camera + "distortion_modle: equidistant", "if it means 'distortion_model'");
  expect_refused(matrix + "distorsion_coeficients: [0.1, 0]", "means 'distortion_coefficients'");
}

TEST_F(CalibrationFile, PassesOverWhatIsNotTheCamerasOwn) {
  EXPECT_EQ(read(matrix + size + five + R"(camera_model: Logitech C920
camera_mode: video
weight: 2
extrinsics: [0.1, 0.2, 0.3, 1, 2, 3]
dist_coeffs_std_dev: [0.01, 0.01, 0.001, 0.001, 0.1]
dist_coeffs2: [0.3, 0.1, 0, 0, 0]
zero_tangent_dist: 1
square_dist: 0.025
board: {width: 9, height: 6, d: 0.5}
roi: {width: 0, height: 0}
other: {K: [1, 0, 1, 0, 1, 1, 0, 0, 1], D: [0.5, 0, 0, 0, 0]}
)"),
            expected);
}

TEST_F(CalibrationFile, ReadsCommentsEscapesAndBase64) {
  const Calibration plain{0, 0, 500, 500, 160, 90};
  const std::string k = R"("K": [500, 0, 160, 0, 500, 90, 0, 0, 1])";
  EXPECT_EQ(read("{\"name\": \"\\ud83d\\udcf7\"\n// flags: none\n, " + k + "}"), plain);
  EXPECT_EQ(read("{'rms': NaN, " + k + ",}"), plain);
  expect_refused("{\n" + k + ",\n\"D\": [1, null, 0, 0]}", "camera:3: 'D' holds 'null'");
  // These are "1f" and 22 blanks, and then the matrix in float32.
  const std::string data =
      "MWYgICAgICAgICAgICAgICAgICAgICAgAAD6QwAAAAAAACBDAAAAAAAA+kMAALRCAAAAAAAAAAAAAIA/";
  EXPECT_EQ(read("K: !!opencv-matrix\n  dt: f\n  data: !!binary |\n    " + data), plain);
  EXPECT_EQ(read(R"({"K": {"dt": "f", "data": "$base64$)" + data + "\"}}"), plain);
  EXPECT_EQ(read("<s><K><data type_id=\"binary\">\n  " + data + "\n</data></K></s>"), plain);
}

TEST_F(CalibrationFile, AliasesCannotMakeASmallFileEndless) {
  std::string lists = matrix + "l0: &l0 [1, 2]\n";
  std::string maps = matrix + "m0: &m0 {x: 1}\n";
  for (int i = 1; i < 60; ++i) {
    lists += fmt::format("l{0}: &l{0} [*l{1}, *l{1}]\n", i, i - 1);
    maps += fmt::format("m{0}: &m{0} {{x: *m{1}, y: *m{1}}}\n", i, i - 1);
  }
  EXPECT_EQ(read(lists).fx, 535.5);
  EXPECT_EQ(read(matrix + "self: &self [*self]").fx, 535.5);
  expect_refused(maps, "its aliases repeat over 100000 keys");
}

}  // namespace
}  // namespace trilume::ar
