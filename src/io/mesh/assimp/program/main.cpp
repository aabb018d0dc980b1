// trilume-assimp IMPORTER BYTES MEMORY PARENT
//
// Reads a file of that many bytes from standard input, and writes an `ImportedScene` to standard
// output. The library starts it; see assimp_process.h.

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "io/mesh/assimp/program/convert.h"
#include "io/mesh/assimp/program/fbx_import.h"
#include "io/mesh/assimp/program/fbx_shapes.h"

namespace trilume {
namespace {

bool has_text(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// assimp skips what it cannot read, and says so only in its log.
class LossLog : public Assimp::LogStream {
 public:
  explicit LossLog(ImportedScene& result) : result_(result) {}

  void write(const char* line) override {
    constexpr auto harmless = std::to_array<std::string_view>(
        {"no material assigned", "material index out of bounds", "ignoring additional",
         "failed to resolve vertex layer element", "Unexpected effect input mapping"});
    constexpr auto losses =
        std::to_array<std::string_view>({"unrecognized geometry", "Unable to find geometry"});
    std::string_view text = line;
    const auto is_in_text = [&](std::string_view part) { return has_text(text, part); };
    // After a fault, this says that it has cost a node, a mesh or a material.
    if (is_in_text("Model link") && result_.error.empty()) result_.error = last_fault_;
    last_fault_.clear();
    if (text.starts_with("Error") ? std::ranges::any_of(harmless, is_in_text)
                                  : std::ranges::none_of(losses, is_in_text))
      return;
    text.remove_prefix(std::min(text.size(), text.find(": ") + 2));
    text = text.substr(0, text.find('\n'));
    result_.is_out_of_memory = result_.is_out_of_memory || is_in_text("bad_alloc");
    if (text.starts_with("FBX-")) last_fault_ = text;
    if (result_.warnings.size() < 1000) result_.warnings.emplace_back(text);
  }

 private:
  ImportedScene& result_;
  std::string last_fault_;
};

void record_fbx_axes(const aiMetadata& settings, ImportedScene& result) {
  std::int32_t axis = 1;
  std::int32_t sign = 1;
  float centimeters = 1;
  settings.Get("UpAxis", axis);
  settings.Get("UpAxisSign", sign);
  settings.Get("UnitScaleFactor", centimeters);
  result.up = {};
  result.up.set(axis, sign < 0 ? -1 : 1);
  // An inch is 2.54 cm, and not the float32 nearest to that.
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.6e", centimeters / 100.0);
  result.meters_per_unit = std::strtod(digits.data(), nullptr);
}

/// Returns null after an error.
const aiScene* read_scene(Assimp::Importer& importer, std::string_view file, const char* extension,
                          ImportedScene& result) {
  Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
      ->attachStream(new LossLog(result), Assimp::Logger::Warn | Assimp::Logger::Err);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  // Only one importer claims each of our extensions, so no other sees the bytes.
  const aiScene* scene = importer.ReadFileFromMemory(file.data(), file.size(), 0, extension);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    result.error = importer.GetErrorString();
    if (has_text(result.error, "old format version"))
      result.error = "FBX from before 2011 cannot be read; export it again in a newer version";
    if (result.error.empty()) result.error = "the file has no scene";
  }
  return result.error.empty() ? scene : nullptr;
}

void read_fbx(std::string& file, ImportedScene& result) {
  FbxObjects objects(file);
  const FbxShapes shapes(objects);
  rewrite_fbx(objects, result);
  Assimp::Importer importer;
  const aiScene* scene = read_scene(importer, objects.records().written(), "fbx", result);
  if (scene == nullptr) {
    result.error = objects.with_names(result.error);
    return;
  }
  restore_fbx_bind_matrices(objects, *scene);
  const NodesByName nodes = add_nodes(*scene, result);
  add_fbx_materials(*scene, objects.is_from_blender(), result);
  add_fbx_cameras(*scene, nodes, result);
  add_lights(*scene, nodes, result);
  if (scene->mMetaData != nullptr) record_fbx_axes(*scene->mMetaData, result);
  add_fbx_skinning_methods(objects, result);
  const FbxTakes takes(objects, result);
  std::vector<FbxAnimation> animations(takes.all().begin(), takes.all().end());
  place_fbx_nodes(objects, takes.rest(), animations, result);
  shapes.weigh(takes.rest(), animations, result);
  for (FbxAnimation& animation : animations) animation.finish(result);
  restore_fbx_names(objects, result);
}

void read_collada(std::string_view file, ImportedScene& result) {
  Assimp::Importer importer;
  const aiScene* scene = read_scene(importer, file, "dae", result);
  if (scene == nullptr) return;
  const NodesByName nodes = add_nodes(*scene, result);
  // The library reads the materials itself, and finds them by these names.
  for (const aiMaterial* material : std::span(scene->mMaterials, scene->mNumMaterials))
    result.materials.push_back({.name = material->GetName().C_Str()});
  add_lights(*scene, nodes, result);
  add_collada_animations(*scene, nodes, result);
}

/// The process ends with its parent, leaves no core file, and can open nothing.
void confine(rlim_t memory, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::_Exit(EXIT_FAILURE);
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit both{most, most};
    setrlimit(resource, &both);  // it fails only if the limit is lower already
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_NOFILE, 0);
  limit(RLIMIT_DATA, memory);
}

struct StandardOutput {
  static void bytes(const void* data, std::size_t size) { std::fwrite(data, 1, size, stdout); }
  static void require(std::size_t /*count*/, std::size_t /*size*/) {}
};

}  // namespace
}  // namespace trilume

int main(int count, char** arguments) {
  using namespace trilume;
  if (count != 5) {
    std::fputs("trilume-assimp is a part of Trilume, which runs it by itself.\n", stderr);
    return EXIT_FAILURE;
  }
  const auto number = [&](int i) { return std::strtoull(arguments[i], nullptr, 10); };
  confine(number(3), static_cast<pid_t>(number(4)));
  ImportedScene scene;
  try {
    std::string file(number(2), '\0');
    if (std::fread(file.data(), 1, file.size(), stdin) != file.size()) return EXIT_FAILURE;
    if (arguments[1] == std::string_view("fbx")) {
      read_fbx(file, scene);
    } else {
      read_collada(file, scene);
    }
  } catch (const std::bad_alloc&) {
    scene.is_out_of_memory = true;
  } catch (const std::exception& error) {
    scene.error = error.what();
  }
  if (scene.is_out_of_memory || !scene.error.empty())
    scene = {.error = std::move(scene.error), .is_out_of_memory = scene.is_out_of_memory};
  StandardOutput output;
  SceneTransfer<StandardOutput>{output}(scene);
  std::fflush(stdout);
  std::_Exit(EXIT_SUCCESS);
}
