#include "io/mesh/ply/ply_body.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_reading.h"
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
    case PlyProblem::infinite_position:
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

bool PlyBody::has(PlyProblem problem) const {
  if (problem < PlyProblem::first_error) return diagnostics_.first(problem).has_value();
  const auto error = diagnostics_.error();
  return error && error->problem == problem;
}

void PlyBody::refuse(PlyProblem warning) const {
  if (const auto first = diagnostics_.first(warning))
    throw ParseError(file_.name(), header_.ascii ? first->line : 0, describe(*first));
}

void PlyBody::give_warnings() const {
  for (const PlyProblem warning : {PlyProblem::decimal_comma, PlyProblem::too_few_corners}) {
    if (const auto diagnostic = diagnostics_.first(warning))
      warn_at(context_, file_, header_.ascii ? diagnostic->line : 0, describe(*diagnostic));
  }
  if (has_leftover_)
    warn_at(context_, file_, 0,
            "the file holds more than its header declares; the rest is skipped");
}

}  // namespace trilume
