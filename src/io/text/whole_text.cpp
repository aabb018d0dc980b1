#include "io/text/whole_text.h"

#include "io/text/characters.h"

namespace trilume {

Reservation reserve_for_parser(const HostMemory& memory, std::string_view text, ParserCost cost) {
  std::size_t words = 0;
  std::size_t containers = 0;
  bool is_in_word = false;
  char before = ' ';
  for (const char c : text) {
    const bool opens = c == '[' || c == '{' || c == '<';
    // A dot that is no decimal point may name a table, as in a key of TOML.
    const bool is_dot = c == '.' && !is_digit(before);
    const bool separates = static_cast<unsigned char>(c) <= ' ' || opens || is_dot || c == ',' ||
                           c == ':' || c == ';' || c == '=' || c == ']' || c == '}';
    containers += opens ? 1 : 0;
    words += !separates && !is_in_word ? 1 : 0;
    is_in_word = !separates;
    before = c;
  }
  return memory.reserve(text.size() * cost.per_byte + words * cost.per_word +
                        containers * cost.per_container);
}

WholeText::WholeText(const HostMemory& memory, const InputFile& file, ParserCost cost) {
  on_behalf_of(file.name(), [&] {
    text_room = memory.reserve(file.size());
    text = file.read_up_to(0, file.size());
    parser_room = reserve_for_parser(memory, text, cost);
  });
}

}  // namespace trilume
