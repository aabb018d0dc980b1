#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/ply/ply_body.h"
#include "io/mesh/ply/ply_digits.h"
#include "io/text/line_schedule.h"
#include "io/text/text_windows.h"

namespace trilume {

PlyBody::PlyBody(Context& context, const InputFile& file, const PlyHeader& header, PlyFields fields,
                 Index window_bytes)
    : context_(context),
      file_(file),
      header_(header),
      fields_(std::move(fields)),
      window_bytes_(window_bytes),
      diagnostics_(context),
      end_offset_(header.bytes),
      lines_(header.lines) {}

bool PlyBody::next_element() {
  if (element_ >= 0 && element().name == "face") faces_ = done_;
  done_ = {};
  do {
    if (++element_ == std::ssize(header_.elements)) return false;
  } while (element().rows == 0 || fields().empty());
  device_fields_ = to_device(context_, fields());
  return true;
}

PlyRows PlyBody::make_rows(Index triangles, Index polygons) {
  require_within_limit(file_, done_.triangles + triangles, "triangles");
  return {device_fields_, fields_.vertex_count, done_,
          triangles_.add(context_, done_.triangles, triangles),
          polygons_.add(context_, done_.polygons, polygons)};
}

void PlyBody::read_text(const Float32Watch& watch) {
  bool has_element = next_element();
  const WindowPlan plan = watch.plan(file_, window_bytes_, header_.bytes);
  for_each_window(context_, file_, plan, [&](const TextWindow& window, Span<const char> text) {
    const char* begin = text.begin();
    while (has_element && begin != nullptr) {
      const bool has_corners =
          std::ranges::count(fields(), PlyField::Use::corners, &PlyField::use) > 0;
      begin = read_text_rows(
          text, window.offset,
          {diagnostics_.start_window(text), begin, text.end(), {device_fields_}, has_corners});
      watch.check();
      if (done_.rows == element().rows) has_element = next_element();
    }
    if (begin == nullptr) return;
    // Every element has been read, and this window has lines to spare.
    const RowCounts rest =
        CountedLines(context_, text, PlyLines{{text.data()}, begin, text.end()}).total();
    has_leftover_ = has_leftover_ || rest.rows > 0;
  });
  require_no_long_line(file_, plan, lines_);
  if (!has_element) return;
  throw ParseError(file_.name(), lines_ + 1,
                   fmt::format("the file ends after {} of the {} rows of {}", done_.rows,
                               element().rows, excerpt(element().name)));
}

const char* PlyBody::read_text_rows(Span<const char> text, Index offset, PlyLines parser) {
  CountedLines lines(context_, text, parser);
  const Index wanted = element().rows - done_.rows;
  const bool ends_early = lines.total().rows > wanted;
  if (ends_early) {
    Buffer<std::uint32_t> found(context_, 1);
    PlyLines finder = parser;
    finder.found_offset = found.data();
    finder.row_to_find = static_cast<std::uint32_t>(wanted);
    lines.parse(finder);
    parser.end = text.data() + read_element(context_, found, 0);
    lines = CountedLines(context_, text, parser);
  }
  parser.rows = make_rows(lines.total().triangles, lines.total().polygons);
  lines.parse(parser);
  diagnostics_.end_window(offset, lines_);
  throw_any_error();
  done_ = done_ + lines.total();
  if (ends_early) return parser.end;
  lines_ += lines.total().lines;
  return nullptr;
}

void PlyBody::throw_any_error() const {
  if (const auto error = diagnostics_.error())
    throw ParseError(file_.name(), header_.ascii ? error->line : 0, describe(*error));
}

std::string PlyBody::describe(const Diagnostic<PlyProblem>& diagnostic) const {
  const std::string place = header_.ascii ? "" : fmt::format("byte {}: ", diagnostic.offset);
  const std::string value = header_.ascii ? quote_at(file_, diagnostic.offset) : "there";
  switch (diagnostic.problem) {
    case PlyProblem::decimal_comma:
      return fmt::format("commas are read as decimal points, as in {}", value);
    case PlyProblem::too_few_corners:
      return place + "a face has fewer than 3 corners; it and any others like it are skipped";
    case PlyProblem::short_row:
      return fmt::format("the row has fewer values than the header declares for {}",
                         excerpt(element().name));
    case PlyProblem::long_row:
      return fmt::format("the row has more values than the header declares for {}, from {} on",
                         excerpt(element().name), value);
    case PlyProblem::non_finite_position:
      return fmt::format("{}the coordinate {} is not a finite float32", place, value);
    case PlyProblem::does_not_fit:
      return fmt::format("{} does not fit the type that the header gives it", value);
    case PlyProblem::bad_length:
      return fmt::format("{}the value {} is not the length of a list", place, value);
    case PlyProblem::bad_index:
      return fmt::format("{}the index {} is out of range: the file has {} vertices, counted from 0",
                         place, value, fields_.vertex_count);
    default:
      return fmt::format("{} is not a number", value);
  }
}

void PlyBody::finish(Mesh& mesh) {
  mesh.triangles = triangles_.join(context_, faces_.triangles);
  triangulate(context_, mesh, polygons_.join(context_, faces_.polygons));
  // PLY has a uv and a normal for each vertex, so they share the positions' indices.
  if (!mesh.uvs.empty()) mesh.uv_triangles = to_device(context_, mesh.triangles);
  if (!mesh.normals.empty()) mesh.normal_triangles = to_device(context_, mesh.triangles);
  finish_colors(context_, file_, mesh.colors, fields_.color_scale);
  for (const PlyProblem warning : {PlyProblem::decimal_comma, PlyProblem::too_few_corners}) {
    if (const auto diagnostic = diagnostics_.first(warning))
      warn_at(context_, file_, header_.ascii ? diagnostic->line : 0, describe(*diagnostic));
  }
  for (const std::string_view what : fields_.skipped)
    warn_at(context_, file_, 0, fmt::format("the {} are skipped", what));
  if (has_leftover_)
    warn_at(context_, file_, 0,
            "the file holds more than its header declares; the rest is skipped");
}

Mesh read_ply(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch, AssetFinder& /*assets*/) {
  const PlyHeader header = read_ply_header(file);
  Mesh mesh;
  // The watch stands in for `exact` only in the fields that it covers.
  const MeshPrecision unwatched = watch.is_on() ? MeshPrecision::exact : precision;
  PlyFields fields =
      fields_into_mesh(context, file, header, unwatched == MeshPrecision::exact, watch, mesh);
  if (!mesh.exact.are_decimal) precision = unwatched;
  const bool keeps_digits = precision != MeshPrecision::float32;
  Buffer<std::uint32_t> lost_digits;
  if (keeps_digits && header.ascii) lost_digits = watch_digits(context, unwatched, fields);
  PlyBody body(context, file, header, fields, window_bytes);
  body.read(watch);
  round_exact_numbers(context, mesh);
  const auto read_again = [&](PlyFields some) {
    PlyBody(context, file, header, std::move(some), window_bytes).read();
  };
  const auto read_coordinates = [&] {
    Buffer<Vec3d> coordinates(context, mesh.positions.size());
    read_again(fields_into_coordinates(fields, mesh, coordinates));
    return coordinates;
  };
  fields.wide_coordinates ? settle_positions(context, file, mesh, precision, read_coordinates)
                          : settle_float32_positions(context, file, mesh, precision);
  recover_digits(context, fields, lost_digits, read_again, mesh);
  if (keeps_digits) join_remainders(context, mesh);
  body.finish(mesh);
  return mesh;
}

}  // namespace trilume
