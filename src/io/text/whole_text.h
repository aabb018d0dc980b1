#pragma once

#include <string>
#include <string_view>

#include "core/host_memory.h"
#include "io/file/input_file.h"

namespace trilume {

/// The bytes that a parser allocates for each piece of a text. They depend on its data structures.
struct ParserCost {
  std::size_t per_byte = 2;
  /// A word is a key, a number or a name.
  std::size_t per_word = 0;
  /// A container is a list or a table.
  std::size_t per_container = 0;
};

/// Reserves the memory for what a parser makes of a text. Throws OutOfMemory.
Reservation reserve_for_parser(const HostMemory& memory, std::string_view text, ParserCost cost);

/// A file's bytes, with the memory that they and their parser need.
struct WholeText {
  /// Throws FileError, and OutOfMemory with the file's name.
  WholeText(const HostMemory& memory, const InputFile& file, ParserCost cost);

  Reservation text_room;
  std::string text;
  Reservation parser_room;
};

}  // namespace trilume
