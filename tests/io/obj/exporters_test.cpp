// OBJ and MTL files as exporters really write them.

#include <fmt/format.h>

#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ObjExporters : public MeshFileTest {
 protected:
  ObjExporters() {
    for (const char* name : {"a.png", "b.png", "b_normal.png"}) folder.write(name, name);
  }

  /// Returns the material "m" of a library.
  Material material_in(const std::string& library) {
    folder.write("a.mtl", library);
    return load_text(triangle).materials.at(0);
  }

  const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  const std::string triangle = "mtllib a.mtl\nusemtl m\n" + corners + "f 1 2 3\n";
  const std::string blender = "# Blender 3.4.1 MTL File: 'None'\n# www.blender.org\n\n";
};

TEST_P(ObjExporters, CornersMayNameWhatTheFileHasNoneOf) {
  for (const char* face : {"1/1/1 2/2/1 3/3/1", "1/0/1 2/0/1 3/0/1", "-3/-3/-1 -2/-2/-1 -1/-1/-1",
                           "1/4294967295/1 2/1/1 3/1/1"}) {
    const Mesh mesh = read(fmt::format("{}vn 0 0 1\nf {}\n", corners, face));
    EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 1, 2}));
    EXPECT_THAT(download(mesh.normal_triangles), ElementsAre(Vec3i{0, 0, 0}));
    EXPECT_TRUE(mesh.uv_triangles.empty());
    EXPECT_THAT(warnings(), ElementsAre(testing::ContainsRegex("obj:5: .* texture coordinates")));
  }
  EXPECT_TRUE(read(corners + "f 1//1 2//2 3//3").normal_triangles.empty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("name normals, but the file has none")));
  expect_error(corners + "f 1/1 2/2 3/2\nvt 0 0", "4: the texture coordinate index in '2/2'");
  expect_error(corners + "f 1/0 2/1 3/1\nvt 0 0", "4: '1/0' has the index 0");
  expect_error(corners + "f 1/1 2/1 4/1", "4: the position index in '4/1'");
}

TEST_P(ObjExporters, ASeventhNumberIsAlpha) {
  EXPECT_THAT(download(read("v 0 0 0\nv 0 0 0 1 0 0 0.25\nv 0 0 0 1 0 0").alphas),
              ElementsAre(1, 0.25, 1));
  EXPECT_THAT(download(read("v 0 0 0 9 0 0 51\nv 0 0 0 9 0 0 255").alphas), ElementsAre(0.2f, 1));
  for (const char* unused : {"v 0 0 0 1 0 0 0", "v 0 0 0 1 0 0 1", "v 0 0 0 255 0 0 1"})
    EXPECT_TRUE(read(unused).alphas.empty()) << unused;
}

TEST_P(ObjExporters, LinesAndPointsKeepTheirMaterials) {
  const std::string text =
      corners + "l 1 2\nusemtl a\nl 2 3\nl 3 1\nusemtl b\np 1\nusemtl\nf 1 2 3\n";
  const Mesh mesh = read(text);
  EXPECT_THAT(mesh.segment_materials, ElementsAre(ElementRun{0, -1}, ElementRun{1, 0}));
  EXPECT_THAT(mesh.point_materials, ElementsAre(ElementRun{0, 1}));
  save_mesh(context(), mesh, folder.path() / "out.obj");
  EXPECT_EQ(read_whole_file(folder.path() / "out.obj"), text);
}

TEST_P(ObjExporters, OpacityIsWhatTheExporterMeant) {
  for (const auto& [statements, opacity] :
       std::vector<std::pair<std::string, float>>{{"Tr 1.000000", 1},
                                                  {"Tr 0.25", 0.75f},
                                                  {"Tr 0.25\nnewmtl n\nTr 1", 0.25f},
                                                  {"Tr 1\nnewmtl n\nTr 0", 0},
                                                  {"d 0.25\nTr 0.25", 0.25f},
                                                  {"d 0\nTr 0", 1},
                                                  {"d 0\nTr 1", 0},
                                                  {"d 0", 0},
                                                  {"d 0\nmap_d a.png", 1},
                                                  {"d 0\nnewmtl n\nd 0", 1},
                                                  {"d 0\nnewmtl n\nd 1", 0}}) {
    EXPECT_EQ(material_in("newmtl m\n" + statements).opacity, opacity) << statements;
  }
  EXPECT_THAT(material_in("newmtl m\nmap_Kd a.png\nmap_d a.png").maps, IsEmpty());
}

