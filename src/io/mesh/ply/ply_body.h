#pragma once

#include "trilume/mesh/mesh.h"

#include "io/mesh/ply/ply_header.h"
#include "io/mesh/ply/ply_kernels.h"
#include "io/text/chunked_array.h"
#include "io/text/diagnostic_log.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// Where each of a file's properties goes in a mesh.
struct PlyFields {
  /// The fields of each element, one for each property.
  std::vector<std::vector<PlyField>> elements;
  /// The element and the property of each of the mesh's attributes.
  std::vector<std::pair<std::size_t, std::size_t>> attributes;
  Index vertex_count = 0;
  /// Whether the coordinates can hold more than float32 does.
  bool wide_coordinates = false;
  /// The value of full brightness, or 0 when the colours' type does not tell.
  float color_scale = 0;
  /// The skipped data that would have changed the model's looks, for a warning.
  std::vector<std::string_view> skipped;

  PlyField& attribute(std::size_t i) { return elements[attributes[i].first][attributes[i].second]; }
};

/// Allocates the mesh's arrays that have a row for each vertex. With `exact`, vectors that can hold
/// more than float32 go to `mesh.exact` instead, unless the watch is on and the positions are text
/// of `float`. Throws ParseError when the header does not describe a mesh.
PlyFields fields_into_mesh(Context& context, const InputFile& file, const PlyHeader& header,
                           bool exact, const Float32Watch& watch, Mesh& mesh);

/// Returns the same fields, with the coordinates going to `coordinates` and all else skipped.
PlyFields fields_into_coordinates(PlyFields fields, const Mesh& mesh, Buffer<Vec3d>& coordinates);

/// One pass over the rows that follow a PLY header. Its methods throw ParseError.
class PlyBody {
 public:
  PlyBody(Context& context, const InputFile& file, const PlyHeader& header, PlyFields fields,
          Index window_bytes);

  /// Fills the fields' columns, and gathers the faces.
  void read(const Float32Watch& watch = {}) { header_.ascii ? read_text(watch) : read_binary(); }
  /// Gives the faces to a mesh that has its positions, and the warnings to the context.
  void finish(Mesh& mesh);

 private:
  void read_text(const Float32Watch& watch);
  /// Returns where the element's rows end, if that is before the end of the window.
  const char* read_text_rows(Span<const char> text, Index offset, PlyLines parser);

  void read_binary();
  /// Decodes in parallel on the assumption that every record's lists are as long as the first's,
  /// and returns whether they were.
  bool read_fixed_size_records();
  /// Finds where each record starts on the host, and then decodes the records in parallel.
  void read_variable_size_records();

  const PlyElement& element() const { return header_.elements[element_]; }
  std::vector<PlyField>& fields() { return fields_.elements[element_]; }
  /// Moves to the next element that has data. Returns false after the last.
  bool next_element();
  /// Returns a row parser with room for these faces, after those of the element's earlier rows.
  PlyRows make_rows(Index triangles, Index polygons);
  void throw_any_error() const;
  std::string describe(const Diagnostic<PlyProblem>& diagnostic) const;

  Context& context_;
  const InputFile& file_;
  const PlyHeader& header_;
  PlyFields fields_;
  Index window_bytes_;
  DiagnosticLog<PlyProblem> diagnostics_;

  Index element_ = -1;
  Buffer<PlyField> device_fields_;
  /// The counts of the current element so far.
  RowTotals done_{};
  /// The byte offset at which the data that has been read ends.
  Index end_offset_;
  Index lines_;

  RowTotals faces_{};
  ChunkedArray<Vec3i> triangles_;
  ChunkedArray<Polygon> polygons_;
  /// Whether anything but blanks follows the last row.
  bool has_leftover_ = false;
};

}  // namespace trilume
