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

#include "core/host_memory.h"

namespace trilume {

class TomlValue {
 public:
  using Names = std::vector<std::string_view>;

  /// The path "-" is standard input. Throws FileError and OutOfMemory.
  static TomlValue read(const HostMemory& memory, const std::filesystem::path& path);

  const std::filesystem::path& file() const { return *file_; }
  Index line() const { return line_; }
  /// The value's key. An item of a list has the list's key.
  const std::string& key() const { return key_; }

  bool is_number() const;
  bool is_text() const { return std::holds_alternative<std::string>(value_); }
  bool is_list() const { return std::holds_alternative<List>(value_); }
  bool is_table() const { return std::holds_alternative<Keyed>(value_); }

  /// The number may be infinite, but not NaN.
  double number() const;
  /// Reads a whole number, which may be written as 1e7.
  Index whole(Index least, Index most) const;
  bool flag() const;
  const std::string& text() const;
  /// Resolves the text against the scene file's folder. The file that it names must exist.
  std::filesystem::path path() const;
  /// Returns the index of the text among the names.
  int choice(const Names& names) const;
  const std::vector<TomlValue>& items() const;
  /// Reads a list of `count` finite numbers, or of any length if `count` is 0.
  std::vector<double> numbers(std::size_t count = 0) const;
  Vec3d vector() const;
  /// Reads three numbers from 0 to 1, or text such as "#e07a5f".
  Vec3f color() const;

  /// Returns a table's entries, in the file's order.
  const std::vector<TomlValue>& entries() const;
  /// Refuses any other key, naming the nearest.
  void allow(const Names& keys) const;
  /// Returns null when the table lacks the key.
  const TomlValue* find(std::string_view key) const;
  const TomlValue& at(std::string_view key) const;
  /// Returns the entry with one of these keys, of which the table must have exactly one.
  const TomlValue& one_of(const Names& keys) const;

  /// These set `target` to the entry's value, if the table has that key.
  void take(std::string_view key, double& target) const;
  void take(std::string_view key, int& target) const;

  [[noreturn]] void refuse(const std::string& cause) const;
  /// Refuses at the line of the entry whose key is the cause's first word, if there is one.
  [[noreturn]] void refuse_entry(const std::string& cause) const;
  /// Refuses with the message "KEY must be WANTED, not ...".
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
  /// It is empty for a date or a time.
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Keyed> value_;
};

/// Returns `make()`, and gives any ArgumentError or OutOfMemory the node's line.
template <class Make>
auto at_line_of(const TomlValue& node, const Make& make) {
  try {
    return make();
  } catch (const ArgumentError& error) {
    node.refuse(error.what());
  } catch (const OutOfMemory& error) {
    blame_file(error, node.file(), node.line());
  }
}

}  // namespace trilume
