// What works without ffmpeg.

#include <fcntl.h>
#include <sys/stat.h>

#include "io/file/file_descriptor.h"
#include "support/npy_file.h"
#include "video_fixture.h"

namespace trilume {
namespace {

using namespace std::string_literals;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

class Frames : public VideoTest {
 protected:
  void read_y4m(const std::string& rest) { read_all({folder.write("a.y4m", "YUV4MPEG2 " + rest)}); }
  fs::path write_pixel(const std::string& name, int value) {
    return folder.write(name, "P2 1 1 255 " + std::to_string(value));
  }
  std::vector<int> first_values() const {
    std::vector<int> values(frames.size());
    std::ranges::transform(frames, values.begin(),
                           [](const Frame& frame) { return frame.luma[0]; });
    return values;
  }
};
TRILUME_ON_EACH_DEVICE(Frames);

TEST_P(Frames, Y4mHasItsSamplingRangeAndDepth) {
  // BT.601's red and blue, in limited range.
  read_y4m(
      "W3 H1 F30000:1001 Ip A4:3 C420mpeg2\nFRAME\n\x51\x51\x29\x5A\xF0\xF0\x6E"
      "FRAME Ip\n\x10\xEB\xFF\x80\x80\x80\x80");
  ASSERT_THAT(times(), ElementsAre(0, DoubleEq(1001.0 / 30000)));
  EXPECT_DOUBLE_EQ(info.pixel_aspect, 4.0 / 3);
  EXPECT_THAT(frames[0].rgb(1, 0), is_near({255, 0, 0}, 1));
  EXPECT_THAT(frames[0].rgb(2, 0), is_near({0, 0, 255}, 1));
  EXPECT_THAT(frames[1].image, ElementsAre(0, 0, 0, 255, 255, 255, 255, 255, 255));
  EXPECT_THAT(frames[1].luma, ElementsAre(16, 235, 255));

  read_y4m("W1 H2 C422 XCOLORRANGE=FULL\nFRAME\n\x10\x4C\x80\x55\x80\xFF");
  EXPECT_THAT(frames[0].rgb(0, 0), is_near({16, 16, 16}, 0));
  EXPECT_THAT(frames[0].rgb(0, 1), is_near({255, 0, 0}, 1));
  read_y4m("W1 H1 C444p10\nFRAME\n" +
           bytes_of(std::uint16_t{578}, std::uint16_t{215}, std::uint16_t{137}));
  EXPECT_THAT(frames[0].rgb(0, 0), is_near({0, 255, 0}, 1));
  read_y4m("W1 H1 Cmono10\nFRAME\n\xFF\x03");
  EXPECT_THAT(frames[0].image, ElementsAre(255, 255));
  read_y4m("W2 H1 Cmono\nFRAME\n\x01\x02");
  EXPECT_THAT(frames[0].image, ElementsAre(1, 2));
}

TEST_P(Frames, BadY4mFailsAfterItsGoodFrames) {
  const auto reading = [&](const std::string& rest) { return [this, rest] { read_y4m(rest); }; };
  EXPECT_THAT(reading("W2 H1 Cmono\nFRAME\nabFRAME\nc"),
              throws<ParseError>("cut short: frame 1 has 1 of its 2"));
  EXPECT_EQ(frames.size(), 1);
  EXPECT_THAT(reading("W2 H1 Cmono\nFRAME\nabFRA"), throws<ParseError>("cut short in frame 1"));
  EXPECT_THAT(reading("W2 H1 Cmono\nFRAME\nabcFRAME\nabc"),
              throws<ParseError>("frame 1 does not start with FRAME"));
  EXPECT_THAT(reading("W2 H1\n"), throws<ParseError>("it has no frames"));
  EXPECT_THAT(reading("W2\nFRAME\n"), throws<ParseError>("no width or no height"));
  EXPECT_THAT(reading("W2 H1 C444alpha\n"), throws<ParseError>("'C444alpha'"));
  EXPECT_THAT(reading("W2 H1 F30:0\n"), throws<ParseError>("'F30:0'"));
  EXPECT_THAT(reading("W99999 H99999\n"), throws<ParseError>("the limit is"));
}

TEST_P(Frames, AFolderIsInNaturalOrder) {
  for (const int number : {10, 2, 1, 100, 9})
    write_pixel("f" + std::to_string(number) + ".pgm", number);
  folder.write(".f3.pgm", "hidden");
  folder.write("notes.txt", "text");
  read_all({folder.path()}, {.fps = 4});
  EXPECT_THAT(first_values(), ElementsAre(1, 2, 9, 10, 100));
  EXPECT_THAT(times(), ElementsAre(0, 0.25, 0.5, 0.75, 1));
  EXPECT_THAT(warnings(), testing::IsEmpty());

  read_all({at("f1.pgm"), at("f10.pgm"), at("f2.pgm")});
  EXPECT_THAT(first_values(), ElementsAre(1, 10, 2));
  write_pixel("mask.pgm", 0);
  read_all({folder.path()});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("for natural order"),
                                      HasSubstr("'mask.pgm' are not named alike")));
}

