#include "io/text/nesting.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "trilume/core/error.h"

namespace trilume {
namespace {

Index line_ends_before(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n');
}

/// Returns the offset of the last character of the string that `quotes` open at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start, std::string_view quotes) {
  const char quote = quotes[0];
  for (std::size_t i = start + quotes.size(); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (text[i] == quote && text.substr(i).starts_with(quotes)) {
      // A multi-line string of TOML may end in quotes of its own.
      return quotes.size() == 1 ? i : std::min(text.find_first_not_of(quote, i), text.size()) - 1;
    }
  }
  return text.size();
}

/// Follows the depth of TOML through the characters outside its strings and comments.
class TomlDepth {
 public:
  int depth() const { return depth_; }

  void take(char c) {
    const bool is_top_key = is_key_ && open_.empty();
    if (c == '\n' && open_.empty()) {
      depth_ = table_depth_;
      is_key_ = true;
    } else if (c == '[' && is_top_key) {
      depth_ = 2;
    } else if (c == ']' && is_top_key) {
      table_depth_ = depth_;
    } else if (c == '.' && is_key_) {
      ++depth_;
    } else if (c == '=') {
      is_key_ = false;
    } else if (c == '[' || c == '{') {
      is_key_ = c == '{';
      open_.push_back({++depth_, is_key_});
    } else if (c == ',' && !open_.empty()) {
      depth_ = open_.back().depth;
      is_key_ = open_.back().is_table;
    } else if ((c == ']' || c == '}') && !open_.empty()) {
      depth_ = open_.back().depth - 1;
      is_key_ = false;
      open_.pop_back();
    }
  }

 private:
  struct Bracket {
    int depth;
    bool is_table;
  };

  int depth_ = 1;
  /// The depth of the table that the last header began.
  int table_depth_ = 1;
  bool is_key_ = true;
  /// The arrays and inline tables that are open.
  std::vector<Bracket> open_;
};

}  // namespace

void refuse_nesting(const std::filesystem::path& file, Index line) {
  throw ParseError(file, line,
                   fmt::format("its lists and keys are nested more than {} deep", max_nesting));
}

void require_shallow_json(const std::filesystem::path& file, std::string_view text,
                          Index first_line) {
  Index depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') i = end_of_string(text, i, "\"");
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > max_nesting)
      refuse_nesting(file, first_line + line_ends_before(text, i));
  }
}

void require_shallow_toml(const std::filesystem::path& file, std::string_view text) {
  TomlDepth scan;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#') {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (c == '"' || c == '\'') {
      const std::string_view three = text.substr(i, 3);
      i = end_of_string(text, i, three.substr(0, std::ranges::count(three, c) == 3 ? 3 : 1));
    } else {
      scan.take(c);
      if (scan.depth() > max_nesting) refuse_nesting(file, 1 + line_ends_before(text, i));
    }
  }
}

}  // namespace trilume
