#include "io/mesh/assimp/program/fbx_records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace trilume {
namespace {

constexpr std::size_t most_values = 16;
constexpr int most_depth = 64;
/// A binary file starts with its signature, and then four bytes of version.
constexpr std::size_t file_header_size = 27;
/// A binary array has a letter for its type, its count, its encoding and its size in bytes.
constexpr std::size_t array_header_size = 13;

/// Reads a little-endian integer, whose bytes past the end count as 0.
std::uint64_t integer_at(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t value = 0;
  if (at < bytes.size()) std::memcpy(&value, &bytes[at], std::min(size, bytes.size() - at));
  return value;
}

std::string bytes_of(std::uint64_t value, std::size_t size) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// A binary value starts with a letter for its type.
std::size_t binary_value_size(std::string_view bytes) {
  const auto is_one_of = [&](std::string_view types) { return types.find(bytes[0]) != types.npos; };
  if (is_one_of("SR")) return 5 + integer_at(bytes, 1, 4);
  if (is_one_of("bcidfl")) return array_header_size + integer_at(bytes, 9, 4);
  if (is_one_of("DL")) return 9;
  if (is_one_of("FI")) return 5;
  return bytes[0] == 'Y' ? 3 : 2;
}

/// `value` comes after the record's other values in the file.
void add_value(FbxRecord& record, std::string_view value) {
  if (record.values.size() < most_values) {
    record.values.push_back(value);
  } else {
    record.more_values = {record.more_count++ == 0 ? value.begin() : record.more_values.begin(),
                          value.end()};
  }
}

bool ends_text_word(char c) {
  return c == ',' || c == ':' || c == '{' || c == '}' || c == ';' ||
         static_cast<unsigned char>(c) <= ' ';
}

void write_text(const FbxRecord& parent, std::string& text, std::ptrdiff_t& line) {
  for (const FbxRecord& record : parent.children) {
    if (record.key.empty()) continue;
    for (; line < record.line; ++line) text += '\n';
    text.append(record.key).append(": ");
    for (std::size_t i = 0; i < record.values.size(); ++i)
      text.append(i == 0 ? "" : ",").append(record.values[i]);
    text.append(record.more_count == 0 ? "" : ",").append(record.more_values);
    line += std::ranges::count(record.more_values, '\n');
    text += record.has_list ? " { " : " ";
    write_text(record, text, line);
    if (record.has_list) text += "} ";
  }
}

}  // namespace

FbxRecord* FbxRecord::find(std::string_view wanted) {
  const auto found = std::ranges::find(children, wanted, &FbxRecord::key);
  return found == children.end() ? nullptr : &*found;
}

FbxRecords::FbxRecords(std::string_view file) : file_(file) {
  if (file.starts_with("Kaydara FBX Binary"))
    word_size_ = integer_at(file, file_header_size - 4, 4) >= 7500 ? 8 : 4;
  if (!(is_binary() ? read_binary(root_, file_header_size, file.size(), 0) : read_text()))
    root_ = {};
}

/// A record has the offset of its end, the count and the size of its values, the size of its key,
/// the key, the values and then its children. A record of zeros ends a list.
bool FbxRecords::read_binary(FbxRecord& parent, std::size_t at, std::size_t end, int depth) {
  parent.has_list = at < end;
  while (const std::size_t next = at < end ? integer_at(file_, at, word_size_) : 0) {
    const std::size_t values_size = integer_at(file_, at + 2 * word_size_, word_size_);
    const std::size_t key_at = at + 3 * word_size_ + 1;
    const std::size_t values_at = key_at + integer_at(file_, key_at - 1, 1);
    if (next > end || next < values_at || values_size > next - values_at || depth > most_depth)
      return false;
    FbxRecord& record = parent.children.emplace_back();
    record.key = file_.substr(key_at, values_at - key_at);
    for (std::string_view rest = file_.substr(values_at, values_size); !rest.empty();) {
      const std::size_t size = binary_value_size(rest);
      if (size > rest.size()) return false;
      add_value(record, rest.substr(0, size));
      rest.remove_prefix(size);
    }
    if (!read_binary(record, values_at + values_size, next, depth + 1)) return false;
    at = next;
  }
  return depth == 0 || at + 3 * word_size_ + 1 >= end;
}

