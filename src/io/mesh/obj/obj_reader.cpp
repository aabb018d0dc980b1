// An OBJ file is normally read in one pass. It takes a second in two rare cases: to find the line
// of an index that turned out to be past the end, and to read a survey's coordinates as float64.

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/format_frame.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/obj/obj_parts.h"
#include "io/mesh/obj/obj_reader_kernels.h"
#include "io/text/chunked_array.h"
#include "io/text/diagnostic_log.h"
#include "io/text/line_schedule.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

using ObjDiagnostic = Diagnostic<ObjProblem>;
using TargetCounts = std::array<Index, obj_targets>;

TargetCounts target_counts(const ObjTotals& totals) {
  return {totals.positions, totals.uvs, totals.normals};
}

std::string describe_index(ObjProblem problem, const std::string& corner, const ObjTotals& totals) {
  constexpr std::array<std::string_view, obj_targets> names{"position", "texture coordinate",
                                                            "normal"};
  const int kind = static_cast<int>(problem) - static_cast<int>(ObjProblem::before_positions);
  const int target = kind % obj_targets;
  if (kind < obj_targets) {
    return fmt::format("the index in {} counts back past the first {}", corner, names[target]);
  }
  const Index count = target_counts(totals)[target];
  return fmt::format("the {} index in {} is out of range: the file has {} {}{}", names[target],
                     corner, count, names[target], count == 1 ? "" : "s");
}

/// Returns a diagnostic's message, which quotes the file. `totals` are the whole file's counts,
/// which the message of an index error gives.
std::string describe(const ObjDiagnostic& diagnostic, const InputFile& file,
                     const ObjTotals& totals) {
  const std::string field = quote_at(file, diagnostic.offset);
  const std::string line = quote_at(file, diagnostic.offset, "");
  const std::string rest = line == excerpt("") ? "none" : line;
  switch (diagnostic.problem) {
    case ObjProblem::decimal_comma:
      return fmt::format("commas are read as decimal points, as in {}", field);
    case ObjProblem::non_finite_attribute:
      return fmt::format("{} is not a finite number; it keeps its place, as do any later ones",
                         field);
    case ObjProblem::unknown_statement:
      return fmt::format("the statement {} is not supported; it and any others like it are skipped",
                         field);
    case ObjProblem::unsupported_geometry:
      return fmt::format("the geometry of {} is not supported; it and any more like it is left out",
                         field);
    case ObjProblem::no_uvs:
    case ObjProblem::no_normals:
      return fmt::format(
          "corners such as {} name {}, but the file has none, so it is read without them", field,
          diagnostic.problem == ObjProblem::no_uvs ? "texture coordinates" : "normals");
    case ObjProblem::not_a_statement:
      if (file.read_up_to(diagnostic.offset, 1).starts_with('\0'))
        return "the line holds NUL bytes, as a file does that was padded or not fully written";
      return fmt::format("{} is not an OBJ statement", line);
    case ObjProblem::not_a_number:
      return fmt::format("{} is not a number", field);
    case ObjProblem::comma_may_separate:
      return fmt::format("the comma in {} could separate numbers, which OBJ does with blanks",
                         field);
    case ObjProblem::non_finite_position:
      return fmt::format("the coordinate {} is not a finite float32", field);
    case ObjProblem::position_fields:
      return fmt::format("v takes 3 numbers (4 with a weight, 6 or 7 with a colour), but has {}",
                         rest);
    case ObjProblem::uv_fields:
      return fmt::format("vt takes 1 to 3 numbers, but has {}", rest);
    case ObjProblem::normal_fields:
      return fmt::format("vn takes 3 numbers, but has {}", rest);
    case ObjProblem::too_few_corners:
      return fmt::format("a face needs at least 3 corners, but has {}", rest);
    case ObjProblem::too_few_points:
      return fmt::format("l needs at least 2 indices and p at least 1, but this has {}", rest);
    case ObjProblem::not_a_corner:
      return fmt::format("{} is not a corner such as 1, 1/2, 1//3 or 1/2/3", field);
    case ObjProblem::index_zero:
      return fmt::format("{} has the index 0, but OBJ counts from 1", field);
    default:
      return describe_index(diagnostic.problem, field, totals);
  }
}

