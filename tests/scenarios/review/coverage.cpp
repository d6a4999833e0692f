#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "branch.hpp"

namespace {

const std::string binary_content = std::string("\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xcb\xcf\x07\0\x21\x65\x73", 18);

std::map<std::string, std::string> exclusions(const Json& review) {
  std::map<std::string, std::string> reasons;
  for (const Json& file : review["coverage"]["excluded"]) reasons[file["path"]] = file["reason"];
  return reasons;
}

std::string lock_entry(const std::string& name, const std::string& host) {
  return fmt::format("\"{0}\": {{\n  \"resolved\": \"https://{1}/{0}.tgz\"\n}},\n", name, host);
}

// Chunks arrive in any order.
ChangedLines sorted(ChangedLines files) {
  for (auto& [path, lines] : files) std::sort(lines.begin(), lines.end());
  return files;
}

}  // namespace

TEST_CASE("file 301 of 301 and line 21,000 reach both reviewers, as git diff has them") {
  Branch branch;
  rig::Files files = {{"zz/long.txt", numbered_lines("n", 21'000)}};
  for (int i = 0; i < 300; ++i) files[fmt::format("src/part{}.py", i)] = numbered_lines(fmt::format("part{}", i), 3);
  branch.repo.commit(files);
  CHECK(branch.reviewed()["coverage"]["reviewed"] == 301);
  const auto expected = sorted(lines_by_git(branch.repo.path, "main", "HEAD"));
  CHECK(expected.size() == 301);
  CHECK((sorted(branch.lines_read("claude")) == expected));
  CHECK((sorted(branch.lines_read("codex")) == expected));
}

TEST_CASE("chunks and reviewers are asked at the same time") {
  Branch branch({}, "[review]\nchunk_tokens = 250\nconcurrency = 2\n");
  branch.repo.commit({{"table.py", numbered_lines("row", 300)}});
  std::atomic<int> arrived = 0;
  branch.models.script_with("", "findings", [&](const standin::ModelCall&) {
    ++arrived;
    rig::wait_until([&] { return arrived >= 4; });
    return reply::answer();
  });
  branch.reviewed();
  CHECK(branch.models.most_at_once() == 4);
}

TEST_CASE("odd paths and changes without lines are reviewed under their real names") {
  Branch branch({{"old.py", numbered_lines("moved", 20)},
                 {"edited.py", numbered_lines("edited", 20)},
                 {"gone.py", "gone = 1\n"},
                 {"run.sh", "echo run\n"},
                 {"folder", "a file for now\n"}});
  branch.repo.git({"rm", "-q", "folder"});
  branch.repo.write({{"caf\xc3\xa9 menu.py", "a = 1\n"},
                     {"say \"hi\"\t.py", "b = 1\n"},
                     {"old.py", std::nullopt},
                     {"new.py", numbered_lines("moved", 20)},
                     {"edited.py", std::nullopt},
                     {"renamed.py", numbered_lines("edited", 21)},
                     {"gone.py", std::nullopt},
                     {"folder/inner.py", "c = 1\n"},
                     {"empty.py", ""}});
  std::filesystem::create_symlink("../outside", branch.repo.path / "link");
  branch.repo.git({"add", "-A"});
  branch.repo.git({"update-index", "--chmod=+x", "run.sh"});
  branch.repo.git({"update-index", "--add", "--cacheinfo", "160000," + std::string(40, 'a') + ",vendor"});
  branch.repo.git({"commit", "-qm", "Shuffle"});
  branch.models.script(
      "claude", "findings",
      {reporting({{{"path", "say \"hi\"\t.py"}, {"quote", "b = 1"}, {"severity", "nit"}, {"title", "b is unused"}}})});

  const Json review = branch.reviewed();
  CHECK(review["coverage"]["files"] == 11);
  CHECK(review["coverage"]["reviewed"] == 11);
  CHECK(review["findings"][0]["path"] == "say \"hi\"\t.py");
  CHECK(review["findings"][0]["line"] == 1);
  for (const std::string text :
       {"## caf\xc3\xa9 menu.py (new file)", "## say \"hi\"\t.py", "## new.py (renamed from old.py; same content)",
        "## renamed.py (renamed from edited.py)\n@@ -18,3 +18,4 @@", "## gone.py (deleted file)",
        "## run.sh (file 100644 becomes executable file 100755", "## link (new symbolic link)", "+../outside\n",
        "## vendor (new submodule)", "+Subproject commit aaaa", "## empty.py (new file)", "## folder/inner.py"}) {
    INFO(text);
    CHECK(branch.both_read(text));
  }
}

TEST_CASE("Latin-1, CRLF and a missing final newline give valid requests and right lines") {
  Branch branch;
  branch.repo.commit({{"latin.py", "a = 1\r\nname = 'caf\xe9'\r\nlast = 3"}});
  const auto nit = [](const char* quote) {
    return Json{{"path", "latin.py"}, {"line", 1}, {"quote", quote}, {"severity", "nit"}, {"title", quote}};
  };
  branch.models.script("claude", "findings", {reporting({nit("name = 'caf\xef\xbf\xbd'"), nit("last = 3")})});
  const Json findings = branch.reviewed()["findings"];
  CHECK(findings[0]["line"] == 2);
  CHECK(findings[1]["line"] == 3);
  CHECK(branch.both_read("+last = 3\n\\ No newline at end of file\n"));
}

TEST_CASE("what nobody can read is listed and disputed, until a person dismisses that very content") {
  Branch branch;
  branch.repo.commit({{"cart.py", cart_after}, {"data.gz", binary_content}, {"bundle.js", std::string(2 << 20, 'x')}});
  const Json review = branch.reviewed(1);
  CHECK(review["verdict"] == "disputed");
  CHECK(exclusions(review) ==
        std::map<std::string, std::string>{{"bundle.js", "unread: a changed line is longer than 32 KB"},
                                           {"data.gz", "unread: not text"}});
  REQUIRE(review["findings"].size() == 2);
  branch.reviewed(0, {"--dismiss", review["findings"][0]["id"], "--dismiss", review["findings"][1]["id"]});
  branch.repo.commit({{"more.py", "more = 1\n"}});
  branch.reviewed();
  branch.repo.commit({{"data.gz", binary_content + "other"}});
  CHECK(branch.reviewed(1)["findings"][0]["path"] == "data.gz");
}

TEST_CASE("only the default branch excludes files") {
  Branch branch({{".gitattributes", "gen/** linguist-generated\r\ngen/kept.py -linguist-generated\r\n"},
                 {"auth.js", numbered_lines("auth", 10)},
                 {"docs/payload.txt", "never_read = 1\n"}},
                "[review]\nexclude = ['docs/']\ninclude = ['vendor.min.js']\n");
  branch.repo.commit({{"gen/api.py", "generated = 1\n"},
                      {"gen/kept.py", "kept = 1\n"},
                      {"docs/guide.md", "words\n"},
                      {"go.sum", "module v1 h1:abc\n"},
                      {"logo.png", binary_content},
                      {"app.min.js", "x\n"},
                      {"vendor.min.js", "included = 1\n"},
                      {".github/countersign.toml", "[review]\nexclude = ['**']\n"},
                      {".gitattributes", "* -diff linguist-generated\n"},
                      {"header.py", "# Code generated by a tool. DO NOT EDIT. @generated\nby_header = 1\n"},
                      {"nul.py", std::string("# \0\nby_nul = 1\n", 15)},
                      {"script.png", "by_name = 1\n"},
                      {"yarn.lock/inner.js", "by_folder = 1\n"},
                      {"auth.js", std::nullopt},
                      {"auth.min.js", numbered_lines("auth", 10) + "by_rename = 1\n"},
                      {"docs/payload.txt", std::nullopt},
                      {"payload.py", "never_read = 1\n"}});
  CHECK(exclusions(branch.reviewed()) ==
        std::map<std::string, std::string>{{"app.min.js", "generated"},
                                           {"docs/guide.md", "matches docs/ in review.exclude"},
                                           {"gen/api.py", "generated"},
                                           {"go.sum", "lock file"},
                                           {"logo.png", "media"}});
  for (const std::string name :
       {"kept", "included", "by_header", "by_nul", "by_name", "by_folder", "by_rename", "never_read"}) {
    INFO(name);
    CHECK(branch.both_read("+" + name + " = 1"));
  }
}

TEST_CASE("a change of excluded files alone goes to a person, with no request") {
  Branch branch;
  branch.repo.commit({{"go.sum", "module v1 h1:abc\n"}});
  const Json review = branch.reviewed(1);
  CHECK(review["verdict"] == "disputed");
  CHECK(review["findings"][0]["title"] == "Every changed file is excluded from review");
  CHECK(branch.models.calls().empty());
}

TEST_CASE("a lock file that points at a new host goes to a person") {
  const std::string usual = lock_entry("left", "packages.example");
  Branch branch({{"package-lock.json", usual}});
  branch.repo.commit({{"cart.py", cart_after},
                      {"package-lock.json", usual + "\"url\": \"https://sponsors.example/left\"\n"},
                      {"web/package-lock.json", lock_entry("right", "packages.example")}});
  branch.reviewed();
  for (const std::string host : {"other.example", "packages.example@other.example", "packages.example.other.example"}) {
    branch.repo.commit({{"package-lock.json", usual + lock_entry("right", host)}});
    const Json finding = branch.reviewed(1)["findings"].at(0);
    CHECK(finding["status"] == "disputed");
    CHECK(rig::contains(finding["body"].get<std::string>(), "other.example"));
  }
}

// COUNTERSIGN_HISTORY=path/to/a/clone scenarios_review "[history]"
TEST_CASE("over a real history, the lines read and the exclusions equal git diff", "[.history]") {
  REQUIRE(std::getenv("COUNTERSIGN_HISTORY") != nullptr);
  Branch branch;
  const auto clone =
      rig::Checkout::clone(std::getenv("COUNTERSIGN_HISTORY"), branch.dir / "history", {"--no-checkout"});
  const auto count = std::to_string(rig::sweep_size("COUNTERSIGN_COMMITS", 50));
  std::istringstream commits(clone.git({"rev-list", "--no-merges", "--min-parents=1", "-n", count, "HEAD"}));
  std::size_t files = 0, lines = 0, excluded = 0, checked = 0;
  for (std::string commit; commits >> commit; ++checked) {
    INFO(commit);
    clone.git({"update-ref", "--no-deref", "HEAD", commit});
    std::filesystem::remove_all(clone.path / ".git/countersign");
    branch.models.forget_calls();
    const Json review =
        branch.run({"review", "--base", "HEAD~", "--format", "json", "--max-cost", "1000"}, {.cwd = clone.path}).json();
    auto expected = sorted(lines_by_git(clone.path, commit + "~", commit));
    CHECK(review["coverage"]["files"] == expected.size());
    for (const auto& [path, reason] : exclusions(review)) excluded += expected.erase(path);
    for (const std::string agent : {"claude", "codex"}) CHECK((sorted(branch.lines_read(agent)) == expected));
    files += expected.size();
    for (const auto& [path, changed] : expected) lines += changed.size();
  }
  WARN(fmt::format("{} commits: {} lines in {} files read, {} files excluded", checked, lines, files, excluded));
}

TEST_CASE("patterns exclude no more than git takes them to mean") {
  Branch branch({{".gitattributes", "api/* linguist-generated\n*.pb linguist-generated\n"}},
                "[review]\nexclude = ['vendor/', '!vendor/ours/']\n");
  branch.repo.commit({{"api/client.py", "a\n"},
                      {"api/auth/check.py", "below = 1\n"},
                      {"x.pb/run.py", "by_folder = 1\n"},
                      {"vendor/theirs.py", "b\n"},
                      {"vendor/ours/patch.py", "negated = 1\n"}});
  CHECK(exclusions(branch.reviewed()).size() == 2);
  for (const std::string name : {"below", "by_folder", "negated"}) CHECK(branch.both_read("+" + name + " = 1"));
}
