#include <bit>
#include <random>

#include "support/mesh_file_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class ObjWriter : public MeshFileTest {
 protected:
  fs::path output() const { return folder.path() / "out.obj"; }
  std::string saved(const Mesh& mesh) {
    save_mesh(context(), mesh, output());
    return read_whole_file(output());
  }
  /// What follows the first line of a library, which is a comment.
  std::string statements_in(const fs::path& library) const {
    const std::string text = read_whole_file(folder.path() / library);
    return text.substr(text.find('\n') + 1);
  }
};

TEST_P(ObjWriter, ShortestTextComesBackUnchanged) {
  for (const char* text :
       {"v 0.1 -0 1e-45 1 0.5 0\nv 16777216 2 3 0 0 0\nv 3.4028235e+38 0 0 1 1 1\nvt 0.25 nan\n"
        "vn 0 0 1\nl 1 2\np 3\nf 1 2/1 3//1\no a b\ng c\ns 2\nf 1/1/1 2 3\ng\ns 0\nf 3 2 1\n",
        "v 512340.01 5412340.02 100.5\nv 512340.09 5412340.07 -0.125\n"}) {
    EXPECT_EQ(saved(load_text(text)), text);
  }
}

TEST_P(ObjWriter, RandomMeshesReadBackBitForBit) {
  for (const int count : {1, 100, 20000}) {
    std::mt19937 random(count);
    const auto any_float = [&] {
      return std::bit_cast<float>(
          static_cast<std::uint32_t>(random() % 0x7F800000 | random() << 31));
    };
    const auto index = [&](int least) {
      return least + static_cast<int>(random() % (count - least));
    };
    std::vector<Vec3f> values;
    std::vector<Vec3i> corners;
    std::vector<Vec3i> optional_corners{{0, 0, 0}};
    for (int i = 0; i < count; ++i) {
      values.push_back({any_float(), any_float(), any_float()});
      corners.push_back({index(0), index(0), index(0)});
      if (i > 0) optional_corners.push_back({index(-1), index(-1), index(-1)});
    }
    Mesh mesh{.triangles = upload(corners),
              .normals = upload(values),
              .normal_triangles = upload(optional_corners)};
    values.push_back({});  // keeps the origin at zero
    mesh.positions = upload(values);
    EXPECT_TRUE(fingerprint(context(), load_text(saved(mesh))) == fingerprint(context(), mesh));
  }
}

TEST_P(ObjWriter, MaterialsAndTheirTexturesAreFoundFromTheNewFolder) {
  folder.write("old wood.png", "P5 1 1 255 a");
  folder.write("lib.mtl", "newmtl wood\nKd 1 0 0\nNs 40\nmap_Kd -s 2 2 1 old wood.png\n");
  Mesh mesh = load_text("mtllib lib.mtl\nv 0 0 0\nusemtl wood\nf 1 1 1\n");
  mesh.materials[0].opacity = 0.5f;
  fs::create_directory(folder.path() / "new");
  save_mesh(context(), mesh, folder.path() / "new/a.obj");
  EXPECT_EQ(statements_in("new/a.mtl"),
            "newmtl wood\nKd 1 0 0\nNs 40\nmap_Kd -s 2 2 1 old_wood-09cfd498.pnm\nd 0.5\n");
  const Mesh again = load_mesh(context(), folder.path() / "new/a.obj");
  EXPECT_EQ(read_whole_file(again.materials.at(0).texture), "P5 1 1 255 a");
  saved(mesh);
  EXPECT_THAT(statements_in("out.mtl"), HasSubstr("map_Kd -s 2 2 1 old wood.png\n"));
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(ObjWriter, TheLibraryThatWasReadIsNotReplaced) {
  const std::string library = "newmtl used\nKd 1 0 0\nnewmtl unused\nKd 0 1 0\n";
  folder.write("out.mtl", library);
  EXPECT_THAT(saved(load_text("mtllib out.mtl\nv 0 0 0\nusemtl used\nf 1 1 1\n")),
              HasSubstr("mtllib out-2.mtl\n"));
  EXPECT_EQ(read_whole_file(folder.path() / "out.mtl"), library);
}

TEST_P(ObjWriter, OnlyItsOwnOlderLibraryIsReplaced) {
  folder.write("out.mtl", "another model's");
  Mesh mesh = cube().on(context());
  mesh.parts = {{.material = 0}};
  for (const float red : {0.0f, 1.0f}) {
    mesh.materials = {{.name = "a", .color = {red, 0, 0}}};
    EXPECT_THAT(saved(mesh), HasSubstr("mtllib out-2.mtl\n"));
  }
  EXPECT_EQ(read_whole_file(folder.path() / "out.mtl"), "another model's");
  EXPECT_EQ(statements_in("out-2.mtl"), "newmtl a\nKd 1 0 0\n");
}

TEST_P(ObjWriter, NamesStayNames) {
  Mesh mesh = cube().on(context());
  mesh.objects = {"a\nv 9 9 9", "a_v 9 9 9", "b # c\\"};
  mesh.parts = {{0, 0}, {1, 1}, {2, 2}};
  const std::string text = saved(mesh);
  EXPECT_EQ(warnings().size(), 3U);
  const Mesh again = load_text(text);
  EXPECT_EQ(again.positions.size(), 8);
  EXPECT_THAT(again.objects, ElementsAre("a_v 9 9 9", "a_v 9 9 9_1", "b _ c_"));
}

TEST_P(ObjWriter, RepeatedNamesAreOneWarning) {
  Mesh mesh = cube().on(context());
  mesh.objects.assign(1000, "bolt");
  mesh.groups = {"nut", "nut"};
  saved(mesh);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'bolt_1' (and 999 more like it)")));
}

TEST_P(ObjWriter, AFailedSaveLeavesTheOldFile) {
  folder.write("out.obj", "old");
  context().on_progress([](const Progress& progress) { return progress.fraction < 0.9; });
  EXPECT_THROW(saved(cube().on(context())), Cancelled);
  EXPECT_THROW(saved(Shape{{{}}, {{0, 0, 1}}}.on(context())), ArgumentError);
  EXPECT_EQ(read_whole_file(output()), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TRILUME_ON_EACH_DEVICE(ObjWriter);

}  // namespace
}  // namespace trilume
