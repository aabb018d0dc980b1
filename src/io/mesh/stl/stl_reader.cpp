#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/obj/obj_parts.h"
#include "io/mesh/stl/stl_colors.h"
#include "io/mesh/stl/stl_kernels.h"
#include "io/text/chunked_array.h"
#include "io/text/diagnostic_log.h"
#include "io/text/line_schedule.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

Index declared_facets(const InputFile& file) {
  return load_as<std::uint32_t>(file.read_up_to(stl_header_bytes - 4, 4).data());
}

std::string describe(const Diagnostic<StlProblem>& diagnostic, const InputFile& file) {
  const std::string word = quote_at(file, diagnostic.offset);
  switch (diagnostic.problem) {
    case StlProblem::decimal_comma:
      return fmt::format("commas are read as decimal points, as in {}", word);
    case StlProblem::not_a_number:
      return fmt::format("{} is not a number", word);
    case StlProblem::too_few_numbers:
      return "a vertex needs 3 numbers on its line";
    case StlProblem::non_finite:
      return fmt::format("the coordinate {} is not a finite float32", word);
    case StlProblem::not_three_vertices:
      return "a facet needs exactly 3 vertices";
    case StlProblem::outside_facet:
      return fmt::format("{} is out of place: a facet or an endfacet is missing", word);
    default:
      return fmt::format("{} is not a word of STL", word);
  }
}

class TextStl {
 public:
  TextStl(Context& context, const InputFile& file)
      : context_(context), file_(file), diagnostics_(context) {}

  /// `Point` is `Vec3f` or `Vec3d`.
  template <class Point>
  Buffer<Point> read(const WindowPlan& plan, const Float32Watch& watch = {}) {
    ChunkedArray<Point> points;
    for_each_window(context_, file_, plan, [&](const TextWindow& window, Span<const char> text) {
      StlLines parser{diagnostics_.start_window(text), totals_};
      const CountedLines lines(context_, text, parser);
      require_within_limit(file_, totals_.vertices + lines.total().vertices, "positions");
      const Span<Point> room = points.add(context_, totals_.vertices, lines.total().vertices);
      Buffer<StlSolid> solids(context_, lines.total().solids);
      parser.positions = Column::of(room.data(), 0);
      parser.solids = solids;
      parser.watch = watch.flag();
      lines.parse(parser);
      watch.check();
      diagnostics_.end_window(window.offset, totals_.lines);
      if (const auto error = diagnostics_.error())
        throw ParseError(file_.name(), error->line, describe(*error, file_));
      for (const StlSolid& solid : to_host(context_, solids)) add_solid(window, solid);
      totals_ = totals_ + lines.total();
    });
    require_no_long_line(file_, plan, totals_.lines);
    if (totals_.facets != totals_.facet_ends)
      throw ParseError(file_.name(), totals_.lines, "the file ends within a facet");
    return points.join(context_, totals_.vertices);
  }

  /// Gives the warnings, and adds the solids as objects to a mesh that has its triangles.
  void finish(Mesh& mesh) {
    if (const auto comma = diagnostics_.first(StlProblem::decimal_comma))
      warn_at(context_, file_, comma->line, describe(*comma, file_));
    if (totals_.solid_ends < totals_.solids) {
      warn_at(context_, file_, totals_.lines,
              "there is no endsolid, so the file may have been cut short");
    }
    solids_.finish(context_, file_.name(), mesh);
  }

 private:
  void add_solid(const TextWindow& window, StlSolid solid) {
    constexpr Index longest_name = 256;
    const std::string text = file_.read_up_to(window.offset + solid.name_offset, longest_name);
    const std::size_t end =
        std::min(text.find_first_of("\r\n"), lower_case(text).find("facet normal"));
    solids_.add(ObjKeyword::object, text.substr(0, end), 0, {solid.first_triangle});
  }

  Context& context_;
  const InputFile& file_;
  DiagnosticLog<StlProblem> diagnostics_;
  BasicStlCounts<Index> totals_{};
  ObjParts solids_{context_};
};

/// `words` are those of all facets, or one that they all have.
Buffer<Vec4f> read_face_colors(Context& context, const InputFile& file, Index facets,
                               const std::vector<std::uint16_t>& words) {
  const StlColors colors(file);
  if (!colors.are_in(words)) return {};
  const Reservation room = HostMemory(context).reserve(facets, sizeof(Vec4f));
  std::vector<Vec4f> rows(facets, colors.color_of(words[0]));
  std::ranges::transform(words, rows.begin(),
                         [&](std::uint16_t word) { return colors.color_of(word); });
  return to_device(context, rows);
}

