// Which files a model may name, and the files that are written beside an OBJ file.

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "trilume/pipeline/convert.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Assets : public MeshFileTest {
 protected:
  Assets() { folder.write("private/photo.png", secret); }

  fs::path at(const fs::path& name) const { return folder.path() / name; }

  /// Loads set/model/a.obj, whose one material has this statement.
  Mesh load_obj(const std::string& statement, const MeshLoadOptions& options = {}) {
    folder.write("set/model/a.mtl", "newmtl m\n" + statement);
    warnings().clear();
    return load_mesh(context(), folder.write("set/model/a.obj", obj_naming("a.mtl")), options);
  }

  /// Loads set/model/a.gltf, which has a point, these buffers after the point's, and this image.
  Mesh load_gltf(const nlohmann::json& image, const nlohmann::json& buffer = {}) {
    nlohmann::json model = nlohmann::json::parse(R"({"asset": {"version": "2.0"},
      "buffers": [{"uri": "point.bin", "byteLength": 12}],
      "bufferViews": [{"buffer": 0, "byteLength": 12}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3"}],
      "textures": [{"source": 0}],
      "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0, "material": 0}]}],
      "nodes": [{"mesh": 0}]})");
    model["images"].push_back(image);
    if (!buffer.is_null()) {
      model["buffers"].push_back(buffer);
      model["bufferViews"].push_back({{"buffer", 1}, {"byteLength", buffer["byteLength"]}});
    }
    folder.write("set/model/point.bin", bytes_of(Vec3f{}));
    warnings().clear();
    return load_mesh(context(), folder.write("set/model/a.gltf", model.dump()));
  }

  static std::string obj_naming(const std::string& library) {
    return fmt::format("mtllib {}\nv 0 0 0\nusemtl m\nf 1 1 1\n", library);
  }

  /// Saves into a new folder, and returns all that is in it.
  std::string published(const Mesh& mesh) {
    fs::remove_all(at("out"));
    fs::create_directory(at("out"));
    save_mesh(context(), mesh, at("out/a.obj"));
    std::string all;
    for (const auto& entry : fs::directory_iterator(at("out"))) all += read_whole_file(entry);
    return all;
  }

  Index count_files(const fs::path& name) const {
    return std::distance(fs::directory_iterator(at(name)), {});
  }

  // Both are pictures of one row.
  const std::string secret = "P5 6 1 255 SECRET";
  const std::string picture = "P5 4 1 255 wood";
};

TEST_P(Assets, NoSpellingOfAPathLeadsOutside) {
  const std::string whole = at("private/photo.png");
  fs::create_directories(at("set/model"));
  fs::create_symlink(whole, at("set/model/link.png"));
  fs::create_directory_symlink(at("private"), at("set/model/linked"));
  fs::create_directory_symlink(at("private"), at("set/textures"));
  folder.write("set/model2/photo.png", secret);
  folder.write("set/images.old/photo.png", secret);
  for (const std::string& name : std::vector<std::string>{
           "../../private/photo.png", whole, "file://" + whole, "..\\..\\private\\photo.png",
           "%2e%2e/%2E%2E%2fprivate/photo.png", "link.png", "linked/photo.png", "no/../link.png",
           "linked/../private/photo.png", "../textures/photo.png", "../model2/photo.png",
           "../images.old/photo.png", "/elsewhere/link.png", "link.png%00.txt"}) {
    for (const char* keyword : {"map_Kd ", "bump -bm 2 ", "map_Pr ", "refl -type sphere "}) {
      const Mesh mesh = load_obj(keyword + name);
      EXPECT_FALSE(fs::exists(mesh.materials.at(0).texture)) << name;
      EXPECT_THAT(published(mesh), Not(HasSubstr("SECRET"))) << keyword << name;
      EXPECT_THAT(published(mesh), Not(HasSubstr("private/photo"))) << keyword << name;
    }
    const Mesh mesh = load_gltf({{"uri", name}});
    EXPECT_FALSE(fs::exists(mesh.materials.at(0).texture)) << name;
    EXPECT_EQ(warnings().size(), 1U) << name;
  }
  load_obj("bump ../../private/photo.png");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("outside the model's folder")));
}