/// Brings alphas to the range from 0 to 1. There are none if all are 1, or if all are 0, which is
/// what exporters write that do not use them.
Buffer<float> finish_alphas(Context& context, const Buffer<float>& stated, float color_scale) {
  std::vector<float> alphas = to_host(context, stated);
  float largest = 0;
  for (const float alpha : alphas) largest = std::fmax(largest, alpha);
  const float scale = largest <= 1 ? 1 : largest <= 2 ? color_scale : std::max(color_scale, 255.0f);
  for (float& alpha : alphas) alpha = std::isnan(alpha) ? 1 : std::clamp(alpha / scale, 0.0f, 1.0f);
  if (largest == 0 || std::ranges::min(alphas) == 1) return {};
  return to_device(context, alphas);
}

struct PassOptions {
  /// The whole file's counts, from an earlier pass. With them every error is found at its own line.
  std::optional<ObjTotals> totals;
  /// Which numbers are also read as float64: none, the positions, or all.
  MeshPrecision precision = MeshPrecision::float32;
  const Float32Watch* watch = nullptr;
};

class ObjPass {
 public:
  ObjPass(Context& context, const InputFile& file, const WindowPlan& plan,
          const PassOptions& options)
      : context_(context), file_(file), plan_(plan), options_(options), findings_(context, 1) {}

  /// Throws ParseError for the first bad line; or returns false when there is one, but it takes
  /// the file's totals to tell which.
  bool run() {
    if (options_.precision != MeshPrecision::float32) {
      read_windows<ObjParser::wide>();
    } else if (options_.watch != nullptr) {
      read_windows<ObjParser::watching>();
    } else {
      read_windows<ObjParser::plain>();
    }
    require_no_long_line(file_, plan_, totals_.lines);
    if (error_ || is_ahead_of(totals_)) return false;
    if (totals_.positions == 0) {
      throw ParseError(file_.name(), 0, "the file has no vertices, so it is not an OBJ model");
    }
    return true;
  }

  const ObjTotals& totals() const { return totals_; }
  Buffer<Vec3f> take_positions() { return positions_.join(context_, totals_.positions); }
  Buffer<Vec3d> take_coordinates() { return wide_positions_.join(context_, totals_.positions); }

  /// Adds all else to a mesh that has its positions, and gives the warnings.
  void finish(Mesh& mesh, AssetFinder& assets) {
    mesh.triangles = triangles_.join(context_, totals_.triangles);
    mesh.uvs = uvs_.join(context_, totals_.uvs);
    mesh.normals = normals_.join(context_, totals_.normals);
    if (options_.precision == MeshPrecision::exact) {
      mesh.exact.uvs = wide_uvs_.join(context_, totals_.uvs);
      mesh.exact.normals = wide_normals_.join(context_, totals_.normals);
    }
    mesh.segments = segments_.join(context_, totals_.segments);
    mesh.points = points_.join(context_, totals_.points);
    if (seen_.has_uv_corners)
      mesh.uv_triangles = uv_triangles_.join(context_, totals_.triangles, -1);
    if (seen_.has_normal_corners) {
      mesh.normal_triangles = normal_triangles_.join(context_, totals_.triangles, -1);
    }
    if (seen_.has_colors) {
      mesh.colors = colors_.join(context_, totals_.positions, NAN);
      const float scale = finish_colors(context_, file_, mesh.colors);
      if (seen_.has_alphas)
        mesh.alphas =
            finish_alphas(context_, alphas_.join(context_, totals_.positions, NAN), scale);
    }
    triangulate(context_, mesh, polygons_.join(context_, totals_.polygons));
    mesh.up = usual_up(MeshFormat::obj);

    std::ranges::sort(warnings_, {}, &ObjDiagnostic::offset);
    for (const ObjDiagnostic& warning : warnings_) {
      warn_at(context_, file_, warning.line, describe(warning, file_, totals_));
    }
    parts_.finish(context_, file_.name(), mesh);
    read_materials(context_, file_.name(), assets, parts_.libraries(), mesh);
  }

