#pragma once

// The keys of a calibration's file, whichever its syntax: YAML, JSON or XML, with or without the
// matrices of OpenCV's `FileStorage`, or COLMAP's cameras.txt.

#include <filesystem>
#include <string>
#include <vector>

#include "trilume/core/portable.h"

#include "core/host_memory.h"

namespace trilume::ar {

struct StorageEntry {
  /// No part of a camera has so many numbers, so no more are kept.
  static constexpr std::size_t most_words = 20;

  /// A map within a list has no name.
  std::string name;
  Index line = 0;
  /// The index of the entry that holds this one.
  std::size_t parent = 0;
  /// A scalar has one word. A list, nested lists and a matrix's `data` have one for each element.
  std::vector<std::string> words;
  /// Whether it holds other entries in place of words.
  bool has_keys = false;
};

/// Returns the entries in the file's order. The first stands for the whole file. Time and memory
/// are linear in the file's size. Throws FileError.
std::vector<StorageEntry> read_storage(const HostMemory& memory, const std::filesystem::path& path);

}  // namespace trilume::ar