TEST_P(Frames, NamesThatAreTimesAreInTheirOrder) {
  write_pixel("9.5.pgm", 2);
  write_pixel("9.25.pgm", 1);
  write_pixel("10.0.pgm", 3);
  read_all({folder.path()});
  EXPECT_THAT(first_values(), ElementsAre(1, 2, 3));
  fs::create_directory(at("more"));
  write_pixel("more/t_0.5s.pgm", 2);
  write_pixel("more/t_0.25s.pgm", 1);
  read_all({at("more")});
  EXPECT_THAT(first_values(), ElementsAre(1, 2));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("sorted as decimals")));
}

TEST_P(Frames, PicturesMayDifferInAllButSize) {
  EXPECT_THAT([&] { read_all({folder.path()}); }, throws<FileError>("it has no PNG"));
  write_pixel("1.pgm", 7);
  folder.write("2.ppm", "P3 1 1 255 255 0 0");
  folder.write("3.pgm", "P2 2 1 255 0 0");
  EXPECT_THAT([&] { read_all({folder.path()}); },
              throws<ParseError>("3.pgm: frame 2 is 2x1, but the first is 1x1"));
  EXPECT_THAT(first_values(), ElementsAre(7, 76));
  folder.write("3.pgm", "P5 1 1 255\n");
  EXPECT_THAT([&] { read_all({folder.path()}); },
              throws<ParseError>("3.pgm:1: the file is cut short"));
  EXPECT_THAT([&] { read_all({at("1.pgm"), at("no.pgm")}); },
              throws<FileError>("no.pgm: cannot open"));
}

TEST_P(Frames, AnNpyStackIsAVideo) {
  read_all({folder.write(
      "a.npy", npy_file<std::uint8_t>("'|u1'", "(2, 1, 5)", {1, 0, 0, 0, 0, 2, 0, 0, 0, 0}))});
  EXPECT_THAT(first_values(), ElementsAre(1, 2));
  EXPECT_EQ(info.width, 5);
}

TEST_P(Frames, AWaitForAPipeCanBeCancelledAndResumed) {
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  const FileDescriptor pipe(open(at("pipe").c_str(), O_RDWR));
  ASSERT_TRUE(write_all(pipe.get(), "YUV4MPEG2 W1 H1 Cmono\nFRAME\na"));
  VideoReader reader(context(), {at("pipe")});
  EXPECT_TRUE(reader.read(context()));
  int reports = 0;
  context().on_progress([&](const Progress&) { return ++reports != 2; });
  EXPECT_THROW(reader.read(context()), Cancelled);
  ASSERT_TRUE(write_all(pipe.get(), "FRAME\nb"));
  EXPECT_EQ(reader.read(context()).value_or(VideoFrame{}).index, 1);
}

TEST_P(Frames, WritesY4mByBt601) {
  VideoWriter writer(at("a.y4m"), {.fps = 24000.0 / 1001});
  const auto red = upload(flat(3, {255, 0, 0}));
  const std::vector<std::uint16_t> gray{0, 128 * 257, 65535};
  writer.write(context(), {red.data(), 3, 1, 3, GetParam()});
  writer.write(context(), {gray.data(), 3, 1, 1, Device::cpu()});
  const ImageView narrow(gray.data(), 2, 1, 1, Device::cpu());
  EXPECT_THAT([&] { writer.write(context(), narrow); }, throws<ArgumentError>("frame 2 is 2x1"));
  EXPECT_FALSE(fs::exists(at("a.y4m")));
  writer.finish();
  EXPECT_EQ(read_whole_file(at("a.y4m")),
            "YUV4MPEG2 W3 H1 F24000:1001 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n"
            "FRAME\n\x51\x51\x51\x5A\x5A\xF0\xF0"
            "FRAME\n\x10\x7E\xEB\x80\x80\x80\x80");
  EXPECT_THAT([&] { const VideoWriter other(at("a.avi")); }, throws<FileError>("must end in .mp4"));
}

TEST_P(Frames, AVideoShowsAlphaOverBlackAndLumaIsOverGrey) {
  const std::vector<std::uint8_t> pixels{255, 255, 255, 51, 255, 0};
  ImageView frame(pixels.data(), 3, 1, 2, Device::cpu());
  frame.has_alpha = true;
  for (const char* name : {"a.y4m", "a.png"}) {
    VideoWriter writer(at(name));
    writer.write(context(), frame);
    writer.finish();
  }
  read_all({at("a.y4m")});
  EXPECT_THAT(frames.at(0).luma, testing::ElementsAre(235, 60, 16));
  read_all({at("a.png")});
  EXPECT_THAT(frames.at(0).luma, testing::ElementsAre(255, 153, 128));
}

TEST_P(Frames, APictureHoldsOneFrame) {
  const std::vector<std::uint8_t> pixels{255, 0, 0, 1, 2, 3, 40, 50, 60};
  const auto held = upload(pixels);
  const ImageView frame(held.data(), 3, 1, 3, GetParam());
  VideoWriter writer(at("a.PNG"));
  writer.write(context(), frame);
  EXPECT_FALSE(fs::exists(at("a.PNG")));
  writer.finish();
  read_all({at("a.PNG")});
  ASSERT_EQ(frames.size(), 1);
  EXPECT_EQ(frames[0].image, pixels);

  VideoWriter more(at("b.jpg"));
  more.write(context(), frame);
  EXPECT_THAT([&] { more.write(context(), frame); }, throws<FileError>("holds one frame"));
  more.keep_partial(context());
  EXPECT_FALSE(fs::exists(at("b.jpg")) || fs::exists(at("b.partial.jpg")));
}

}  // namespace
}  // namespace trilume
