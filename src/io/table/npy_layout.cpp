
#include <charconv>
#include <set>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/table/npy.h"
#include "io/text/scalars.h"

namespace trilume {
namespace {

/// Sizes saturate here, far past any file's, so that they never overflow.
constexpr Index saturated_bytes = Index{1} << 61;

Index bytes_of(Index element_bytes, const std::vector<Index>& shape) {
  Index bytes = std::min(element_bytes, saturated_bytes);
  for (const Index side : shape)
    bytes = side > 0 && bytes > saturated_bytes / side ? saturated_bytes : bytes * side;
  return bytes;
}

/// The header is a dictionary, as Python prints one.
class HeaderParser {
 public:
  HeaderParser(const InputFile& file, std::string_view text) : file_(file), text_(text) {}

  NpyLayout parse() {
    std::set<std::string_view> keys;
    take_items('{', '}', [&] {
      const std::string_view key = take_string();
      expect(':');
      if (!keys.insert(key).second) fail();
      take_value_of(key);
    });
    if (keys.size() != 3)
      throw ParseError(file_.name(), 0, "the NPY header lacks descr, fortran_order or shape");
    return layout_;
  }

 private:
  void take_value_of(std::string_view key) {
    if (key == "shape") {
      layout_.shape = take_shape();
    } else if (key == "fortran_order") {
      layout_.fortran_order = accept("True");
      if (!layout_.fortran_order && !accept("False")) fail();
    } else if (key != "descr") {
      fail();
    } else if (next() == '[') {
      layout_.has_names = true;
      take_items('[', ']', [&] { take_field(); });
    } else {
      add_field({.scalar = take_scalar()});
    }
  }

  void take_field() {
    expect('(');
    NpyLayout::Field field{.name = std::string(take_string())};
    expect(',');
    if (next() == '[') {
      throw ParseError(file_.name(), 0,
                       fmt::format("the field {} has fields of its own, which cannot be read",
                                   excerpt(field.name)));
    }
    field.scalar = take_scalar();
    if (accept(",") && next() != ')') field.shape = take_shape();
    expect(')');
    add_field(std::move(field));
  }

  void add_field(NpyLayout::Field field) {
    field.offset = layout_.element_bytes;
    layout_.element_bytes =
        std::min(saturated_bytes, field.offset + bytes_of(field.scalar.bytes, field.shape));
    layout_.fields.push_back(std::move(field));
  }

  /// Reads a dtype string such as '<f4', '|S12' or '<M8[ns]'.
  NpyScalar take_scalar() {
    const std::string_view whole = take_string();
    std::string_view type = whole;
    NpyScalar scalar{.big_endian = type.starts_with('>')};
    if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
    if (type.starts_with('O')) {
      throw ParseError(file_.name(), 0,
                       "the array holds Python objects, as rows of unequal length become; save an "
                       "array of numbers");
    }
    int size = -1;
    if (!type.empty()) std::from_chars(type.begin() + 1, type.end(), size);
    if (size < 0)
      throw ParseError(file_.name(), 0, fmt::format("the type {} is unknown", excerpt(whole)));
    scalar.kind = type[0];
    scalar.bytes = Index{size} * (scalar.kind == 'U' ? 4 : 1);
    return scalar;
  }

  std::vector<Index> take_shape() {
    std::vector<Index> shape;
    take_items('(', ')', [&] {
      Index side = -1;
      const char* end = std::from_chars(text_.begin(), text_.end(), side).ptr;
      if (side < 0) fail();
      text_.remove_prefix(end - text_.begin());
      accept("L");  // from Python 2
      shape.push_back(side);
    });
    return shape;
  }

  std::string_view take_string() {
    const char quote = next();
    const std::size_t end = text_.find(quote, 1);
    if ((quote != '\'' && quote != '"') || end == std::string_view::npos) fail();
    const std::string_view string = text_.substr(1, end - 1);
    text_.remove_prefix(end + 1);
    return string;
  }

  template <class TakeItem>
  void take_items(char open, char close, const TakeItem& take_item) {
    expect(open);
    while (next() != close) {
      take_item();
      if (!accept(",")) break;
    }
    expect(close);
  }

  /// Skips blanks, and returns the next character, or zero at the end.
  char next() {
    text_.remove_prefix(std::min(text_.size(), text_.find_first_not_of(" \t\r\n")));
    return text_.empty() ? '\0' : text_[0];
  }
  bool accept(std::string_view word) {
    const bool found = next() == word[0] && text_.starts_with(word);
    if (found) text_.remove_prefix(word.size());
    return found;
  }
  void expect(char mark) {
    if (!accept({&mark, 1})) fail();
  }
  [[noreturn]] void fail() const {
    throw ParseError(file_.name(), 0,
                     fmt::format("the NPY header cannot be read from {} on", excerpt(text_)));
  }

  const InputFile& file_;
  std::string_view text_;
  NpyLayout layout_;
};

void require_whole_array(const InputFile& file, const NpyLayout& layout) {
  const Index needed = bytes_of(layout.element_bytes, layout.shape);
  const Index found = file.size() - layout.offset;
  if (found == needed) return;
  const std::string shape = describe_shape(layout.shape);
  throw ParseError(
      file.name(), 0,
      needed == saturated_bytes
          ? fmt::format("an array of shape {} is too large for any file", shape)
      : found < needed
          ? fmt::format("the file is cut short: its array of shape {} needs {} bytes, but has {}",
                        shape, needed, found)
          : fmt::format("{} bytes follow the array of shape {}; a file must hold just one",
                        found - needed, shape));
}

}  // namespace

std::string NpyScalar::name() const {
  const char* number = kind == 'f'   ? "float"
                       : kind == 'i' ? "int"
                       : kind == 'u' ? "uint"
                       : kind == 'c' ? "complex"
                                     : nullptr;
  if (number != nullptr) return fmt::format("{}{}", number, 8 * bytes);
  return kind == 'b' ? "bool" : kind == 'S' || kind == 'U' ? "text" : "not a number";
}

bool is_npy(const InputFile& file) { return file.read_up_to(0, npy_magic.size()) == npy_magic; }

NpyLayout read_npy_layout(const InputFile& file) {
  constexpr Index longest_header = 1 << 20;
  std::string start = file.read_up_to(npy_magic.size(), 6);
  const bool has_start = start.size() == 6;
  start.resize(6);
  const int version = static_cast<unsigned char>(start[0]);
  if (has_start && (version < 1 || version > 3)) {
    throw ParseError(file.name(), 0,
                     fmt::format("this is NPY version {}; only 1 to 3 can be read", version));
  }
  const Index first = std::ssize(npy_magic) + (version == 1 ? 4 : 6);
  const Index length =
      version == 1 ? load_as<std::uint16_t>(&start[2]) : load_as<std::uint32_t>(&start[2]);
  if (first + length > file.size())
    throw ParseError(file.name(), 0, "the file is cut short within its NPY header");
  const std::string text = file.read_up_to(first, std::min(length, longest_header));
  NpyLayout layout = HeaderParser(file, text).parse();
  layout.offset = first + length;
  require_whole_array(file, layout);
  return layout;
}

}  // namespace trilume