 private:
  template <ObjParser Kind>
  void read_windows() {
    for_each_window(context_, file_, plan_, [&](const TextWindow& window, Span<const char> text) {
      const CountedLines lines(context_, text, ObjLines<Kind>{text.data()});
      const ObjCounts& counts = lines.total();
      require_within_limits(totals_ + counts);
      if (!error_) parse_window(window, text, lines);
      totals_ = totals_ + counts;
      if (error_ && is_surely_first(*error_)) {
        throw ParseError(file_.name(), error_->line,
                         describe(*error_, file_, options_.totals.value_or(totals_)));
      }
    });
  }

  void require_within_limits(const ObjTotals& totals) const {
    require_within_limit(file_, totals.positions, "positions");
    require_within_limit(file_, totals.uvs, "texture coordinates");
    require_within_limit(file_, totals.normals, "normals");
    require_within_limit(file_, totals.triangles, "triangles");
    require_within_limit(file_, totals.segments, "line segments");
    require_within_limit(file_, totals.points, "points");
  }

  bool is_ahead_of(const ObjTotals& totals) const {
    return !std::ranges::equal(seen_.farthest_ahead, target_counts(totals),
                               [](Index index, Index count) { return index <= count; });
  }

  bool is_surely_first(const ObjDiagnostic& error) const {
    if (options_.totals) return true;
    // Past a long line nothing is counted, so no index could be shown to be out of range.
    const bool index_may_be_first = is_ahead_of(totals_) && !plan_.stops_at_long_line;
    return !index_may_be_first && error.problem < ObjProblem::past_positions;
  }

  template <class Lines>
  void parse_window(const TextWindow& window, Span<const char> text,
                    const CountedLines<Lines>& lines) {
    const ObjCounts& counts = lines.total();
    Buffer<ObjStatement> statements(context_, counts.statements);
    Buffer<char> statement_text(context_, counts.statement_bytes);
    ObjOutput output = make_output(counts);
    output.statements = statements;
    output.statement_text = statement_text;

    // The parser says which optional arrays it lacked, and runs again with them.
    add_optional_arrays(counts, output);
    do {
      for_each(context_, 1, ClearFindings{findings_});
      lines.parse({text.data(), output});
      record_findings(window, read_element(context_, findings_, 0));
      if (options_.watch != nullptr) options_.watch->check();
    } while (!error_ && add_optional_arrays(counts, output));
    if (error_) return;

    const std::vector<char> names = to_host(context_, statement_text);
    for (const ObjStatement& statement : to_host(context_, statements)) {
      parts_.add(
          statement.keyword, {names.data() + statement.text_offset, statement.text_length},
          totals_.lines + statement.line + 1,
          {totals_.triangles + statement.next_triangle, totals_.segments + statement.next_segment,
           totals_.points + statement.next_point});
    }
  }

  ObjOutput make_output(const ObjCounts& counts) {
    ObjOutput output{.earlier_triangles = static_cast<std::uint32_t>(totals_.triangles),
                     .positions = positions_.add(context_, totals_.positions, counts.positions),
                     .uvs = uvs_.add(context_, totals_.uvs, counts.uvs),
                     .normals = normals_.add(context_, totals_.normals, counts.normals),
                     .triangles = triangles_.add(context_, totals_.triangles, counts.triangles),
                     .polygons = polygons_.add(context_, totals_.polygons, counts.polygons),
                     .segments = segments_.add(context_, totals_.segments, counts.segments),
                     .points = points_.add(context_, totals_.points, counts.points),
                     .findings = findings_.data()};
    if (options_.watch != nullptr) output.watch = options_.watch->flag();
    if (options_.precision != MeshPrecision::float32)
      output.wide_positions = wide_positions_.add(context_, totals_.positions, counts.positions);
    if (options_.precision == MeshPrecision::exact) {
      output.wide_uvs = wide_uvs_.add(context_, totals_.uvs, counts.uvs);
      output.wide_normals = wide_normals_.add(context_, totals_.normals, counts.normals);
    }
    for (int target = 0; target < obj_targets; ++target) {
      output.earlier[target] = static_cast<std::uint32_t>(target_counts(totals_)[target]);
      output.limits[target] = static_cast<std::uint32_t>(
          options_.totals ? target_counts(*options_.totals)[target] : max_mesh_elements);
    }
    return output;
  }

