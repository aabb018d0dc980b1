#include "trilume/io/mesh_file.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "trilume/core/error.h"

#include "io/mesh_writer.h"
#include "io/mtl_syntax.h"
#include "io/obj.h"
#include "mesh/checks.h"

namespace trilume {

Mesh load_mesh(Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  // OBJ files go by many names, so only those of other formats are refused.
  constexpr auto others = std::to_array<std::string_view>(
      {".3ds", ".csv", ".dae", ".fbx", ".glb", ".gltf", ".mtl", ".off", ".ply", ".stl", ".xyz"});
  InputFile file(path);
  const std::string extension = lower_case(path.extension().native());
  if (std::ranges::count(others, extension) > 0) {
    throw ParseError(path, 0, fmt::format("{} files cannot be read, only OBJ", extension));
  }
  return read_obj(context, file, options);
}

void require_mesh_format(const OutputFile& file) {
  if (file.extension() == ".obj" || (file.extension().empty() && file.is_stream())) return;
  throw FileError(file.name(), "the name must end in .obj");
}

void write_mesh(Context& context, const Mesh& mesh, OutputFile& file) {
  require_mesh_format(file);
  require_valid(context, mesh, "save_mesh");
  if (context.device().is_cpu()) {
    write_obj(context, mesh, file);
    return;
  }
  Context host;
  write_obj(context, to_host(context, mesh, host), file);
}

void save_mesh(Context& context, const Mesh& mesh, const std::filesystem::path& path) {
  OutputFile file(path);
  write_mesh(context, mesh, file);
}

}  // namespace trilume
