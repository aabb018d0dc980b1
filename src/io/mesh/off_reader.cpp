// Geomview's Object File Format. assimp is not used for it, because it drops the colours of faces
// and the faces of more than nine corners, and replaces an index that is out of range.

#include <algorithm>

#include <fmt/format.h>

#include "core/host_memory.h"
#include "core/text.h"
#include "io/mesh/mesh_arrays.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/text/decimal.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

/// Gives the numbers of each line that is neither blank nor a comment.
class OffRows {
 public:
  OffRows(const Context& context, const InputFile& file)
      : file_(file), lines_(file, file.size()), room_(context) {}

  /// Moves to the next such line, and returns its text, which is empty at the end of the file.
  std::string_view next_line() {
    while (std::optional<std::string> line = lines_.next()) {
      text_ = std::move(*line);
      const std::size_t size = std::min(text_.size(), text_.find('#'));
      if (size > longest_line) refuse("the line is longer than 64 MiB");
      room_.add(bytes_per_character * (std::max(size, longest_) - longest_));
      longest_ = std::max(size, longest_);
      text_.resize(size);
      text_.append(padding, '\0');
      if (const std::string_view row = trimmed({text_.data(), size}); !row.empty()) return row;
    }
    return {};
  }

  /// `text` is the end of the current line.
  const std::vector<Decimal>& numbers_in(std::string_view text) {
    numbers_.clear();
    for (const char* at = text.begin(); at < text.end();) {
      const char* word = at;
      if (!scan_decimal(at, numbers_.emplace_back()) || (at < text.end() && !is_blank(*at))) {
        std::string_view rest(word, text.end());
        refuse(excerpt(take_word(rest)) + " is not a finite number");
      }
      while (at < text.end() && is_blank(*at)) ++at;
    }
    return numbers_;
  }

  const std::vector<Decimal>& next_row(Index done, Index count, std::string_view things) {
    const std::string_view text = next_line();
    if (text.empty()) refuse(fmt::format("the file ends after {} of {} {}", done, count, things));
    return numbers_in(text);
  }

  /// Returns a whole number from 0 to `most`.
  std::int32_t whole(const Decimal& number, Index most, std::string_view what) const {
    const auto value = round_decimal<double>(number);
    if (value < 0 || value > static_cast<double>(most) || value != std::floor(value))
      refuse(fmt::format("{} is {}, but must be a whole number from 0 to {}", what, value, most));
    return static_cast<std::int32_t>(value);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ParseError(file_.name(), lines_.line(), cause);
  }
  Index line() const { return lines_.line(); }

 private:
  static constexpr std::size_t padding = 8;
  static constexpr std::size_t longest_line = std::size_t{64} << 20;
  static constexpr std::size_t bytes_per_character = sizeof(Decimal);

  const InputFile& file_;
  LineReader lines_;
  GrowingReservation room_;
  std::size_t longest_ = 0;
  std::string text_;
  std::vector<Decimal> numbers_;
};

struct OffHeader {
  bool has_uvs = false;
  bool has_colors = false;
  bool has_normals = false;
  bool is_homogeneous = false;
  Index vertices = 0;
  Index faces = 0;
};

/// The keyword is [ST][C][N][4][n]OFF. It may be missing, and the counts may share its line.
OffHeader read_off_header(OffRows& rows) {
  std::string_view text = rows.next_line();
  OffHeader header;
  bool states_dimension = false;
  if (const std::size_t end = lower_case(text.substr(0, 9)).find("off"); end != text.npos) {
    const std::string prefix = lower_case(text.substr(0, end));
    states_dimension = text.substr(0, end).ends_with('n') && text[end] == 'O';
    header.has_uvs = prefix.starts_with("st");
    header.has_colors = prefix.find('c') != prefix.npos;
    header.has_normals = std::ranges::count(prefix, 'n') > (states_dimension ? 1 : 0);
    header.is_homogeneous = prefix.find('4') != prefix.npos;
    text = trimmed(text.substr(end + 3));
  }
  if (lower_case(text.substr(0, 6)) == "binary")
    rows.refuse("binary OFF cannot be read; save it as text, or as PLY");
  std::vector<Index> counts;
  for (; counts.size() < (states_dimension ? 3U : 2U); text = {}) {
    if (text.empty()) text = rows.next_line();
    if (text.empty()) rows.refuse("the header lacks its counts of vertices and faces");
    for (const Decimal& number : rows.numbers_in(text))
      counts.push_back(rows.whole(number, max_mesh_elements, "a count"));
  }
  if (states_dimension && counts[0] != 3) rows.refuse("only three dimensions can be read");
  header.vertices = counts[states_dimension ? 1 : 0];
  header.faces = counts[states_dimension ? 2 : 1];
  if (header.vertices == 0) rows.refuse("the file has no vertices");
  return header;
}

/// Stands for a colour or an opacity that a row does not give.
constexpr float unstated = NAN;

Vec3f off_vector(std::span<const Decimal> numbers) {
  return {round_decimal<float>(numbers[0]), round_decimal<float>(numbers[1]),
          round_decimal<float>(numbers[2])};
}

class OffReader {
 public:
  OffReader(Context& context, const InputFile& file)
      : context_(context),
        file_(file),
        room_(context),
        rows_(context, file),
        header_(read_off_header(rows_)) {}

