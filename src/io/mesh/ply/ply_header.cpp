#include "io/mesh/ply/ply_header.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

/// PLY's names for its types, in the order of `ScalarType`.
constexpr std::array<std::string_view, 8> type_names{"char", "uchar", "short", "ushort",
                                                     "int",  "uint",  "float", "double"};
constexpr std::array<std::string_view, 8> sized_type_names{"int8",  "uint8",  "int16",   "uint16",
                                                           "int32", "uint32", "float32", "float64"};

class HeaderParser {
 public:
  explicit HeaderParser(const InputFile& file) : file_(file), lines_(file, max_ply_header_bytes) {}

  PlyHeader parse() {
    std::optional<std::string> first = lines_.next();
    while (first && trimmed(*first).empty()) first = lines_.next();
    if (!first || lower_case(trimmed(*first)) != "ply")
      fail("a PLY file must start with the word ply");
    // After a header whose lines end in CR alone, a line feed is the first byte of the data.
    const bool ends_in_cr = lines_.last_line_end() == "\r";
    while (!parse_line()) {
    }
    if (!has_format_) fail("the header has no format line");
    header_.lines = lines_.line();
    header_.bytes = lines_.offset() -
                    (ends_in_cr && !header_.ascii && lines_.last_line_end() == "\r\n" ? 1 : 0);
    require_room_for_rows(file_, header_);
    return std::move(header_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(file_.name(), lines_.line(), cause);
  }

  /// Returns true at the header's end. Lines with no keyword are free text.
  bool parse_line() {
    const std::optional<std::string> line = lines_.next();
    if (!line) fail("the header has no end_header");
    std::string_view rest = trimmed(*line);
    const std::string keyword = lower_case(take_word(rest));
    if (keyword == "format" && !has_format_) parse_format(rest);
    if (keyword == "element") parse_element(rest);
    if (keyword == "property") parse_property(rest);
    if (keyword == "comment" || keyword == "obj_info") parse_comment(rest);
    if (declarations_ > max_ply_declarations)
      fail(fmt::format("the limit is {} elements, properties and textures", max_ply_declarations));
    return keyword == "end_header";
  }

  void parse_comment(std::string_view rest) {
    if (rest == ply_multiply_note) header_.multiplies_colors = true;
    const std::string word = lower_case(take_word(rest));
    if (word == "vcglib") header_.is_from_vcglib = true;
    if (word != "texturefile" && word != "texturefile:") return;
    header_.textures.push_back({std::string(trimmed(rest)), lines_.line()});
    ++declarations_;
  }

  void parse_format(std::string_view rest) {
    const std::string format = lower_case(take_word(rest));
    header_.ascii = format == "ascii";
    header_.big_endian = format == "binary_big_endian";
    has_format_ = header_.ascii || header_.big_endian || format == "binary_little_endian";
    if (!has_format_)
      fail(fmt::format("{} is not ascii, binary_little_endian or binary_big_endian",
                       excerpt(format)));
  }

  void parse_element(std::string_view rest) {
    PlyElement element{.name = lower_case(take_word(rest)), .line = lines_.line()};
    const std::string_view count = take_word(rest);
    const auto [stop, error] = std::from_chars(count.begin(), count.end(), element.rows);
    if (error != std::errc{} || stop != count.end() || element.rows < 0) {
      fail(fmt::format("{} is not a count of rows", excerpt(count)));
    }
    constexpr std::array<std::string_view, 4> read{"vertex", "face", "edge", "tristrips"};
    if (std::ranges::count(read, element.name) > 0 &&
        std::ranges::count(header_.elements, element.name, &PlyElement::name) > 0) {
      fail(fmt::format("the element {} is declared twice", element.name));
    }
    header_.elements.push_back(std::move(element));
    ++declarations_;
  }

  void parse_property(std::string_view rest) {
    if (header_.elements.empty()) fail("a property must follow an element");
    PlyProperty property{};
    std::string_view type = take_word(rest);
    if (lower_case(type) == "list") {
      property.length_type = parse_type(take_word(rest));
      type = take_word(rest);
    }
    property.type = parse_type(type);
    property.name = trimmed(rest);
    if (property.name.empty()) fail("the property has no name");
    header_.elements.back().properties.push_back(std::move(property));
    ++declarations_;
  }

  ScalarType parse_type(std::string_view word) const {
    const std::string name = lower_case(word);
    for (std::size_t i = 0; i < type_names.size(); ++i) {
      if (name == type_names[i] || name == sized_type_names[i]) return static_cast<ScalarType>(i);
    }
    fail(fmt::format("{} is not a PLY type", excerpt(word)));
  }

  const InputFile& file_;
  LineReader lines_;
  PlyHeader header_;
  bool has_format_ = false;
  std::size_t declarations_ = 0;
};

}  // namespace

PlyHeader read_ply_header(const InputFile& file) { return HeaderParser(file).parse(); }

void require_room_for_rows(const InputFile& file, const PlyHeader& header) {
  Index room = file.size() - header.bytes;
  for (const PlyElement& element : header.elements) {
    Index least_row = 0;
    for (const PlyProperty& property : element.properties) {
      least_row += header.ascii ? 1 : size_of(property.length_type.value_or(property.type));
    }
    if (least_row > 0 && element.rows > room / least_row) {
      throw ParseError(file.name(), element.line,
                       fmt::format("the header declares {} rows of {}, but the file ends at byte "
                                   "{}, too soon to hold them",
                                   element.rows, excerpt(element.name), file.size()));
    }
    room -= element.rows * least_row;
  }
}

std::string_view ply_type_name(ScalarType type) { return type_names[static_cast<int>(type)]; }

}  // namespace trilume
