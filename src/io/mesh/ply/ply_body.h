#pragma once

#include "io/mesh/ply/ply_fields.h"
#include "io/text/fault_log.h"
#include "io/text/pieces.h"

namespace trilume {

/// One pass over the rows that follow a PLY header. Its methods throw ParseError.
class PlyBody {
 public:
  PlyBody(Context& context, const InputFile& file, const PlyHeader& header, PlyFields fields,
          Index window_bytes);

  /// Fills the fields' columns, and gathers the faces.
  void read();
  /// Gives the faces to a mesh that has its positions, and the warnings to the context.
  void finish(Mesh& mesh);

 private:
  void read_text();
  /// Returns where the element's rows end, if that is before the end of the window.
  const char* read_text_rows(Span<const char> text, Index offset, PlyLines parser);

  void read_binary();
  /// Supposes that every record's lists are as long as the first's, and returns whether they were.
  bool read_even_records();
  /// Has the host find where each record starts.
  void read_uneven_records();

  const PlyElement& element() const { return header_.elements[element_]; }
  std::vector<PlyField>& fields() { return fields_.elements[element_]; }
  /// Moves on, past any with no data. Returns false after the last.
  bool next_element();
  /// With room for these faces, after those of the element's earlier rows.
  PlyRows make_rows(Index triangles, Index polygons);
  void throw_any_error() const;
  std::string describe(const Fault<PlyProblem>& fault) const;

  Context& context_;
  const InputFile& file_;
  const PlyHeader& header_;
  PlyFields fields_;
  Index window_bytes_;
  FaultLog<PlyProblem> faults_;

  Index element_ = -1;
  Buffer<PlyField> device_fields_;
  /// Of the current element so far.
  RowTotals done_{};
  /// Of the data that has been read.
  Index end_offset_;
  Index lines_;

  RowTotals faces_{};
  Pieces<Vec3i> triangles_;
  Pieces<Polygon> polygons_;
  /// Whether anything but blanks follows the last row.
  bool has_leftover_ = false;
};

}  // namespace trilume
