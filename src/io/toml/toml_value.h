#pragma once

// A scene file's TOML, as values that know their lines. Whatever finds a value other than it needs
// throws ParseError.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "trilume/core/error.h"
#include "trilume/core/vec.h"

namespace trilume {

class TomlValue {
 public:
  using Names = std::vector<std::string_view>;

  /// The path "-" is standard input. Throws FileError.
  static TomlValue read(const std::filesystem::path& path);

  const std::filesystem::path& file() const { return *file_; }
  Index line() const { return line_; }
  /// Its key; that of its list for an item.
  const std::string& key() const { return key_; }

  bool is_number() const;
  bool is_text() const { return std::holds_alternative<std::string>(value_); }
  bool is_list() const { return std::holds_alternative<List>(value_); }
  bool is_table() const { return std::holds_alternative<Keyed>(value_); }

  /// May be infinite, but not NaN.
  double number() const;
  /// May be written as 1e7.
  Index whole(Index least, Index most) const;
  bool flag() const;
  const std::string& text() const;
  /// Relative to the scene file.
  std::filesystem::path path() const;
  /// Which of the names its text is.
  int choice(const Names& names) const;
  const std::vector<TomlValue>& items() const;
  /// A list of finite numbers; of `count` of them, unless that is 0.
  std::vector<double> numbers(std::size_t count = 0) const;
  Vec3d vector() const;

  /// Of a table, in the file's order.
  const std::vector<TomlValue>& entries() const;
  /// Refuses any other key, naming the nearest.
  void allow(const Names& keys) const;
  /// Null when it is left out.
  const TomlValue* find(std::string_view key) const;
  const TomlValue& at(std::string_view key) const;
  /// The entry of whichever key it has, which must be just one.
  const TomlValue& one_of(const Names& keys) const;

  /// Sets `target` to `convert(entry)`, if there is such an entry.
  template <class Target, class Convert>
  void take(std::string_view key, Target& target, const Convert& convert) const {
    if (const TomlValue* entry = find(key)) target = convert(*entry);
  }
  void take(std::string_view key, double& target) const;
  void take(std::string_view key, int& target) const;
  void take(std::string_view key, Index& target) const;
  void take(std::string_view key, bool& target) const;
  void take(std::string_view key, std::string& target) const;

  [[noreturn]] void refuse(const std::string& cause) const;
  /// At the line of the entry whose key is the cause's first word, if there is one.
  [[noreturn]] void refuse_entry(const std::string& cause) const;
  /// "KEY must be WANTED, not ..."
  [[noreturn]] void refuse_as_not(std::string_view wanted) const;

 private:
  friend struct TomlValueBuilder;
  struct List {
    std::vector<TomlValue> items;
  };
  struct Keyed {
    std::vector<TomlValue> entries;
  };

  std::shared_ptr<const std::filesystem::path> file_;
  Index line_ = 0;
  std::string key_;
  /// Nothing for a date or a time.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Keyed> value_;
};

/// Returns `make()`, and gives any ArgumentError the node's line.
template <class Make>
auto at_line_of(const TomlValue& node, const Make& make) {
  try {
    return make();
  } catch (const ArgumentError& error) {
    node.refuse(error.what());
  }
}

}  // namespace trilume
