#include "io/mesh/obj/obj_messages.h"

#include <array>
#include <string_view>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/mesh_reading.h"

namespace trilume {
namespace {

std::string describe_index(ObjProblem problem, const std::string& corner, const ObjTotals& totals) {
  constexpr std::array<std::string_view, obj_targets> names{"position", "texture coordinate",
                                                            "normal"};
  const int kind = static_cast<int>(problem) - static_cast<int>(ObjProblem::before_positions);
  const int target = kind % obj_targets;
  if (kind < obj_targets) {
    return fmt::format("the index in {} counts back past the first {}", corner, names[target]);
  }
  const Index count = std::array{totals.positions, totals.uvs, totals.normals}[target];
  return fmt::format("the {} index in {} is out of range: the file has {} {}{}", names[target],
                     corner, count, names[target], count == 1 ? "" : "s");
}

}  // namespace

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

}  // namespace trilume
