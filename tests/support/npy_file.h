#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"

namespace trilume {

/// An NPY file. `type` and `shape` are as Python writes them, such as "'<f4'" and "(2, 3)".
template <class T>
std::string npy_file(const std::string& type, const std::string& shape,
                     const std::vector<T>& values, bool fortran_order = false, char version = 1) {
  const std::string header = "{'descr': " + type +
                             ", 'fortran_order': " + (fortran_order ? "True" : "False") +
                             ", 'shape': " + shape + ", }  \n";
  const std::string length = bytes_of(static_cast<std::uint32_t>(header.size()));
  return "\x93NUMPY" + bytes_of(version, '\0') + length.substr(0, version == 1 ? 2 : 4) + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace trilume
