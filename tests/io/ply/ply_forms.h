#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {

/// Runs a test on files whose rows are given as text, in each encoding.
class PlyFormsTest : public MeshFileTest {
 protected:
  PlyFormsTest() { file_name = "model.ply"; }

  /// Returns a file as text and in both byte orders. Semicolons end the lines of `header`, and any
  /// line that is not an element or a comment is a property.
  static std::vector<std::string> encodings(const std::string& header, const std::string& rows);

  /// Returns the value of `values` at each corner of each triangle, and zero where there is none.
  template <class T>
  std::vector<T> at_corners(const Buffer<T>& values, const Buffer<Vec3i>& indices) {
    const std::vector<T> rows = download(values);
    std::vector<T> corners;
    for (const Vec3i triangle : download(indices)) {
      for (int c = 0; c < 3; ++c) corners.push_back(triangle[c] < 0 ? T{} : rows.at(triangle[c]));
    }
    return corners;
  }

  template <class T>
  std::vector<T> values_of(const Attribute& attribute) {
    return values_in<T>(download(attribute.values));
  }

  /// Saves a mesh in the scratch folder and loads it again. Only the warnings of these steps
  /// remain.
  Mesh through(const Mesh& mesh, const std::string& name = "out.ply", bool ascii = false);

  /// Writes a picture of one pixel.
  std::filesystem::path write_picture(const std::string& name,
                                      const std::vector<std::uint16_t>& rgba);
};

inline const std::string float_xyz = "float x;float y;float z;";

}  // namespace trilume
