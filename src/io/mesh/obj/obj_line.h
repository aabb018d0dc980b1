#pragma once

// This is the OBJ line parser that both devices run.

#include "core/parallel/atomic.h"
#include "io/mesh/obj/obj_window.h"
#include "io/text/shortest.h"

namespace trilume {

/// Adds what a line holds to `counts`. Even for a bad line, the parser writes no more than this.
TRILUME_INLINE void count_obj_line(const char* window, const char* line, ObjCounts& counts) {
  ObjCursor cursor{line, 0};
  const ObjKeyword keyword = cursor.start(window);
  ++counts.lines;
  if (keyword <= ObjKeyword::normal) {
    counts.positions += keyword == ObjKeyword::position ? 1 : 0;
    counts.uvs += keyword == ObjKeyword::uv ? 1 : 0;
    counts.normals += keyword == ObjKeyword::normal ? 1 : 0;
  } else if (keyword <= ObjKeyword::point) {
    const std::uint32_t corners = cursor.count_fields();
    if (keyword == ObjKeyword::face) {
      counts.triangles += maximum(corners, 2U) - 2;
      counts.polygons += corners > 3 ? 1 : 0;
    } else if (keyword == ObjKeyword::line) {
      counts.segments += maximum(corners, 1U) - 1;
    } else {
      counts.points += corners;
    }
  } else if (takes_text(keyword)) {
    ++counts.statements;
    counts.statement_bytes += cursor.rest_length();
  }
}

/// What a parser does beside storing float32: nothing, serving a `Float32Watch`, or storing float64
/// too. Each is a kernel of its own, so the usual one pays nothing.
enum class ObjParser : std::uint8_t { plain, watching, wide };

template <ObjParser Kind>
class ObjLineParser {
 public:
  TRILUME_INLINE ObjLineParser(const char* window, const char* line, const ObjOutput& output,
                               ObjCounts& next)
      : window_(window), cursor_{line, next.lines++}, output_(output), next_(next) {}

  TRILUME_INLINE void parse() {
    const ObjKeyword keyword = cursor_.start(window_);
    if (keyword <= ObjKeyword::normal) {
      parse_vertex(keyword);
    } else if (keyword <= ObjKeyword::point) {
      parse_element(keyword);
    } else if (takes_text(keyword)) {
      copy_statement(keyword);
    } else if (keyword == ObjKeyword::unknown) {
      report(is_damaged(cursor_.at)    ? ObjProblem::not_a_statement
             : is_geometry(cursor_.at) ? ObjProblem::unsupported_geometry
                                       : ObjProblem::unknown_statement);
    }
  }

 private:
  /// The numbers of a `v`, `vt` or `vn`.
  struct Values {
    Vec3f first{};
    Vec3f color{};
    Vec3d wide{};
    int count = 0;
    bool has_point = false;
    /// The first number that has a comma.
    ObjCursor comma{};
  };

  TRILUME_INLINE void report(ObjProblem problem, ObjCursor place) const {
    const int kind = static_cast<int>(problem);
    ObjFindings& findings = *output_.findings;
    atomic_min(
        (kind < obj_warning_kinds ? findings.first_warnings[kind] : findings.first_error).bits,
        Report::make(place.at - window_, place.line, problem).bits);
  }
  /// Returns false, for the caller to pass on.
  TRILUME_INLINE bool report(ObjProblem problem) const {
    report(problem, cursor_);
    return false;
  }

  TRILUME_INLINE static bool is_geometry(const char* word) {
    return (skip_word(word, "curv") || skip_word(word, "surf") || skip_word(word, "fo") ||
            skip_word(word, "call")) &&
           ends_field(word);
  }

  /// Whether a keyword follows some junk, such as a quote or a mangled byte-order mark.
  TRILUME_INLINE static bool hides_keyword(const char* word) {
    if (word[0] == '/' && word[1] == '/') return false;
    while (!ends_field(word) && (to_lower(*word) < 'a' || to_lower(*word) > 'z')) ++word;
    return read_keyword(word) <= ObjKeyword::face;
  }

