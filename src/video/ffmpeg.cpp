#include "video/ffmpeg.h"

#include <cstdlib>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::video {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> command_of(const std::string& program,
                                    const std::vector<std::string>& arguments) {
  std::vector<std::string> words{program, "-nostdin", "-hide_banner", "-nostats"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace

std::string find_ffmpeg(const fs::path& file, std::string_view otherwise) {
  if (const char* named = std::getenv("TRILUME_FFMPEG"); named != nullptr && *named != '\0') {
    if (is_program(named)) return named;
    throw FileError(
        file, fmt::format("this needs ffmpeg, but TRILUME_FFMPEG is {}, which is no program; {}",
                          excerpt(named), otherwise));
  }
  const char* folders = std::getenv("PATH");
  for (std::string_view rest = folders == nullptr ? "/usr/bin" : folders; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    if (!folder.empty() && is_program(fs::path(folder) / "ffmpeg"))
      return fs::path(folder) / "ffmpeg";
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
  }
  throw FileError(file, fmt::format("this needs the program ffmpeg, 5.1 or later, which is not on "
                                    "the PATH: install it, as with 'apt install ffmpeg'; {}",
                                    otherwise));
}

std::string ffmpeg_file(int number) { return fmt::format("file:/dev/fd/{}", number); }

FfmpegMessage::FfmpegMessage(std::string_view line) : text(line) {
  for (std::size_t end = 0; text.starts_with('[') && (end = text.find("] ")) != text.npos;) {
    const std::string_view tag = text.substr(1, end - 1);
    text.remove_prefix(end + 2);
    if (tag.find(" @ ") != tag.npos) continue;  // this tag names a component, not a level
    is_error = tag == "error" || tag == "fatal" || tag == "panic";
    is_warning = tag == "warning";
    break;
  }
  // It starts some messages with the file's name, which would mean nothing to the user.
  if (const std::size_t end = text.find(": ");
      text.starts_with("file:/dev/fd/") && end != text.npos)
    text.remove_prefix(end + 2);
}

Ffmpeg::Ffmpeg(const std::string& program, const std::vector<std::string>& arguments,
               const std::vector<int>& files)
    : Subprocess({.command = command_of(program, arguments),
                  .files = files,
                  .variables = {"AV_LOG_FORCE_NOCOLOR=1"},
                  .has_own_group = true}) {}

}  // namespace trilume::video
