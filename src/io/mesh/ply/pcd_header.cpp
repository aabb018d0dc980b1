#include "io/mesh/ply/pcd_header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/table/table_lines.h"
#include "io/text/line_reader.h"

namespace trilume {
namespace {

/// The words that follow a keyword.
struct PcdEntry {
  std::vector<std::string> words;
  Index line = 0;
};

class PcdHeaderParser {
 public:
  explicit PcdHeaderParser(const InputFile& file) : file_(file) {}

  PcdHeader parse() {
    read_entries();
    const PcdEntry& data = entries_["data"];
    const std::string encoding = data.words.empty() ? "" : lower_case(data.words[0]);
    header_.rows.is_pcd = true;
    header_.rows.ascii = encoding == "ascii";
    header_.is_compressed = encoding == "binary_compressed";
    if (!header_.rows.ascii && !header_.is_compressed && encoding != "binary")
      fail(data.line,
           fmt::format("{} is not ascii, binary or binary_compressed", excerpt(encoding)));
    const PcdEntry& names = entries_[entries_.contains("fields") ? "fields" : "columns"];
    if (names.words.empty()) fail(data.line, "the header has no FIELDS");
    header_.rows.elements.push_back({"points", count_points(), names.line});
    for (std::size_t i = 0; i < names.words.size(); ++i) add_field(names, i);
    const PcdEntry& viewpoint = entries_["viewpoint"];
    for (std::size_t i = 0; i < viewpoint.words.size(); ++i) {
      // A translation comes first, and then a quaternion with w first.
      if (number_in(viewpoint.words[i]) != (i == 3 ? 1 : 0))
        header_.viewpoint_line = viewpoint.line;
    }
    return std::move(header_);
  }

 private:
  [[noreturn]] void fail(Index line, const std::string& cause) const {
    throw ParseError(file_.name(), line, cause);
  }

  void read_entries() {
    constexpr auto keywords =
        std::to_array<std::string_view>({"fields", "columns", "size", "type", "count", "width",
                                         "height", "viewpoint", "points", "data"});
    LineReader lines(file_, max_ply_header_bytes);
    while (!entries_.contains("data")) {
      const std::optional<std::string> line = lines.next();
      if (!line) fail(lines.line(), "the header has no DATA line");
      std::string_view rest = trimmed(*line);
      const std::string keyword = lower_case(take_word(rest));
      if (std::ranges::count(keywords, keyword) == 0) continue;
      PcdEntry& entry = entries_[keyword] = {.line = lines.line()};
      while (!rest.empty() && !rest.starts_with('#')) {
        entry.words.emplace_back(take_word(rest));
        if (entry.words.size() > max_ply_declarations) fail_at_limit(entry.line);
      }
    }
    header_.rows.bytes = lines.offset();
    header_.rows.lines = lines.line();
  }

  [[noreturn]] void fail_at_limit(Index line) const {
    fail(line, fmt::format("the limit is {} values for each point", max_ply_declarations));
  }

  Index whole_number(const PcdEntry& entry, std::size_t i) const {
    const std::string_view word = i < entry.words.size() ? entry.words[i] : std::string_view();
    std::uint32_t number = 0;
    const auto [stop, error] = std::from_chars(word.begin(), word.end(), number);
    if (error != std::errc{} || stop != word.end())
      fail(entry.line, fmt::format("{} is not a count", excerpt(word)));
    return number;
  }

  Index count_points() {
    if (entries_.contains("points")) return whole_number(entries_["points"], 0);
    if (!entries_.contains("width")) fail(header_.rows.lines, "the header has no POINTS or WIDTH");
    const Index height = entries_.contains("height") ? whole_number(entries_["height"], 0) : 1;
    return whole_number(entries_["width"], 0) * std::min<Index>(height, INT32_MAX);
  }

  /// Returns a line that has a word for each field. Old versions leave some out.
  const PcdEntry& for_each_field(const std::string& keyword, const PcdEntry& names,
                                 const std::string& otherwise) {
    const auto [place, is_new] = entries_.try_emplace(keyword);
    PcdEntry& entry = place->second;
    if (is_new) entry = {std::vector(names.words.size(), otherwise), names.line};
    if (entry.words.size() != names.words.size()) {
      fail(entry.line, fmt::format("the line has {}, but there are {}",
                                   counted(std::ssize(entry.words), "value"),
                                   counted(std::ssize(names.words), "field")));
    }
    return entry;
  }

  PlyProperty property_of_type(const PcdEntry& types, std::size_t i, Index size) const {
    const std::string letter = lower_case(types.words[i]);
    const bool is_unsigned = letter == "u";
    const bool is_integer = is_unsigned || letter == "i";
    if (letter == "f" && (size == 4 || size == 8))
      return {.type = size == 4 ? ScalarType::float32 : ScalarType::float64};
    if (is_integer && size == 8) {
      return {.type = ScalarType::float64,
              .kind = is_unsigned ? PlyProperty::Kind::uint64 : PlyProperty::Kind::int64};
    }
    if (is_integer && size == 4)
      return {.type = is_unsigned ? ScalarType::uint32 : ScalarType::int32};
    if (is_integer && size == 2)
      return {.type = is_unsigned ? ScalarType::uint16 : ScalarType::int16};
    if (is_integer && size == 1)
      return {.type = is_unsigned ? ScalarType::uint8 : ScalarType::int8};
    fail(types.line,
         fmt::format("{} of {} bytes is not a PCD type", excerpt(types.words[i]), size));
  }

  void add_field(const PcdEntry& names, std::size_t i) {
    const Index size = whole_number(for_each_field("size", names, "4"), i);
    PlyProperty property = property_of_type(for_each_field("type", names, "F"), i, size);
    const PcdEntry& counts = for_each_field("count", names, "1");
    const Index count = whole_number(counts, i);
    std::vector<PlyProperty>& properties = header_.rows.elements[0].properties;
    if (properties.size() + count > max_ply_declarations) fail_at_limit(counts.line);
    const std::string& name = names.words[i];
    if (name == "_") property.kind = PlyProperty::Kind::padding;
    header_.fields.push_back({size * count, name == "_"});
    for (Index k = 0; k < count; ++k) {
      property.name = count == 1 ? name : fmt::format("{}_{}", name, k);
      properties.push_back(property);
    }
  }

  const InputFile& file_;
  std::map<std::string, PcdEntry> entries_;
  PcdHeader header_;
};

}  // namespace

PcdHeader read_pcd_header(const InputFile& file) { return PcdHeaderParser(file).parse(); }

}  // namespace trilume