Mesh read_binary_facets(Context& context, const InputFile& file, Index window_bytes) {
  if (file.size() < stl_header_bytes)
    throw ParseError(file.name(), 0, "the file is too short to be a binary STL");
  Index facets = declared_facets(file);
  if (facets == 0 && file.size() > stl_header_bytes &&
      (file.size() - stl_header_bytes) % stl_facet_bytes == 0) {
    facets = (file.size() - stl_header_bytes) / stl_facet_bytes;
    warn_at(context, file, 0,
            fmt::format("the header declares no facets, but {} are read", facets));
  }
  const Index spare = file.size() - stl_header_bytes - facets * stl_facet_bytes;
  const bool has_more_facets =
      spare >= stl_facet_bytes &&
      file.read_up_to(file.size() - spare, 4096).find_first_not_of('\0') != std::string::npos;
  if (spare < 0 || has_more_facets) {
    throw ParseError(file.name(), 0,
                     fmt::format("byte 80: the header declares {} facets, but the file holds {}",
                                 facets, (file.size() - stl_header_bytes) / stl_facet_bytes));
  }
  if (spare > 0)
    warn_at(context, file, 0, fmt::format("the last {} bytes belong to no facet", spare));
  require_within_limit(file, 3 * facets, "positions");

  Mesh mesh{.positions = {context, 3 * facets}};
  if (facets == 0) return mesh;
  const std::vector<std::uint16_t> first = read_facet_words(file, 1);
  DiagnosticLog<StlProblem> diagnostics(context);
  const WindowPlan plan = plan_records(stl_header_bytes, facets, stl_facet_bytes, window_bytes);
  for_each_window(context, file, plan, [&](const TextWindow& window, Span<const char> bytes) {
    const View<Vec3f> part =
        mesh.positions.view().subview((window.offset - stl_header_bytes) / stl_facet_bytes * 3,
                                      window.size / stl_facet_bytes * 3);
    for_each(context, part.size(),
             DecodeStlVertices{diagnostics.start_window(bytes), part, first.at(0)});
    diagnostics.end_window(window.offset);
    if (const auto error = diagnostics.error()) {
      throw ParseError(file.name(), 0,
                       fmt::format("byte {}: a vertex is not finite", error->offset));
    }
  });
  const bool words_differ = diagnostics.first(StlProblem::other_word).has_value();
  mesh.face_colors = read_face_colors(context, file, facets,
                                      words_differ ? read_facet_words(file, facets) : first);
  return mesh;
}

/// A binary file of the wrong size may start with "solid" too, but its numbers hold NUL bytes.
bool is_text_stl(const InputFile& file) {
  const std::string start = file.read_up_to(0, 512);
  const std::size_t past_name = std::min(start.find_first_of("\r\n"), std::size_t{80});
  const std::size_t nul = start.find('\0', past_name);
  return !is_binary_stl(file) &&
         (nul == std::string::npos || lower_case(start).find("vertex", past_name) < nul);
}

void add_triangles(Context& context, const InputFile& file, Mesh& mesh) {
  if (mesh.positions.empty()) throw ParseError(file.name(), 0, "the file has no facets");
  mesh.triangles = Buffer<Vec3i>(context, mesh.positions.size() / 3);
  fill_sequence(context,
                {reinterpret_cast<std::uint32_t*>(mesh.triangles.data()), mesh.positions.size()});
}

}  // namespace

bool is_binary_stl(const InputFile& file) {
  return file.size() >= stl_header_bytes &&
         file.size() == stl_header_bytes + declared_facets(file) * stl_facet_bytes;
}

Mesh read_stl(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch) {
  Mesh mesh;
  if (!is_text_stl(file)) {
    mesh = read_binary_facets(context, file, window_bytes);
    add_triangles(context, file, mesh);
    settle_float32_positions(context, file, mesh, precision);
    return mesh;
  }
  const WindowPlan plan = watch.plan(file, window_bytes);
  TextStl text(context, file);
  mesh.exact.are_decimal = true;
  if (precision == MeshPrecision::exact) {
    mesh.exact.positions = text.read<Vec3d>(plan);
    round_exact_numbers(context, mesh);
  } else {
    mesh.positions = text.read<Vec3f>(plan, watch);
  }
  add_triangles(context, file, mesh);
  settle_positions(context, file, mesh, precision,
                   [&] { return TextStl(context, file).read<Vec3d>(plan); });
  text.finish(mesh);
  return mesh;
}

}  // namespace trilume
