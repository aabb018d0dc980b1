#pragma once

#include <filesystem>
#include <set>
#include <string_view>

#include "trilume/io/mesh_file.h"
#include "trilume/model/model.h"

namespace trilume {

/// Reads any file that `load_mesh` does, and keeps its nodes, instances, skins and animations. A
/// format that has none of these gives a model of one node. Throws as `load_mesh` does.
Model load_model(Context& context, const std::filesystem::path& path,
                 const MeshLoadOptions& options = {});

/// Does what `load_model` does with a file's bytes in host memory; see `decode_mesh`.
Model decode_model(Context& context, std::string_view bytes, const std::filesystem::path& name,
                   const MeshLoadOptions& options = {});

/// Returns the other files that a model loaded from `path` is made from, whether or not they exist.
std::set<std::filesystem::path> companions_of(const std::filesystem::path& path,
                                              const Model& model);

/// This has the meaning of `LoadedMesh`.
struct LoadedModel {
  Index index = 0;
  Model model;
  std::exception_ptr error;
  std::vector<std::string> warnings;
};

/// Does what `load_meshes` does, with `load_model` for each file.
void load_models(Context& context, const std::vector<std::filesystem::path>& paths,
                 const std::function<void(LoadedModel)>& take, const MeshLoadOptions& options = {});

/// Writes a model: whole as glTF or GLB, and flattened in any other format. What the format cannot
/// hold is named in a warning. The file appears whole or not at all. Throws FileError.
void save_model(Context& context, const Model& model, const std::filesystem::path& path,
                const MeshSaveOptions& options = {});

}  // namespace trilume
