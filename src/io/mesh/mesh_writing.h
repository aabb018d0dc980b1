#pragma once

// The writers of all mesh formats share these parts. Meshes are on the CPU.

#include <string>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "io/file/output_file.h"
#include "io/mesh/saved_vectors.h"
#include "io/text/text_rows.h"

namespace trilume {

/// A mesh as a table with one row for each position. Normals and uvs are in it when no position has
/// two different ones.
class VertexTable {
 public:
  struct Field {
    std::string name;
    ScalarType type;
  };

  /// For PLY, colours are uint8 where that loses nothing, and uvs have their customary names s and
  /// t, which in a point list would suggest time. Only PLY's fields have true types.
  VertexTable(Context& context, const Mesh& mesh, bool for_ply);

  const std::vector<Field>& fields() const { return fields_; }
  bool has_normals() const { return has_normals_; }
  bool has_uvs() const { return has_uvs_; }

  /// PLY has no type for a number with more digits than float64. These are the attributes that are
  /// followed by a field "NAME_remainder" with the rest.
  const std::vector<std::string>& split_attributes() const { return split_attributes_; }

  /// Appends the values of a row, with no line end.
  void append_text(std::string& text, Index row, char delimiter) const;
  void append_bytes(std::string& bytes, Index row) const;

 private:
  struct Vectors {
    SavedVectors values;
    /// Each position's row among the values, or -1 for zero. It is empty when they are in order.
    std::vector<std::int32_t> rows;
    ScalarType type;
  };

  /// `put` takes numbers, and the text of a long one. Vectors get their field's type if `Binary`.
  template <bool Binary, class Put>
  void put_row(Index row, const Put& put) const;
  template <class Put>
  void put_attribute(std::size_t attribute, Index row, const Put& put) const;

  const Mesh& mesh_;
  bool for_ply_;
  std::vector<Vectors> vectors_;
  bool has_normals_ = false;
  bool has_uvs_ = false;
  bool byte_colors_;
  float color_scale_;
  /// The long numbers of each attribute, or null.
  std::vector<const NumberText*> texts_;
  std::vector<std::string> split_attributes_;
  std::vector<Field> fields_;
};

/// What a format can hold, beyond positions.
struct FormatFeatures {
  bool triangles = false;
  bool normals = false;
  bool uvs = false;
  bool colors = false;
  bool attributes = false;
  bool segments = false;
  /// Whether it holds materials, objects and groups.
  bool parts = false;
  bool alphas = false;
  bool face_colors = false;
  bool face_attributes = false;
  /// Whether it holds the materials of lines and points, if it holds `parts`.
  bool element_materials = false;
};

/// Names, in one warning, whatever the mesh has and the file will not.
void warn_of_losses(const Context& context, const Mesh& mesh, const OutputFile& file,
                    FormatFeatures holds);

template <class Number>
void append_bytes(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

/// Writes a file's runs of rows, and reports progress over all of them.
class SectionWriter {
 public:
  SectionWriter(Context& context, OutputFile& file, Index total_rows)
      : context_(context), file_(file), total_rows_(total_rows) {}

  /// Writes one run of rows, as `write_rows` does.
  template <class Format>
  void write(Index rows, const Format& format) {
    write_rows(context_, file_, rows, format, [&](Index done) {
      context_.report_progress(
          "writing", static_cast<double>(rows_done_ + done) / static_cast<double>(total_rows_));
    });
    rows_done_ += rows;
  }

 private:
  Context& context_;
  OutputFile& file_;
  Index total_rows_;
  Index rows_done_ = 0;
};

}  // namespace trilume
