#include "trilume/io/mesh_file.h"

#include "trilume/core/error.h"
#include "trilume/model/pose.h"

#include "core/host_memory.h"
#include "core/require.h"
#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

FileContents read_contents(Context& context, InputFile file, const MeshLoadOptions& options,
                           Widening widening, AssetFinder& assets) {
  const Index window_bytes = choose_window_bytes(context, options.read_budget);
  const MeshPrecision precision = options.precision.value_or(MeshPrecision::survey);
  // The header of binary STL may hold any bytes, even those of a byte-order mark.
  if (options.format.value_or(MeshFormat::stl) == MeshFormat::stl && is_binary_stl(file))
    return read_stl(context, file, window_bytes, precision, {});
  file = as_text(std::move(file));
  const MeshFormat format = detect_format(file, options.format);
  if (is_gltf(format)) return read_gltf(context, file, assets);
  if (format == MeshFormat::fbx || format == MeshFormat::collada)
    return read_with_assimp(context, file, format, assets);
  if (format == MeshFormat::three_mf) return read_3mf(context, file);
  if (format == MeshFormat::off) return read_off(context, file, precision);
  const auto read = [&](MeshPrecision kept, const Float32Watch& watch) {
    switch (format) {
      case MeshFormat::obj:
        return read_obj(context, file, window_bytes, kept, watch, assets);
      case MeshFormat::ply:
        return read_ply(context, file, window_bytes, kept, watch, assets);
      case MeshFormat::stl:
        return read_stl(context, file, window_bytes, kept, watch);
      case MeshFormat::pcd:
        return read_pcd(context, file, window_bytes, kept, watch);
      default:
        return read_points(context, file, format, window_bytes, kept, watch);
    }
  };
  if (precision != MeshPrecision::exact || widening == Widening::always) return read(precision, {});
  try {
    return read(MeshPrecision::survey, Float32Watch(context));
  } catch (const NeedsFloat64&) {
    return read(precision, {});
  }
}

FileContents read_and_pose(Context& context, InputFile file, const MeshLoadOptions& options,
                           Widening widening, AssetFinder& assets) {
  require(std::isfinite(options.time.value_or(0)), "load: `time` is not finite");
  const std::filesystem::path name = file.name();
  FileContents contents = on_behalf_of(
      name, [&] { return read_contents(context, std::move(file), options, widening, assets); });
  std::visit([&](auto& read) { read.asset_paths = assets.paths_tried(); }, contents);
  if (!options.time) return contents;
  if (Model* model = std::get_if<Model>(&contents); model && !model->animations.empty()) {
    pose(*model, *options.time);
  } else {
    context.warn(at_line(name, 0, "the model has no animation, so the time changes nothing"));
  }
  return contents;
}

FileContents decode_contents(Context& context, std::string_view bytes,
                             const std::filesystem::path& name, const MeshLoadOptions& options) {
  require_asset_root(options.asset_root);
  AssetFinder assets = AssetFinder::for_bytes(name, options);
  const Reservation room =
      on_behalf_of(name, [&] { return HostMemory(context).reserve(bytes.size()); });
  return read_and_pose(context, InputFile(name, std::string(bytes)), options, Widening::always,
                       assets);
}

void add_texture_files(const std::vector<Material>& materials,
                       std::set<std::filesystem::path>& paths) {
  for (const Material& material : materials) {
    for (const auto& [slot, texture] : textures_of(material)) {
      if (!texture.file.empty()) paths.insert(texture.file);
    }
  }
}

}  // namespace

FileContents load_contents(Context& context, const std::filesystem::path& path,
                           const MeshLoadOptions& options, std::shared_ptr<FolderListings> listings,
                           Widening widening) {
  require_asset_root(options.asset_root);
  AssetFinder assets(path, options, std::move(listings));
  return read_and_pose(context, InputFile(path), options, widening, assets);
}

Mesh as_mesh(Context& context, FileContents contents, const std::filesystem::path& name,
             MeshPrecision precision) {
  if (Mesh* mesh = std::get_if<Mesh>(&contents)) return std::move(*mesh);
  const InputFile file(name == "-" ? "standard input" : name, {});
  Mesh mesh;
  try {
    mesh = on_behalf_of(file.name(), [&] { return flatten(context, std::get<Model>(contents)); });
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
  if (mesh.positions.empty()) throw ParseError(file.name(), 0, "the default scene has no vertices");
  warn_of_far_positions(context, file, mesh);
  if (precision == MeshPrecision::float32) mesh.exact.positions = {};
  return mesh;
}

Model as_model(FileContents contents) {
  if (Mesh* mesh = std::get_if<Mesh>(&contents)) return make_model(std::move(*mesh));
  return std::get<Model>(std::move(contents));
}

Mesh load_mesh(Context& context, const std::filesystem::path& path,
               const MeshLoadOptions& options) {
  return load_mesh(context, path, options, std::make_shared<FolderListings>(), Widening::always);
}

Mesh load_mesh(Context& context, const std::filesystem::path& path, const MeshLoadOptions& options,
               std::shared_ptr<FolderListings> listings, Widening widening) {
  return as_mesh(context, load_contents(context, path, options, std::move(listings), widening),
                 path, options.precision.value_or(MeshPrecision::survey));
}

Model load_model(Context& context, const std::filesystem::path& path,
                 const MeshLoadOptions& options) {
  return as_model(
      load_contents(context, path, options, std::make_shared<FolderListings>(), Widening::always));
}

Mesh decode_mesh(Context& context, std::string_view bytes, const std::filesystem::path& name,
                 const MeshLoadOptions& options) {
  return as_mesh(context, decode_contents(context, bytes, name, options), name,
                 options.precision.value_or(MeshPrecision::survey));
}

Model decode_model(Context& context, std::string_view bytes, const std::filesystem::path& name,
                   const MeshLoadOptions& options) {
  return as_model(decode_contents(context, bytes, name, options));
}

std::set<std::filesystem::path> companions_of(const std::filesystem::path& path, const Mesh& mesh) {
  std::set paths(mesh.material_libraries.begin(), mesh.material_libraries.end());
  add_texture_files(mesh.materials, paths);
  paths.insert(mesh.asset_paths.begin(), mesh.asset_paths.end());
  paths.erase(path);
  return paths;
}

std::set<std::filesystem::path> companions_of(const std::filesystem::path& path,
                                              const Model& model) {
  std::set paths(model.asset_paths.begin(), model.asset_paths.end());
  add_texture_files(model.materials, paths);
  for (const ModelMesh& entry : model.meshes) {
    if (entry.mesh) paths.merge(companions_of(path, *entry.mesh));
  }
  paths.erase(path);
  return paths;
}

}  // namespace trilume
