#include "ar/files/storage_file.h"

#include <algorithm>

#include <pugixml.hpp>
#include <yaml-cpp/yaml.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/input_file.h"

namespace trilume::ar {
namespace {

/// Flattens a node into words. OpenCV writes a matrix as a map with a list under `data`, and other
/// programs write nested lists.
void gather_words(const YAML::Node& node, int depth, std::vector<std::string>& words) {
  // No camera has so many numbers. Without a limit, YAML aliases could make a small file endless.
  constexpr std::size_t most_words = 100;
  if (node.IsScalar()) {
    words.push_back(node.Scalar());
  } else if (node.IsNull()) {
    words.emplace_back();
  } else if (depth < 3 && node.IsSequence()) {
    for (const YAML::Node& item : node) {
      if (words.size() < most_words) gather_words(item, depth + 1, words);
    }
  } else if (depth == 0 && node.IsMap() && node["data"]) {
    gather_words(node["data"], 1, words);
  }
}

std::vector<StorageEntry> read_yaml(const InputFile& file, std::string text) {
  // OpenCV's first line is not valid YAML.
  if (text.starts_with("%YAML:")) text[0] = '#';
  try {
    const YAML::Node root = YAML::Load(text);
    std::vector<StorageEntry> entries;
    if (!root.IsMap()) return entries;
    for (const auto& item : root) {
      entries.push_back({item.first.Scalar(), item.first.Mark().line + 1});
      gather_words(item.second, 0, entries.back().words);
    }
    return entries;
  } catch (const YAML::Exception& error) {
    throw ParseError(file.name(), error.mark.line + 1,
                     "this is not YAML, JSON or XML: " + printable(error.msg));
  }
}

std::vector<StorageEntry> read_xml(const InputFile& file, const std::string& text) {
  const auto line_at = [&](std::ptrdiff_t offset) {
    return 1 + std::count(text.begin(),
                          text.begin() + std::clamp<Index>(offset, 0, std::ssize(text)), '\n');
  };
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw ParseError(file.name(), line_at(result.offset),
                     "the XML is malformed: " + lower_case(result.description()));
  }
  std::vector<StorageEntry> entries;
  for (const pugi::xml_node node : document.document_element().children()) {
    entries.push_back({node.name(), line_at(node.offset_debug())});
    std::string data = (node.child("data") ? node.child("data") : node).text().get();
    std::ranges::replace_if(data, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    for (std::string_view rest = trimmed(data); !rest.empty();)
      entries.back().words.emplace_back(take_word(rest));
  }
  return entries;
}

}  // namespace

std::vector<StorageEntry> read_storage(const std::filesystem::path& path) {
  const InputFile file = open_text(path);
  // A calibration that keeps every view's points has a few megabytes.
  if (file.size() > 64 << 20) throw FileError(file.name(), "it is too large for a calibration");
  std::string text = file.read_up_to(0, file.size());
  if (text.find('\0') != std::string::npos) {
    throw ParseError(file.name(), 0,
                     "it is not text; save the calibration with OpenCV's FileStorage, or as JSON");
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start != std::string::npos && text[start] == '<' ? read_xml(file, text)
                                                          : read_yaml(file, text);
}

}  // namespace trilume::ar
