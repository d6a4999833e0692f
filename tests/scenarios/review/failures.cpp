#include "branch.hpp"

TEST_CASE("an answer that is no review gets one repair, and never approves") {
  const auto bad =
      GENERATE(reply::text(""), reply::refusal(), reply::text("<html>502</html>"), reply::text("No blockers, LGTM"),
               reply::text("{\"findings\": ["), reply::text("{}"), reply::thinking_only(), reply::cut_off(),
               reporting({division_blocker({{"severity", "catastrophic"}})}));
  Branch branch;
  for (const std::string agent : {"claude", "codex"}) {
    branch.repo.commit({{"cart.py", cart_after + "# for " + agent + "\n"}});
    branch.models.script(agent, "findings", {bad});
    const Json review = branch.reviewed(3);
    INFO(review.dump());
    CHECK(review["verdict"] == "incomplete");
    CHECK(review["coverage"]["reviewed"] == 0);
    CHECK(branch.models.calls(agent).size() == 2);

    branch.models.script(agent, "findings", {bad, reply::answer()});
    CHECK(branch.reviewed(0, {"--full"})["verdict"] == "approve");
  }
}

TEST_CASE("after a cut-off the chunk is sent again in halves that hold every line") {
  Branch branch;
  branch.repo.commit({{"table.py", numbered_lines("row", 400)}});
  branch.models.script("claude", "findings", {GENERATE(reply::cut_off(), reply::too_long()), reply::answer()});
  CHECK(branch.reviewed()["coverage"]["reviewed"] == 1);
  const auto calls = branch.models.calls("claude");
  REQUIRE(calls.size() == 3);
  ChangedLines halves;
  for (const int i : {1, 2}) add_changed_lines(halves, calls[i].prompt);
  CHECK(halves == branch.lines_read("codex"));
  CHECK(calls[1].prompt.size() < calls[0].prompt.size() * 2 / 3);
}

TEST_CASE("a throttled reviewer is retried, and one that stays down is unavailable") {
  Branch branch;
  branch.repo.commit({{"cart.py", cart_after}});
  const int status = GENERATE(429, 529);
  branch.models.script("claude", "findings", {reply::error(status), reply::answer()});
  CHECK(branch.reviewed()["verdict"] == "approve");
  branch.models.script("claude", "findings", {reply::error(status)});
  CHECK(branch.reviewed(3, {"--full"})["reviewers"][0]["failure"]["kind"] == "unavailable");
}

TEST_CASE("an exhausted quota is not retried, for this chunk or the rest") {
  Branch branch({}, "[review]\nchunk_tokens = 250\nconcurrency = 1\n");
  branch.repo.commit({{"table.py", numbered_lines("row", 300)}});
  branch.models.script("codex", "findings", {reply::quota()});
  CHECK(branch.reviewed(3)["reviewers"][1]["failure"]["kind"] == "unavailable");
  CHECK(branch.models.calls("codex").size() == 1);
  CHECK(branch.models.calls("claude").size() > 3);
}

TEST_CASE("a retry pays only for the missing chunks") {
  Branch branch({}, "[review]\nchunk_tokens = 250\n");
  branch.repo.commit({{"cart.py", cart_after}, {"table.py", numbered_lines("row", 300)}});
  branch.models.script_with("", "findings", [](const standin::ModelCall& call) {
    if (call.agent == "codex" && call.mentions("+row_200 ")) return reply::refusal();
    return call.mentions("+def average") ? reporting({division_blocker()}) : reply::answer();
  });
  CHECK(branch.reviewed(3)["coverage"]["reviewed"] == 1);

  branch.models.script("", "findings", {reply::answer()});
  CHECK(branch.reviewed(0, {"--dry-run"})["questions"] == 1);
  const Json review = branch.reviewed(1);
  CHECK(review["coverage"]["reviewed"] == 2);
  CHECK(review["findings"].at(0)["raised_by"].size() == 2);
  REQUIRE(branch.models.calls().size() == 1);
  CHECK(branch.models.calls("codex").at(0).mentions("+row_200 "));
}

