#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/mesh/mesh.h"

namespace trilume {

enum class MeshFormat : std::uint8_t {
  obj,
  ply,
  stl,
  /// glTF and its binary form, GLB. In writing, a name that ends in .glb picks the latter.
  gltf,
  /// Point lists. All that `csv` and `xyz` differ in is writing: commas and a header, or blanks.
  csv,
  xyz,
  /// This reads as `gltf` does, and always writes the binary form.
  glb,
  pcd,
  /// A laser scanner's list: a count, and then points whose columns have no names.
  pts,
  // The rest can be read, but not written.
  fbx,
  collada,
  three_mf,
  off,
};

/// Returns the format that a file's extension names, in any letter case.
std::optional<MeshFormat> format_from_extension(const std::filesystem::path& path);

/// Which numbers a loaded mesh keeps in `Mesh::exact`, beside its float32 arrays, for saving.
enum class MeshPrecision : std::uint8_t {
  /// None, as suits a mesh that will not be saved.
  float32,
  /// A survey's coordinates, and attributes that have more digits than float64 holds. No other file
  /// pays for this.
  survey,
  /// Also the positions, normals and texture coordinates of any file that could hold more than
  /// float32 does. The float32 arrays may then be rounded from these, and not from the text.
  exact,
};

struct MeshLoadOptions {
  /// The file's format. Without it, the file's first bytes and its extension decide.
  std::optional<MeshFormat> format;
  /// About the most device memory for the file's bytes, which pass through in windows; one line
  /// must always fit. 0 picks the fastest amount that suits the context's memory limit. The result
  /// does not depend on it.
  std::size_t read_budget = 0;
  /// One more folder in which the model may name files, at any depth. Without it, MTL files,
  /// textures and buffers are read only from the model's own folder, and from a sibling of that
  /// called textures, images or materials.
  std::filesystem::path asset_root;
  /// The folder that a batch takes its models from, which counts as an asset root too. The jobs
  /// that take a `Batch` set it.
  std::filesystem::path batch_folder;
  /// Without it, `load_mesh` takes `survey`, the jobs that convert take `exact`, and other jobs
  /// take `float32`.
  std::optional<MeshPrecision> precision;
  /// Poses the model as its first animation has it after this many seconds. Without it, the model
  /// is at rest.
  std::optional<double> time;
  /// The contents of MTL files, textures and buffers by their names, as from an archive. They must
  /// last until the load ends, and only those that the model names are copied. They are taken
  /// before any file on disk, and such a texture becomes an embedded one.
  std::map<std::string, std::string_view> files;
};

/// Reads a mesh or a list of points, parsing it on the context's device. A file that has a scene is
/// flattened; `load_model` keeps its structure. The path "-" is standard input.
///
/// Throws FileError when the file cannot be read, and ParseError with the first bad line or byte
/// when it is malformed. Problems that leave the geometry sound go to the context's warning
/// callback.
Mesh load_mesh(Context& context, const std::filesystem::path& path,
               const MeshLoadOptions& options = {});

/// Does what `load_mesh` does with a file's bytes in host memory. `name` is for messages, its
/// extension tells the format where the bytes do not, and its folder is the model's among the
/// options' `files`. The files that it names are looked for only there and in `asset_root`.
Mesh decode_mesh(Context& context, std::string_view bytes, const std::filesystem::path& name,
                 const MeshLoadOptions& options = {});

/// Returns the other files that a mesh loaded from `path` is made from, whether or not they exist:
/// its MTL files, its textures and the buffers of a glTF file. The path may be empty.
std::set<std::filesystem::path> companions_of(const std::filesystem::path& path, const Mesh& mesh);

struct LoadedMesh {
  /// The file's index in the list of paths.
  Index index = 0;
  /// The mesh, which is empty when there is an error.
  Mesh mesh;
  /// What `load_mesh` would have thrown, or null when all went well.
  std::exception_ptr error;
  /// The messages that `load_mesh` would have given to the warning callback.
  std::vector<std::string> warnings;
};

/// Loads many files, several at a time, and calls `take` with each in order, on the calling thread.
/// A bad file does not stop the rest. An exception from `take`, a failure of the device and
/// cancelling do. Files of up to 16 MiB that are loaded ahead are held outside the context's memory
/// limit.
void load_meshes(Context& context, const std::vector<std::filesystem::path>& paths,
                 const std::function<void(LoadedMesh)>& take, const MeshLoadOptions& options = {});

struct MeshSaveOptions {
  /// The format to write. Without it, the extension decides, and standard output is OBJ.
  std::optional<MeshFormat> format;
  /// Whether PLY, STL and PCD are written as text.
  bool ascii = false;
};

/// Writes a mesh. Text is the shortest that reads back to the same numbers. What the format cannot
/// hold is named in a warning. The path "-" is standard output.
///
/// An OBJ file that has materials gets an MTL file beside it, and copies of the textures that it
/// could not name from there. These never replace a file that Trilume did not write.
///
/// The file appears whole or not at all. Throws FileError.
void save_mesh(Context& context, const Mesh& mesh, const std::filesystem::path& path,
               const MeshSaveOptions& options = {});

}  // namespace trilume
