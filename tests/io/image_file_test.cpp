#include "trilume/io/image_file.h"

#include <random>

#include <png.h>

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class ImageFile : public DeviceTest {
 protected:
  template <class T>
  std::string saved(const std::vector<T>& values, int width, int channels, const fs::path& name) {
    Image<T> image(context(), width, static_cast<int>(values.size()) / width / channels, channels);
    copy(context(), host_view(values), image.values());
    save_image(context(), image, folder.path() / name);
    return read_whole_file(folder.path() / name);
  }

  ScratchFolder folder;
};

TEST_P(ImageFile, NoiseSurvivesPng) {
  std::mt19937 random(1);
  for (const auto& [width, channels] : {std::pair{1, 1}, {7, 2}, {300, 3}, {5, 4}}) {
    std::vector<std::uint8_t> pixels(width * channels * 500);
    for (std::uint8_t& value : pixels) value = random() % 256;
    const std::string file = saved(pixels, width, channels, "a.PNG");
    png_image png{.version = PNG_IMAGE_VERSION};
    ASSERT_TRUE(png_image_begin_read_from_memory(&png, file.data(), file.size()));
    std::vector<std::uint8_t> decoded(PNG_IMAGE_SIZE(png));
    ASSERT_TRUE(png_image_finish_read(&png, nullptr, decoded.data(), 0, nullptr));
    EXPECT_EQ(png.width, width);
    EXPECT_TRUE(decoded == pixels);
  }
}

TEST_P(ImageFile, NpyHasTheHeaderThatNumpyWrites) {
  const auto npy = [](const std::string& fields, const std::string& data) {
    const std::string header = "\x93NUMPY\x01\x00v\x00{"s + fields + ", }";
    return header + std::string(127 - header.size(), ' ') + '\n' + data;
  };
  EXPECT_EQ(
      saved<float>({1, -2}, 2, 1, "a.npy"),
      npy("'descr': '<f4', 'fortran_order': False, 'shape': (1, 2)", "\0\0\x80\x3F\0\0\0\xC0"s));
  EXPECT_EQ(saved<std::int32_t>({-1, 5}, 1, 2, "a.npy"),
            npy("'descr': '<i4', 'fortran_order': False, 'shape': (1, 1, 2)",
                "\xFF\xFF\xFF\xFF\x05\0\0\0"s));
}

TEST_P(ImageFile, CsvHasALineForEachRow) {
  EXPECT_EQ(saved<float>({0.1f, INFINITY, 3, -4}, 1, 2, "a.csv"), "0.1,inf\n3,-4\n");
}

TEST_P(ImageFile, ReplacingKeepsLinksAndPermissions) {
  const fs::path real = folder.write("real.csv", "old");
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.csv", folder.path() / "link.csv");
  saved<std::uint8_t>({7}, 1, 1, "link.csv");
  EXPECT_EQ(read_whole_file(real), "7\n");
  EXPECT_EQ(fs::status(real).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_P(ImageFile, BadNamesLeaveNothing) {
  EXPECT_THAT([&] { saved<float>({1}, 1, 1, "a.png"); },
              throws<FileError>("must end in .npy or .csv"));
  EXPECT_THAT([&] { saved<float>({1}, 1, 1, "no/a.npy"); },
              throws<FileError>("folder does not exist"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TRILUME_ON_EACH_DEVICE(ImageFile);

}  // namespace
}  // namespace trilume
