// TIFF pictures and stacks, from bytes that are built here.

#include <map>

#include "trilume/video/video_reader.h"

#include "io/pictures/picture_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum TiffTag : std::uint16_t {
  subfile_type = 254,
  image_width = 256,
  image_length,
  sample_bits,
  compression,
  photometric = 262,
  description = 270,
  strip_offsets = 273,
  orientation,
  samples = 277,
  strip_rows,
  strip_sizes,
  planar = 284,
  color_map = 320,
  tile_width = 322,
  tile_length,
  tile_offsets,
  tile_sizes,
  extra_samples = 338,
  sample_format,
  image_depth = 32997
};

struct TiffPage {
  /// The page is one grey pixel of 8 bits, but for these.
  std::map<TiffTag, Words> tags;
  std::vector<std::string> blocks;
  std::string text;
};

/// Each page is its directory, then its longer values, and then its pixels.
std::string tiff(std::vector<TiffPage> pages) {
  std::string file = "II" + bytes_of(std::uint16_t{42}, 8);
  for (TiffPage& page : pages) {
    const bool is_tiled = page.tags.contains(tile_width);
    page.tags.insert(
        {{image_width, {1}}, {image_length, {1}}, {sample_bits, {8}}, {photometric, {1}}});
    if (!page.text.empty()) page.tags[description] = {};
    constexpr std::size_t room = 400;
    std::string pixels;
    for (const std::string& block : page.blocks) {
      page.tags[is_tiled ? tile_offsets : strip_offsets].push_back(file.size() + room +
                                                                   pixels.size());
      page.tags[is_tiled ? tile_sizes : strip_sizes].push_back(block.size());
      pixels += block;
    }
    std::string directory = bytes_of(static_cast<std::uint16_t>(page.tags.size()));
    const std::size_t values_offset = file.size() + 6 + 12 * page.tags.size();
    std::string values;
    for (const auto& [tag, numbers] : page.tags) {
      std::string value = tag == description ? page.text + '\0' : packed(numbers);
      const auto count = static_cast<int>(tag == description ? value.size() : numbers.size());
      if (value.size() > 4)
        values += std::exchange(value, bytes_of(static_cast<int>(values_offset + values.size())));
      value.resize(4);
      directory +=
          bytes_of(tag, static_cast<std::uint16_t>(tag == description ? 2 : 3), count) + value;
    }
    directory +=
        bytes_of(&page == &pages.back() ? 0 : static_cast<int>(file.size() + room + pixels.size()));
    directory += values;
    directory.resize(room);
    file += directory;
    file += pixels;
  }
  return file;
}

std::string tiff(const std::map<TiffTag, Words>& tags, const std::string& pixels) {
  return tiff({{tags, {pixels}}});
}

class Tiff : public PictureTest {
 protected:
  /// Leaves each frame's first byte in `frames`.
  void play(const std::filesystem::path& path) {
    frames.clear();
    VideoReader reader(context(), {path});
    fps = reader.info().fps;
    while (const auto frame = reader.read(context()))
      frames.push_back(download(View(frame->image.row<std::uint8_t>(0), 1, GetParam()))[0]);
  }

  Bytes frames;
  double fps = 0;
};
TRILUME_ON_EACH_DEVICE(Tiff);

