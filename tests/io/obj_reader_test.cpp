#include <random>
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

#include "trilume/mesh/measure.h"

#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string three = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

using ObjReader = MeshFileTest;

TEST_P(ObjReader, EveryFormOfCorner) {
  const Mesh mesh = read("f 1 2 3\nf 1/2 2//1 3/1/1\n" + three + "vt 0.5\nvt 1 2 3\nvn 0 0 1\n" +
                         "f -1// -2/ +1/-2/-1\n");
  EXPECT_THAT(download(mesh.triangles),
              ElementsAre(Vec3i{0, 1, 2}, Vec3i{0, 1, 2}, Vec3i{2, 1, 0}));
  EXPECT_THAT(download(mesh.uv_triangles),
              ElementsAre(Vec3i{-1, -1, -1}, Vec3i{1, -1, 0}, Vec3i{-1, -1, 0}));
  EXPECT_THAT(download(mesh.normal_triangles),
              ElementsAre(Vec3i{-1, -1, -1}, Vec3i{-1, 0, 0}, Vec3i{-1, -1, 0}));
  EXPECT_THAT(download(mesh.uvs), ElementsAre(Vec2f{0.5, 0}, Vec2f{1, 2}));
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_TRUE(read(three + "vt 0 0\nf 1 2 3").uv_triangles.empty());
}

TEST_P(ObjReader, LinesAndPoints) {
  const Mesh mesh = read(three + "vt 0 0\nl 1/1 2/1 -1/1\np 3 1\n");
  EXPECT_THAT(download(mesh.segments), ElementsAre(Vec2i{0, 1}, Vec2i{1, 2}));
  EXPECT_THAT(download(mesh.points), ElementsAre(2, 0));
  EXPECT_TRUE(mesh.triangles.empty());
}

TEST_P(ObjReader, LayoutDoesNotMatter) {
  const std::string expected = fingerprint(context(), read(three + "f 1 2 3\n"));
  for (const std::string text : {
           "  v 0 0 0 # a\r\n\tv\t1 0 0#b\r\r\nV 0 1 0  \rf 1 2 3# c\n\x1A",
           "v 0\\\n0 \\ \r\n 0\nv\\\r1 0 0\nv 0 1 0 \\\n\nf 1\\\n2\\\n\\\n3\\",
           "# C:\\models\\\nv 0 0 0\\\nv 1 0 0\n\xEF\xBB\xBFv 0 1 0 1\nf 1 2 3",
       }) {
    EXPECT_EQ(fingerprint(context(), read(text)), expected) << text;
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_P(ObjReader, Utf16OfEitherOrder) {
  const std::u16string text = u"\uFEFFo \u00E9\u6A21\U0001F600\r\nv 1 2 3";
  for (const int first : {0, 8}) {
    std::string bytes;
    for (const char16_t unit : text) bytes += {char(unit >> first), char(unit >> (8 - first))};
    const Mesh mesh = read(bytes);
    EXPECT_THAT(mesh.objects, ElementsAre("\u00E9\u6A21\U0001F600"));
    EXPECT_THAT(download(mesh.positions), ElementsAre(Vec3f{1, 2, 3}));
    expect_error(bytes + 'v', " the UTF-16 text ends within a character");
  }
}

TEST_P(ObjReader, Colours) {
  EXPECT_THAT(download(read("v 0 0 0\nv 1 1 1 0.5 0 1\nv 2 2 2 0 1 0 0.5\nv 3 3 3 2").colors),
              ElementsAre(Vec3f{1, 1, 1}, Vec3f{0.5, 0, 1}, Vec3f{0, 1, 0}, Vec3f{1, 1, 1}));
  EXPECT_THAT(download(read("v 0 0 0 1 0 0\nv 1 1 1 255 51 0").colors),
              ElementsAre(Vec3f{1 / 255.0f, 0, 0}, Vec3f{1, 0.2f, 0}));
  EXPECT_THAT(download(read("v 0 0 0 2 0.5 0").colors), ElementsAre(Vec3f{2, 0.5, 0}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("outside")));
  EXPECT_THAT(download(read("v 0 0 0 255 127.5 0").colors), ElementsAre(Vec3f{1, 0.5, 0}));
}

TEST_P(ObjReader, NanInAnySpellingKeepsItsPlace) {
  for (const char* nan : {"nan", "NaN", "-nan", "-nan(ind)", "nan(0x7fc)", "NaNQ", "-1.#IND00",
                          "1.#QNAN0", "1.#SNAN", "-1.#IO", "-1,#IND00", "-1.#IND00e+000"}) {
    const Mesh mesh = read(fmt::format("{}vn 0 {} 1\nvn 0 0 1 # a\nf 1//1 2//2 3//2", three, nan));
    const std::vector<Vec3f> normals = download(mesh.normals);
    EXPECT_TRUE(std::isnan(normals.at(0).y) && normals[0].z == 1) << nan;
    EXPECT_EQ(normals.at(1), (Vec3f{0, 0, 1}));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("model.obj:4: ")));
    expect_error(fmt::format("{}v 0 0 {}", three, nan), "4: the coordinate");
  }
}

