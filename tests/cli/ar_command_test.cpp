#include <sstream>

#include "trilume/io/image_file.h"
#include "trilume/video/video_writer.h"

#include "cli/command_fixture.h"
#include "support/poster.h"

namespace trilume::ar {
namespace {

class ArCommand : public CommandTest {
 protected:
  /// Writes poster.png, and clip.y4m, in whose third frame of four the poster is missing.
  void SetUp() override {
    CommandTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    save_image(context(), poster.picture(), folder.path() / "poster.png");
    VideoWriter clip(folder.path() / "clip.y4m", {.fps = 25});
    for (int k = 0; k < 4; ++k)
      clip.write(context(), poster.frame({k == 2 ? std::nullopt : std::optional(waving_pose(k))}));
    clip.finish();
  }

  std::string file(const std::string& name) const { return read_whole_file(folder.path() / name); }

  static std::vector<std::vector<double>> rows_of(const std::string& table) {
    std::vector<std::vector<double>> rows;
    std::istringstream lines(table.substr(table.find('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line);
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');)
        rows.back().push_back(std::stod(cell));
    }
    return rows;
  }

  Poster poster{plain_camera(320, 240, 400)};
};

TEST_P(ArCommand, WritesPosesAndAVideoThatThosePosesGiveAgain) {
  const std::string model = " --model square.obj --up 0,0,1 --color ff0000";
  const json result =
      run_json("ar clip.y4m --target poster.png --focal 400 --poses p.csv -o a.y4m" + model);
  EXPECT_EQ(result["frames_found"], 3);
  EXPECT_EQ(result["losses"], 1);
  EXPECT_TRUE(result["warnings"].empty());
  EXPECT_THAT(
      file("p.csv"),
      testing::StartsWith(
          "frame,found,x0,y0,x1,y1,x2,y2,x3,y3,time,rx,ry,rz,tx,ty,tz,focal,inliers\n0,1,"));
  EXPECT_THAT(
      file("p.csv"),
      HasSubstr("\n2,0,nan,nan,nan,nan,nan,nan,nan,nan,0.08,nan,nan,nan,nan,nan,nan,nan,0\n"));
  const std::vector<double> r = rows_of(file("p.csv")).at(3);
  EXPECT_LT(mean_distance({{{r[2], r[3]}, {r[4], r[5]}, {r[6], r[7]}, {r[8], r[9]}}},
                          poster.corners(waving_pose(3))),
            0.1);
  EXPECT_LT(degrees_between(Pose{{r[11], r[12], r[13]}}.matrix(), waving_pose(3)), 0.2);
  EXPECT_LT(length(Vec3d{r[14], r[15], r[16]} - transform_point(waving_pose(3), {})), 5e-4);

  run_json("ar clip.y4m --target poster.png --use-poses p.csv --poses p.npy -o b.y4m" + model);
  run_json("ar clip.y4m --target-height 0.15 --use-poses p.npy -o c.y4m" + model);
  EXPECT_NE(file("a.y4m"), file("clip.y4m"));
  EXPECT_TRUE(file("a.y4m") == file("b.y4m"));
  EXPECT_TRUE(file("a.y4m") == file("c.y4m"));
}

TEST_P(ArCommand, WorksThroughPipesWithCornersAndACalibration) {
  folder.write("camera.yml", "K: [400, 0, 159.5, 0, 400, 119.5, 0, 0, 1]");
  std::string corners;
  for (const auto [x, y] : poster.corners(waving_pose(0))) corners += fmt::format(",{},{}", x, y);
  const Outcome outcome =
      run("ar - --calibration camera.yml --poses p.csv -o - --corners " + corners.substr(1),
          "cat clip.y4m |");
  EXPECT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_EQ(outcome.out.size(), file("clip.y4m").size());
  const std::vector<double> r = rows_of(file("p.csv")).at(3);
  EXPECT_LT(degrees_between(Pose{{r[11], r[12], r[13]}}.matrix(), waving_pose(3)), 0.2);
}

TEST_P(ArCommand, AFileGetsOneFocalLengthAndAPipeARunningEstimate) {
  VideoWriter clip(folder.path() / "tilt.y4m", {.fps = 25});
  for (int k = 0; k < 3; ++k)
    clip.write(context(), poster.frame({facing_pose({-15.0 * k, 0, 0}, {0, 0, 0.4})}));
  clip.finish();
  const std::string model =
      " --target poster.png --model square.obj --up 0,0,1 --translate 0,0,0.05";
  const json result = run_json("ar tilt.y4m --poses p.csv -o a.y4m" + model);
  EXPECT_NEAR(result["focal"], 400, 2);
  for (const std::vector<double>& row : rows_of(file("p.csv"))) {
    EXPECT_EQ(row.at(17), result["focal"]);
    EXPECT_NEAR(row.at(16), 0.4, 0.002);
  }
  run_json("ar tilt.y4m --target poster.png --poses q.csv");
  EXPECT_EQ(file("q.csv"), file("p.csv"));
  run_json("ar tilt.y4m --use-poses p.csv -o b.y4m" + model);
  EXPECT_TRUE(file("a.y4m") == file("b.y4m"));

  EXPECT_EQ(run("ar - --target poster.png --poses r.csv", "cat tilt.y4m |").status, 0);
  EXPECT_DOUBLE_EQ(rows_of(file("r.csv")).at(0).at(17), 0.9 * 320);
  EXPECT_NEAR(rows_of(file("r.csv")).at(2).at(17), 400, 4);
}

TEST_P(ArCommand, WarnsOfATargetThatNeverAppears) {
  save_image(context(), Scenery(200).frame(200, 150, {.radians = 2}), folder.path() / "other.png");
  const json result = run_json("ar clip.y4m --target other.png --poses p.csv");
  EXPECT_EQ(result["frames_found"], 0);
  EXPECT_TRUE(result["focal"].is_null());
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("not found in any of the 4 frames"));
}

TEST_P(ArCommand, ReadsPosesByTheirCommonNamesAndUnits) {
  const auto poses_from = [&](const std::string& table) {
    folder.write("p.csv", table);
    run_json("ar clip.y4m --use-poses p.csv --focal 400 --poses q.csv");
    return file("q.csv");
  };
  EXPECT_EQ(poses_from("frame_id,valid,rot_x [deg],rot_y [deg],rot_z [deg],tx_mm,ty_mm,tz_mm\n"
                       "1,True,180,0,0,0,0,500\n2,FALSE,180,0,0,0,0,500\n"),
            poses_from("frame,rx,ry,rz,tx,ty,tz\n1,3.141592653589793,0,0,0,0,0.5\n"));
}

TEST_P(ArCommand, WarnsOfPosesThatCannotBeMeant) {
  const auto warnings_for = [&](const std::string& table) {
    folder.write("p.csv", table);
    return run_json("ar clip.y4m --use-poses p.csv --focal 400 --poses q.csv")["warnings"].dump();
  };
  const std::string header = "frame,rx,ry,rz,tx,ty,tz";
  EXPECT_EQ(warnings_for(header + "\n1,,,,,,\n3,3,0,0,0,0,1\n"), "[]");
  EXPECT_EQ(rows_of(file("q.csv")).at(1).at(1), 0);
  EXPECT_THAT(warnings_for(header + "\n3,3,0,0,0,0,-1\n"), HasSubstr("behind the camera"));
  EXPECT_THAT(warnings_for(header + "\n3,3,0,0,0,0,500\n"), HasSubstr("in metres"));
  EXPECT_THAT(warnings_for(header + "\n2,3,0,0,0,0,1\n"), HasSubstr("the last frame is 3"));
  // The corners of a target half as high.
  EXPECT_THAT(warnings_for(header + ",x0,y0,x1,y1,x2,y2,x3,y3\n3,3.1416,0,0,0,0,1,"
                                    "119.5,99.5,199.5,99.5,199.5,139.5,119.5,139.5\n"),
              HasSubstr("up to 20 pixels"));
}

TEST_P(ArCommand, KeepsWhatWasDoneBeforeADamagedFrame) {
  folder.write("cut.y4m", file("clip.y4m").substr(0, file("clip.y4m").size() - 100));
  EXPECT_EQ(run("ar cut.y4m --target poster.png --poses p.csv -o a.y4m").status, 1);
  EXPECT_EQ(rows_of(file("p.partial.csv")).size(), 3);
  EXPECT_TRUE(fs::exists(folder.path() / "a.partial.y4m"));
  EXPECT_FALSE(fs::exists(folder.path() / "p.csv"));
}

TEST_P(ArCommand, RefusesBadInput) {
  folder.write("blank.pgm", "P5 64 64 255\n" + std::string(std::size_t{64} * 64, 'x'));
  const std::string ar = "ar clip.y4m -o a.y4m ";
  expect_failure(ar + "--target blank.pgm", 1, "blank.pgm: the target has too little texture");
  expect_failure("ar clip.y4m --target poster.png -o clip.y4m", 1, "never overwritten");
  expect_failure(ar, 2, "give --target, --corners or --use-poses");
  const std::string corners = "--corners 9,9,99,9,99,99,9,99 ";
  expect_failure(ar + corners + "--target poster.png", 2, "give --target or --corners, not both");
  expect_failure(ar + corners + "--use-poses p.csv", 2,
                 "--use-poses takes the place of --corners; give --target-height for the shape");
  expect_failure(ar + "--corners 1,2,3", 2, "eight numbers");
  expect_failure(ar + "--corners 9,9,9,99,99,99,99,9", 2, "--corners must run clockwise");
  expect_failure(ar + "--target poster.png --target-width -1", 2, "--target-width must be");
  expect_failure(ar + "--target poster.png --size 1", 2, "--size needs --model");
  expect_failure(ar + "--target poster.png --model square.obj --loose", 2, "--loose needs --soft");
  expect_failure(ar + "--target poster.png --material jely", 2, "nearest is 'jelly'");

  const auto expect_refused = [&](const std::string& table, const std::string& message) {
    folder.write("p.csv", table);
    expect_failure(ar + "--use-poses p.csv", 1, message);
  };
  const std::string header = "frame,rx,ry,rz,tx,ty,tz\n";
  expect_refused(header + "0,3,0,0,0,0,1\n", "give a focal length or a calibration");
  expect_refused(header + "0,180,0,0,0,0,1\n", "p.csv:2: the rotation is 180 radians");
  expect_refused(header + "0,3,0,0,0,0,1\n0,3,0,0,0,0,1\n", "p.csv:3: frame 0 has had a row");
  expect_refused(header + "0,3,0,0,0,nan,1\n", "p.csv:2: 'ty' is nan");
  expect_refused("rx,ry,rz,tx [px],ty,tz\n3,0,0,0,0,1\n", "must be in m");
  expect_refused("frmae,rx,ry,rz,tx,ty,tz\n2,3,0,0,0,0,1\n", "may be meant for frame");
  expect_refused("lost,rx,ry,rz,tx,ty,tz\n1,3,0,0,0,0,1\n", "may be meant for found");
}

TRILUME_ON_EACH_DEVICE(ArCommand);

}  // namespace
}  // namespace trilume::ar
