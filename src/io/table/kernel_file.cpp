// `load_kernel` of "trilume/io/image_file.h".

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"

#include "core/text.h"
#include "image/pixels.h"
#include "io/image/npy_images.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

std::optional<double> to_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  if (text.starts_with("\xE2\x88\x92")) text.replace(0, 3, "-");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || stop != text.data() + text.size()) return {};
  return number;
}

/// A number, or a fraction such as 1/9.
std::optional<double> to_weight(std::string_view text) {
  if (text.size() > 1 && text.front() == '"' && text.back() == '"')
    text = trimmed(text.substr(1, text.size() - 2));
  const std::size_t slash = text.find('/');
  const std::optional<double> top = to_number(std::string(text.substr(0, slash)));
  const std::optional<double> bottom =
      slash == text.npos ? 1 : to_number(std::string(text.substr(slash + 1)));
  if (!top || !bottom || !(std::fabs(*top / *bottom) <= std::numeric_limits<float>::max()))
    return {};
  return *top / *bottom;
}

struct WeightLine {
  Index number;
  std::string text;
};

/// Without comments and rows that hold nothing. A spreadsheet's #N/A or #DIV/0! is no comment.
std::vector<WeightLine> read_lines(const InputFile& file) {
  std::vector<WeightLine> lines;
  LineReader reader(file, file.size() + 1);
  while (std::optional<std::string> text = reader.next()) {
    const std::size_t mark = text->find('#');
    const std::string next = mark == text->npos ? "" : text->substr(mark + 1, 2);
    const bool is_cell =
        next.size() == 2 && next.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/") == next.npos;
    if (mark != text->npos && !is_cell) text->resize(mark);
    if (text->find_first_not_of(" \t,;") != text->npos) lines.push_back({reader.line(), *text});
  }
  return lines;
}

/// One for the whole file. Beside semicolons or tabs, a comma between digits is a decimal point.
char separator_of(const std::vector<WeightLine>& lines) {
  const auto has = [&](std::string_view part) {
    return std::ranges::any_of(lines, [&](const WeightLine& line) {
      return trimmed(line.text).find(part) != std::string_view::npos;
    });
  };
  if (has(";")) return ';';
  if (has("\t") && !has(",\t") && !has("\t,") && !has(", ")) return '\t';
  return has(",") ? ',' : ' ';
}

std::vector<std::string_view> split_fields(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  if (separator == ' ') {
    while (!line.empty()) fields.push_back(take_word(line));
    return fields;
  }
  for (const auto field : std::views::split(line, separator))
    fields.push_back(trimmed({field.begin(), field.end()}));
  return fields;
}

/// Of files that can be read, but hardly as they were meant.
void check_meaning(const Context& context, const InputFile& file, Index first_line,
                   const std::vector<double>& weights, Index width, char separator) {
  const Index height = std::ssize(weights) / width;
  if (width == 2 && separator == ',' &&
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
  const char separator = separator_of(lines);
  const Index width = std::ssize(split_fields(lines[0].text, separator));
  std::vector<double> weights;
  for (const WeightLine& line : lines) {
    const std::vector<std::string_view> fields = split_fields(line.text, separator);
    for (const std::string_view field : fields) {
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
  check_meaning(context, file, lines[0].number, weights, width, separator);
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