TEST_P(ObjReader, DecimalCommas) {
  EXPECT_THAT(download(read("\nv 0,25 -1,5e1 2\nv 1,5 0 0").positions),
              ElementsAre(Vec3f{0.25, -15, 2}, Vec3f{1.5, 0, 0}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("model.obj:2: commas")));
  for (const char* line :
       {"v 1,2,3", "v 1, 2, 3", "v 1,2 3", "v 1.5 2,5 3", "vt 0,1", "v 1.0,2.0,3.0"}) {
    expect_error(three + line, "4: the comma in");
  }
}

TEST_P(ObjReader, PartsFollowTheirStatements) {
  folder.write("my lib.mtl", "newmtl Material #25 # first\nKd 1 0 0\nnewmtl #00FF00\nKd 0 1 0\n");
  const std::string face = "f 1 2 3\n";
  const Mesh mesh =
      read("mtllib my lib.mtl\n" + three + face + "o left arm # a\ng a \\\n b\ns 4\n" +
           "usemtl Material #25\n" + face + "s 4\n" + face + "usemtl #00FF00\ng\ns off\n" + face +
           "usemtl Material #25\n");
  EXPECT_THAT(mesh.parts, ElementsAre(Part{}, Part{1, 0, 0, 0, 4}, Part{3, 0, -1, 1, 0}));
  EXPECT_THAT(mesh.objects, ElementsAre("left arm"));
  EXPECT_THAT(mesh.groups, ElementsAre("a b"));
  EXPECT_EQ(mesh.materials.at(0).color, (Vec3f{1, 0, 0}));
  EXPECT_EQ(mesh.materials.at(1).color, (Vec3f{0, 1, 0}));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(ObjReader, OtherStatementsAreSkippedWithAWarning) {
  const Mesh mesh = read(three + "vp 0.1 0.2\ncstype bezier\ncurv 0 1 \\\n 1 2\nend\nf 1 2 3");
  EXPECT_EQ(mesh.positions.size(), 3);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("model.obj:4: the statement 'vp'"),
                                      HasSubstr(":6: the geometry of 'curv'")));
}

TEST_P(ObjReader, FarCoordinatesKeepTheirDetail) {
  const Mesh mesh = read(
      "v 6378137.0001 0 0\nv 6378137.00030000000000000001 0 0\nv 6378137.0001 2e-4 0\nf 1 2 3");
  EXPECT_NEAR(area(context(), mesh), 2e-8, 1e-12);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("origin 6378137.0002,")));
  read("v 0 0 0\nv 500000.123 4000000.456 0\nv 500001 4000001 0");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("0,0,0")));
  // Near enough to be read again, and still rounded once.
  EXPECT_THAT(download(read("v 8.03369665145874 0 0").positions),
              ElementsAre(Vec3f{8.03369665145874f, 0, 0}));
}

