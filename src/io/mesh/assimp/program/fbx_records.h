#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trilume {

/// An FBX file, binary or text, is a tree of these.
struct FbxRecord {
  /// A record whose key is empty is not written.
  std::string_view key;
  /// The first 16 values, as the file spells them, and then the others as one piece.
  std::vector<std::string_view> values;
  std::string_view more_values;
  std::size_t more_count = 0;
  /// Whether it has a list of children, which may be empty.
  bool has_list = false;
  std::list<FbxRecord> children;
  /// A text record is written on the line that it came from, so that assimp's messages name that.
  std::ptrdiff_t line = 0;

  /// Returns the first child that has this key, or null.
  FbxRecord* find(std::string_view wanted);
};

/// Reads a file's records, and writes them again in the same form. A damaged file has none and is
/// written as it was, for assimp to report.
class FbxRecords {
 public:
  /// The file must outlive this, and may be changed.
  explicit FbxRecords(std::string& file);

  FbxRecord& root() { return root_; }
  std::string written() const;

  std::string_view text(std::string_view value) const;
  double number(std::string_view value) const;
  char letter(std::string_view value) const;
  /// Returns the number that a record's child holds, if there is such a child.
  std::optional<double> number_in(FbxRecord* parent, std::string_view key) const;
  /// Returns the numbers of a record's child that is an array, or none if there is no such child.
  /// Throws if the array is damaged.
  std::vector<double> array_in(FbxRecord& parent, std::string_view key) const;
  bool is_binary() const { return word_size_ > 0; }

  std::string_view make_text(std::string_view text);
  std::string_view make_id(std::uint64_t id);
  FbxRecord make_array(std::string_view key, const std::vector<double>& numbers);

 private:
  bool read_binary(FbxRecord& parent, std::size_t at, std::size_t end, int depth);
  bool read_text(std::string& file);
  void write_binary(const FbxRecord& parent, std::string& bytes) const;

  std::string_view file_;
  /// The size of a binary record's offset and counts, or 0 for text.
  std::size_t word_size_ = 0;
  FbxRecord root_;
  std::deque<std::string> made_values_;
};

}  // namespace trilume