TEST_CASE("a full review reuses only what a full one paid for") {
  Branch branch;
  branch.repo.commit({{"cart.py", cart_after}});
  branch.models.script("codex", "findings", {reply::quota(), reply::quota(), reply::answer()});
  branch.reviewed(3);
  branch.reviewed(3, {"--full"});
  CHECK(branch.models.calls("claude").size() == 1);
  branch.reviewed(0, {"--full"});
  CHECK(branch.models.calls("claude").empty());
}

TEST_CASE("a clone that lacks the old version of a file says how to get it") {
  Branch branch;
  branch.repo.commit({{"cart.py", cart_after}});
  const auto blob = branch.repo.git({"rev-parse", "main:cart.py"});
  std::filesystem::remove(branch.repo.path / ".git/objects" / blob.substr(0, 2) / blob.substr(2));
  CHECK(branch.review().expect(3).says("In a partial clone"));
}

TEST_CASE("saved answers hold for their commit alone") {
  Branch branch;
  branch.repo.commit({{"cart.py", cart_after}});
  branch.models.script("codex", "findings", {reply::quota(), reply::answer()});
  branch.reviewed(3);
  branch.repo.commit({{"package-lock.json", "{}\n"}});
  branch.reviewed();
  CHECK(branch.both_read("+def average"));
}

TEST_CASE("a reviewer's CLI reads a throwaway tree, and any change to it voids the verdict") {
  Branch branch(
      {{".gitignore", "*.log\n"}},
      "[agents.local]\nruntime = 'command'\ncommand = ['reviewer']\n[review]\nreviewers = ['claude', 'local']\n");
  branch.repo.commit({{"cart.py", cart_after}, {"table.py", numbered_lines("row", 20)}});
  const auto behave = [&](const std::string& action) {
    branch.install("reviewer", "#!/bin/sh\ncat >/dev/null\ngrep -q average cart.py || exit 1\n" + action +
                                   "\necho '{\"findings\": []}'\n");
  };
  behave("");
  CHECK(branch.reviewed()["verdict"] == "approve");
  for (const std::string action : {"echo >> cart.py", "rm table.py", "touch notes.log"}) {
    behave(action);
    CHECK(branch.review({"--full"}).expect(3).says("its verdict is void"));
    CHECK(branch.repo.git({"status", "--porcelain", "--ignored"}).empty());
  }
}

TEST_CASE("changes past the limits are refused within a memory cap") {
  Branch branch;
  const auto capped = [&] {
    auto command = branch.command({"review", "--base", "main"});
    // A sanitizer reserves terabytes of address space.
    if (!rig::contains(rig::read_file(rig::binary()), "__asan_init")) {
      command.argv.insert(command.argv.begin(), {"/bin/sh", "-c", "ulimit -v 400000; exec \"$@\"", "sh"});
    }
    return rig::run(command);
  };
  const auto tree_of = [&](const std::string& entry, int copies) {
    std::string listing;
    for (int i = 0; i < copies; ++i) listing += fmt::format("{}\tf{}\n", entry, i);
    return rig::git(branch.repo.path, {"mktree"}, listing);
  };
  const auto check_out = [&](const std::string& tree) {
    branch.repo.git({"update-ref", "HEAD", branch.repo.git({"commit-tree", tree, "-p", "main", "-m", "Grow"})});
  };
  const auto blob_of = [&](const std::string& content) {
    return "100644 blob " + rig::git(branch.repo.path, {"hash-object", "-w", "--stdin"}, content);
  };

  SECTION("a billion files") {
    std::string tree = tree_of(blob_of("x\n"), 1000);
    for (int depth = 0; depth < 2; ++depth) tree = tree_of("040000 tree " + tree, 1000);
    check_out(tree);
    CHECK(capped().expect(3).says("limit of 20000 files"));
  }
  SECTION("a gigabyte of diff") {
    std::string content;
    for (int i = 0; i < 1000; ++i) content += std::string(1000, 'x') + "\n";
    check_out(tree_of(blob_of(content), 1000));
    CHECK(capped().expect(3).says("limit of 32 MB"));
  }
  SECTION("one large file") {
    check_out(tree_of(blob_of(std::string(GENERATE(7, 9) << 20, '\n')), 1));
    CHECK(capped().expect(1).says("larger than 8 MB"));
  }
}