/// A record is `Key: value, "value" { children }`, and a semicolon starts a comment.
bool FbxRecords::read_text() {
  std::vector<FbxRecord*> open{&root_};
  const auto find = [&](const char* ends, std::size_t from) {
    return std::min(file_.find_first_of(ends, from), file_.size());
  };
  std::ptrdiff_t line = 0;
  for (std::size_t at = 0, next = 0; at < file_.size(); at = next) {
    std::list<FbxRecord>& records = open.back()->children;
    const char first = file_[at];
    next = first == '"' ? find("\"", at + 1) + 1 : first == ';' ? find("\r\n", at) : at + 1;
    if (first == '\n') ++line;
    if (first == '{' && records.empty()) return false;
    if (first == '{') open.emplace_back(&records.back())->has_list = true;
    if (first == '}') open.pop_back();
    if (open.empty() || open.size() > most_depth || next > file_.size()) return false;
    if (ends_text_word(first)) continue;
    while (first != '"' && next < file_.size() && !ends_text_word(file_[next])) ++next;
    const std::string_view word = file_.substr(at, next - at);
    if (file_.substr(next).starts_with(':')) {
      records.push_back({.key = word, .line = line});
    } else if (records.empty() || records.back().has_list) {
      return false;
    } else {
      add_value(records.back(), word);
    }
  }
  return open.size() == 1;
}

void FbxRecords::write_binary(const FbxRecord& parent, std::string& bytes) const {
  for (const FbxRecord& record : parent.children) {
    if (record.key.empty()) continue;
    const std::size_t start = bytes.size();
    std::size_t values_size = record.more_values.size();
    for (const std::string_view value : record.values) values_size += value.size();
    bytes.append(word_size_, '\0');
    bytes += bytes_of(record.values.size() + record.more_count, word_size_);
    bytes += bytes_of(values_size, word_size_);
    bytes.append(bytes_of(record.key.size(), 1)).append(record.key);
    for (const std::string_view value : record.values) bytes += value;
    bytes += record.more_values;
    write_binary(record, bytes);
    bytes.replace(start, word_size_, bytes_of(bytes.size(), word_size_));
  }
  if (parent.has_list) bytes.append(3 * word_size_ + 1, '\0');
}

std::string FbxRecords::written() const {
  if (root_.children.empty()) return std::string(file_);
  std::string result(file_.substr(0, is_binary() ? file_header_size : 0));
  result.reserve(file_.size() + file_.size() / 8);
  if (is_binary()) {
    write_binary(root_, result);
  } else {
    std::ptrdiff_t line = 0;
    write_text(root_, result, line);
  }
  return result;
}

std::string_view FbxRecords::text(std::string_view value) const {
  if (is_binary()) return value[0] == 'S' ? value.substr(5) : "";
  return value[0] == '"' ? value.substr(1, value.size() - 2) : "";
}

double FbxRecords::number(std::string_view value) const {
  double result = 0;
  if (!is_binary()) {
    std::from_chars(value.begin(), value.end(), result);
  } else if (value[0] == 'D') {
    result = std::bit_cast<double>(integer_at(value, 1, 8));
  } else if (value[0] == 'I') {
    result = static_cast<std::int32_t>(integer_at(value, 1, 4));
  }
  return result;
}

std::vector<double> FbxRecords::numbers(const FbxRecord& array) const {
  std::vector<double> result;
  if (!array.children.empty()) {
    for (const std::string_view value : array.children.front().values)
      result.push_back(number(value));
  } else if (is_binary() && !array.values.empty()) {
    const std::string_view bytes = array.values[0];
    if (bytes[0] != 'd' || integer_at(bytes, 5, 4) != 0) return {};
    for (std::size_t at = array_header_size; at < bytes.size() && result.size() < most_values;
         at += 8)
      result.push_back(std::bit_cast<double>(integer_at(bytes, at, 8)));
  }
  return result;
}

std::string_view FbxRecords::make_text(std::string_view text) {
  std::string value = is_binary() ? 'S' + bytes_of(text.size(), 4) : "\"";
  return made_values_.emplace_back(value.append(text).append(is_binary() ? "" : "\""));
}

std::string_view FbxRecords::make_id(std::uint64_t id) {
  return made_values_.emplace_back(is_binary() ? 'L' + bytes_of(id, 8) : std::to_string(id));
}

FbxRecord FbxRecords::make_array(std::string_view key, const FbxRecord& other, float number) {
  std::string& numbers = made_values_.emplace_back();
  if (is_binary()) {
    // Deflate packs at most 1,032 bytes into one.
    const std::string_view given = other.values.empty() ? "" : other.values[0];
    const std::size_t count = std::min<std::size_t>(integer_at(given, 1, 4), 258 * given.size());
    numbers = 'f' + bytes_of(count, 4) + bytes_of(0, 4) + bytes_of(4 * count, 4);
    for (std::size_t i = 0; i < count; ++i)
      numbers += bytes_of(std::bit_cast<std::uint32_t>(number), 4);
    return {.key = key, .values = {numbers}};
  }
  std::array<char, 32> digits{};
  std::to_chars(digits.begin(), digits.end(), number);
  for (const FbxRecord& list : other.children) {
    for (std::size_t i = 0; i < list.values.size() + list.more_count; ++i)
      numbers.append(i == 0 ? "" : ",").append(digits.data());
  }
  return {.key = key,
          .values = other.values,
          .has_list = true,
          .children = {FbxRecord{.key = "a", .values = {numbers}}}};
}

}  // namespace trilume