TEST_P(Assets, ALibraryOrBufferOutsideIsNotRead) {
  folder.write("private/b.mtl", "newmtl m\nKd 1 0 0\n");
  const fs::path obj = folder.write("set/b.obj", obj_naming("../private/b.mtl"));
  EXPECT_FALSE(load_mesh(context(), obj).materials.at(0).defined);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("--asset-root")));
  EXPECT_TRUE(load_mesh(context(), obj, {.asset_root = at("private/")}).materials.at(0).defined);
  EXPECT_THROW(load_mesh(context(), obj, {.asset_root = at("nowhere")}), FileError);

  const auto steal = [&] {
    load_gltf({{"bufferView", 1}, {"mimeType", "image/png"}},
              {{"uri", "../../private/photo.png"}, {"byteLength", secret.size()}});
  };
  EXPECT_THAT(steal, throws<ParseError>("outside the model's folder"));
}

TEST_P(Assets, TheAllowedFoldersAreReadAndSearchedByName) {
  for (const char* place : {"set/model", "set/model/maps/old", "set/TeXtures", "set/images/4k",
                            "set/Materials", "library", "library/woods"}) {
    const fs::path file = folder.write(fs::path(place) / "oak 1.png", picture);
    for (const std::string& name :
         {file.native(), file.lexically_relative(at("set/model")).native(),
          std::string("C:\\work\\woods\\oak 1.png"), std::string("file:///woods/oak%201.png")}) {
      fs::create_directories(at("library"));
      const Mesh mesh = load_obj("map_Kd " + name, {.asset_root = at("library")});
      EXPECT_EQ(read_whole_file(mesh.materials.at(0).texture), picture) << place << name;
      EXPECT_THAT(warnings(), IsEmpty()) << place << name;
    }
    fs::remove(file);
  }
  folder.write("set/model/red/oak.png", picture);
  folder.write("set/model/white/oak.png", picture);
  EXPECT_FALSE(fs::exists(load_obj("map_Kd /work/oak.png").materials.at(0).texture));
}

TEST_P(Assets, ABatchsFolderIsARoot) {
  folder.write("set/shared/wood.png", picture);
  load_obj("map_Kd ../shared/wood.png");
  EXPECT_EQ(std::exchange(warnings(), {}).size(), 1U);
  convert_each(context(), {.source = at("set"), .out_dir = at("out")});
  const Mesh mesh = load_mesh(context(), at("out/model/a.obj"));
  EXPECT_EQ(read_whole_file(mesh.materials.at(0).texture), picture);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(Assets, OnlyPicturesAreCopiedAndPipesAreNotOpened) {
  const std::string notes = "\x89PNG SECRET";
  folder.write("set/model/notes.png", notes);
  ASSERT_EQ(mkfifo(at("set/model/pipe.png").c_str(), 0600), 0);
  EXPECT_THAT(published(load_obj("map_Kd notes.png\nbump pipe.png")), Not(HasSubstr("notes")));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("left out")));
  const nlohmann::json image = {{"bufferView", 1}, {"mimeType", "image/png"}};
  EXPECT_THAT(published(load_gltf(image, {{"uri", "notes.png"}, {"byteLength", notes.size()}})),
              Not(HasSubstr("SECRET")));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("left out")));
  EXPECT_THROW(load_gltf(image, {{"uri", "pipe.png"}, {"byteLength", 1}}), ParseError);

  folder.write("set/model/wood.png", picture);
  EXPECT_THAT(published(load_gltf(image, {{"uri", "wood.png"}, {"byteLength", picture.size()}})),
              HasSubstr(picture));
}

