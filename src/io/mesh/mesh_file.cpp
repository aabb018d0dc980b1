#include "trilume/io/mesh_file.h"

#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "io/mesh/mesh_formats.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

Mesh read_mesh(Context& context, InputFile file, const MeshLoadOptions& options, Widening widening,
               AssetFinder& assets) {
  const Index window_bytes = choose_window_bytes(context, options.read_budget);
  const MeshPrecision precision = options.precision.value_or(MeshPrecision::survey);
  // The header of binary STL may hold any bytes, even those of a byte-order mark.
  if (options.format.value_or(MeshFormat::stl) == MeshFormat::stl && is_binary_stl(file))
    return read_stl(context, file, window_bytes, precision, {});
  file = as_text(std::move(file));
  const MeshFormat format = detect_format(file, options.format);
  if (format == MeshFormat::gltf) return read_gltf(context, file, precision, assets);
  const auto read = [&](MeshPrecision kept, const Float32Watch& watch) {
    switch (format) {
      case MeshFormat::obj:
        return read_obj(context, file, window_bytes, kept, watch, assets);
      case MeshFormat::ply:
        return read_ply(context, file, window_bytes, kept, watch, assets);
      case MeshFormat::stl:
        return read_stl(context, file, window_bytes, kept, watch);
      default:
        return read_points(context, file, window_bytes, kept, watch);
    }
  };
  if (precision != MeshPrecision::exact || widening == Widening::always) return read(precision, {});
  try {
    return read(MeshPrecision::survey, Float32Watch(context));
  } catch (const NeedsFloat64&) {
    return read(precision, {});
  }
}

}  // namespace

Mesh load_mesh(Context& context, const std::filesystem::path& path,
               const MeshLoadOptions& options) {
  return load_mesh(context, path, options, std::make_shared<FolderListings>(), Widening::always);
}

Mesh load_mesh(Context& context, const std::filesystem::path& path, const MeshLoadOptions& options,
               std::shared_ptr<FolderListings> listings, Widening widening) {
  require_asset_root(options.asset_root);
  AssetFinder assets(path, options, std::move(listings));
  InputFile file(path);
  const std::filesystem::path name = file.name();
  Mesh mesh = on_behalf_of(
      name, [&] { return read_mesh(context, std::move(file), options, widening, assets); });
  mesh.asset_paths = assets.paths_tried();
  return mesh;
}

std::set<std::filesystem::path> companions_of(const std::filesystem::path& path, const Mesh& mesh) {
  std::set paths(mesh.material_libraries.begin(), mesh.material_libraries.end());
  for (const Material& material : mesh.materials) {
    if (!material.texture.empty()) paths.insert(material.texture);
  }
  paths.insert(mesh.asset_paths.begin(), mesh.asset_paths.end());
  paths.erase(path);
  return paths;
}

MeshFormat output_format(const OutputFile& file, const MeshSaveOptions& options) {
  if (!options.format && file.is_stream() && file.extension().empty()) return MeshFormat::obj;
  const std::optional<MeshFormat> format =
      options.format ? options.format : format_from_extension(file.name());
  if (format == MeshFormat::gltf) throw FileError(file.name(), "glTF can be read, but not written");
  if (!format) throw FileError(file.name(), "the name must end in .obj, .ply, .stl, .csv or .xyz");
  return *format;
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
  if (format == MeshFormat::obj) {
    write_obj(context, on_host, file);
  } else if (format == MeshFormat::ply) {
    write_ply(context, on_host, file, options.ascii);
  } else if (format == MeshFormat::stl) {
    write_stl(context, on_host, file, options.ascii);
  } else {
    write_points(context, on_host, file, format == MeshFormat::csv ? ',' : ' ');
  }
}

void save_mesh(Context& context, const Mesh& mesh, const std::filesystem::path& path,
               const MeshSaveOptions& options) {
  OutputFile file(path);
  write_mesh(context, mesh, file, options);
}

}  // namespace trilume