TEST_P(ObjReader, ErrorsNameTheLineAndTheCause) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"v 1 2", "v takes 3 numbers"},
           {"v 1 2 3 4 5", "v takes 3 numbers"},
           {"v 1 2 3 4 5 6 7 8", "v takes 3 numbers"},
           {"v 1 2 3v 4 5 6", "'3v' is not a number"},
           {"v 1 2 1.5.2", "'1.5.2' is not a number"},
           {"v 1 2 1e", "'1e' is not a number"},
           {"v 1 2 -", "'-' is not a number"},
           {"v 1 2 0x10", "'0x10' is not a number"},
           {"v 1 2 1e39", "the coordinate '1e39'"},
           {"v 1 2 -inf", "the coordinate '-inf'"},
           {"vt", "vt takes 1 to 3 numbers, but has none"},
           {"vn 1 2", "vn takes 3 numbers, but has '1 2'"},
           {"f 1 2", "a face needs at least 3 corners"},
           {"l 1", "l needs at least 2"},
           {"f 1 2 3.0", "'3.0' is not a corner"},
           {"f 1,2,3", "'1,2,3' is not a corner"},
           {"f 1 2 /3", "'/3' is not a corner"},
           {"f 1 2 3///", "'3///' is not a corner"},
           {"f 1 2 0/1", "'0/1' has the index 0"},
           {"f 1 2 -4", "the index in '-4' counts back past the first position"},
           {"f 1 2 5", "the position index in '5' is out of range: the file has 4 positions"},
           {"f 1 2 4294967297",
            "the position index in '4294967297' is out of range: the file has 4"},
           {"v1 2 3", "'v1 2 3' is not an OBJ statement"},
           {"v\xC2\xA0"
            "1 2 3",
            "'v"},
           {"\xC2\xA0v 1 2 3", "'"},
           {"\xC3\xAF\xC2\xBB\xC2\xBFv 1 2 3", "'"},
           {"\"v 1 2 3\"", "'"},
           {"0.5 1", "'0.5 1' is not an OBJ statement"},
           {"\0\0\0"s, "the line holds NUL"}}) {
    expect_error(fmt::format("{}\r\n{}\nv 0 0 1\nf 0 0 0\n", three, line), "5: " + cause);
  }
  expect_error(three + "f 1 \\\n2 \\\r\nx", "6: 'x' is not a corner");
  expect_error(three + "# C:\\\nv9 9 9", "5: 'v9 9 9' is not");
  expect_error("f 1 2 3\nv 0 0 0\nv x\nv 0 0 0", "3: 'x'");
}

TEST_P(ObjReader, OtherFilesAreRefused) {
  expect_error("", " the file is empty");
  expect_error("# nothing\nhello\n", " the file has no vertices");
  expect_error("\x89PNG\r\n\x1A\n\0\0"s, " this is a PNG picture");
  expect_error("\xFF\xD8\xFF\xE0\0\x10JFIF"s, " this is a JPEG picture");
  expect_error("\x7F\x01\x02\0\0"s, " this is binary data");
  expect_error("\x1F\x8B\x08", " this is gzip data");
  expect_error("version https://git-lfs.github.com/spec/v1\n", " this is a Git LFS pointer");
  EXPECT_THAT([&] { load_mesh(context(), folder.path() / "no.obj"); },
              throws<FileError>("no such file"));
  EXPECT_THAT([&] { load_mesh(context(), folder.path()); }, throws<FileError>("folder"));
}

TEST_P(ObjReader, ALineBeyondTheLimitIsRefused) {
  const std::string text = three + '#' + std::string(64 << 20, 'x') + "\nv 1 1 1\n";
  EXPECT_THAT([&] { load_text(text); }, throws<ParseError>("model.obj:4: the line is longer"));
  // An index that runs ahead may name a position after that line, so only the number is at fault.
  EXPECT_THAT([&] { load_text("f 1 2 4\nv 0 x 0\n" + text); },
              throws<ParseError>("model.obj:2: 'x' is not a number"));
}

