#pragma once

#include <variant>

#include "trilume/io/model_file.h"

#include "io/file/input_file.h"
#include "io/file/output_file.h"
#include "io/mesh/asset_finder.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// Decides the format of a file that is not binary STL, from its first bytes and its name. Throws
/// ParseError for a file that is empty or plainly something else.
MeshFormat detect_format(const InputFile& file, std::optional<MeshFormat> given);

inline bool is_gltf(MeshFormat format) {
  return format == MeshFormat::gltf || format == MeshFormat::glb;
}
inline bool is_point_list(MeshFormat format) {
  return format == MeshFormat::csv || format == MeshFormat::xyz || format == MeshFormat::pts;
}
inline bool is_writable(MeshFormat format) { return format <= MeshFormat::pts; }

/// When a load with `MeshPrecision::exact` fills the float64 arrays of a text file's mesh.
enum class Widening : std::uint8_t {
  always,
  /// Only for a survey, or if some number is not the shortest text of its float32. The mesh saves
  /// the same either way, but needs `restore_exact_positions` before it is moved far.
  when_needed,
};

/// What a file holds: a model if its format has a scene, and otherwise a mesh.
using FileContents = std::variant<Mesh, Model>;

/// Loads a file, and poses a model at the options' time. The files of a batch share `listings`.
FileContents load_contents(Context& context, const std::filesystem::path& path,
                           const MeshLoadOptions& options, std::shared_ptr<FolderListings> listings,
                           Widening widening);
/// Gives a mesh as it is, and flattens a model. `name` is the file's, for messages.
Mesh as_mesh(Context& context, FileContents contents, const std::filesystem::path& name,
             MeshPrecision precision);
Model as_model(FileContents contents);

Mesh load_mesh(Context& context, const std::filesystem::path& path, const MeshLoadOptions& options,
               std::shared_ptr<FolderListings> listings, Widening widening);
void load_meshes(Context& context, const std::vector<std::filesystem::path>& paths,
                 const std::function<void(LoadedMesh)>& take, const MeshLoadOptions& options,
                 Widening widening);

// A watch that is on goes with `MeshPrecision::survey`. The two give what `exact` does, but for the
// float64 arrays, or throw NeedsFloat64 before any warning is given.
Mesh read_obj(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch, AssetFinder& assets);
Mesh read_ply(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch, AssetFinder& assets);
Mesh read_pcd(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch);
Mesh read_stl(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch);
Mesh read_points(Context& context, const InputFile& file, MeshFormat format, Index window_bytes,
                 MeshPrecision precision, const Float32Watch& watch);
Mesh read_off(Context& context, const InputFile& file, MeshPrecision precision);

Model read_gltf(Context& context, const InputFile& file, AssetFinder& assets);
Model read_3mf(Context& context, const InputFile& file);
/// Reads FBX or COLLADA.
Model read_with_assimp(Context& context, const InputFile& file, MeshFormat format,
                       AssetFinder& assets);

/// Whether a file's size is what its count of facets says.
bool is_binary_stl(const InputFile& file);

// These are `save_mesh` in steps, for a job that checks its output before it does long work.

/// Returns the format that the file would get. Throws FileError when there is none.
MeshFormat output_format(const OutputFile& file, const MeshSaveOptions& options);

/// Writes the mesh, and commits the file.
void write_mesh(Context& context, const Mesh& mesh, OutputFile& file,
                const MeshSaveOptions& options);
void write_model(Context& context, const Model& model, OutputFile& file,
                 const MeshSaveOptions& options);
/// Writes a mesh that was made from a model, and names what it lacks of that.
void write_flattened(Context& context, const Model& model, const Mesh& flattened, OutputFile& file,
                     const MeshSaveOptions& options);

// The mesh or model must be valid and on the CPU. Each commits the file, and any that belong beside
// it.
void write_obj(Context& context, const Mesh& mesh, OutputFile& file);
void write_ply(Context& context, const Mesh& mesh, OutputFile& file, bool ascii);
void write_stl(Context& context, const Mesh& mesh, OutputFile& file, bool ascii);
void write_points(Context& context, const Mesh& mesh, OutputFile& file, char delimiter);
void write_pcd(Context& context, const Mesh& mesh, OutputFile& file, bool ascii);
void write_pts(Context& context, const Mesh& mesh, OutputFile& file);
void write_gltf(Context& context, const Model& model, OutputFile& file, bool binary);

}  // namespace trilume
