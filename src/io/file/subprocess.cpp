#include "io/file/subprocess.h"

#include <csignal>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {
namespace {

[[noreturn]] void fail_to_connect() {
  throw Error("cannot connect to another program: " + system_cause());
}

/// Makes an array for `argv` or `envp`, which ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace

bool is_program(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

Channel open_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_to_connect();
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);  // only for speed, so it may fail
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Channel open_socket() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_to_connect();
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Subprocess::Subprocess(SubprocessOptions options) {
  for (char** variable = environ; *variable != nullptr; ++variable)
    options.variables.emplace_back(*variable);
  const std::vector<char*> argv = pointers_to(options.command);
  const std::vector<char*> envp = pointers_to(options.variables);
  // The copies lie above all the target numbers, so that none is replaced before its turn.
  const int count = static_cast<int>(options.files.size());
  std::vector<FileDescriptor> copies(count);

  // Nothing throws while the actions and the attributes exist.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < count; ++number) {
    if (options.files[number] < 0) {
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
    } else {
      copies[number] = FileDescriptor(fcntl(options.files[number], F_DUPFD_CLOEXEC, count));
      posix_spawn_file_actions_adddup2(&actions, copies[number].get(), number);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.has_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawn(&process_, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Error("cannot start " + printable(argv[0]) + ": " + system_cause(error));
}

Subprocess::~Subprocess() {
  if (parent_ == getpid()) stop();
}

bool Subprocess::wait() {
  while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return WIFEXITED(status_) && WEXITSTATUS(status_) == 0;
}

void Subprocess::stop() {
  if (process_ != 0) kill(process_, SIGKILL);
  wait();
}

int Subprocess::fatal_signal() const { return WIFSIGNALED(status_) ? WTERMSIG(status_) : 0; }

}  // namespace trilume