TEST_P(Tiff, ReadsEveryDepthAndType) {
  EXPECT_EQ(read(tiff({{image_width, {3}}, {sample_bits, {1}}, {photometric, {0}}}, "\xA0")),
            (Bytes{0, 255, 0}));
  EXPECT_EQ(read(tiff({{image_length, {2}}, {sample_bits, {4}}}, "\x10\xF0")), (Bytes{17, 255}));
  EXPECT_EQ(read<std::uint16_t>(tiff({{image_width, {2}}, {sample_bits, {12}}}, "\xFF\xF5\x55")),
            (Words{65535, 21845}));
  const std::string negative = tiff({{sample_bits, {16}}, {sample_format, {2}}}, "\xFE\xFF");
  EXPECT_EQ(read<float>(negative), Reals{-2});
  EXPECT_THAT([&] { decode_image(context(), negative, "a"); },
              throws<ParseError>("int16 has no range"));
  EXPECT_EQ(read<float>(tiff({{sample_bits, {16}}, {sample_format, {3}}}, raw({0, 0x3E}))),
            Reals{1.5});
  EXPECT_EQ(read<float>(tiff({{sample_bits, {64}}, {sample_format, {3}}}, bytes_of(-7.25))),
            Reals{-7.25});
  EXPECT_EQ(read<float>(tiff({{sample_bits, {32}}}, bytes_of(1 << 30))), Reals{1 << 30});
  EXPECT_TRUE(warnings().empty());
  read<float>(tiff({{sample_bits, {32}}}, bytes_of((1 << 30) + 1)));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("rounded")));
}

TEST_P(Tiff, ReadsEveryKindOfColor) {
  EXPECT_EQ(
      read(tiff({{samples, {4}}, {photometric, {2}}, {extra_samples, {1}}}, raw({1, 2, 3, 51}))),
      (Bytes{5, 10, 15, 51}));
  EXPECT_TRUE(has_alpha);
  EXPECT_EQ(read(tiff({{samples, {2}}, {extra_samples, {0}}}, raw({1, 2}))), (Bytes{1, 2}));
  EXPECT_FALSE(has_alpha);
  EXPECT_EQ(read(tiff({{samples, {5}}, {photometric, {5}}, {extra_samples, {2}}},
                      raw({255, 0, 155, 51, 9}))),
            (Bytes{0, 204, 80, 9}));
  EXPECT_EQ(
      read(tiff({{sample_bits, {1}}, {photometric, {3}}, {color_map, {0, 257, 0, 514, 0, 65535}}},
                "\x80")),
      (Bytes{1, 2, 255}));
  EXPECT_THAT(reading(tiff({{samples, {7}}}, "1234567")), throws<ParseError>("7 samples"));
  EXPECT_THAT(reading(tiff({{samples, {3}}, {photometric, {8}}}, "abc")),
              throws<ParseError>("Lab"));
}

TEST_P(Tiff, GathersTilesAndPlanesAndTurnsThem) {
  const auto tile = [](char value) { return std::string(256, value); };
  Bytes values = read(tiff({{{{image_width, {17}},
                              {samples, {2}},
                              {planar, {2}},
                              {tile_width, {16}},
                              {tile_length, {16}}},
                             {tile(1), tile(2), tile(3), tile(4)}}}));
  EXPECT_THAT(Bytes(values.end() - 4, values.end()), ElementsAre(1, 3, 2, 4));
  const std::string turned =
      tiff({{{{image_width, {2}}, {image_length, {3}}, {strip_rows, {2}}, {orientation, {6}}},
             {"abcd", "ef"}}});
  EXPECT_EQ(raw(read(turned)), "ecafdb");
  expect_every_cut_refused(turned);
}

