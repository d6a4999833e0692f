// A machine without user namespaces, as the real binary meets it.
#include <catch2/catch_test_macros.hpp>

#include "standin/models/model_server.hpp"
#include "support/sandbox.hpp"

TEST_CASE("codex does not review where its sandbox cannot start") {
  standin::ModelServer models;
  rig::Sandbox box;
  box.use(models);
  box.install("codex",
              "#!/bin/sh\n[ \"$1\" = sandbox ] && { echo 'bwrap: Permission denied' >&2; exit 1; }\n"
              "echo \"$@\" > " +
                  (box.dir / "ran").string() + "\n");
  const std::string settings = "[agents.codex]\nhttp = false\n";
  const auto checkout = box.checkout({{".github/countersign.toml", settings}});
  checkout.branch("change");
  checkout.commit({{"cart.py", "total = 1\n"}});

  const auto refused = box.run({"review", "--base", "main"}).expect(3);
  CHECK(refused.says("bwrap: Permission denied"));
  CHECK(refused.says("sandbox = false"));
  CHECK_FALSE(exists(box.dir / "ran"));

  rig::commit_to(checkout.path, "main", {{".github/countersign.toml", settings + "sandbox = false\n"}}, "Opt out");
  box.run({"review", "--base", "main"}).expect(3);
  CHECK(rig::contains(rig::read_file(box.dir / "ran"), "-s danger-full-access"));
}
