#include "ar/files/storage.h"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/input_file.h"
#include "io/text/nesting.h"
#include "io/text/scalars.h"
#include "io/text/whole_text.h"

namespace trilume::ar {
namespace {

/// Finds the lines of offsets in one pass, if they come in order.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  Index line_at(Index offset) {
    const Index end = std::clamp(offset, counted_, std::ssize(text_));
    line_ += std::count(text_.begin() + counted_, text_.begin() + end, '\n');
    counted_ = end;
    return line_;
  }

 private:
  std::string_view text_;
  Index counted_ = 0;
  Index line_ = 1;
};

/// Builds the entries from a parser's events, with no recursion.
class StorageBuilder {
 public:
  explicit StorageBuilder(const InputFile& file) : file_(file) {}

  const std::filesystem::path& file() const { return file_.name(); }
  std::vector<StorageEntry> finish() { return std::move(entries_); }

  /// Whether the next scalar is a key of a map.
  bool expects_key() const { return !open_.empty() && open_.back().is_map && !has_key_; }
  void add_key(std::string_view name, Index line) {
    // OpenCV writes a matrix as a map, with its numbers under `data`.
    const std::size_t parent = open_.back().entry;
    const bool is_data = name == "data" && parent != 0;
    current_ = is_data ? parent : add_entry({cut_short(name), line, parent});
    has_key_ = true;
  }

  void add_word(std::string_view word) {
    std::vector<std::string>& words = entries_[current_].words;
    if (words.size() < StorageEntry::most_words) words.push_back(cut_short(word));
    has_key_ = false;
  }
  void add_words(std::string_view text) {
    while (!trimmed(text).empty()) add_word(take_word(text));
  }
  /// In a list, a null takes the place of a number. As a key's value, it is nothing.
  void add_null() {
    if (!has_key_) add_word("null");
    has_key_ = false;
  }

  /// OpenCV's base64 starts with 24 bytes that name the elements' type, such as "1d".
  void add_base64(const std::string& text) {
    constexpr std::size_t header = 24;
    const std::vector<unsigned char> decoded = YAML::DecodeBase64(text);
    const std::string bytes(decoded.begin(), decoded.end());
    std::string_view type = trimmed(std::string_view(bytes).substr(0, header));
    type.remove_prefix(std::min(type.find_first_not_of("0123456789"), type.size()));
    const auto add_all = [&]<class T>(T /*kind*/) {
      const std::size_t end = std::min(bytes.size(), header + StorageEntry::most_words * sizeof(T));
      for (std::size_t at = header; at + sizeof(T) <= end; at += sizeof(T))
        add_word(fmt::to_string(static_cast<double>(load_as<T>(&bytes[at]))));
      has_key_ = false;
    };
    if (type == "d") return add_all(double{});
    if (type == "f") return add_all(float{});
    if (type == "i") return add_all(std::int32_t{});
    add_word("base64 of another type");
  }

  void open(bool is_map, Index line) {
    if (std::ssize(open_) == max_nesting) refuse_nesting(file(), line);
    if (is_map && !has_key_ && !open_.empty()) current_ = add_entry({{}, line, current_});
    open_.push_back({current_, is_map});
    has_key_ = false;
  }
  void close() {
    StorageEntry& entry = entries_[open_.back().entry];
    entry.has_keys = entry.words.empty() && open_.back().entry + 1 < entries_.size();
    open_.pop_back();
    current_ = open_.empty() ? 0 : open_.back().entry;
    has_key_ = false;
  }

  /// A value that YAML has anchored: the words that it gave to its entry, and the entries in it.
  struct Extent {
    std::size_t entry;
    std::size_t first_word;
    std::size_t first_entry;
    std::size_t end_word = 0;
    std::size_t end_entry = 0;
  };
  Extent start_extent() const {
    return {current_, entries_[current_].words.size(), entries_.size()};
  }
  Extent finished(Extent extent) const {
    extent.end_word = entries_[extent.entry].words.size();
    extent.end_entry = entries_.size();
    return extent;
  }

