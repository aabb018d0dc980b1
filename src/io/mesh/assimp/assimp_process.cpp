#include "io/mesh/assimp/assimp_process.h"

#include <csignal>
#include <cstring>

#include <dlfcn.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include "core/text.h"
#include "io/file/subprocess.h"

namespace trilume {
namespace {

/// A running trilume-assimp, which reads the whole file and then writes its answer.
class AssimpProcess {
 public:
  AssimpProcess(const Context& context, const AssimpJob& job, std::size_t memory_limit)
      : context_(context),
        job_(job),
        process_(
            {.command = {job.program, std::string(job.importer), std::to_string(job.bytes.size()),
                         std::to_string(memory_limit), std::to_string(getpid())},
             .files = {channel_.theirs.get(), channel_.theirs.get(), -1}}) {
    channel_.theirs = FileDescriptor();
  }

  void send_file() {
    for (std::string_view rest = job_.bytes; !rest.empty();) {
      wait_for(POLLOUT);
      const ssize_t count =
          send(channel_.ours.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (count < 0 && errno != EINTR && errno != EAGAIN) return;  // `bytes` will say why
      rest.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  /// Receives the next bytes of the answer.
  void bytes(void* data, std::size_t size) {
    for (char* to = static_cast<char*>(data); size > 0;) {
      if (unread_.empty()) receive();
      const std::size_t count = unread_.copy(to, size);
      unread_.remove_prefix(count);
      to += count;
      size -= count;
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw ParseError(job_.file, 0, fmt::format("{}; the file is probably damaged", cause));
  }

 private:
  void receive() {
    ssize_t count = 0;
    do {
      wait_for(POLLIN);
      count = recv(channel_.ours.get(), block_.data(), block_.size(), MSG_DONTWAIT);
    } while (count < 0 && (errno == EINTR || errno == EAGAIN));
    if (count <= 0) explain_end();
    unread_ = {block_.data(), static_cast<std::size_t>(count)};
  }

  [[noreturn]] void explain_end() {
    process_.stop();
    // Ctrl-C reaches both processes, and is no fault of the file.
    if (process_.fatal_signal() == SIGINT) throw Cancelled("interrupted");
    refuse("the assimp library crashed on this file");
  }

  /// Only waiting counts as time, so that a job that is suspended does not run out of it.
  void wait_for(short events) {
    constexpr std::chrono::milliseconds step(50);
    pollfd event{channel_.ours.get(), events, 0};
    while (poll(&event, 1, static_cast<int>(step.count())) <= 0) {
      context_.report_progress("reading", 0);
      waited_ += step;
      if (waited_ > job_.time_limit) {
        refuse(fmt::format("the assimp library did not finish this file within {:.3g} s",
                           std::chrono::duration<double>(job_.time_limit).count()));
      }
    }
  }

  const Context& context_;
  const AssimpJob& job_;
  Channel channel_ = open_socket();
  Subprocess process_;
  std::chrono::milliseconds waited_{0};
  std::string block_ = std::string(1 << 18, '\0');
  std::string_view unread_;
};

/// The answer as a stream for `SceneTransfer`. It cannot be larger than the program's own memory.
struct AssimpAnswer {
  AssimpProcess& process;
  GrowingReservation& room;
  std::size_t bytes_left;

  void bytes(void* data, std::size_t size) const { process.bytes(data, size); }

  void require(std::size_t count, std::size_t size) {
    if (count > bytes_left / size) process.refuse("the assimp library's answer makes no sense");
    bytes_left -= count * size;
    room.add(count * size);
  }
};

}  // namespace

std::filesystem::path AssimpJob::installed_program() {
  static const char in_library = 0;
  Dl_info library{};
  dladdr(&in_library, &library);
  std::error_code error;
  return std::filesystem::weakly_canonical(library.dli_fname, error).parent_path() /
         "trilume-assimp";
}

std::chrono::milliseconds AssimpJob::time_limit_for(std::size_t bytes) {
  return std::chrono::seconds(15 + 3 * bytes / 1'000'000);
}

ImportedScene run_assimp(const Context& context, const AssimpJob& job, GrowingReservation& room) {
  if (!is_program(job.program)) {
    throw FileError(job.file, fmt::format("this needs the program {}, which is missing; install "
                                          "Trilume again",
                                          printable(job.program.native())));
  }
  // Compressed arrays and dense copies of morph targets make a sound file grow a great deal.
  const std::size_t plausible = (std::size_t{1} << 30) + 2000 * job.bytes.size();
  const std::size_t limit = std::min(plausible, HostMemory(context).limit());
  AssimpProcess process(context, job, limit);
  process.send_file();
  AssimpAnswer answer{process, room, plausible};
  ImportedScene scene;
  SceneTransfer<AssimpAnswer>{answer}(scene);

  if (scene.is_out_of_memory) {
    const std::string cause = "the assimp library needs more memory for this file than " +
                              (limit < plausible ? "the limit of " : std::string()) +
                              describe_bytes(limit);
    if (limit < plausible) throw OutOfMemory(cause);
    process.refuse(cause);
  }
  if (!scene.error.empty()) throw ParseError(job.file, 0, printable(scene.error.substr(0, 300)));
  return scene;
}

}  // namespace trilume
