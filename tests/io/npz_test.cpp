#include "io/table/npz.h"

#include <array>
#include <random>

#include "trilume/core/error.h"

#include "support/device_test.h"
#include "support/npz_reader.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

class Npz : public DeviceTest {
 protected:
  std::filesystem::path save(NpzArchive& archive) {
    OutputFile file(folder.path() / "a.npz");
    archive.write(file);
    file.commit();
    return file.name();
  }

  ScratchFolder folder;
  Context host;
};

TEST_P(Npz, ArraysOfEveryKindReadBackThroughZlib) {
  std::mt19937 random(1);
  std::vector<std::uint32_t> noise(400'001);
  for (std::uint32_t& value : noise) value = random();
  const std::vector<Vec3f> flat(300'000, {0, 1, INFINITY});
  NpzArchive archive(host);
  const Buffer<std::uint32_t> pieces = upload(noise);
  archive.add<std::uint32_t>(context(), "noise", {400'001}, pieces.view().subview(0, 1));
  archive.add<float>(context(), "flat", {500, 600, 3}, upload(flat));
  archive.compress();
  archive.append(context(), "noise", pieces.view().subview(1, 400'000));
  archive.add<float>(context(), "none", {0, 3}, Buffer<Vec3f>());
  archive.add("version", 7);
  archive.add("matrix", Matrix4::translation({5, 6, 7}));

  auto arrays = read_npz(save(archive));
  EXPECT_EQ(arrays.size(), 5U);
  EXPECT_TRUE(arrays["noise"].values<std::uint32_t>() == noise);
  EXPECT_TRUE(arrays["flat"].values<Vec3f>() == flat);
  EXPECT_EQ(arrays["flat"].form, "<f4 (500, 600, 3)");
  EXPECT_EQ(arrays["none"].form, "<f4 (0, 3)");
  EXPECT_EQ(arrays["version"].form, "<i4 ()");
  EXPECT_THAT(arrays["version"].values<int>(), testing::ElementsAre(7));
  EXPECT_EQ(arrays["matrix"].values<double>()[7], 6);
  EXPECT_LT(std::filesystem::file_size(folder.path() / "a.npz"), 1'700'000U);
}

TEST_P(Npz, TheBytesDoNotDependOnTheThreads) {
  std::mt19937 random(2);
  std::vector<std::uint8_t> values(8 << 20);
  for (std::uint8_t& value : values) value = random() % 4;
  const auto saved = [&](int threads) {
    Context own(ContextOptions{.threads = threads});
    NpzArchive archive(own);
    archive.add<std::uint8_t>(context(), "a", {std::ssize(values)}, host_view(values));
    return read_whole_file(save(archive));
  };
  EXPECT_TRUE(saved(1) == saved(8));
}

TEST_P(Npz, APipeGetsTheSameBytesAndAFullDiskIsAnError) {
  const auto write_to = [&](const std::filesystem::path& path) {
    NpzArchive archive(host);
    archive.add("a", 1.5);
    archive.add_text("b", "text");
    OutputFile file(path);
    archive.write(file);
    file.commit();
  };
  write_to(folder.path() / "a.npz");
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const FileDescriptor reading(ends[0]);
  const FileDescriptor writing(ends[1]);
  write_to("/dev/fd/" + std::to_string(writing.get()));
  std::string piped(4096, '\0');
  piped.resize(::read(reading.get(), piped.data(), piped.size()));
  EXPECT_EQ(piped, read_whole_file(folder.path() / "a.npz"));
  // The first header has its final time and date: noon on 1 January 1980.
  EXPECT_EQ(piped.substr(10, 4), std::string("\x00\x60\x21\x00", 4));
  EXPECT_THAT([&] { write_to("/dev/full"); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("no space left")));
}

TEST_P(Npz, AnArrayCanPassFourGibibytes) {
  const Buffer<std::uint8_t> piece = upload(std::vector<std::uint8_t>(16 << 20));
  constexpr Index pieces = 257;
  NpzArchive archive(host);
  archive.add<std::uint8_t>(context(), "large", {pieces, piece.size()}, piece);
  for (Index i = 1; i < pieces; ++i) {
    archive.append(context(), "large", piece);
    archive.compress();
  }
  archive.add("after", 2.5);
  auto arrays = read_npz(save(archive), 1000);
  EXPECT_EQ(arrays["large"].form, "|u1 (257, 16777216)");
  EXPECT_THAT(arrays["after"].values<double>(), testing::ElementsAre(2.5));
}

TRILUME_ON_EACH_DEVICE(Npz);

}  // namespace
}  // namespace trilume
