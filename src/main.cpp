#include <csignal>

#include "cli/command.hpp"

#ifdef COUNTERSIGN_STATIC
#include <malloc.h>
#include <nss.h>
#endif

int main(int argc, char** argv) {
#ifdef COUNTERSIGN_STATIC
  // Otherwise static glibc loads the host's NSS modules, which may belong to another glibc.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  // Threads mostly wait on the network, so they can share one heap, and reuse its pages.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
#endif
  // A child that stops reading its prompt must be a write error, not the end of this process.
  std::signal(SIGPIPE, SIG_IGN);
  return static_cast<int>(cs::cli::run(argc, argv));
}