  /// Whether an unknown word is more likely a broken line than a statement of some other program.
  /// Skipping a broken vertex would shift every later index.
  TRILUME_INLINE static bool is_damaged(const char* word) {
    const auto starts_number = [](char c) {
      return is_digit(c) || c == '-' || c == '+' || c == '.' || c == ',';
    };
    const char* at = word;
    if (hides_keyword(word)) return true;
    if (skip_word(at, "vt") || skip_word(at, "vn") || skip_word(at, "v") || skip_word(at, "f")) {
      const char letter = to_lower(*at);
      return !((letter >= 'a' && letter <= 'z') || letter == '_');
    }
    const bool is_wide_blank = *at == '\xA0' || skip_word(at, "\xC2\xA0") ||
                               skip_word(at, "\xE2\x80") || skip_word(at, "\xE3\x80\x80");
    return is_wide_blank || starts_number(*word) || static_cast<unsigned char>(*word) < ' ' ||
           (*word == '/' && word[1] != '/' && word[1] != '*');
  }

  /// Returns a number as float64. Under a watch, the result is not stored.
  TRILUME_INLINE double widen(const Decimal& number, float nearest) const {
    if (Kind == ObjParser::wide) return round_decimal<double>(number);
    if (!is_shortest_float32(number, nearest)) atomic_max(*output_.watch, 1);
    return 0;
  }

  TRILUME_INLINE bool read_value(bool is_position, Values& values) {
    const char* end = cursor_.at;
    Decimal number;
    float value = 0;
    // The # of 1.#IND starts no comment.
    if (scan_decimal(end, number) && ends_field(end) && !(*end == '#' && end[-1] == '.')) {
      value = round_decimal<float>(number);
      values.has_point |= number.separator == '.';
      if (number.separator == ',' && values.comma.at == nullptr) values.comma = cursor_;
      if (Kind != ObjParser::plain && values.count < 3)
        values.wide.set(values.count, widen(number, value));
    } else {
      const bool stops_at_comma = *end == ',';
      end = cursor_.at;
      if (!scan_non_finite(end, value) || !ends_field(end)) {
        return report(stops_at_comma ? ObjProblem::comma_may_separate : ObjProblem::not_a_number);
      }
    }
    if (!std::isfinite(value)) {
      if (is_position && values.count < 3) return report(ObjProblem::non_finite_position);
      report(ObjProblem::non_finite_attribute);
    }
    if (values.count < 3) {
      values.first.set(values.count, value);
    } else if (values.count < 6) {
      values.color.set(values.count - 3, value);
    } else if (is_position && !output_.alphas.empty()) {
      output_.alphas[next_.positions] = value;
    }
    ++values.count;
    cursor_.at = end;
    return true;
  }

  /// The fast path for the usual line: ordinary numbers, each after one space, and nothing else.
  TRILUME_INLINE bool parse_plain_vertex(ObjKeyword keyword) {
    const char* at = cursor_.at;
    const auto read = [&](float& value, double& wide_value) {
      Decimal number;
      if (*at != ' ') return false;
      ++at;
      if (!scan_decimal(at, number) || number.separator == ',') return false;
      value = round_decimal<float>(number);
      if (Kind != ObjParser::plain) wide_value = widen(number, value);
      return std::isfinite(value);
    };
    Vec3f v{};
    Vec3d wide{};
    if (!read(v.x, wide.x) || !read(v.y, wide.y) ||
        (keyword != ObjKeyword::uv && !read(v.z, wide.z)) || !is_line_end(*at))
      return false;
    store_wide(keyword, wide);
    if (keyword == ObjKeyword::uv) {
      output_.uvs[next_.uvs++] = {v.x, v.y};
    } else if (keyword == ObjKeyword::normal) {
      output_.normals[next_.normals++] = v;
    } else if (output_.colors.empty()) {
      output_.positions[next_.positions++] = v;
    } else {
      return false;
    }
    return true;
  }

