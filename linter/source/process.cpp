#include "source/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include "source/format.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "source/descriptor.hpp"
#include "source/limits.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it

namespace gpulint {
namespace {

using Clock = std::chrono::steady_clock;
/// Our ends of the child's standard input, output and error.
using Streams = std::array<Descriptor, 3>;

/// Zero, or the error. The child leads a process group, so that the time limit ends its children too.
int spawn(const Strings& arguments, Streams& ours, pid_t& child) {
  Streams theirs;
  for (size_t i = 0; i < ours.size(); ++i) {
    std::array<int, 2> ends{};
    const int failed = i == 0 ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) : pipe(ends.data());
    if (failed != 0) return errno;
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    ours[i] = Descriptor(ends[0]);
    theirs[i] = Descriptor(ends[1]);
  }
  std::vector<char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < theirs.size(); ++i) {
    posix_spawn_file_actions_adddup2(&actions, theirs[i].get(), static_cast<int>(i));
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&child, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Feeds and drains the child until it closes its output. False if a limit came first.
bool pump_io(Streams& streams, std::string_view input, std::array<std::string, 3>& texts, Clock::time_point deadline) {
  std::vector<char> buffer(size_t{1} << 16U);
  while (streams[1] || streams[2]) {
    if (input.empty()) streams[0] = Descriptor();
    if (Clock::now() > deadline || texts[1].size() + texts[2].size() > limits::file_bytes) return false;
    std::array<pollfd, 3> waiting{
        {{streams[0].get(), POLLOUT, 0}, {streams[1].get(), POLLIN, 0}, {streams[2].get(), POLLIN, 0}}};
    if (poll(waiting.data(), waiting.size(), 100) <= 0) continue;
    if (waiting[0].revents != 0) {
      const ssize_t sent = send(streams[0].get(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0 || errno != EAGAIN) input.remove_prefix(sent < 0 ? input.size() : static_cast<size_t>(sent));
    }
    for (size_t i = 1; i < streams.size(); ++i) {
      if (waiting[i].revents == 0) continue;
      const ssize_t got = read(streams[i].get(), buffer.data(), buffer.size());
      if (got > 0) {
        texts[i].append(buffer.data(), static_cast<size_t>(got));
      } else {
        streams[i] = Descriptor();
      }
    }
  }
  return true;
}

}  // namespace

ProcessResult run_process(const Strings& arguments, std::string_view input, std::chrono::seconds time_limit) {
  const std::string& program = arguments.at(0);
  const Clock::time_point deadline = Clock::now() + time_limit;
  Streams streams;
  pid_t child = 0;
  if (const int error = spawn(arguments, streams, child); error != 0) {
    if (error == ENOENT) return {.failure = program + " is not installed, or not on PATH", .missing_program = true};
    return {.failure = format("{} cannot be started: {}", program, std::generic_category().message(error))};
  }
  std::array<std::string, 3> texts;
  bool in_time = pump_io(streams, input, texts, deadline);
  int status = 0;
  while (in_time && waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    in_time = Clock::now() <= deadline;
  }
  if (!in_time) {
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    return {.failure = format("{} was stopped at the time limit of {} s, or the output limit of 1 GiB", program,
                              time_limit.count())};
  }
  if (status == 0) return {.output = std::move(texts[1])};
  return {.failure = format("{} failed: {}", program, join(split(texts[2].substr(0, 600), "\n"), " "))};
}

}  // namespace gpulint