TEST_P(Tiff, RefusesDamageAndHugeClaimsInSilence) {
  testing::internal::CaptureStderr();
  EXPECT_THAT(reading(tiff({{image_width, {60000}}, {image_length, {60000}}}, "a")),
              throws<ParseError>("the limit is"));
  EXPECT_THAT(reading(tiff({{tile_width, {65520}}, {tile_length, {65520}}}, "a")),
              throws<ParseError>("65520x65520"));
  EXPECT_THAT(reading(tiff({{compression, {8}}}, "junk")), throws<ParseError>("cannot decode"));
  EXPECT_THAT(reading(tiff({{compression, {34661}}}, "junk")), throws<ParseError>("is not read"));
  EXPECT_THAT(reading(tiff({{image_depth, {2}}}, "ab")), throws<ParseError>("2 slices"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(Tiff, AStackIsAVideoWithoutItsPreviews) {
  const auto page = [](char value) { return TiffPage{{{image_width, {2}}}, {{value, value}}}; };
  const TiffPage preview{{{subfile_type, {1}}}, {"p"}};
  const std::string stack = tiff({preview, page(1), preview, page(2), page(3)});
  play(folder.write("a.tif", stack));
  EXPECT_THAT(frames, ElementsAre(1, 2, 3));
  EXPECT_THAT(reading(stack), throws<ParseError>("a stack of 3 pages"));
  EXPECT_EQ(read(tiff({page(1), preview})), (Bytes{1, 1}));
  EXPECT_EQ(read(tiff({preview})), Bytes{'p'});
  EXPECT_THAT([&] { play(folder.write("a.tif", stack.substr(0, stack.size() - 400))); },
              throws<ParseError>("follows page 1"));
  EXPECT_THAT(frames, ElementsAre(1, 2));
  EXPECT_TRUE(warnings().empty());
  play(folder.write("a.tif", tiff({page(1), {{}, {"p"}}, page(2), {{}, {"p"}}})));
  EXPECT_THAT(frames, ElementsAre(1, 2));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("as a preview")));
}

TEST_P(Tiff, ImageJsLargeStacksHaveOneDirectory) {
  const std::string first =
      tiff({{{}, {"a"}, "ImageJ=1.54\nimages=3\nframes=3\nfinterval=0.25\n"}});
  play(folder.write("a.tif", first + "bc"));
  EXPECT_EQ(raw(frames), "abc");
  EXPECT_EQ(fps, 4);
  EXPECT_THAT([&] { play(folder.write("a.tif", first + "b")); }, throws<ParseError>("cut short"));
  play(folder.write("a.tif",
                    tiff({{{}, {"a"}, "ImageJ=1.54\nimages=4\nchannels=2\nframes=2\n"}}) + "bcd"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("2 channels and 2 times")));
}

TEST_P(Tiff, ImageJsIntervalHasAUnit) {
  const std::pair<std::string, double> rates[] = {
      {"sec", 0.25}, {"ms", 250}, {"\\u00B5s", 250000}, {"min", 1.0 / 240}, {"frame", 30}};
  for (const auto& [unit, rate] : rates) {
    play(folder.write("a.tif", tiff({{{}, {"a"}, "ImageJ=1\nfinterval=4\ntunit=" + unit + "\n"}})));
    EXPECT_DOUBLE_EQ(fps, rate) << unit;
  }
}

TEST_P(Tiff, TifffilesLargeStacksHaveTheirStatedShape) {
  const std::string first =
      tiff({{{{image_width, {2}}}, {"aa"}, R"({"shape": [3, 1, 2], "truncated": true})"}});
  play(folder.write("a.tif", first + "bbcc and more"));
  EXPECT_EQ(raw(frames), "abc");
  EXPECT_THAT([&] { play(folder.write("a.tif", first + "bb")); }, throws<ParseError>("cut short"));
}

TEST_P(Tiff, MapsBesideAFoldersFramesAreNotFrames) {
  for (const std::string frame : {"1", "2", "3"}) {
    folder.write("f" + frame + ".pgm", "P5 1 1 255\n" + frame);
    for (const char* map : {"depth", "ids", "normals"})
      folder.write(map + frame + ".tif", tiff({}, "x"));
  }
  folder.write("depth4.tif", tiff({}, "x"));
  play(folder.path());
  EXPECT_EQ(raw(frames), "123");
}

TEST_P(Tiff, AFolderGivesOneSequence) {
  for (const char frame : {'1', '2', '4'})
    folder.write(std::string("f") + frame + ".tif", tiff({}, {frame}));
  folder.write("f3.pgm", "P5 1 1 255\n3");
  folder.write("f2.pgm", "P5 1 1 255\nx");
  folder.write("cover.pgm", "P5 1 1 255\nx");
  folder.write("f5.TIFF", tiff({}, "5"));
  play(folder.path());
  EXPECT_EQ(raw(frames), "12345");
  EXPECT_THAT(warnings(), testing::Contains(HasSubstr("such as 'cover.pgm'")));
}

}  // namespace
}  // namespace trilume