  Mesh read(MeshPrecision precision) {
    if (header_.has_uvs) arrays_.uv_sets.emplace_back();
    for (Index i = 0; i < header_.vertices; ++i)
      add_vertex(rows_.next_row(i, header_.vertices, "vertices"));
    for (Index i = 0; i < header_.faces; ++i) add_face(rows_.next_row(i, header_.faces, "faces"));
    if (!rows_.next_line().empty())
      warn_at(context_, file_, rows_.line(), "the data past the last declared row is skipped");
    require_within_limit(file_, std::ssize(arrays_.triangles), "triangles");

    if (header_.has_normals) arrays_.normal_triangles = arrays_.triangles;
    if (header_.has_uvs) arrays_.uv_triangles = arrays_.triangles;
    for (const Vec4f& color : scaled(vertex_colors_)) {
      arrays_.colors.push_back({color.x, color.y, color.z});
      arrays_.alphas.push_back(color.w);
    }
    arrays_.face_colors = scaled(face_colors_);
    Mesh mesh = upload_mesh(context_, arrays_);
    mesh.exact.are_decimal = true;
    settle_positions(context_, file_, mesh, precision,
                     [&] { return to_device(context_, coordinates_); });
    return mesh;
  }

 private:
  struct Colors {
    std::vector<Vec3f> rgb;
    std::vector<float> alphas;
  };

  void add_vertex(std::span<const Decimal> row) {
    room_.add(128);
    const std::size_t leading = (header_.is_homogeneous ? 4 : 3) + (header_.has_normals ? 3 : 0);
    const std::size_t needed = leading + (header_.has_uvs ? 2 : 0);
    if (row.size() < needed)
      rows_.refuse(fmt::format("a vertex needs {} numbers, but has {}", needed, row.size()));
    Vec3f position = off_vector(row);
    Vec3d exact{round_decimal<double>(row[0]), round_decimal<double>(row[1]),
                round_decimal<double>(row[2])};
    if (header_.is_homogeneous) {
      exact = exact / round_decimal<double>(row[3]);
      position = position / round_decimal<float>(row[3]);
    }
    if (!is_finite(position)) rows_.refuse("the position is not finite");
    arrays_.positions.push_back(position);
    coordinates_.push_back(exact);
    if (header_.has_normals) arrays_.normals.push_back(off_vector(row.subspan(leading - 3)));
    if (header_.has_uvs) {
      arrays_.uv_sets[0].push_back(
          {round_decimal<float>(row[row.size() - 2]), round_decimal<float>(row.back())});
    }
    const std::span<const Decimal> rest = row.subspan(leading, row.size() - needed);
    if (header_.has_colors) {
      add_color(vertex_colors_, rest, std::ssize(coordinates_) - 1, 1);
    } else if (!rest.empty()) {
      warn_of_extra_numbers();
    }
  }

  void add_face(std::span<const Decimal> row) {
    const std::int32_t count = rows_.whole(row[0], std::ssize(row) - 1, "the count of corners");
    room_.add(128 * row.size() / 4);
    corners_.clear();
    for (const Decimal& number : row.subspan(1, count))
      corners_.push_back(rows_.whole(number, header_.vertices - 1, "an index"));
    const Index first = std::ssize(arrays_.triangles);
    arrays_.add_face(corners_);
    add_color(face_colors_, row.subspan(1 + count), first, std::ssize(arrays_.triangles) - first);
  }

  /// Colours `count` elements. The arrays stay empty until some row has a colour.
  void add_color(Colors& colors, std::span<const Decimal> numbers, Index first, Index count) {
    const bool is_color = numbers.size() == 3 || numbers.size() == 4;
    if (!is_color && !numbers.empty()) warn_of_extra_numbers();
    if (!is_color && colors.rgb.empty()) return;
    colors.rgb.resize(first, {unstated, unstated, unstated});
    colors.alphas.resize(first, unstated);
    colors.rgb.resize(first + count,
                      is_color ? off_vector(numbers) : Vec3f{unstated, unstated, unstated});
    colors.alphas.resize(first + count,
                         numbers.size() == 4 ? round_decimal<float>(numbers[3]) : unstated);
  }

  void warn_of_extra_numbers() {
    if (std::exchange(has_extra_numbers_, true)) return;
    warn_at(context_, file_, rows_.line(),
            "some rows end in numbers that the header does not explain, or in an index into a "
            "colour map; these are skipped");
  }

  /// Opacities have a scale of their own, since some programs write "255 0 0 1".
  std::vector<Vec4f> scaled(Colors& colors) const {
    Context host = make_host_context(context_);
    finish_colors(host, file_, host_view(colors.rgb));
    const bool are_bytes = std::ranges::any_of(colors.alphas, [](float a) { return a > 2; });
    // Others leave them all at 0.
    const bool are_used = std::ranges::any_of(colors.alphas, [](float a) { return a > 0; });
    std::vector<Vec4f> result(colors.rgb.size());
    for (std::size_t i = 0; i < result.size(); ++i) {
      const float alpha = colors.alphas[i] / (are_bytes ? 255.0f : 1.0f);
      result[i] = {colors.rgb[i].x, colors.rgb[i].y, colors.rgb[i].z,
                   are_used && alpha < 1 ? std::max(alpha, 0.0f) : 1};
    }
    return result;
  }

  Context& context_;
  const InputFile& file_;
  GrowingReservation room_;
  OffRows rows_;
  OffHeader header_;
  MeshArrays arrays_;
  std::vector<Vec3d> coordinates_;
  Colors vertex_colors_;
  Colors face_colors_;
  std::vector<std::int32_t> corners_;
  bool has_extra_numbers_ = false;
};

}  // namespace

Mesh read_off(Context& context, const InputFile& file, MeshPrecision precision) {
  return OffReader(context, file).read(precision);
}

}  // namespace trilume