  /// Allocates the optional arrays that the file has turned out to need, and returns whether any
  /// was added.
  bool add_optional_arrays(const ObjCounts& counts, ObjOutput& output) {
    bool added = false;
    const auto add = [&](bool wanted, auto& array, auto& chunks, Index first, Index count) {
      if (!wanted || !array.empty() || count == 0) return;
      array = chunks.add(context_, first, count);
      added = true;
    };
    add(seen_.has_colors, output.colors, colors_, totals_.positions, counts.positions);
    add(seen_.has_alphas, output.alphas, alphas_, totals_.positions, counts.positions);
    add(seen_.has_uv_corners || totals_.uvs + counts.uvs > 0, output.uv_triangles, uv_triangles_,
        totals_.triangles, counts.triangles);
    add(seen_.has_normal_corners || totals_.normals + counts.normals > 0, output.normal_triangles,
        normal_triangles_, totals_.triangles, counts.triangles);
    return added;
  }

  void record_findings(const TextWindow& window, const ObjFindings& found) {
    const auto placed = [&](Report report) {
      return ObjDiagnostic::of(report, window.offset, totals_.lines);
    };
    if (found.first_error.found()) error_ = placed(found.first_error);
    for (int kind = 0; kind < obj_warning_kinds; ++kind) {
      if (seen_.first_warnings[kind].found() || !found.first_warnings[kind].found()) continue;
      seen_.first_warnings[kind] = found.first_warnings[kind];
      warnings_.push_back(placed(found.first_warnings[kind]));
    }
    for (int target = 0; target < obj_targets; ++target) {
      seen_.farthest_ahead[target] =
          std::max(seen_.farthest_ahead[target], found.farthest_ahead[target]);
    }
    seen_.has_uv_corners |= found.has_uv_corners;
    seen_.has_normal_corners |= found.has_normal_corners;
    seen_.has_colors |= found.has_colors;
    seen_.has_alphas |= found.has_alphas;
  }

  Context& context_;
  const InputFile& file_;
  const WindowPlan& plan_;
  PassOptions options_;
  Buffer<ObjFindings> findings_;

  // These cover the windows that have been read so far.
  ObjTotals totals_{};
  ObjFindings seen_;
  std::optional<ObjDiagnostic> error_;
  std::vector<ObjDiagnostic> warnings_;
  ObjParts parts_{context_};
  ChunkedArray<Vec3f> positions_, colors_, normals_;
  ChunkedArray<Vec3d> wide_positions_, wide_normals_;
  ChunkedArray<Vec2<double>> wide_uvs_;
  ChunkedArray<float> alphas_;
  ChunkedArray<Vec2f> uvs_;
  ChunkedArray<Vec3i> triangles_, uv_triangles_, normal_triangles_;
  ChunkedArray<Polygon> polygons_;
  ChunkedArray<Vec2i> segments_;
  ChunkedArray<std::int32_t> points_;
};

}  // namespace

Mesh read_obj(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch, AssetFinder& assets) {
  const WindowPlan plan = watch.plan(file, window_bytes);

  const bool is_exact = precision == MeshPrecision::exact;
  const MeshPrecision at_first = is_exact ? precision : MeshPrecision::float32;
  std::optional<ObjPass> pass(
      std::in_place, context, file, plan,
      PassOptions{.precision = at_first, .watch = watch.is_on() ? &watch : nullptr});
  const auto read_again = [&](MeshPrecision wanted) {
    const PassOptions again{pass->totals(), wanted};
    if (!pass.emplace(context, file, plan, again).run()) {
      throw FileError(file.name(), "the file changed while it was being read");
    }
  };
  if (!pass->run()) read_again(at_first);

  Mesh mesh;
  mesh.positions = pass->take_positions();
  mesh.exact.are_decimal = true;
  settle_positions(context, file, mesh, precision, [&] {
    if (!is_exact) read_again(MeshPrecision::survey);
    return pass->take_coordinates();
  });
  pass->finish(mesh, assets);
  return mesh;
}

}  // namespace trilume
