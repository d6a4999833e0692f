#include <csignal>

#include "cli/command.hpp"

#ifdef COUNTERSIGN_STATIC
#include <nss.h>
#endif

int main(int argc, char** argv) {
#ifdef COUNTERSIGN_STATIC
  // Otherwise static glibc loads the host's NSS modules, which may belong to another glibc.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
#endif
  // A child that stops reading its prompt must be a write error, not the end of this process.
  std::signal(SIGPIPE, SIG_IGN);
  return static_cast<int>(cs::cli::run(argc, argv));
}
