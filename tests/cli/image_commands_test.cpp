// The commands filter and track.

#include <sstream>

#include "command_fixture.h"
#include "support/scenery.h"

namespace trilume {
namespace {

class ImageCommands : public CommandTest {
 protected:
  struct Row {
    int frame, id;
    double x, y, time;
  };

  std::string filtered(const std::string& picture, const std::string& flags) {
    folder.write("in.pnm", picture);
    run_json("filter in.pnm -o out.csv " + flags);
    return read_whole_file(folder.path() / "out.csv");
  }

  static Vec2<double> shift_at(int frame) { return {1.5 * frame, -0.75 * frame}; }

  std::string y4m(int frames) const {
    std::string bytes = "YUV4MPEG2 W160 H120 F25:1 Cmono\n";
    for (int k = 0; k < frames; ++k) {
      const GrayFrame frame = scenery_.frame(160, 120, {shift_at(k)});
      bytes += "FRAME\n" + std::string(frame.pixels.begin(), frame.pixels.end());
    }
    return bytes;
  }

  std::vector<Row> rows_of(const std::string& name) {
    std::string text = read_whole_file(folder.path() / name);
    EXPECT_TRUE(text.starts_with("frame,id,x,y,time\n"));
    std::ranges::replace(text, ',', ' ');
    std::istringstream lines(text.substr(text.find('\n')));
    std::vector<Row> rows;
    for (Row row{}; lines >> row.frame >> row.id >> row.x >> row.y >> row.time;)
      rows.push_back(row);
    return rows;
  }