TEST_P(ObjReader, APipeReadsLikeAFile) {
  const std::string text = "v 512340.01 0 0\nv 512340.02 0 0\nv 512340 0.01 0\nf 1 2 3\n";
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { folder.write("pipe", text); });
  const Mesh piped = load_mesh(context(), folder.path() / "pipe");
  EXPECT_EQ(fingerprint(context(), piped), fingerprint(context(), load_text(text)));
}

TEST_P(ObjReader, ALargeFileOfMixedLinesAndItsFirstError) {
  std::mt19937 random(7);
  std::string text;
  std::vector<Vec3f> positions;
  std::vector<Vec3i> triangles;
  int lines = 0;
  for (; text.size() < (on_gpu() ? 40U : 4U) << 20; ++lines) {
    const int count = static_cast<int>(positions.size());
    const auto pick = [&](int choices) { return static_cast<int>(random() % choices); };
    if (count < 3 || pick(3) == 0) {
      const Vec3f p =
          positions.emplace_back(cast<float>(Vec3i{pick(99999), -pick(99), pick(9)}) / 7.0f);
      text += fmt::format("v {} {:.9e} {}", p.x, p.y, p.z);
    } else if (pick(4) > 0) {
      const Vec3i t = triangles.emplace_back(Vec3i{pick(count), pick(count), pick(count)});
      text += fmt::format("f {} {} {}", t.x + 1, t.y - count, t.z + 1);
    } else {
      text += std::string(1 + pick(pick(50) == 0 ? 9000 : 3), pick(2) == 0 ? '#' : ' ');
    }
    text += std::array{"\n", "\r\n", "\r"}[pick(3)];
  }
  for (const std::size_t window : {0, 100'000, 3'000'000}) {
    const Mesh mesh = load_text(text, window);
    EXPECT_TRUE(download(mesh.positions) == positions);
    EXPECT_TRUE(download(mesh.triangles) == triangles);
    EXPECT_THAT([&] { load_text(fmt::format("{0}v x\n{0}v y\n", text), window); },
                throws<ParseError>(fmt::format(":{}: 'x'", lines + 1)));
  }
}

TEST_P(ObjReader, FailuresLeaveTheContextUsableAndEmpty) {
  std::string text;
  while (text.size() < 2'000'000) text += three + "f -1 -2 -3\n";
  const std::filesystem::path path = folder.write("big.obj", text);
  Context small({.device = GetParam(), .memory_limit = 1'000'000});
  EXPECT_THROW(load_mesh(small, path, {.read_budget = 400'000}), OutOfMemory);
  small.on_progress([](const Progress& progress) { return progress.fraction < 0.1; });
  EXPECT_THROW(load_mesh(small, path, {.read_budget = 400'000}), Cancelled);
  EXPECT_EQ(small.memory_usage().current_bytes, 0U);
  small.on_progress({});
  EXPECT_EQ(load_mesh(small, folder.write("small.obj", three)).positions.size(), 3);
}

TRILUME_ON_EACH_DEVICE(ObjReader);

using ObjAcrossDevices = MeshFileTest;

TEST_P(ObjAcrossDevices, RandomPolygonsGiveTheSameMesh) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::string text;
  for (int i = 0; i < 30000; ++i) {
    text += fmt::format("v {} {} {} 1 0.5 0\nvt {} 0\nvn 0 0 1\ng {}\nf", 7e6 + uniform(random),
                        uniform(random), uniform(random), uniform(random), random() % 5);
    for (auto corners = 3 + random() % 14; corners > 0; --corners) {
      text += fmt::format(" {}/{}/-1", 1 + random() % 30000, 1 + random() % 30000);
    }
    text += '\n';
  }
  const Mesh mesh = load_text(text, 500'000);
  Context cpu;
  EXPECT_TRUE(fingerprint(context(), mesh) ==
              fingerprint(cpu, load_mesh(cpu, folder.path() / "model.obj")));
}

TRILUME_ON_GPU(ObjAcrossDevices);

}  // namespace
}  // namespace trilume
