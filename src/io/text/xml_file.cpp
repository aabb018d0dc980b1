#include "io/text/xml_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"
#include "io/text/whole_text.h"

namespace trilume {

XmlFile::XmlFile(const Context& context, std::filesystem::path name, std::string text)
    : name_(std::move(name)),
      text_(std::move(text)),
      room_(reserve_for_parser(HostMemory(context), text_,
                               {.per_byte = 2, .per_word = 20, .per_container = 64})) {
  const pugi::xml_parse_result result = document_.load_buffer(
      text_.data(), text_.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!result) {
    throw ParseError(name_, line_at(result.offset),
                     "the XML is damaged or cut short: " + lower_case(result.description()));
  }
}

Index XmlFile::line_at(Index offset) const {
  if (offset < 0) return 0;
  return 1 + std::count(text_.begin(), text_.begin() + std::min(offset, std::ssize(text_)), '\n');
}

void XmlFile::refuse(pugi::xml_node element, const std::string& cause) const {
  throw ParseError(name_, line_at(element.offset_debug()), cause);
}

std::vector<double> XmlFile::numbers(pugi::xml_node element, std::string_view text) const {
  constexpr std::string_view white_space = " \t\r\n";
  std::vector<double> values;
  for (std::size_t at = 0; (at = text.find_first_not_of(white_space, at)) != text.npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(white_space, at) - at);
    const std::optional<double> value = xml_number(word);
    if (!value) refuse(element, excerpt(word) + " is not a finite number");
    values.push_back(*value);
    at += word.size();
  }
  return values;
}

std::string_view local_name(const char* name) {
  const std::string_view whole = name;
  return whole.substr(whole.find(':') + 1);
}

std::optional<double> xml_number(std::string_view word) {
  word = trimmed(word);
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace trilume
