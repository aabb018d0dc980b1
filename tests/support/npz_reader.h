#pragma once

#include <cstring>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace trilume {

/// An NPY file, taken apart.
struct SavedArray {
  /// The type and the shape, such as "<f4 (2, 3)".
  std::string form;
  std::string bytes;

  template <class T>
  std::vector<T> values() const {
    std::vector<T> result(bytes.size() / sizeof(T));
    if (!result.empty()) std::memcpy(result.data(), bytes.data(), result.size() * sizeof(T));
    return result;
  }
};

SavedArray parse_npy(const std::string& file);

/// Reads an NPZ file with zlib, from its central directory, and throws at a wrong size or
/// checksum. Only about the first `most_bytes` of each array are kept.
std::map<std::string, SavedArray> read_npz(const std::filesystem::path& path,
                                           std::size_t most_bytes = SIZE_MAX);

}  // namespace trilume
