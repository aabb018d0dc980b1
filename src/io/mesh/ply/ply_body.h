#pragma once

#include "io/mesh/ply/ply_fields.h"
#include "io/text/chunked_array.h"
#include "io/text/diagnostic_log.h"
#include "io/text/float32_watch.h"

namespace trilume {

/// One pass over the rows that follow a PLY header. Its methods throw ParseError.
class PlyBody {
 public:
  PlyBody(Context& context, const InputFile& file, const PlyHeader& header, PlyFields fields,
          Index window_bytes);

  /// Fills the fields' columns, and gathers the faces.
  void read(const Float32Watch& watch = {}) { header_.ascii ? read_text(watch) : read_binary(); }

  /// These two return the faces as fans, once.
  Buffer<Vec3i> take_triangles() { return triangles_.join(context_, faces_.triangles); }
  Buffer<Polygon> take_polygons() { return polygons_.join(context_, faces_.polygons); }

  /// Whether a warning of this kind, or this error, has been met.
  bool has(PlyProblem problem) const;
  /// Throws the first warning of this kind as an error, if there was one.
  void refuse(PlyProblem warning) const;
  void give_warnings() const;

  /// The element that is being read, or in which there was an error.
  Index element_index() const { return element_; }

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
