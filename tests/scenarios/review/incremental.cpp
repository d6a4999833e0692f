#include <algorithm>
#include <mutex>
#include <random>

#include "branch.hpp"

namespace {

std::string handler_module(int number, const std::string& check) {
  std::string text;
  for (int i = 0; i < 8; ++i) {
    text += fmt::format(
        "def handle_{0}_{1}(request, store):\n"
        "    record = store.find(request.params[\"id_{1}\"])\n"
        "    if {2}:\n"
        "        raise NotFound(request.path)\n"
        "    return render(\"page_{0}_{1}.html\", record=record)\n\n",
        number, i, check);
  }
  return text;
}

std::size_t bytes_sent(const Branch& branch, const std::string& agent) {
  std::size_t bytes = 0;
  for (const auto& call : branch.models.calls(agent)) bytes += call.bytes;
  return bytes;
}

}  // namespace

TEST_CASE("a one-file fix on a 100-file change sends at most a tenth of the bytes") {
  Branch branch;
  rig::Files files;
  for (int i = 0; i < 100; ++i) files[fmt::format("app/page{}.py", i)] = handler_module(i, "not record");
  branch.repo.commit(files);
  const Json blocker = {{"path", "app/page7.py"}, {"quote", "if not record:"}, {"title", "An empty record is a 404"}};
  branch.models.script_with("", "findings", [&](const standin::ModelCall& call) {
    return call.mentions("+def handle_7_0") ? reporting({blocker}) : reply::answer();
  });
  branch.reviewed(1);
  const auto first = bytes_sent(branch, "claude");
  const auto diff = branch.repo.git({"diff", "main"}).size();
  CHECK(first * 2 <= diff * 3);  // even with the fixed prompt and the context

  branch.repo.commit({{"app/page7.py", handler_module(7, "record is None")}});
  branch.models.script("", "findings", {reply::answer()});
  const Json review = branch.reviewed();
  const auto second = bytes_sent(branch, "claude");
  INFO(fmt::format("diff {} bytes, first review {}, second {}", diff, first, second));
  CHECK(second * 10 <= first);
  CHECK(review["coverage"]["reviewed"] == 100);
  CHECK(review["coverage"]["carried"] == 99);
}

TEST_CASE("when in doubt everything is read again") {
  const std::string shared = numbered_lines("shared", 40);
  Branch branch({{"shared.py", shared}, {"api/AGENTS.md", "Old rules."}});
  branch.repo.commit(
      {{"cart.py", cart_after}, {"api/a.py", "a = 1\n"}, {"shared.py", replaced(shared, "= 1\n", "= 0\n")}});
  branch.review({}, {.env = {{"OPENAI_API_KEY", ""}}}).expect();
  CHECK(branch.reviewed()["coverage"]["carried"] == 0);  // a second reviewer has joined

  rig::Args flags;
  SECTION("on request") { flags = {"--full"}; }
  SECTION("a new policy") { branch.commit_on_main({{".github/countersign.toml", "[review]\nexclude = ['x']\n"}}); }
  SECTION("new instructions") { branch.commit_on_main({{"AGENTS.md", "New rules."}}); }
  SECTION("new nested instructions") { branch.commit_on_main({{"api/AGENTS.md", "New rules."}}); }
  SECTION("the base changed one of the files") {
    branch.commit_on_main({{"shared.py", replaced(shared, "= 40\n", "= 0\n")}});
    branch.repo.git({"merge", "-q", "--no-edit", "main"});
  }
  SECTION("the reviewed commit is gone") {
    branch.repo.git({"commit", "-q", "--amend", "-m", "Reworded"});
    branch.repo.git({"reflog", "expire", "--expire=now", "--all"});
    branch.repo.git({"prune"});
  }
  SECTION("the cache is damaged") {
    for (const auto& file : std::filesystem::directory_iterator(branch.repo.path / ".git/countersign/reviews")) {
      rig::write_file(file, "[{\"verdict\": \"approve\"}]");
    }
  }
  CHECK(branch.reviewed(0, flags)["coverage"]["carried"] == 0);
  CHECK(branch.both_read("+def average"));
}

TEST_CASE("after any pushes, rebases and reverts, every reviewer has seen every hunk of an approved head") {
  int approvals = 0;
  int carried = 0;
  for (int seed = 1; seed <= rig::sweep_size("COUNTERSIGN_HISTORIES", 4); ++seed) {
    std::mt19937 random(seed);
    rig::Files base;
    for (int i = 0; i < 4; ++i) base[fmt::format("f{}.txt", i)] = numbered_lines(fmt::format("f{}", i), 40);
    Branch branch(base, "[review]\nchunk_tokens = 250\n");

    // Only a request that was answered counts as seen.
    std::mutex mutex;
    std::map<std::string, ChangedLines> seen;
    std::string failing_agent, failing_file;
    branch.models.script_with("", "findings", [&](const standin::ModelCall& call) {
      const std::scoped_lock lock(mutex);
      if (call.agent == failing_agent && call.mentions("## " + failing_file)) return reply::refusal();
      add_changed_lines(seen[call.agent], call.prompt);
      return reply::answer();
    });

    int serial = 0;
    const auto edit = [&](const std::string& revision) {
      const auto path = fmt::format("f{}.txt", random() % 6);
      std::string text = rig::file_at(branch.repo.path, revision, path).value_or("\n");
      const auto start = text.rfind('\n', random() % text.size()) + 1;
      const auto length = random() % 2 == 0 ? 0 : text.find('\n', start) + 1 - start;
      text.replace(start, std::min(length, text.size() - start), fmt::format("edit {} {:>300}\n", ++serial, "."));
      return rig::Files{{path, text}};
    };
    const auto attempt = [&](const rig::Args& args) {
      if (rig::try_git(branch.repo.path, args).exit_code != 0) rig::try_git(branch.repo.path, {args[0], "--abort"});
    };

    for (int step = 0; step < 12; ++step) {
      INFO(fmt::format("seed {}, step {}", seed, step));
      const auto move = step < 2 ? 0 : random() % 8;
      if (move == 3 || move == 4) branch.commit_on_main(edit("main"));
      if (move < 3) branch.repo.commit(edit("HEAD"));
      if (move == 3) attempt({"rebase", "-X", "theirs", "main"});
      if (move == 4) attempt({"merge", "--no-edit", "-X", "ours", "main"});
      if (move == 5) attempt({"revert", "--no-edit", "HEAD"});
      if (move == 6) attempt({"reset", "--hard", "HEAD~"});
      if (random() % 4 == 0) continue;  // a push that nobody reviewed
      {
        const std::scoped_lock lock(mutex);
        failing_agent = random() % 3 != 0 ? "" : random() % 2 == 0 ? "claude" : "codex";
        failing_file = fmt::format("f{}.txt", random() % 6);
      }
      const Json review = branch.review().json();
      if (review["verdict"] != "approve") continue;
      ++approvals;
      carried += review["coverage"]["carried"].get<int>();
      for (const auto& [path, lines] : lines_by_git(branch.repo.path, review["merge_base"], "HEAD")) {
        for (const std::string agent : {"claude", "codex"}) {
          const auto& read = seen[agent][path];
          for (const auto& line : lines) REQUIRE(std::find(read.begin(), read.end(), line) != read.end());
        }
      }
    }
  }
  CHECK(approvals > 10);
  CHECK(carried > 10);
}
