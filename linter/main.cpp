#include <csignal>

#include "cli/cli.hpp"

int main(int count, char** arguments) {
  // A reader that has gone away, as in `gpulint check | head`, must not change the exit status.
  std::signal(SIGPIPE, SIG_IGN);
  gpulint::cli::run_and_exit(count, arguments);
}
