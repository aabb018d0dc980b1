#include "video/ffmpeg.h"

#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume::video {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_start(int error = errno) {
  throw Error("cannot start ffmpeg: " + system_cause(error));
}

bool is_program(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

/// Makes an array for `argv` or `envp`, which ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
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

Channel open_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_to_start();
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);  // only for speed, so it may fail
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Channel open_socket() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_to_start();
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Ffmpeg::Ffmpeg(const std::string& program, const std::vector<std::string>& arguments,
               const std::vector<int>& files) {
  std::vector<std::string> words{program, "-nostdin", "-hide_banner", "-nostats"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> variables{"AV_LOG_FORCE_NOCOLOR=1"};
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(variables);
  // The copies lie above all the target numbers, so that none is replaced before its turn.
  const int count = static_cast<int>(files.size());
  std::vector<FileDescriptor> copies(count);

  // Nothing throws while the actions and the attributes exist.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < count; ++number) {
    if (files[number] < 0) {
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
    } else {
      copies[number] = FileDescriptor(fcntl(files[number], F_DUPFD_CLOEXEC, count));
      posix_spawn_file_actions_adddup2(&actions, copies[number].get(), number);
    }
  }
  // Ctrl-C does not reach a process group of its own, so ffmpeg can still finish a partial file.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawn(&process_, program.c_str(), &actions, &attributes, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) fail_to_start(error);
}

Ffmpeg::~Ffmpeg() {
  if (process_ == 0 || parent_ != getpid()) return;
  kill(process_, SIGKILL);
  wait();
}

bool Ffmpeg::wait() {
  // If the host program ignores SIGCHLD there is no status, and only the log shows a failure.
  int status = 0;
  while (process_ != 0 && waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace trilume::video
