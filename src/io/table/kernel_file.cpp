// `load_kernel` of "trilume/io/image_file.h".

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"

#include "core/text.h"
#include "image/pixels.h"
#include "io/image/npy_images.h"
#include "io/table/table_lines.h"
#include "io/text/whole_text.h"

namespace trilume {
namespace {

/// Reads a finite number, or a fraction such as 1/9.
std::optional<double> to_weight(std::string_view text) {
  const std::size_t slash = text.find('/');
  const double weight =
      number_in(text.substr(0, slash)).value_or(NAN) /
      (slash == std::string_view::npos ? 1 : number_in(text.substr(slash + 1)).value_or(NAN));
  return std::fabs(weight) <= FLT_MAX ? std::optional(weight) : std::nullopt;
}

/// Returns the lines that are rows, without any comments at their ends.
std::vector<TableLine> read_lines(const InputFile& file) {
  std::vector<TableLine> lines;
  LineReader reader(file, file.size() + 1);
  while (std::optional<TableLine> line = next_table_line(reader)) {
    const auto starts_row = [&](std::size_t at) {
      return std::ranges::any_of(table_delimiters, [&](char delimiter) {
        return FieldCursor(&line->text[at], delimiter).is_row();
      });
    };
    if (const std::size_t mark = line->text.find('#'); mark != line->text.npos && !starts_row(mark))
      line->text[mark] = '\n';
    const bool is_title = lines.empty() && (line->text[0] == '%' || line->text.starts_with("sep="));
    if (!is_title && starts_row(0)) lines.push_back(std::move(*line));
  }
  return lines;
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
  const WholeText whole(HostMemory(context), file, {.per_word = 128});
  const std::vector<TableLine> lines = read_lines(file);
  if (lines.empty()) throw ParseError(file.name(), 0, "the kernel has no weights");
  const char delimiter = best_delimiter([&](char candidate) {
    Index count = 0;
    for (const TableLine& line : lines) {
      for (const TableColumn& field : line.fields(candidate))
        count += to_weight(field.name) ? 1 : 0;
    }
    return count;
  });
  // Spreadsheets keep empty columns on the left.
  Index margin = std::numeric_limits<Index>::max();
  for (const TableLine& line : lines) {
    const std::vector<TableColumn> fields = line.fields(delimiter);
    const auto is_filled = [](const TableColumn& field) { return !field.name.empty(); };
    margin = std::min(margin, std::ranges::find_if(fields, is_filled) - fields.begin());
  }
  const Index width = std::ssize(lines[0].fields(delimiter)) - margin;
  std::vector<double> weights;
  for (const TableLine& line : lines) {
    std::vector<TableColumn> fields = line.fields(delimiter);
    fields.erase(fields.begin(), fields.begin() + margin);
    if (fields.empty()) throw ParseError(file.name(), line.number, "the row has no weights");
    for (const TableColumn& cell : fields) {
      const std::string& field = cell.name;
      const std::optional<double> weight = to_weight(field);
      if (field.empty()) throw ParseError(file.name(), line.number, "a weight is missing");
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

Filter read_array(const HostMemory& memory, const InputFile& file) {
  const std::size_t axes = read_npy_layout(file).shape.size();
  if (axes != 2)
    throw ParseError(file.name(), 0, fmt::format("a kernel has two axes, not {}", axes));
  const DecodedImage matrix =
      NpyImages(file, NpyImages::Holds::one, [](const std::string&) {}).read(memory, 0);
  const Reservation room = on_behalf_of(file.name(), [&] {
    return memory.reserve(Index{matrix.width} * matrix.height, 2 * sizeof(double));
  });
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
    return is_npy(file) ? read_array(HostMemory(context), file) : read_text(context, file);
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
}

}  // namespace trilume
