#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "core/host_memory.h"

namespace trilume {

/// A parsed XML document, which knows the line of each of its elements.
class XmlFile {
 public:
  /// `name` is for messages. Throws ParseError and OutOfMemory.
  XmlFile(const Context& context, std::filesystem::path name, std::string text);

  pugi::xml_node root() const { return document_.document_element(); }
  /// Throws a ParseError at the line of an element.
  [[noreturn]] void refuse(pugi::xml_node element, const std::string& cause) const;
  /// Reads finite numbers that blanks separate, from some text of an element. Throws ParseError.
  std::vector<double> numbers(pugi::xml_node element, std::string_view text) const;

 private:
  Index line_at(Index offset) const;

  std::filesystem::path name_;
  std::string text_;
  Reservation room_;
  pugi::xml_document document_;
};

/// Returns a name without the prefix of its namespace.
std::string_view local_name(const char* name);

/// Reads a whole word as a finite number.
std::optional<double> xml_number(std::string_view word);

}  // namespace trilume
