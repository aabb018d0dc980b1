#pragma once

// The writers of all mesh formats share these parts. Meshes are on the CPU.

#include <string>
#include <vector>

#include "trilume/mesh/mesh.h"

#include "core/warning_list.h"
#include "io/file/output_file.h"
#include "io/mesh/baked_colors.h"
#include "io/mesh/saved_vectors.h"
#include "io/text/scalars.h"
#include "io/text/text_rows.h"

namespace trilume {

/// Calls `put` with each component of a vector, or with zeros for the row -1. They get the `type`
/// if `Binary`, and are otherwise as short as keeps their digits.
template <bool Binary, class Put>
void put_vector(const SavedVectors& values, ScalarType type, Index row, const Put& put) {
  for (int k = 0; k < values.components(); ++k) {
    if (Binary && type == ScalarType::float32) {
      put(row < 0 ? 0 : values.as_float32(row, k));
    } else if (row < 0) {
      put(0.0);
    } else {
      values.put(row, k, [&](auto value) { Binary ? put(double{value}) : put(value); });
    }
  }
}

/// Calls `put` with a value in the attribute's own type.
template <class Put>
void put_value(const Attribute& attribute, Index row, const Put& put) {
  const char* at =
      reinterpret_cast<const char*>(attribute.values.data()) + row * size_of(attribute.type);
  with_scalar_type(attribute.type, [&]<class T>(T) { put(load_as<T>(at)); });
}

/// A header has no quoting, so a name must be one word. `format` is the name of the file's.
std::string as_header_word(const std::string& name, std::string_view format, WarningList& warnings);

class SectionWriter;

/// Whether 8 bits hold each of these values from 0 to 1 exactly.
bool are_bytes(Span<const float> values);

/// A mesh as a table with one row for each position. Normals and uvs are in it when no position has
/// two different ones.
class VertexTable {
 public:
  struct Field {
    std::string name;
    ScalarType type;
  };

  enum class Style : std::uint8_t {
    /// Text, whose fields have no true types.
    list,
    /// Colours are uint8 where that loses nothing. The uvs have their customary names s and t,
    /// which in a list would suggest time.
    ply,
    /// Colours are packed in one uint32, and normals have PCL's names.
    pcd,
  };

  /// `baked` takes the place of the mesh's colours, and must outlive the table.
  VertexTable(Context& context, const Mesh& mesh, const BakedColors& baked, Style style,
              bool with_uvs = true);

  const std::vector<Field>& fields() const { return fields_; }
  bool has_normals() const { return has_normals_; }
  bool has_uvs() const { return has_uvs_; }
  /// This is false if the mesh has an attribute of that name with other values than its `alphas`.
  bool keeps_alphas() const { return keeps_alphas_; }

  /// A number with more digits than float64 is followed by a field "NAME_remainder" with the rest,
  /// unless the table is a list. This warns of each.
  void warn_of_remainders(const OutputFile& file, WarningList& warnings) const;

  /// Writes the rows as text with this delimiter, or as bytes if it is 0.
  void write(SectionWriter& sections, char delimiter) const;

 private:
  struct Vectors {
    SavedVectors values;
    /// Each position's row among the values, or -1 for zero. It is empty when they are in order.
    std::vector<std::int32_t> rows;
    ScalarType type;
  };

  void add_colors(Context& context, const BakedColors& baked);
  std::uint32_t packed_color(Index row) const;

  /// `put` takes numbers, and the text of a long one. Vectors get their field's type if `Binary`.
  template <bool Binary, class Put>
  void put_row(Index row, const Put& put) const;
  template <class Put>
  void put_attribute(std::size_t attribute, Index row, const Put& put) const;

  const Mesh& mesh_;
  Style style_;
  std::vector<Vectors> vectors_;
  bool has_normals_ = false;
  bool has_uvs_ = false;
  Span<const Vec3f> colors_;
  Span<const float> alphas_;
  bool keeps_alphas_ = true;
  bool byte_colors_ = false;
  float color_scale_ = 1;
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
  /// Whether it rounds them to 8 bits.
  bool rounds_colors = false;
  bool attributes = false;
  /// Whether it holds the one attribute that `find_intensity` gives, even without `attributes`.
  bool intensity = false;
  bool segments = false;
  /// Whether it holds materials, objects and groups, and single points beside faces.
  bool parts = false;
  bool alphas = false;
  bool face_colors = false;
  bool face_attributes = false;
  /// Whether it holds what there is to this mesh's materials, even without `parts`.
  bool materials = false;
  /// Whether it holds the colours and textures of materials, even without `parts`.
  bool material_colors = false;
};

/// Returns the attribute that is called intensity in any letter case, or null.
const Attribute* find_intensity(const Mesh& mesh);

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
