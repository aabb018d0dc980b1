// Video as phones record it, made by ffmpeg itself.

#include <cstdlib>

#include <fmt/format.h>

#include "support/picture_files.h"
#include "video/decoder_log.h"
#include "video_fixture.h"

namespace trilume {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

const std::vector<int> orange{230, 120, 30};

class ThroughFfmpeg : public VideoTest {
 protected:
  void SetUp() override {
    VideoTest::SetUp();
    if (!IsSkipped() && !succeeds("command -v ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  }

  bool succeeds(const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): ffmpeg makes the files and judges ours
    return std::system(
               fmt::format("cd '{}' && ({}) >out", folder.path().native(), command).c_str()) == 0;
  }
  void ffmpeg(const std::string& arguments) {
    ASSERT_TRUE(succeeds("ffmpeg -nostdin -v error -y " + arguments)) << arguments;
  }
  std::string probe(const std::string& arguments) {
    EXPECT_TRUE(succeeds("ffprobe -v error -of csv=p=0 " + arguments));
    return read_whole_file(at("out"));
  }
  void make_moving(const std::string& rest) {
    ffmpeg("-f lavfi -i testsrc2=s=160x120:r=25:d=2 " + rest);
  }
};
TRILUME_ON_EACH_DEVICE(ThroughFfmpeg);

TEST_P(ThroughFfmpeg, ColoursFollowTheMatrixTheRangeAndTheDepth) {
  const auto pixels = flat(32 * 16, orange);
  folder.write("a.ppm", "P6 32 16 255\n" + std::string(pixels.begin(), pixels.end()));
  for (const auto& [matrix, tag, range, format] :
       {std::array{"bt601", "smpte170m", "tv", "yuv420p"},
        {"bt709", "bt709", "tv", "yuv420p"},
        {"bt709", "bt709", "pc", "yuv422p"},
        {"bt709", "bt709", "tv", "yuv420p10le"},
        {"bt2020", "bt2020nc", "pc", "yuv444p10le"},
        {"bt709", "rgb", "pc", "bgr0"}}) {
    ffmpeg(
        fmt::format("-i a.ppm -vf scale=out_color_matrix={}:out_range={},format={} -colorspace {} "
                    "-color_range {} -c:v ffv1 a.mkv",
                    matrix, range, format, tag, range));
    read_all({at("a.mkv")});
    ASSERT_EQ(frames.size(), 1);
    EXPECT_THAT(frames[0].rgb(9, 9), is_near(orange, 2)) << matrix << range << format;
  }
}

TEST_P(ThroughFfmpeg, ColoursFollowAChangeOnTheWay) {
  const auto pixels = flat(32 * 16, orange);
  folder.write("a.ppm", "P6 32 16 255\n" + std::string(pixels.begin(), pixels.end()));
  std::vector<std::string> parts;
  for (const auto& [matrix, tag, range, format] :
       {std::array{"bt601", "smpte170m", "tv", "yuv420p"},
        {"bt709", "bt709", "tv", "yuv420p"},
        {"bt709", "bt709", "pc", "yuvj420p"},
        {"bt2020", "bt2020nc", "tv", "yuv444p10le"}}) {
    ffmpeg(
        fmt::format("-loop 1 -i a.ppm -frames:v 2 -vf scale=out_color_matrix={}:out_range={},"
                    "format={} -colorspace {} -color_range {} -qp 0 a.h264",
                    matrix, range, format, tag, range));
    parts.push_back(read_whole_file(at("a.h264")));
  }
  for (const std::size_t first : {0, 2, 3}) {
    std::string joined;
    for (std::size_t k = 0; k < parts.size(); ++k) joined += parts[(first + k) % parts.size()];
    read_all({folder.write("all.h264", joined)});
    ASSERT_EQ(frames.size(), 8);
    EXPECT_THAT(warnings(), testing::IsEmpty());
    for (std::size_t k = 0; k < frames.size(); ++k)
      EXPECT_THAT(frames[k].rgb(9, 9), is_near(orange, 3)) << first << ' ' << k;
  }
}

TEST_P(ThroughFfmpeg, AWholeFileThatStartsLateOrHasLongerSoundIsNotCutShort) {
  for (const std::string name : {"a.mkv", "a.mp4", "a.flv", "a.ts"}) {
    for (const std::string rest : {"", "-f lavfi -i sine=d=4 "}) {
      make_moving(fmt::format("{}-s 32x24 -output_ts_offset 5 {}", rest, name));
      read_all({at(name)});
      EXPECT_GE(frames.size(), 50);
      EXPECT_THAT(warnings(), testing::IsEmpty()) << name << rest;
    }
  }
}

TEST_P(ThroughFfmpeg, ACutBetweenPacketsIsNoticedByTheStatedLength) {
  ffmpeg("-f lavfi -i testsrc2=s=32x24:r=10:d=6 -output_ts_offset 5 a.flv");
  const std::string places = probe("-show_entries packet=pos a.flv");
  const std::size_t middle = places.find('\n', places.size() / 2);
  fs::resize_file(at("a.flv"), std::stoul(places.substr(middle + 1)));
  read_all({at("a.flv")});
  EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("may be cut short")));
  warnings().clear();
}

TEST_P(ThroughFfmpeg, APlaylistIsRefusedUnderAnyName) {
  make_moving("-frames:v 2 part.ts");
  const std::string part = at("part.ts");
  const std::string hls =
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + part + "\n#EXT-X-ENDLIST\n";
  const std::string dash =
      "<?xml version='1.0'?><!--" + std::string(9000, ' ') +
      "--><MPD profiles='urn:mpeg:dash:profile:isoff-on-demand:2011'><Period><AdaptationSet>"
      "<Representation><BaseURL>" +
      part + "</BaseURL></Representation></AdaptationSet></Period></MPD>";
  for (const std::string& text : {hls, std::string("ID3\3\0\0\0\0\0\2\0\0", 12) + hls, dash,
                                  "ffconcat version 1.0\nfile " + part + "\n"}) {
    EXPECT_THAT([&] { read_all({folder.write("x.mp4", text)}); },
                throws<ParseError>("x.mp4: this is a playlist"));
  }
}

TEST_P(ThroughFfmpeg, FramesAreTurnedUpright) {
  ffmpeg("-f lavfi -i color=black:s=64x32:d=0.1 -vf drawbox=0:0:16:16:white:fill flat.mp4");
  // A quarter turn to the left, by the new spelling or else the old.
  if (!succeeds("ffmpeg -nostdin -v quiet -display_rotation 90 -i flat.mp4 -c copy a.mp4"))
    ffmpeg("-i flat.mp4 -c copy -metadata:s:v rotate=90 a.mp4");
  read_all({at("a.mp4")});
  ASSERT_EQ(std::pair(info.width, info.height), std::pair(32, 64));
  EXPECT_THAT(frames[0].rgb(4, 60), is_near({255, 255, 255}, 3));
  EXPECT_THAT(frames[0].rgb(28, 4), is_near({0, 0, 0}, 3));
}

TEST_P(ThroughFfmpeg, OutputKeepsAVariableRateAndTheSound) {
  make_moving(
      "-f lavfi -i sine=d=2 -vf 'select=gt(n\\,2)*lt(mod(n\\,10)\\,3)' -fps_mode passthrough "
      "in.mp4");
  std::vector<double> expected;
  for (int n = 10; n < 50; ++n) {
    if (n % 10 < 3) expected.push_back(n / 25.0);
  }
  read_all({at("in.mp4")});
  EXPECT_THAT(times(), Pointwise(DoubleNear(1e-3), expected));
  const VideoInfo source = info;
  const auto pixels = upload(flat(45 * 31, orange));
  for (const auto& [name, streams] : {std::pair{"a.mp4", "h264,yuv420p\naac\n"},
                                      {"a.mkv", "h264,yuv420p\naac\n"},
                                      {"a.webm", "vp9,yuv420p\nopus\n"}}) {
    VideoWriter writer(at(name), source);
    for (const double time : expected)
      writer.write(context(), {pixels.data(), 45, 31, 3, GetParam()}, time);
    writer.finish();
    EXPECT_EQ(probe("-show_entries stream=codec_name,pix_fmt " + std::string(name)), streams);
    read_all({at(name)});
    // Matroska starts with the sound's lead-in.
    EXPECT_THAT(times(),
                Pointwise(DoubleNear(name == std::string("a.mp4") ? 1e-3 : 0.03), expected))
        << name;
    EXPECT_THAT(frames.back().rgb(45, 31), is_near(orange, 3));
  }
  const std::string mp4 = read_whole_file(at("a.mp4"));
  EXPECT_LT(mp4.find("moov"), mp4.find("mdat"));
}

TEST_P(ThroughFfmpeg, SoundKeepsItsOffsetInABroadcastStream) {
  make_moving("-f lavfi -i sine=d=2 -ac 6 -c:v libx264 -c:a ac3 both.mkv");
  for (const auto& [inputs, lead] : {std::pair{"-itsoffset 0.5 -i both.mkv -i both.mkv", 0.5},
                                     {"-i both.mkv -itsoffset 0.5 -i both.mkv", -0.5}}) {
    ffmpeg(std::string(inputs) + " -map 0:v -map 1:a -c copy in.ts");
    read_all({at("in.ts")});
    EXPECT_NEAR(frames[0].time, std::max(lead, 0.0), 0.05);
    for (const std::string name : {"a.mp4", "a.webm"}) {
      VideoWriter writer(at(name), info);
      for (const Frame& frame : frames)
        writer.write(context(), {frame.luma.data(), 16, 16, 1, Device::cpu()}, frame.time);
      writer.finish();
      const auto start_of = [&](const std::string& kind) {
        return std::stod(
            probe(fmt::format("-select_streams {} -show_entries packet=pts_time {}", kind, name)));
      };
      EXPECT_NEAR(start_of("v") - start_of("a"), lead, 0.05) << name;
    }
  }
  folder.write("twice.ts", read_whole_file(at("in.ts")) + read_whole_file(at("in.ts")));
  read_all({at("twice.ts")}, {.allow_damage = true});
  EXPECT_NEAR(frames.back().time - frames[0].time, static_cast<double>(frames.size() - 1) / 25,
              0.1);
}

TEST_P(ThroughFfmpeg, NoCutPassesForAWholeFile) {
  for (const std::string name : {"a.avi", "a.ts", "a.gif", "a.mp4"}) {
    ffmpeg(
        "-f lavfi -i testsrc2=s=64x48:r=10:d=2 -f lavfi -i sine=d=2 -movflags "
        "frag_keyframe+empty_moov -g 5 " +
        name);
    read_all({at(name)});
    const std::string whole = read_whole_file(at(name));
    for (const std::size_t percent : {61, 77, 93}) {
      const fs::path cut = folder.write("cut", whole.substr(0, whole.size() * percent / 100 | 1));
      EXPECT_THAT([&] { read_all({cut}); }, throws<ParseError>("cut short")) << name << percent;
    }
  }
}

TEST_P(ThroughFfmpeg, AnAnimatedPngIsAVideoAndAGivenRateReplacesItsOwn) {
  make_moving("-frames:v 3 -f apng a.png");
  read_all({at("a.png")}, {.fps = 2});
  EXPECT_THAT(times(), testing::ElementsAre(0, 0.5, 1));
}

TEST_P(ThroughFfmpeg, ANameIsOnlyAName) {
  make_moving("-frames:v 2 plain.mp4");
  for (const std::string name :
       {"-version.mp4", "concat:a|b.mp4", "f%03d.mp4", "a b;$(c)'\n.mp4"}) {
    fs::copy_file(at("plain.mp4"), at(name));
    read_all({at(name)});
    EXPECT_EQ(frames.size(), 2);
    VideoWriter writer(at(name));
    writer.write(context(), {frames[0].image.data(), 160, 120, 3, Device::cpu()});
    writer.finish();
    read_all({at(name)});
    EXPECT_EQ(frames.size(), 1);
  }
}

TEST_P(ThroughFfmpeg, AVideoCutShortFailsAfterItsGoodFrames) {
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi", "a.webm"}) {
    make_moving("-g 10 -movflags +faststart -cpu-used 8 " + name);
    read_all({at(name)});
    const std::vector<Frame> whole = frames;
    ASSERT_EQ(whole.size(), 50);
    fs::resize_file(at(name), fs::file_size(at(name)) * 2 / 3);
    EXPECT_THAT([&] { read_all({at(name)}); }, throws<ParseError>("cut short or damaged")) << name;
    ASSERT_GT(frames.size(), 10) << name;
    EXPECT_TRUE(frames[10].luma == whole[10].luma);
  }
  warnings().clear();
  read_all({at("a.mp4")}, {.allow_damage = true});
  EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("cut short or damaged")));
}