 private:
  Scenery scenery_;
};
TRILUME_ON_EACH_DEVICE(ImageCommands);

TEST_P(ImageCommands, FilterAppliesEachStepAndKeepsTheType) {
  const std::string row = "P2 3 1 255 0 90 30";
  EXPECT_EQ(filtered(row, ""), "0,90,30\n");
  EXPECT_EQ(filtered(row, "--box 3"), "60,40,70\n");
  EXPECT_EQ(filtered(row, "--box 3 --border ignore --transpose"), "45\n40\n60\n");
  EXPECT_EQ(filtered(row, "--box 3 --border constant --border-value 9"), "17,19,20\n");
  EXPECT_EQ(filtered(row, "--sobel --border replicate"), "255,120,240\n");
  EXPECT_EQ(filtered("P2 3 1 65535 0 900 300", "--sobel --border wrap"), "2400,1200,3600\n");
  EXPECT_EQ(filtered("P3 2 1 255 255 0 0 0 255 0", "--gray --transpose"), "76\n150\n");
  EXPECT_NEAR(std::stod(filtered("P3 1 1 255 1 2 4", "--gray --float32")), 1.929, 1e-6);
  folder.write("k.csv", "0,0,-0.25\n");
  EXPECT_EQ(filtered(row, "--kernel k.csv --float32"), "-22.5,-7.5,-22.5\n");
  // Rounding after the box would leave nothing for the kernel.
  folder.write("k.csv", "30\n");
  EXPECT_EQ(filtered("P2 3 1 255 0 1 0", "--box 3 --kernel k.csv --border wrap"), "10,10,10\n");
  EXPECT_EQ(filtered("P2 7 1 255 0 0 0 255 0 0 0", "--gaussian 1 --border replicate"),
            "1,14,62,102,62,14,1\n");
}

TEST_P(ImageCommands, FilterRefusesBadInput) {
  folder.write("a.pgm", "P2 1 1 255 0");
  folder.write("cut.pgm", "P5 9 9 255\nabc");
  expect_failure("filter cut.pgm -o b.png", 1, "cut short");
  expect_failure("filter a.pgm -o a.pgm", 1, "never overwritten");
  expect_failure("filter a.pgm -o b.gif", 1, "must end in .png");
  expect_failure("filter a.pgm -o b.png --float32", 1, "must end in .npy");
  expect_failure("filter a.pgm -o b.png --gaussian 0", 2, "--gaussian: sigma must be above 0");
  expect_failure("filter a.pgm -o b.png --border mirror", 2, "'mirror' is not reflect");
  expect_failure("filter a.pgm -o b.png --kernel square.obj", 1, "square.obj:1: 'v' is not");
}

TEST_P(ImageCommands, TrackFollowsKnownMotion) {
  folder.write("a.y4m", y4m(12));
  const json result = run_json("track a.y4m -o t.csv --features 60 --lost lost.csv --draw d.y4m");
  const std::vector<Row> rows = rows_of("t.csv");
  EXPECT_EQ(result["frames"], 12);
  EXPECT_EQ(result["rows"], rows.size());
  EXPECT_EQ(rows.size(), 12 * 60);
  std::map<int, Vec2<double>> starts;
  for (const Row& row : rows) {
    const Vec2<double> place{row.x - shift_at(row.frame).x, row.y - shift_at(row.frame).y};
    const Vec2<double> start = starts.emplace(row.id, place).first->second;
    EXPECT_LT(std::hypot(place.x - start.x, place.y - start.y), 0.5) << row.id;
    EXPECT_DOUBLE_EQ(row.time, row.frame / 25.0);
  }
  EXPECT_EQ(result["tracks"], starts.size());
  const std::string lost = read_whole_file(folder.path() / "lost.csv");
  EXPECT_EQ(std::ranges::count(lost, '\n'), 1 + starts.size() - 60);
  EXPECT_THAT(lost, HasSubstr(",left_image\n"));

  // The frames are grey, so colour is where a track was drawn.
  const std::string drawn = read_whole_file(folder.path() / "d.y4m");
  const std::string chroma = drawn.substr(drawn.find("FRAME\n") + 6 + 160 * 120, 2 * 80 * 60);
  for (const Row& row : std::span(rows).first(60)) {
    const int at = static_cast<int>(row.y) / 2 * 80 + static_cast<int>(row.x) / 2;
    EXPECT_TRUE(chroma[at] != '\x80' || chroma[at + 80 * 60] != '\x80');
  }
  EXPECT_GT(std::ranges::count(chroma, '\x80'), chroma.size() * 8 / 10);
  EXPECT_EQ(run("track - -o - --features 60", "cat a.y4m |").out,
            read_whole_file(folder.path() / "t.csv"));
}

TEST_P(ImageCommands, TrackTakesPointsAndAMask) {
  folder.write("a.y4m", y4m(3));
  folder.write("p.csv", "name,y,x\nleft,60,40.5\nright,50,100\n");
  run_json("track a.y4m -o t.csv --points p.csv");
  const std::vector<Row> rows = rows_of("t.csv");
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(std::tuple(rows[0].id, rows[0].x, rows[0].y), std::tuple(0, 40.5, 60));
  EXPECT_NEAR(rows[5].x, 103, 0.1);
  EXPECT_NEAR(rows[5].y, 48.5, 0.1);

  folder.write("m.pgm",
               "P5 160 120 255\n" + std::string(160 * 80, '\0') + std::string(160 * 40, '\1'));
  run_json("track a.y4m -o t.csv --mask m.pgm");
  EXPECT_THAT(rows_of("t.csv"),
              testing::AllOf(testing::SizeIs(testing::Gt(30)),
                             testing::Each(testing::Field(&Row::y, testing::Gt(78)))));
  folder.write("p.csv", "x,y\n1,1\n160,5\n");
  expect_failure("track a.y4m -o u.csv --points p.csv", 1, "p.csv:3: the point 160,5 is outside");
  folder.write("p.csv", "frame,x,y\n0,1,1\n1,2,2\n");
  expect_failure("track a.y4m -o u.csv --points p.csv", 1, "p.csv:3: this row is of another frame");
  expect_failure("track a.y4m -o u.csv --min-similarity 2", 2, "--min-similarity must be");
  expect_failure("track a.y4m --draw a.y4m", 1, "never overwritten");
  expect_failure("track . -o u.csv --draw d.mp4", 1, "apt install ffmpeg", "PATH=/nowhere");
  expect_failure("track square.obj -o u.csv", 1, "apt install ffmpeg", "PATH=/nowhere");
}

TEST_P(ImageCommands, TrackKeepsWhatItHadOfAVideoCutShort) {
  const std::string whole = y4m(4);
  folder.write("a.y4m", whole.substr(0, whole.size() - 1));
  folder.write("t.csv", "old");
  const Outcome outcome = run("track a.y4m -o t.csv --features 9 --draw d.y4m");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, testing::AllOf(HasSubstr("a.y4m: the video is cut short: frame 3"),
                                            HasSubstr("t.partial.csv")));
  EXPECT_EQ(read_whole_file(folder.path() / "t.csv"), "old");
  EXPECT_EQ(rows_of("t.partial.csv").size(), 27);
  EXPECT_EQ(run_json("track d.partial.y4m -o u.npy")["frames"], 3);
}

TEST_P(ImageCommands, TrackKeepsTheWholeFramesThatFitTheDisk) {
  folder.write("a.y4m", y4m(30));
  EXPECT_THAT(run("track a.y4m -o t.csv --features 100", "ulimit -f 80;").error,
              HasSubstr("t.partial.csv"));
  const std::vector<Row> rows = rows_of("t.partial.csv");
  EXPECT_GT(rows.size(), 1000);
  EXPECT_EQ(rows.size() % 100, 0);
  EXPECT_EQ(run("track a.y4m --draw d.y4m", "ulimit -f 200;").status, 1);
  EXPECT_GE(run_json("track d.partial.y4m -o u.csv")["frames"], 3);
}

TEST_P(ImageCommands, BlankFramesGiveNoTracksAndNoError) {
  folder.write("a.pgm", "P5 40 30 255\n" + std::string(1200, 'x'));
  EXPECT_EQ(run_json("track a.pgm a.pgm -o t.csv")["tracks"], 0);
  EXPECT_TRUE(rows_of("t.csv").empty());
}

}  // namespace
}  // namespace trilume
