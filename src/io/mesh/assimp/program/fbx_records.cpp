#include "io/mesh/assimp/program/fbx_records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include <zlib.h>

namespace trilume {
namespace {

constexpr std::size_t most_values = 16;
constexpr int most_depth = 64;
/// A binary file starts with its signature, and then four bytes of version.
constexpr std::size_t file_header_size = 27;
/// A binary array has a letter for its type, its count, its encoding and its size in bytes.
constexpr std::size_t array_header_size = 13;
constexpr std::size_t most_deflate_ratio = 1032;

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

/// `type` is the capital letter of the number's type.
double binary_number(char type, std::string_view bytes) {
  const std::uint64_t bits = integer_at(bytes, 0, 8);
  if (type == 'D') return std::bit_cast<double>(bits);
  if (type == 'F') return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == 'L') return static_cast<double>(static_cast<std::int64_t>(bits));
  if (type == 'Y') return static_cast<std::int16_t>(bits);
  if (type == 'I') return static_cast<std::int32_t>(bits);
  return type == 'C' ? static_cast<std::uint8_t>(bits) : 0;
}

std::optional<std::vector<double>> binary_array(std::string_view value) {
  if (std::string_view("dlfi").find(value[0]) == value.npos) return std::nullopt;
  const std::size_t width = value[0] == 'd' || value[0] == 'l' ? 8 : 4;
  const std::size_t size = integer_at(value, 1, 4) * width;
  std::string_view bytes = value.substr(array_header_size);
  std::string inflated;
  if (integer_at(value, 5, 4) != 0 && size > 0 && size <= most_deflate_ratio * bytes.size()) {
    inflated.resize(size);
    uLongf length = size;
    if (uncompress(reinterpret_cast<Bytef*>(inflated.data()), &length,
                   reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK)
      return std::nullopt;
    bytes = {inflated.data(), length};
  }
  if (bytes.size() < size) return std::nullopt;
  std::vector<double> numbers(size / width);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] =
        binary_number(static_cast<char>(value[0] - 'a' + 'A'), bytes.substr(i * width, width));
  return numbers;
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

/// assimp reads a number of more than 31 characters as 0. This spells such a word again, in its
/// place.
std::string_view shortened(char* word, std::size_t size) {
  constexpr std::size_t most_characters = 31;
  if (size <= most_characters) return {word, size};
  double number = 0;
  const auto [end, error] = std::from_chars(word, word + size, number);
  if (error != std::errc() || end != word + size) return {word, size};
  std::fill_n(word, size, ' ');
  return {word, std::to_chars(word, word + size, number).ptr};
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

FbxRecords::FbxRecords(std::string& file) : file_(file) {
  if (file.starts_with("Kaydara FBX Binary")) {
    if (integer_at(file, file_header_size - 5, 1) == 1)
      throw std::runtime_error("big-endian FBX cannot be read; export it again, or as text");
    word_size_ = integer_at(file, file_header_size - 4, 4) >= 7500 ? 8 : 4;
  }
  if (!(is_binary() ? read_binary(root_, file_header_size, file.size(), 0) : read_text(file)))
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
      // assimp refuses a whole file for this type, which only the settings of sound have.
      if (rest[0] == 'Z') record.key = {};
      add_value(record, rest.substr(0, size));
      rest.remove_prefix(size);
    }
    if (!read_binary(record, values_at + values_size, next, depth + 1)) return false;
    at = next;
  }
  return depth == 0 || at + 3 * word_size_ + 1 >= end;
}

/// A record is `Key: value, "value" { children }`, and a semicolon starts a comment.
bool FbxRecords::read_text(std::string& file) {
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
      add_value(records.back(), shortened(&file[at], word.size()));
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
  if (is_binary()) return binary_number(value[0], value.substr(1));
  double result = 0;
  std::from_chars(value.begin(), value.end(), result);
  return result;
}

char FbxRecords::letter(std::string_view value) const { return value[is_binary() ? 1 : 0]; }

std::optional<double> FbxRecords::number_in(FbxRecord* parent, std::string_view key) const {
  const FbxRecord* record = parent == nullptr ? nullptr : parent->find(key);
  if (record == nullptr || record->values.empty()) return std::nullopt;
  return number(record->values[0]);
}

std::vector<double> FbxRecords::array_in(FbxRecord& parent, std::string_view key) const {
  const FbxRecord* array = parent.find(key);
  if (array == nullptr || array->values.empty()) return {};
  if (is_binary()) {
    if (auto numbers = binary_array(array->values[0])) return std::move(*numbers);
    throw std::runtime_error("an array of " + std::string(key) + " is damaged");
  }
  std::vector<double> numbers;
  for (const FbxRecord& list : array->children) {
    for (const std::string_view value : list.values) numbers.push_back(number(value));
    for (std::string_view rest = list.more_values; !rest.empty();) {
      const std::size_t size = std::ranges::find_if(rest, ends_text_word) - rest.begin();
      if (size > 0) numbers.push_back(number(rest.substr(0, size)));
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
  }
  return numbers;
}

std::string_view FbxRecords::make_text(std::string_view text) {
  std::string value = is_binary() ? 'S' + bytes_of(text.size(), 4) : "\"";
  return made_values_.emplace_back(value.append(text).append(is_binary() ? "" : "\""));
}

std::string_view FbxRecords::make_id(std::uint64_t id) {
  return made_values_.emplace_back(is_binary() ? 'L' + bytes_of(id, 8) : std::to_string(id));
}

FbxRecord FbxRecords::make_array(std::string_view key, const std::vector<double>& numbers) {
  std::string& bytes = made_values_.emplace_back();
  if (is_binary()) {
    bytes = 'd' + bytes_of(numbers.size(), 4) + bytes_of(0, 4) + bytes_of(8 * numbers.size(), 4);
    bytes.append(reinterpret_cast<const char*>(numbers.data()), 8 * numbers.size());
    return {.key = key, .values = {bytes}};
  }
  for (const double number : numbers) {
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end(), number);
    bytes.append(bytes.empty() ? "" : ",").append(digits.data());
  }
  return {.key = key,
          .values = {made_values_.emplace_back('*' + std::to_string(numbers.size()))},
          .has_list = true,
          .children = {FbxRecord{.key = "a", .values = {bytes}}}};
}

}  // namespace trilume