TEST_P(ThroughFfmpeg, OtherFaultsAreNamed) {
  const auto reading = [&](const std::string& name) {
    return [this, name] { read_all({at(name)}); };
  };
  folder.write("text.mp4", "This is no video.");
  EXPECT_THAT(reading("text.mp4"),
              throws<ParseError>("text.mp4: this is not a video that ffmpeg can read"));
  ffmpeg("-f lavfi -i sine=d=0.1 a.wav");
  EXPECT_THAT(reading("a.wav"), throws<ParseError>("it has no video"));
  make_moving("-frames:v 3 large.h264 -frames:v 3 -s 80x60 small.h264");
  folder.write("both.h264", read_whole_file(at("large.h264")) + read_whole_file(at("small.h264")));
  EXPECT_THAT(reading("both.h264"),
              throws<ParseError>("frame 3 is 80x60, but the first is 160x120"));
  const std::string jpeg = JpegPicture{8, 8, 1, false, std::vector<std::uint8_t>(64)}.encode();
  folder.write("dawn.mjpg", jpeg + jpeg + JpegPicture{8, 8, 3, false, flat(64, orange)}.encode());
  EXPECT_THAT(reading("dawn.mjpg"), throws<ParseError>("frame 2 has another format"));
}

TEST(DecoderLog, ReadsLinesThatRunIntoEachOtherButNotAFilesOwnText) {
  video::DecoderLog log;
  log.add(
      "[info]     title : partial file n: 0 pts: 0 pts_time:0 fmt:gray s:1x1\n"
      "[info] Stream mapping:\n"
      "[show @ 0x1] [info] config in time_base: 1/600, frame_rate: 24/1\n"
      "[info] Output #0, n: 0 pts:    150 pts_time:0.25 fmt:yuv422p10le sar:1/1 s:64x48 i:P\n"
      "[show @ 0x1] [info] color_range:pcFile ended prematurely\n");
  EXPECT_FALSE(log.has_frame());
  log.add("[show @ 0x1] [info]  color_space:bt709 color_primaries:bt709 color_trc:bt709\n");
  ASSERT_TRUE(log.has_frame());
  const video::DecoderLog::Frame& frame = log.frames.front();
  EXPECT_DOUBLE_EQ(frame.time, 0.25);
  EXPECT_EQ(frame.layout.bytes(), 64 * 48 * 4);
  EXPECT_TRUE(frame.layout.is_full_range && frame.layout.matrix == video::YuvMatrix::bt709);
  EXPECT_EQ(log.missing_bytes, "File ended prematurely");
}

}  // namespace
}  // namespace trilume
