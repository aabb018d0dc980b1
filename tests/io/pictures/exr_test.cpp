// EXR pictures from bytes that are built here, and what the writers of all formats have in common.

#include <map>
#include <numeric>

#include "io/pictures/picture_test.h"
#include "support/forked.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string exr_attribute(const std::string& name, const std::string& type,
                          const std::string& value) {
  return name + '\0' + type + '\0' + bytes_of(static_cast<int>(value.size())) + value;
}

/// Returns an uncompressed file of one row. A window is its least x and y, and its greatest.
std::string exr(const std::map<std::string, Reals>& channels, std::vector<int> data = {0, 0, 0, 0},
                const std::vector<int>& display = {0, 0, 0, 0}) {
  std::string list;
  std::string row;
  for (const auto& [name, values] : channels) {
    list += name + '\0' + bytes_of(2, 0, 1, 1);
    row += packed(values);
  }
  const std::string header = bytes_of(20000630, 2) +
                             exr_attribute("channels", "chlist", list + '\0') +
                             exr_attribute("compression", "compression", {0}) +
                             exr_attribute("dataWindow", "box2i", packed(data)) +
                             exr_attribute("displayWindow", "box2i", packed(display)) +
                             exr_attribute("lineOrder", "lineOrder", {0}) +
                             exr_attribute("pixelAspectRatio", "float", bytes_of(1.0f)) +
                             exr_attribute("screenWindowCenter", "v2f", bytes_of(0.0f, 0.0f)) +
                             exr_attribute("screenWindowWidth", "float", bytes_of(1.0f)) + '\0';
  return header + bytes_of(header.size() + 8, data[1], static_cast<int>(row.size())) + row;
}

class Exr : public PictureTest {};
TRILUME_ON_EACH_DEVICE(Exr);

TEST_P(Exr, ChoosesThePicturesChannels) {
  EXPECT_EQ(read<float>(exr({{"R", {1}}, {"G", {2}}, {"B", {3}}, {"A", {4}}})),
            (Reals{1, 2, 3, 4}));
  EXPECT_EQ(read<float>(exr({{"Y", {3}}, {"A", {0}}})), (Reals{3, 0}));
  EXPECT_EQ(read<float>(exr({{"Z", {INFINITY}}})), Reals{INFINITY});
  EXPECT_EQ(read<float>(exr({{"R", {1}}, {"G", {2}}})), (Reals{1, 2}));
  EXPECT_FALSE(has_alpha);
  EXPECT_EQ(read<float>(exr({{"R", {1}}, {"B", {2}}})), (Reals{1, 0, 2}));
  EXPECT_EQ(read<float>(exr({{"N.X", {1}}, {"N.Y", {2}}, {"N.Z", {3}}})), (Reals{1, 2, 3}));
  EXPECT_TRUE(warnings().empty());
  EXPECT_EQ(read<float>(exr({{"V.AO.Y", {1}}, {"V.Combined.Y", {2}}, {"Z", {3}}})), Reals{2});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'V.Combined' is read, without 2 other channels")));
  EXPECT_EQ(read<float>(exr({{"albedo.Y", {1}}, {"color.Y", {2}}})), Reals{2});
}

TEST_P(Exr, OnlyColorsThatBecomeIntegersAreDividedByAlpha) {
  const std::string faint = exr({{"Y", {0.05f}}, {"A", {0.2f}}});
  EXPECT_EQ(read<float>(faint), (Reals{0.05f, 0.2f}));
  EXPECT_FALSE(has_alpha);
  const Image<std::uint8_t> straight = decode_image(context(), faint, "a");
  EXPECT_EQ(download(straight.values()), (Bytes{137, 51}));
  EXPECT_TRUE(straight.has_alpha());
  EXPECT_EQ(read<float>(exr({{"Z", {3}}, {"A", {0.5}}})), (Reals{3, 0.5}));
}

TEST_P(Exr, AHeaderMayLackWhatHasADefault) {
  const auto without = [](const std::string& name) {
    std::string file = exr({{"Y", {7}}});
    file[file.find(name)] = 'x';
    return file;
  };
  EXPECT_EQ(read<float>(without("pixelAspectRatio")), Reals{7});
  EXPECT_THAT(reading(without("channels")), throws<ParseError>("header is damaged"));
}

TEST_P(Exr, ShowsTheDisplayWindowUnlessThatLosesData) {
  EXPECT_EQ(read<float>(exr({{"Y", {7}}}, {0, 5, 0, 5}, {-1, 4, 1, 5})), (Reals{0, 0, 0, 0, 7, 0}));
  EXPECT_EQ(read<float>(exr({{"Y", {7, 8}}}, {-1, -3, 0, -3})), (Reals{7, 8}));
}

TEST_P(Exr, RefusesDamageAndHugeClaimsInSilence) {
  testing::internal::CaptureStderr();
  expect_every_cut_refused(exr({{"Y", {7}}}));
  EXPECT_THAT(reading(exr({{"Y", {7}}}, {0, 0, 1 << 28, 0})), throws<ParseError>("the limit is"));
  EXPECT_THAT(reading(exr({{"Y", {7}}}, {0, 0, 9000, 9000})), throws<ParseError>("cut short"));
  EXPECT_THAT(reading(exr({{"Y", {7}}}, {0, 0, 0, 0}, {0, 0, 1 << 20, 0})),
              throws<ParseError>("the limit is"));
  std::string newer = exr({{"Y", {7}}});
  newer[newer.find("dataWindow") - 1] = 99;
  EXPECT_THAT(reading(newer), throws<ParseError>("compression 99 is not read"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(Exr, WritingKeepsDataAndPremultipliesAlpha) {
  const Reals values{1e30f, -2, 0.1f, 0, 3, 4, 5, 0.5};
  for (const int channels : {1, 2, 4}) {
    EXPECT_EQ(read<float>(saved(values, 2, channels, "a.exr")), values);
    EXPECT_FALSE(has_alpha);
  }
  // One pixel is too little to compress, so its channels end the file, in the order of their names.
  EXPECT_TRUE(
      saved(Reals{2, 4, 6, 0.5}, 1, 4, "a.exr", true).ends_with(packed(Reals{0.5, 3, 2, 1})));
  const Reals filtered{10, 20, 30, 255};
  EXPECT_EQ(read<float>(saved(filtered, 1, 4, "a.exr", true)), filtered);
  EXPECT_EQ(read<float>(saved(Bytes{255, 0, 255, 51}, 1, 4, "a.exr")),
            (Reals{0.2f, 0, 0.2f, 0.2f}));
  Bytes grays(256);
  std::iota(grays.begin(), grays.end(), 0);
  const std::string light = saved(grays, 16, 1, "a.exr");
  EXPECT_NEAR(read<float>(light)[128], 0.21586, 1e-5);
  EXPECT_EQ(download(decode_image(context(), light, "a").values()), grays);
}

TEST_P(Exr, EveryLibraryKeepsToTheMemoryLimitAndWorksInAForkedChild) {
  for (const char* name : {"a.exr", "a.tif", "a.webp"}) {
    const std::string file = saved(Bytes(3 << 20, 7), 1024, 3, name);
    Context small({.threads = 1, .memory_limit = 1 << 20});
    EXPECT_THROW(decode_image(small, file, name), OutOfMemory);
    if (on_gpu()) continue;
    EXPECT_EQ(decode_image(context(), file, name).width(), 1024);
    EXPECT_EQ(status_of_child([&] {
                Context child({.threads = 2});
                if (decode_image(child, file, name).values().data()[5] != 7) std::abort();
              }),
              0);
  }
}

}  // namespace
}  // namespace trilume
