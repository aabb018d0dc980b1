#pragma once

#include <cstddef>
#include <filesystem>

#include "trilume/mesh/mesh.h"

namespace trilume {

struct LoadOptions {
  /// The text passes through the device in windows of about this size, a few at a time. 0 picks
  /// the fastest size. The result does not depend on it.
  std::size_t window_bytes = 0;
};

/// Reads an OBJ file, parsing it on the context's device. The path "-" is standard input.
///
/// Throws FileError when the file cannot be read, and ParseError with the first bad line when it
/// is malformed. Doubts that leave the geometry sound go to the context's warning callback.
Mesh load_mesh(Context& context, const std::filesystem::path& path,
               const LoadOptions& options = {});

/// Writes an OBJ file, and an MTL file beside it when the mesh has materials, with the shortest
/// text that reads back to the same numbers. The path "-" is standard output.
///
/// The file appears whole or not at all. Throws FileError.
void save_mesh(Context& context, const Mesh& mesh, const std::filesystem::path& path);

}  // namespace trilume