  /// Aliases of aliases could make a small file endless, so they may copy only so many keys.
  void add_copy(const Extent& extent, Index line) {
    constexpr std::size_t most_copied = 100'000;
    copied_ += extent.end_entry - extent.first_entry;
    if (copied_ > most_copied)
      throw ParseError(file(), line, fmt::format("its aliases repeat over {} keys", most_copied));
    for (std::size_t k = extent.first_word; k < extent.end_word; ++k)
      add_word(entries_[extent.entry].words[k]);
    const std::size_t shift = entries_.size() - extent.first_entry;
    for (std::size_t k = extent.first_entry; k < extent.end_entry; ++k) {
      StorageEntry copy = entries_[k];
      copy.parent = copy.parent == extent.entry ? current_ : copy.parent + shift;
      add_entry(std::move(copy));
      entries_[current_].has_keys = entries_[current_].words.empty();
    }
    has_key_ = false;
  }

 private:
  struct Open {
    std::size_t entry;
    bool is_map;
  };

  /// A word that is cut short is no number, and no name that counts.
  static std::string cut_short(std::string_view word) {
    constexpr std::size_t longest = 100;
    return word.size() <= longest ? std::string(word)
                                  : std::string(word.substr(0, longest)) + "...";
  }
  std::size_t add_entry(StorageEntry entry) {
    entries_.push_back(std::move(entry));
    return entries_.size() - 1;
  }

  const InputFile& file_;
  std::vector<StorageEntry> entries_{1};
  std::vector<Open> open_;
  /// The entry that takes the next value, and whether a key has just named it.
  std::size_t current_ = 0;
  bool has_key_ = false;
  std::size_t copied_ = 0;
};

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(StorageBuilder& builder) : builder_(builder) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    builder_.expects_key() ? builder_.add_key("null", mark.line + 1) : builder_.add_null();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (builder_.expects_key() || found == anchors_.end()) return OnNull(mark, anchor);
    builder_.add_copy(found->second, mark.line + 1);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (builder_.expects_key()) return builder_.add_key(value, mark.line + 1);
    const StorageBuilder::Extent extent = builder_.start_extent();
    tag.ends_with("binary") ? builder_.add_base64(value) : builder_.add_word(value);
    remember(anchor, extent);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(/*is_map=*/false, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(/*is_map=*/true, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void open(bool is_map, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (builder_.expects_key())
      throw YAML::ParserException(mark, "a key is itself a list or a map");
    builder_.open(is_map, mark.line + 1);
    open_.emplace_back(anchor, builder_.start_extent());
  }
  void close() {
    remember(open_.back().first, open_.back().second);
    open_.pop_back();
    builder_.close();
  }
  void remember(YAML::anchor_t anchor, const StorageBuilder::Extent& extent) {
    if (anchor != YAML::NullAnchor) anchors_.emplace(anchor, builder_.finished(extent));
  }

  StorageBuilder& builder_;
  std::vector<std::pair<YAML::anchor_t, StorageBuilder::Extent>> open_;
  std::map<YAML::anchor_t, StorageBuilder::Extent> anchors_;
};

/// OpenCV starts a new document each time that it appends to a file, so all of them count.
std::vector<StorageEntry> read_yaml(const InputFile& file, std::string text) {
  // OpenCV's first line is not valid YAML.
  if (text.starts_with("%YAML:")) text[0] = '#';
  StorageBuilder builder(file);
  YamlEvents events(builder);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    // On a stray comma, yaml-cpp gives empty documents for ever.
    for (std::size_t documents = 0; parser.HandleNextDocument(events); ++documents) {
      if (documents > text.size())
        throw YAML::ParserException(YAML::Mark::null_mark(), "a stray comma");
    }
  } catch (const YAML::Exception& error) {
    throw ParseError(file.name(), error.mark.line + 1,
                     "this is not YAML, JSON or XML: " + printable(error.msg));
  }
  return builder.finish();
}

/// Takes the events of nlohmann's SAX parser, which stops when one returns false.
class JsonEvents {
 public:
  JsonEvents(StorageBuilder& builder, const std::string& text)
      : builder_(builder), stream_(text), lines_(text) {}

  /// Returns whether the text is JSON. It may have comments, which OpenCV writes.
  bool parse() {
    return nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                                     /*strict=*/true, /*ignore_comments=*/true);
  }

  bool null() { return builder_.add_null(), true; }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double /*value*/, const std::string& text) { return add(text); }
  bool string(const std::string& text) {
    constexpr std::string_view mark = "$base64$";
    text.starts_with(mark) ? builder_.add_base64(text.substr(mark.size()))
                           : builder_.add_word(text);
    return true;
  }
  bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& name) { return builder_.add_key(name, line()), true; }
  bool start_object(std::size_t /*size*/) { return builder_.open(/*is_map=*/true, line()), true; }
  bool start_array(std::size_t /*size*/) { return builder_.open(/*is_map=*/false, line()), true; }
  bool end_object() { return builder_.close(), true; }
  bool end_array() { return builder_.close(), true; }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const std::exception& /*error*/) {
    return false;
  }

 private:
  template <class T>
  bool add(const T& value) {
    builder_.add_word(fmt::to_string(value));
    return true;
  }
  Index line() { return lines_.line_at(stream_.tellg()); }

  StorageBuilder& builder_;
  std::istringstream stream_;
  LineCounter lines_;
};

