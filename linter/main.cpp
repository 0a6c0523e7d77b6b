#include <csignal>
#include <cstdlib>

#include "cli/cli.hpp"
#include "cli/reading.hpp"

int main(int count, char** arguments) {
  // A reader that has gone away, as in `gpulint check | head`, must not change the exit status.
  std::signal(SIGPIPE, SIG_IGN);
  gpulint::cli::Input input;
  // `exit` leaves the input to the system, since freeing a large model piece by piece would only cost time.
  std::exit(gpulint::cli::run(count, arguments, input));
}
