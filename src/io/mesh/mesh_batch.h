#pragma once

#include "io/mesh/mesh_formats.h"

namespace trilume {

/// This has the meaning of `LoadedMesh`.
struct LoadedFile {
  Index index = 0;
  FileContents contents;
  std::exception_ptr error;
  std::vector<std::string> warnings;
};

/// Does what `load_meshes` does, with `load_contents` for each file.
void load_files(Context& context, const std::vector<std::filesystem::path>& paths,
                const std::function<void(LoadedFile)>& take, const MeshLoadOptions& options,
                Widening widening);

}  // namespace trilume