  TRILUME_INLINE void parse_vertex(ObjKeyword keyword) {
    if (parse_plain_vertex(keyword)) return;
    const bool is_position = keyword == ObjKeyword::position;
    const ObjCursor start = cursor_;
    Values values;
    while (cursor_.next_field()) {
      if (!read_value(is_position, values)) return;
    }
    const int count = values.count;
    const bool fits = is_position ? count == 3 || count == 4 || count == 6 || count == 7
                      : keyword == ObjKeyword::uv ? count >= 1 && count <= 3
                                                  : count == 3;
    if (values.comma.at != nullptr) {
      const bool ambiguous = values.has_point || count == 1 || !fits;
      report(ambiguous ? ObjProblem::comma_may_separate : ObjProblem::decimal_comma, values.comma);
      if (ambiguous) return;
    }
    store_wide(keyword, values.wide);
    if (!fits) {
      report(is_position                 ? ObjProblem::position_fields
             : keyword == ObjKeyword::uv ? ObjProblem::uv_fields
                                         : ObjProblem::normal_fields,
             start);
    } else if (is_position) {
      store_color(values);
      output_.positions[next_.positions++] = values.first;
    } else if (keyword == ObjKeyword::uv) {
      output_.uvs[next_.uvs++] = {values.first.x, values.first.y};
    } else {
      output_.normals[next_.normals++] = values.first;
    }
  }

  TRILUME_INLINE void store_wide(ObjKeyword keyword, Vec3d values) const {
    if (Kind != ObjParser::wide) return;
    if (keyword == ObjKeyword::position) {
      output_.wide_positions[next_.positions] = values;
    } else if (keyword == ObjKeyword::uv && !output_.wide_uvs.empty()) {
      output_.wide_uvs[next_.uvs] = {values.x, values.y};
    } else if (keyword == ObjKeyword::normal && !output_.wide_normals.empty()) {
      output_.wide_normals[next_.normals] = values;
    }
  }

  TRILUME_INLINE void store_color(const Values& values) const {
    const bool has_color = values.count >= 6;
    if (!output_.colors.empty()) {
      output_.colors[next_.positions] = has_color ? values.color : Vec3f{NAN, NAN, NAN};
    }
    if (has_color) atomic_max(output_.findings->has_colors, 1);
    if (values.count == 7) {
      atomic_max(output_.findings->has_alphas, 1);
    } else if (!output_.alphas.empty()) {
      output_.alphas[next_.positions] = NAN;
    }
  }

  /// Whether to pass over an index that comes before any uv or normal, because the file may have
  /// none at all. Until that is known, a bad index only asks for another pass.
  TRILUME_INLINE bool may_lack(ObjTarget target, std::uint32_t number) const {
    const std::uint32_t limit = output_.limits[target];
    if (limit == 0) {
      report(target == to_uvs ? ObjProblem::no_uvs : ObjProblem::no_normals);
      return true;
    }
    if (limit != max_mesh_elements || number - 1 < limit) return false;
    atomic_max(output_.findings->farthest_ahead[target], UINT32_MAX);
    return true;
  }

  /// Turns the number at `at` into an index from 0. `in_window` is how many precede this line.
  TRILUME_INLINE bool read_index(const char*& at, ObjTarget target, std::uint32_t in_window,
                                 std::int32_t& index) const {
    const bool backward = *at == '-';
    if (backward || *at == '+') ++at;
    if (!is_digit(*at)) return report(ObjProblem::not_a_corner);
    const char* digits = at;
    std::uint64_t whole = 0;
    take_digits(at, whole);
    for (; at - digits > Decimal::max_significand_digits; ++digits)
      whole |= *digits == '0' ? 0 : UINT64_MAX;
    const auto number = static_cast<std::uint32_t>(minimum<std::uint64_t>(whole, UINT32_MAX));
    if (*at != '/' && !ends_field(at)) return report(ObjProblem::not_a_corner);

    const std::uint32_t known = output_.earlier[target] + in_window;
    if (number - 1 >= known) {
      const auto for_target = [&](ObjProblem first) {
        return static_cast<ObjProblem>(static_cast<int>(first) + target);
      };
      if (known == 0 && target != to_positions && may_lack(target, backward ? 0 : number))
        return true;
      if (number == 0) return report(ObjProblem::index_zero);
      if (backward) return report(for_target(ObjProblem::before_positions));
      if (number > output_.limits[target]) return report(for_target(ObjProblem::past_positions));
      atomic_max(output_.findings->farthest_ahead[target], number);
    }
    index = static_cast<std::int32_t>(backward ? known - number : number - 1);
    return true;
  }

