// Chooses the writer for a mesh or a model.

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/options.h"

#include "core/host_memory.h"
#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/mesh_formats.h"
#include "model/merge.h"

namespace trilume {
namespace {

/// Names what only a model can hold. The mesh's writer names the rest.
void warn_of_lost_structure(const Context& context, const Model& model, const OutputFile& file,
                            MeshFormat format) {
  const auto has_targets = [](const ModelMesh& mesh) {
    return mesh.deformation && !mesh.deformation->targets.empty();
  };
  const auto has_extras = [](const auto& item) { return !item.extras.empty(); };
  std::vector<std::string> lost;
  const auto note = [&](bool has, const char* name) {
    if (has) lost.emplace_back(name);
  };
  note(!model.animations.empty(), "animations");
  note(!model.skins.empty(), "skins");
  note(std::ranges::any_of(model.meshes, has_targets), "morph targets");
  note(!model.lights.empty(), "lights");
  note(!model.cameras.empty(), "cameras");
  note(!model.variants.empty(), "material variants");
  note(model.scenes.size() > 1, "other scenes");
  note(model.meters_per_unit.value_or(1) != 1, "the unit of length");
  // Only the formats that give a unit say which way is up. In the others that is a custom.
  note(model.meters_per_unit && model.up != usual_up(format), "the up direction");
  note(!model.copyright.empty(), "the copyright notice");
  note(!model.asset_extras.empty() || has_extras(model) ||
           std::ranges::any_of(model.nodes, has_extras) ||
           std::ranges::any_of(model.meshes, has_extras),
       "extras");
  lost.insert(lost.end(), model.omissions.begin(), model.omissions.end());
  if (lost.empty()) return;
  context.warn(at_line(file.name(), 0,
                       fmt::format("the model is written as one mesh, as it stands, without {}",
                                   fmt::join(lost, ", "))));
}

}  // namespace

MeshFormat output_format(const OutputFile& file, const MeshSaveOptions& options) {
  if (!options.format && file.is_stream() && file.extension().empty()) return MeshFormat::obj;
  const std::optional<MeshFormat> format =
      options.format ? options.format : format_from_extension(file.name());
  if (!format) {
    throw FileError(file.name(),
                    "the name must end in .obj, .ply, .stl, .glb, .gltf, .pcd, .pts, .csv or .xyz");
  }
  if (!is_writable(*format)) {
    throw FileError(file.name(), fmt::format("{} files can be read, but not written; write .glb",
                                             choice_name(*format)));
  }
  const bool is_binary_name = file.extension() == ".glb" || file.extension() == ".vrm";
  return format == MeshFormat::gltf && is_binary_name ? MeshFormat::glb : *format;
}

void write_mesh(Context& context, const Mesh& mesh, OutputFile& file,
                const MeshSaveOptions& options) {
  const MeshFormat format = output_format(file, options);
  validate(context, mesh, "save_mesh");
  std::optional<Mesh> downloaded;
  if (context.device().is_cuda()) {
    Context host = make_host_context(context);
    downloaded = to_host(context, mesh, host);
  }
  const Mesh& on_host = downloaded ? *downloaded : mesh;
  if (is_gltf(format)) {
    // The model borrows the mesh.
    const std::shared_ptr<const Mesh> borrowed(std::shared_ptr<void>(), &on_host);
    write_gltf(context, make_model(borrowed), file, format == MeshFormat::glb);
  } else if (format == MeshFormat::obj) {
    write_obj(context, on_host, file);
  } else if (format == MeshFormat::ply) {
    write_ply(context, on_host, file, options.ascii);
  } else if (format == MeshFormat::stl) {
    write_stl(context, on_host, file, options.ascii);
  } else if (format == MeshFormat::pcd) {
    write_pcd(context, on_host, file, options.ascii);
  } else if (format == MeshFormat::pts) {
    write_pts(context, on_host, file);
  } else {
    write_points(context, on_host, file, format == MeshFormat::csv ? ',' : ' ');
  }
}

void write_flattened(Context& context, const Model& model, const Mesh& flattened, OutputFile& file,
                     const MeshSaveOptions& options) {
  warn_of_lost_structure(context, model, file, output_format(file, options));
  write_mesh(context, flattened, file, options);
}

void write_model(Context& context, const Model& model, OutputFile& file,
                 const MeshSaveOptions& options) {
  const MeshFormat format = output_format(file, options);
  if (!is_gltf(format))
    return write_flattened(context, model, flatten(context, model), file, options);
  // A model may have thousands of meshes, which the host checks sooner than a GPU does.
  Context host = make_host_context(context, context.threads());
  const Model on_host = context.device().is_cuda() ? to_host(context, model, host) : model;
  validate(host, on_host, "save_model");
  write_gltf(context, on_host, file, format == MeshFormat::glb);
}

void save_mesh(Context& context, const Mesh& mesh, const std::filesystem::path& path,
               const MeshSaveOptions& options) {
  OutputFile file(path);
  write_mesh(context, mesh, file, options);
}

void save_model(Context& context, const Model& model, const std::filesystem::path& path,
                const MeshSaveOptions& options) {
  OutputFile file(path);
  write_model(context, model, file, options);
}

}  // namespace trilume
