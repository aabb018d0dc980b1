#pragma once

// Parsers of the values of flags. Each throws UsageError.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/error.h"
#include "trilume/core/vec.h"
#include "trilume/io/mesh_file.h"

namespace trilume::cli {

/// Thrown for a malformed command line, which gives exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One argument of the command line.
using Text = const std::string&;

/// Throws with the message "'TEXT' is not EXPECTED".
[[noreturn]] void refuse(std::string_view text, std::string_view expected);
void refuse_if(bool is_wrong, const std::string& cause);

bool is_number(std::string_view text);
double parse_number(std::string_view text);
/// Reads a whole number of either sign.
int parse_integer(std::string_view text);
/// Reads a whole number from 0 to 2^53, which may be written as 1e10.
Index parse_large_count(std::string_view text);
/// Reads "I/N".
std::pair<int, int> parse_shard(std::string_view text);
/// Reads a whole number from 0 to 2^64 - 1.
std::uint64_t parse_seed(std::string_view text);
/// Splits text at its commas, and keeps the items that are empty.
std::vector<std::string_view> split_list(std::string_view text);
/// Reads numbers that are separated by commas or blanks.
std::vector<double> parse_numbers(std::string_view text);
/// Reads "x,y,z".
Vec3d parse_vector(std::string_view text);
/// Clamps a number, so that one too large for a float stays finite.
float to_float(double number);
Vec3f to_floats(Vec3d vector);
/// Reads "RRGGBB", "white", "black", or "r,g,b" from 0 to 1. The advice ends the message of a
/// refusal.
Vec3f parse_color(std::string_view text, std::string_view advice = "");
/// Reads "WxH".
Vec2i parse_size(std::string_view text);
/// Reads an extension, such as "ply".
MeshFormat parse_format(std::string_view text);
/// Returns the text's place among the names.
std::size_t find_choice(std::string_view text, std::span<const std::string_view> names);
/// Reads an amount such as "1000000", "500MB" or "2GiB".
std::size_t parse_bytes(std::string_view text);
/// Makes the action of a flag that names a file.
std::function<void(const std::string&)> take_path(std::filesystem::path& target);

/// Words a library's error in terms of flags. "Tracker: min_distance must be" becomes
/// "--min-distance must be", and so does the name of an option that stands between backquotes.
std::string as_flag_fault(const ArgumentError& error);

/// Gives an error's message as it is, and without its leading "FUNCTION: ".
inline std::string whole_fault(const ArgumentError& error) { return error.what(); }
std::string bare_fault(const ArgumentError& error);

/// Calls the library with options' values alone, so that what it refuses is bad usage, which
/// `describe` puts into words.
template <class Call>
auto as_usage(const Call& call, std::string (&describe)(const ArgumentError&) = bare_fault) {
  try {
    return call();
  } catch (const ArgumentError& error) {
    throw UsageError(describe(error));
  }
}

/// Joins names with commas. A long list is cut short.
std::string format_names(const std::vector<std::string>& names);

}  // namespace trilume::cli