  TRILUME_INLINE static bool has_index(const char* at) {
    return is_digit(*at) || (*at != '/' && !ends_field(at));
  }

  /// Reads a corner's position, uv and normal index, with -1 for one that is left out.
  TRILUME_INLINE bool read_corner(Vec3i& corner) {
    const char* at = cursor_.at;
    corner = {-1, -1, -1};
    if (!read_index(at, to_positions, next_.positions, corner.x)) return false;
    if (*at == '/') {
      ++at;
      if (has_index(at) && !read_index(at, to_uvs, next_.uvs, corner.y)) return false;
    }
    if (*at == '/') {
      ++at;
      if (has_index(at) && !read_index(at, to_normals, next_.normals, corner.z)) return false;
    }
    if (*at == '/') return report(ObjProblem::not_a_corner);
    cursor_.at = at;
    return true;
  }

  TRILUME_INLINE void parse_element(ObjKeyword keyword) {
    const ObjCursor start = cursor_;
    Vec3i first{};
    Vec3i previous{};
    Vec3i largest{-1, -1, -1};
    std::uint32_t count = 0;
    for (; cursor_.next_field(); ++count) {
      Vec3i corner;
      if (!read_corner(corner)) return;
      if (count == 0) first = corner;
      if (keyword == ObjKeyword::face) {
        if (count >= 2) store_triangle(first, previous, corner);
      } else if (keyword == ObjKeyword::point) {
        output_.points[next_.points++] = corner.x;
      } else if (count >= 1) {
        output_.segments[next_.segments++] = {previous.x, corner.x};
      }
      previous = corner;
      largest = maximum(largest, corner);
    }
    if (keyword != ObjKeyword::face) {
      if (count < (keyword == ObjKeyword::line ? 2U : 1U))
        report(ObjProblem::too_few_points, start);
      return;
    }
    if (count < 3) report(ObjProblem::too_few_corners, start);
    if (count > 3) {
      output_.polygons[next_.polygons++] = {
          output_.earlier_triangles + next_.triangles - (count - 2), count};
    }
    if (largest.y >= 0) atomic_max(output_.findings->has_uv_corners, 1);
    if (largest.z >= 0) atomic_max(output_.findings->has_normal_corners, 1);
  }

  TRILUME_INLINE void store_triangle(Vec3i a, Vec3i b, Vec3i c) {
    const std::uint32_t i = next_.triangles++;
    output_.triangles[i] = {a.x, b.x, c.x};
    if (!output_.uv_triangles.empty()) output_.uv_triangles[i] = {a.y, b.y, c.y};
    if (!output_.normal_triangles.empty()) output_.normal_triangles[i] = {a.z, b.z, c.z};
  }

  TRILUME_INLINE void copy_statement(ObjKeyword keyword) {
    const std::uint32_t length = cursor_.rest_length();
    output_.statements[next_.statements++] = {keyword,        cursor_.line, next_.triangles,
                                              next_.segments, next_.points, next_.statement_bytes,
                                              length};
    for (std::uint32_t i = 0; i < length; ++i) {
      output_.statement_text[next_.statement_bytes++] = cursor_.at[i];
    }
  }

  const char* window_;
  ObjCursor cursor_;
  const ObjOutput& output_;
  ObjCounts& next_;
};

}  // namespace trilume