TEST_P(ObjExporters, KdTintsATextureUnlessItIsAPlaceholder) {
  const auto tints = [&](const std::string& header, const char* color) {
    const bool is_tinted =
        material_in(fmt::format("{}newmtl m\nKd {}\nmap_Kd a.png", header, color)).multiply_colors;
    // A saved library has another header, and must mean the same.
    save_mesh(context(), load_text(triangle), folder.path() / "out.obj");
    EXPECT_EQ(load_mesh(context(), folder.path() / "out.obj").materials.at(0).multiply_colors,
              is_tinted);
    return is_tinted;
  };
  EXPECT_TRUE(tints("", "1 0.5 0"));
  for (const char* grey : {"0", "0.4", "0.588", "0.64", "0.752941", "0.8", "1"})
    EXPECT_FALSE(tints("", grey)) << grey;
  for (const char* exporter : {"# Blender MTL File: 'a.blend'\n", "#\n# Exported from SketchUp\n",
                               "# 3ds Max Wavefront OBJ Exporter v0.97b\r\n"})
    EXPECT_FALSE(tints(exporter, "1 0.5 0")) << exporter;
}

TEST_P(ObjExporters, StatementsBecomeAMetallicRoughnessMaterial) {
  const Material phong = material_in("newmtl m\nKs 0.25 0.125 0\nNs 30\nNi 1.25\nKe 8 4 0");
  EXPECT_EQ(phong.roughness, 0.5f);
  EXPECT_EQ(phong.specular, 0.5f);
  EXPECT_EQ(phong.specular_color, (Vec3f{1, 0.5f, 0}));
  EXPECT_EQ(phong.ior, 1.25f);
  EXPECT_EQ(phong.emissive * phong.emissive_strength, (Vec3f{8, 4, 0}));

  const Material pbr = material_in("newmtl m\nNs 9\nPr .1\nPm .2\nPc .3\nPcr .4\nPs .5\naniso .6");
  EXPECT_THAT((std::vector{pbr.roughness, pbr.metallic, pbr.clearcoat, pbr.clearcoat_roughness,
                           pbr.sheen_color.x, pbr.anisotropy}),
              ElementsAre(.1f, .2f, .3f, .4f, .5f, .6f));
  const Material metal = material_in(blender + "newmtl m\nNs 250\nKa 0.75 0.75 0.75\nillum 3");
  EXPECT_EQ(metal.roughness, 0.5f);
  EXPECT_EQ(metal.metallic, 0.75f);

  using enum TextureSlot;
  for (const auto& [library, slot] : std::vector<std::pair<std::string, TextureSlot>>{
           {"newmtl m\nmap_Ke -bm 2 b.png", emissive},
           {"newmtl m\nmap_Pr -bm 2 b.png", roughness},
           {"newmtl m\nmap_Pm -bm 2 b.png", metallic},
           {"newmtl m\nnorm -bm 2 b.png\nmap_Bump b.png", normal},
           {"newmtl m\nmap_Bump -bm 2 b.png", height},
           {"newmtl m\nbump -bm 2 b_normal.png", normal},
           {blender + "newmtl m\nmap_Bump -bm 2 b.png", normal},
           {blender + "newmtl m\nmap_Ns -bm 2 b.png", roughness}}) {
    EXPECT_THAT(material_in(library).maps,
                ElementsAre(testing::Pair(slot, testing::Field(&Texture::strength, 2))))
        << library;
  }
}

TEST_P(ObjExporters, NamesAreFoundInAnyCaseAndFolder) {
  folder.write("Maps/Old/Wood.png", "old");
  folder.write("Maps/New/Wood.png", "new");
  folder.write("textures/oak.jpeg", "oak");
  for (const auto& [name, contents] : {std::pair{"A.PNG", "a.png"},
                                       {"maps\\old\\wood.PNG", "old"},
                                       {"D:\\job\\NEW\\wood.png", "new"},
                                       {"sourceimages/Oak.jpeg", "oak"}}) {
    EXPECT_EQ(read_whole_file(material_in(fmt::format("newmtl m\nmap_Kd {}", name)).texture),
              contents);
    EXPECT_THAT(warnings(), IsEmpty()) << name;
  }
  EXPECT_EQ(read_whole_file(material_in("newmtl m\nmap_Kd oak.tga").texture), "oak");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("oak.jpeg is read in its place")));
  EXPECT_TRUE(load_text("mtllib A.MTL\nusemtl m\n" + corners).materials.at(0).defined);
}

TEST_P(ObjExporters, AModelFromBytesTakesItsFilesFromMemoryOrTheAssetRoot) {
  MeshLoadOptions options{.files = {{"7/a.mtl", "newmtl m\nmap_Kd C.png\nmap_d b.png"},
                                    {"7/c.png", "picture"},
                                    {"8/c.png", "another"}}};
  const auto material = [&] {
    return decode_mesh(context(), triangle, folder.path() / "a.obj", options).materials.at(0);
  };
  EXPECT_THAT(material().embedded_texture, testing::Pointee(testing::StrEq("picture")));
  EXPECT_THAT(material().maps, IsEmpty());
  options.asset_root = folder.path();
  EXPECT_EQ(read_whole_file(material().maps.at(TextureSlot::opacity).file), "b.png");
}

TRILUME_ON_EACH_DEVICE(ObjExporters);

}  // namespace
}  // namespace trilume
