// `load_kernel` of "trilume/io/image_file.h".

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"

#include "core/text.h"
#include "image/pixels.h"
#include "io/image/npy_images.h"
#include "io/table/table_layout.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

/// Reads a finite number, or a fraction such as 1/9.
std::optional<double> to_weight(std::string text) {
  if (text.starts_with("\xE2\x88\x92")) text.replace(0, 3, "-");  // a typeset minus sign
  const char* at = text.append(16, '\n').data();
  double top = 0;
  double bottom = 1;
  char separator = 0;
  const auto read = [&](double& value) {
    return read_number(at, ScalarType::float64, /*decimal_comma=*/true, value, separator);
  };
  at = past_blanks(at);
  if (!read(top) || (skip_word(at, "/") && !read(bottom)) || !is_line_end(*past_blanks(at)) ||
      !(std::fabs(top / bottom) <= FLT_MAX))
    return std::nullopt;
  return top / bottom;
}

struct WeightLine {
  Index number;
  std::string text;

  /// A delimiter at the end of the line is followed by an empty field.
  std::vector<std::string> fields(char delimiter) const {
    const std::string padded = text + std::string(16, '\n');
    std::vector<std::string> found;
    for (FieldCursor cursor(padded.data(), delimiter); !cursor.at_line_end();) {
      const std::optional<std::string> field = take_field(cursor, delimiter);
      found.push_back(field.value_or("\""));
      if (!field) break;
    }
    if (text[text.find_last_not_of(' ')] == delimiter) found.emplace_back();
    return found;
  }
};

/// Drops comments and rows that hold nothing. A spreadsheet's #N/A or #DIV/0! is no comment.
std::vector<WeightLine> read_lines(const InputFile& file) {
  std::vector<WeightLine> lines;
  LineReader reader(file, file.size() + 1);
  while (std::optional<std::string> text = reader.next()) {
    const std::size_t mark = text->find('#');
    const std::string next = mark == text->npos ? "" : text->substr(mark + 1, 2);
    const bool is_cell =
        next.size() == 2 && next.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/") == next.npos;
    if (mark != text->npos && !is_cell) text->resize(mark);
    if (text->find_first_not_of(" \t,;\x1A") != text->npos) lines.push_back({reader.line(), *text});
  }
  return lines;
}

/// Of the delimiters that the lines hold, picks the first that leaves the fewest bad fields.
char delimiter_of(const std::vector<WeightLine>& lines) {
  std::string held;
  std::ranges::copy_if(table_delimiters, std::back_inserter(held), [&](char delimiter) {
    return delimiter != blanks_delimiter && std::ranges::any_of(lines, [&](const WeightLine& line) {
             return trimmed(line.text).find(delimiter) != std::string_view::npos;
           });
  });
  return held.empty() ? blanks_delimiter : std::ranges::min(held, {}, [&](char delimiter) {
    Index bad = 0;
    for (const WeightLine& line : lines)
      bad += std::ranges::count(line.fields(delimiter), std::optional<double>(), to_weight);
    return bad;
  });
}

/// Refuses, or warns of, weights that parse but are hardly what their writer meant.
void check_meaning(const Context& context, const InputFile& file, Index first_line,
                   const std::vector<double>& weights, Index width, char delimiter) {
  const Index height = std::ssize(weights) / width;
  if (width == 2 && delimiter == ',' &&
      std::ranges::all_of(std::views::iota(Index{0}, height),
                          [&](Index row) { return weights[2 * row] == 0; })) {
    throw ParseError(
        file.name(), first_line,
        "the first of two columns is all 0; for one column of fractions, write points, not commas");
  }
  // pandas numbers the columns. A square that starts so may be a diagonal Sobel kernel.
  if (width < 3 || height == 1 ||
      !std::ranges::equal(std::span(weights).first(width), std::views::iota(Index{0}, width)))
    return;
  if (height != width)
    throw ParseError(file.name(), first_line,
                     "this row numbers the columns; a kernel has no header");
  if (std::reduce(weights.begin(), weights.end()) != 0)
    context.warn(printable(file.name().native()) +
                 ": the first row is taken for weights, though it numbers the columns");
}

Filter read_text(const Context& context, const InputFile& file) {
  const std::vector<WeightLine> lines = read_lines(file);
  if (lines.empty()) throw ParseError(file.name(), 0, "the kernel has no weights");
  const char delimiter = delimiter_of(lines);
  const Index width = std::ssize(lines[0].fields(delimiter));
  std::vector<double> weights;
  for (const WeightLine& line : lines) {
    const std::vector<std::string> fields = line.fields(delimiter);
    for (const std::string& field : fields) {
      const std::optional<double> weight = to_weight(field);
      if (field.empty())
        throw ParseError(file.name(), line.number,
                         "a weight is missing, or the line ends with a separator");
      if (!weight) {
        throw ParseError(file.name(), line.number,
                         fmt::format("{} is not a finite number{}", excerpt(field),
                                     &line == lines.data() ? "; a kernel has no header" : ""));
      }
      weights.push_back(*weight);
    }
    if (std::ssize(fields) != width) {
      throw ParseError(
          file.name(), line.number,
          fmt::format("this row has {} weights, but the first has {}", fields.size(), width));
    }
  }
  check_meaning(context, file, lines[0].number, weights, width, delimiter);
  return Filter::kernel(static_cast<int>(width), weights);
}

Filter read_array(const InputFile& file) {
  const std::size_t axes = read_npy_layout(file).shape.size();
  if (axes != 2)
    throw ParseError(file.name(), 0, fmt::format("a kernel has two axes, not {}", axes));
  const DecodedImage matrix =
      NpyImages(file, NpyImages::Holds::one, [](const std::string&) {}).read(0);
  std::vector<double> weights;
  with_pixel_type(matrix.view().type, [&]<class T>(T) {
    weights.assign(matrix.view().row<T>(0), matrix.view().row<T>(matrix.height));
  });
  return Filter::kernel(matrix.width, weights);
}

}  // namespace

Filter load_kernel(const Context& context, const std::filesystem::path& path) {
  constexpr Index most_bytes = 256 << 20;
  const InputFile file = open_text(path);
  if (file.size() > most_bytes) throw ParseError(file.name(), 0, "this is too large for a kernel");
  try {
    return is_npy(file) ? read_array(file) : read_text(context, file);
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
}

}  // namespace trilume
