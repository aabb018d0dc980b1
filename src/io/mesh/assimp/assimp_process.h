#pragma once

// assimp can crash, hang or take all memory on a damaged file, so it runs in a process of its own.

#include <chrono>
#include <filesystem>
#include <string_view>

#include "core/host_memory.h"
#include "io/mesh/assimp/imported_scene.h"

namespace trilume {

struct AssimpJob {
  /// The file's name, for messages.
  std::filesystem::path file;
  /// "fbx" or "dae".
  std::string_view importer;
  std::string_view bytes;
  /// The program lies beside the library.
  std::filesystem::path program = installed_program();
  std::chrono::milliseconds time_limit = time_limit_for(bytes.size());

  static std::filesystem::path installed_program();
  static std::chrono::milliseconds time_limit_for(std::size_t bytes);
};

/// Returns the program's answer, whose indices and sizes are not checked yet, and counts its memory
/// in `room`. Throws ParseError, OutOfMemory and Cancelled, and FileError if there is no program.
ImportedScene run_assimp(const Context& context, const AssimpJob& job, GrowingReservation& room);

}  // namespace trilume
