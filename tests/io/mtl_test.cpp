#include "io/mesh/obj/mtl.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

class Mtl : public testing::Test {
 protected:
  /// The materials of a file "model.obj" whose line 3 is `mtllib <libraries>`.
  Mesh read(const std::string& libraries, const std::vector<std::string>& names) {
    Context context({.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
    Mesh mesh;
    for (const std::string& name : names) mesh.materials.push_back({.name = name});
    AssetFinder assets(folder.path() / "model.obj");
    read_materials(context, folder.path() / "model.obj", assets, {{libraries, 3}}, mesh);
    return mesh;
  }

  Material read_one(const std::string& statements) {
    folder.write("one.mtl", "newmtl one\n" + statements);
    return read("one.mtl", {"one"}).materials.at(0);
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
};

TEST_F(Mtl, ReadsColourOpacityAndTextureAndKeepsTheStatements) {
  const auto picture = folder.write("wood.png", "");
  const Material material =
      read_one("# pine\n  Kd 0.25 .5 +1 # blue\nNs 10\nd 0.5\nmap_Kd wood.png");

  EXPECT_TRUE(material.defined);
  EXPECT_EQ(material.color, (Vec3f{0.25f, 0.5f, 1}));
  EXPECT_EQ(material.opacity, 0.5f);
  EXPECT_EQ(material.texture, picture);
  EXPECT_EQ(material.library, folder.path() / "one.mtl");
  EXPECT_THAT(material.statements,
              ElementsAre("Kd 0.25 .5 +1", "Ns 10", "d 0.5", "map_Kd wood.png"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Mtl, ReadsEveryFormOfValue) {
  EXPECT_EQ(read_one("Kd 0.5").color, (Vec3f{0.5f, 0.5f, 0.5f}));
  EXPECT_EQ(read_one("KD\t0,25 0,5 1").color, (Vec3f{0.25f, 0.5f, 1}));
  EXPECT_EQ(read_one("Kd -1 \\\n 0.5 7").color, (Vec3f{0, 0.5f, 1}));
  EXPECT_EQ(read_one("Tr 0.25").opacity, 0.75f);
  EXPECT_EQ(read_one("d -halo 0.25").opacity, 0.25f);
  EXPECT_EQ(read_one("d 1\nTr 1").opacity, 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Mtl, ReadsEveryLineEndAndAByteOrderMark) {
  folder.write("a.mtl", "\xEF\xBB\xBFNEWMTL dark red#2 \rKd 1 0 0\r\nnewmtl b\nKd x\r");
  const Mesh mesh = read("a.mtl", {"b", "dark red#2"});

  EXPECT_EQ(mesh.materials[1].color, (Vec3f{1, 0, 0}));
  EXPECT_EQ(mesh.materials[0].color, Material{}.color);
  EXPECT_THAT(warnings,
              ElementsAre(EndsWith("a.mtl:4: the colour 'x' is not one or three numbers")));
}

TEST_F(Mtl, FindsTexturesBehindOptionsBlanksAndBackslashes) {
  const auto nested = folder.write("maps/old wood.png", "");
  const auto numbered = folder.write("2", "");

  EXPECT_EQ(read_one("map_Kd -s 2 2 1 -o 0.5 -clamp on maps/old wood.png").texture, nested);
  EXPECT_EQ(read_one("map_Kd .\\maps\\old wood.png").texture.lexically_normal(), nested);
  EXPECT_EQ(read_one("map_Kd \"maps/old wood.png\"").texture, nested);
  EXPECT_EQ(read_one("map_Kd -s 1 2").texture, numbered);
  EXPECT_EQ(read_one("map_Kd C:\\Users\\me\\2").texture, numbered);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Mtl, TellsANameWithBlanksFromSeveralNames) {
  const auto first = folder.write("my first.mtl", "newmtl a\nKd 1\n");
  const auto second = folder.write("second.mtl", "newmtl a\nKd 0\nnewmtl b\nKd 0\n");
  EXPECT_THAT(read("my first.mtl", {"a"}).material_libraries, ElementsAre(first));

  const Mesh mesh = read("my first.mtl second.mtl", {"a", "b"});
  EXPECT_THAT(mesh.material_libraries, ElementsAre(first, second));
  EXPECT_EQ(mesh.materials[0].color.x, 1) << "the first definition wins";
  EXPECT_EQ(mesh.materials[1].library, second);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Mtl, AMissingLibraryIsOneWarning) {
  const Mesh mesh = read("not here.mtl", {"a", "b"});

  EXPECT_THAT(mesh.material_libraries, ElementsAre(folder.path() / "not here.mtl"));
  EXPECT_FALSE(mesh.materials[0].defined);
  ASSERT_THAT(warnings, ElementsAre(HasSubstr("model.obj:3: cannot read the material library")));
  EXPECT_THAT(warnings[0], EndsWith("not here.mtl: no such file"));
}

TEST_F(Mtl, UndefinedMaterialsAreOneWarning) {
  folder.write("a.mtl", "newmtl a\n");
  read("a.mtl", {"a", "b", "c", "d"});
  EXPECT_THAT(warnings,
              ElementsAre(EndsWith("model.obj:3: no library defines the material 'b' or 2 more")));
}

TEST_F(Mtl, ManyMissingTexturesAreSummarised) {
  std::string library;
  std::vector<std::string> names;
  for (int i = 0; i < 100; ++i) {
    library += fmt::format("newmtl {0}\nmap_Kd {0}.png\n", i);
    names.push_back(std::to_string(i));
  }
  folder.write("a.mtl", library);
  read("a.mtl", names);

  ASSERT_EQ(warnings.size(), 6U);
  EXPECT_THAT(warnings.front(), HasSubstr("a.mtl:2: cannot find the texture"));
  EXPECT_THAT(warnings.back(), EndsWith("95 more warnings about materials"));
}

TEST_F(Mtl, AFaultOfEveryMaterialIsOneWarning) {
  std::string library;
  std::vector<std::string> names;
  for (int i = 0; i < 100; ++i) {
    library += fmt::format("newmtl {0}\nKd x\nmap_Kd lost.png\nbump /elsewhere/{0}.png\n", i);
    names.push_back(std::to_string(i));
  }
  folder.write("a.mtl", library);
  read("a.mtl", names);
  EXPECT_THAT(warnings, ElementsAre(EndsWith("numbers (and 99 more like it)"), EndsWith("lost.png"),
                                    EndsWith("program) (and 99 more like it)")));
}

TEST_F(Mtl, OpensOnlyRegularTextFilesOfASaneSize) {
  ASSERT_EQ(mkfifo((folder.path() / "pipe.mtl").c_str(), 0600), 0);
  std::filesystem::resize_file(folder.write("huge.mtl", ""), 300'000'000);
  folder.write("binary.mtl", std::string(10, '\0'));
  read("pipe.mtl huge.mtl binary.mtl", {"a"});

  EXPECT_THAT(warnings, ElementsAre(EndsWith("not a regular file"), EndsWith("larger than 256 MB"),
                                    EndsWith("not text")));
}

}  // namespace
}  // namespace trilume
