#include "support/child_process.h"

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iterator>
#include <utility>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace trilume {
namespace {

/// Makes a system call fail with `error` when one argument, after masking, has a value.
bool refuse_call(std::uint32_t call, std::uint32_t argument, std::uint32_t mask,
                 std::uint32_t value, std::uint32_t error) {
  const std::uint32_t offset = offsetof(seccomp_data, args) + 8 * argument;
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset),
                         BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{std::size(steps), steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace

bool refuse_unnamed_files() { return refuse_call(SYS_openat, 2, O_TMPFILE, O_TMPFILE, EOPNOTSUPP); }

bool refuse_locks() {
  return refuse_call(SYS_fcntl, 1, ~0U, F_SETLK, ENOLCK) &&
         refuse_call(SYS_fcntl, 1, ~0U, F_GETLK, ENOLCK);
}

ChildProcess::ChildProcess(const std::function<void()>& work) {
  std::fflush(nullptr);
  process_ = fork();
  if (process_ != 0) return;
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  try {
    work();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

ChildProcess::~ChildProcess() {
  if (process_ > 0) wait(SIGKILL);
}

int ChildProcess::wait(int signal) {
  const pid_t process = std::exchange(process_, 0);
  if (process <= 0) return 1;
  if (signal != 0) kill(process, signal);
  kill(process, SIGCONT);
  int status = 0;
  waitpid(process, &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

bool ChildProcess::wait_until_stopped() {
  int status = 0;
  if (process_ > 0 && waitpid(process_, &status, WUNTRACED) > 0 && WIFSTOPPED(status)) return true;
  process_ = 0;
  return false;
}

}  // namespace trilume