TEST_P(Assets, CompanionsAreAllThatWasReadOrLookedFor) {
  folder.write("set/model/bump.png", picture);
  // A missing picture would be taken from any of these folders.
  std::set<fs::path> of_obj{at("set/model/lost.png")};
  for (const char* name : {"textures", "Textures", "images", "Images", "materials", "Materials"})
    of_obj.insert({at("set") / name / "lost.png", at("set/model") / name / "lost.png"});
  std::set<fs::path> of_gltf = of_obj;
  of_obj.insert({at("set/model/a.mtl"), at("set/model/bump.png")});
  of_gltf.insert(at("set/model/point.bin"));
  EXPECT_EQ(companions_of({}, load_obj("bump bump.png\nmap_Ks lost.png")), of_obj);
  EXPECT_EQ(companions_of({}, load_gltf({{"uri", "lost.png"}})), of_gltf);
}

TEST_P(Assets, ALibraryThatSomeoneElseWroteOrEditedIsKept) {
  folder.write("set/model/wood.png", picture);
  folder.write("out/a chair.obj", obj_naming("a chair.mtl"));
  const fs::path by_hand = folder.write("out/a chair.mtl", "newmtl m\n");
  const auto save = [&](float red) {
    save_mesh(context(), load_obj(fmt::format("Kd {} 0 0\nmap_Kd wood.png", red)),
              at("out/a chair.obj"));
    EXPECT_EQ(load_mesh(context(), at("out/a chair.obj")).materials.at(0).color.x, red);
  };
  for (const float red : {0.25f, 0.5f, 0.5f, 1.0f}) save(red);
  EXPECT_EQ(read_whole_file(by_hand), "newmtl m\n");
  EXPECT_EQ(count_files("out"), 4) << "the OBJ file, two libraries and a texture";

  const std::string edited = read_whole_file(at("out/a chair-2.mtl")) + "Ns 9\n";
  folder.write("out/a chair-2.mtl", edited);
  for (const float red : {0.25f, 0.5f}) save(red);
  EXPECT_EQ(read_whole_file(at("out/a chair-2.mtl")), edited);
  EXPECT_EQ(count_files("out"), 5);
}

TEST_P(Assets, AnotherModelsPictureDoesNotStandIn) {
  folder.write("set/model/maps/wood.png", picture);
  folder.write("set/model/maps/readme.txt", "");
  for (const fs::path other : {"set/model/chair", "set/table"}) {
    folder.write(other / "source/b.obj", "");
    folder.write(other / "textures/wood.png", picture);
  }
  const MeshLoadOptions in_a_batch{.batch_folder = at("set")};
  EXPECT_EQ(load_obj("map_Kd wood.png", in_a_batch).materials.at(0).texture,
            at("set/model/maps/wood.png"));
  EXPECT_THAT(warnings(), IsEmpty());
  fs::remove(at("set/model/maps/wood.png"));
  for (const char* statement : {"map_Kd wood.png", "map_Kd wood.tga"}) {
    EXPECT_FALSE(fs::exists(load_obj(statement, in_a_batch).materials.at(0).texture));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("cannot find the texture")));
  }
}

TEST_P(Assets, ABatchListsAFolderOnce) {
  folder.write("set/a.mtl", "newmtl m\nmap_Kd C:\\work\\wood.png\n");
  const std::vector<fs::path> models(2, folder.write("set/a.obj", obj_naming("a.mtl")));
  std::vector<bool> found;
  const auto take = [&](const LoadedMesh& loaded) {
    found.push_back(loaded.mesh.materials.at(0).texture.native().ends_with("er/wood.png"));
    folder.write("set/deep/er/wood.png", picture);
  };
  for (int batch = 0; batch < 2; ++batch) load_meshes(context(), models, take);
  EXPECT_THAT(found, ElementsAre(false, false, true, true));
}

TRILUME_ON_EACH_DEVICE(Assets);

}  // namespace
}  // namespace trilume