/// An element is a map of its attributes and children, and its text is the map's words. OpenCV
/// calls the items of a list `_`.
void add_xml_element(const pugi::xml_node& element, LineCounter& lines, StorageBuilder& builder) {
  const Index line = lines.line_at(element.offset_debug());
  builder.open(/*is_map=*/false, line);
  for (const pugi::xml_node child : element.children()) {
    if (child.type() == pugi::node_element) continue;
    std::string text = child.value();
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '"'; }, ' ');
    const bool is_binary = std::string_view(element.attribute("type_id").value()) == "binary";
    is_binary ? builder.add_base64(text) : builder.add_words(text);
  }
  for (const pugi::xml_attribute attribute : element.attributes()) {
    builder.add_key(attribute.name(), line);
    builder.add_words(attribute.value());
  }
  for (const pugi::xml_node child : element.children()) {
    if (child.type() != pugi::node_element) continue;
    const bool is_item = std::string_view(child.name()) == "_" && !child.text().empty();
    builder.add_key(is_item ? "data" : child.name(), lines.line_at(child.offset_debug()));
    add_xml_element(child, lines, builder);
  }
  builder.close();
}

std::vector<StorageEntry> read_xml(const InputFile& file, const std::string& text) {
  LineCounter lines(text);
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw ParseError(file.name(), lines.line_at(result.offset),
                     "the XML is malformed: " + lower_case(result.description()));
  }
  StorageBuilder builder(file);
  for (const pugi::xml_node root : document.children()) add_xml_element(root, lines, builder);
  return builder.finish();
}

/// Removes and returns the next line that is neither empty nor a comment, and counts the lines.
std::string_view take_line(std::string_view& text, Index& number) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    ++number;
    line = trimmed(line.substr(0, line.find_first_of("#\r")));
    if (!line.empty()) return line;
  }
  return {};
}

/// Each line of COLMAP's cameras.txt reads "ID MODEL WIDTH HEIGHT PARAMS...".
bool is_colmap_line(std::string_view line) {
  const auto takes_only = [&](std::string_view characters) {
    const std::string_view word = take_word(line);
    return !word.empty() && word.find_first_not_of(characters) == std::string_view::npos;
  };
  return takes_only("0123456789") && takes_only("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
}

std::vector<StorageEntry> read_colmap(const InputFile& file, std::string_view text) {
  StorageBuilder builder(file);
  builder.open(/*is_map=*/true, 0);
  Index number = 0;
  for (auto line = take_line(text, number); !line.empty(); line = take_line(text, number)) {
    builder.add_key(take_word(line), number);
    builder.open(/*is_map=*/true, number);
    for (const char* name : {"model", "width", "height"}) {
      builder.add_key(name, number);
      builder.add_word(take_word(line));
    }
    builder.add_key("params", number);
    builder.add_words(line);
    builder.close();
  }
  return builder.finish();
}

}  // namespace

std::vector<StorageEntry> read_storage(const HostMemory& memory,
                                       const std::filesystem::path& path) {
  const InputFile file = open_text(path);
  // A calibration that keeps every view's points has a few megabytes.
  if (file.size() > 64 << 20) throw FileError(file.name(), "it is too large for a calibration");
  WholeText whole(memory, file, {.per_byte = 4, .per_word = 192, .per_container = 256});
  std::string& text = whole.text;
  if (text.find('\0') != std::string::npos) {
    throw ParseError(file.name(), 0,
                     "it is not text; save the calibration with OpenCV's FileStorage, or as JSON");
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::string_view rest = text;
  Index number = 0;
  const std::string_view first_line = take_line(rest, number);
  if (first_line.starts_with('<')) return read_xml(file, text);
  if (is_colmap_line(first_line)) return read_colmap(file, text);
  // What only looks like JSON is YAML, such as Python's printed dictionaries, and its NaN.
  StorageBuilder builder(file);
  return JsonEvents(builder, text).parse() ? builder.finish() : read_yaml(file, std::move(text));
}

}  // namespace trilume::ar
