// The isolated tree, the guard, and the parser of what a work job uploads.
#include <sys/stat.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "core/text.hpp"
#include "steps/patch_guard.hpp"
#include "steps/writing/exchange.hpp"
#include "sys/git/checkout.hpp"
#include "sys/secrets.hpp"

namespace {

using namespace cs;
using git::FileEdit;
using git::FileMode;
namespace fs = std::filesystem;

struct Project {
  git::Repository objects = git::Repository::scratch();
  Sha base = objects.commit(objects.commit(std::nullopt, {{"old.txt", "x"}}, "First"),
                            {{"src/cart.py", "a\r\nb"},
                             {"run.sh", "true", FileMode::executable},
                             {".gitignore", "build/\n*.log\n"},
                             {".gitattributes", "* text eol=crlf\n"},
                             {"kept.log", "tracked\n"},
                             {"docs/rules.md", "Be brief.\n"},
                             {"CLAUDE.md", "rules", FileMode::link},
                             {"rules", "docs/rules.md", FileMode::link},
                             {"hosts", "/etc/hosts", FileMode::link},
                             {"up", "here/..", FileMode::link},
                             {".github/workflows/ci.yml", "on: push"}},
                            "Second");

  std::string refusal(const std::vector<FileEdit>& edits) const {
    return steps::patch_refusal(objects, base, edits, {"/Deploy/"}).value_or("");
  }
};

std::vector<std::string> paths_of(const std::vector<FileEdit>& edits) {
  std::vector<std::string> paths;
  paths.reserve(edits.size());
  for (const auto& edit : edits) paths.push_back(edit.path);
  return paths;
}

}  // namespace

TEST_CASE("a folder's changes are found by content, whatever happened to its .git") {
  const Project project;
  const sys::TempDir place;
  const auto folder = place.path() / "tree";
  git::check_out(project.objects, project.base, folder);
  CHECK(git::Repository::open(folder).resolve("HEAD") == project.base);
  CHECK(git::changes_in(project.objects, project.base, folder).empty());

  sys::write_file(folder / ".git/info/exclude", "*\n");
  sys::write_file(folder / ".git/index", "garbage");
  sys::write_file(folder / "kept.log", "changed\n");
  sys::write_file(folder / "new.log", "ignored");
  sys::write_file(folder / "build/out", "ignored");
  sys::write_file(folder / "caf\xe9 \t.bin", std::string("\0\xff", 2));
  sys::write_file(folder / "vendor/lib/.git/HEAD", "");
  fs::remove_all(folder / "src");
  fs::create_directory_symlink(place.path(), folder / "src");
  fs::permissions(folder / "run.sh", fs::perms::owner_exec, fs::perm_options::remove);
  mkfifo((folder / "pipe").c_str(), 0600);

  const auto edits = git::changes_in(project.objects, project.base, folder);
  REQUIRE(paths_of(edits) ==
          std::vector<std::string>{"caf\xe9 \t.bin", "kept.log", "run.sh", "src", "src/cart.py", "vendor/lib"});
  CHECK(edits[3].mode == FileMode::link);
  CHECK_FALSE(edits[4].content);
  CHECK(edits[5].mode == FileMode::submodule);
  CHECK(git::changes_in(project.objects, project.base, folder, git::Ignored::include).size() == edits.size() + 2);

  const auto carried = steps::decode_result(steps::encode_result({.lease = "a", .edits = edits})).edits;
  CHECK(paths_of(carried) == paths_of(edits));
  CHECK(carried[0].content == std::string("\0\xff", 2));
}

TEST_CASE("a change past the limits is refused") {
  const Project project;
  const sys::TempDir place;
  sys::write_file(place.path() / "huge", "");
  fs::resize_file(place.path() / "huge", std::uintmax_t(1) << 40);
  CHECK_THROWS_AS(git::changes_in(project.objects, project.base, place.path()), Error);
  const std::vector many(git::max_changed_files + 1, FileEdit{"a", "b"});
  CHECK_THROWS_AS(steps::decode_result(steps::encode_result({.edits = many})), Error);
}

TEST_CASE("the guard refuses what steers CI or an agent, and what leaves the tree") {
  const Project project;
  for (const auto* path : {".github/workflows/new.yml", ".GitHub/Workflows/ci.yml", ".github/countersign.toml",
                           ".github", "AGENTS.md", "src/claude.md", ".claude/settings.json", "lib/.codex/config.toml",
                           ".mcp.json", ".gitmodules", "rules", "docs/rules.md", "deploy/prod.tf"}) {
    INFO(path);
    CHECK(text::contains(project.refusal({{path, "x"}}), "only a person"));
  }
  CHECK(text::contains(project.refusal({{".github/workflows/ci.yml", std::nullopt}}), "only a person"));
  for (const auto* path : {"", "/etc/passwd", "../x", "a/../../x", "a//b", "a/", "./a", ".git/config", "a/.GIT/x",
                           ".git./x", "GIT~1/x", "a\\..\\x", ".git::$INDEX_ALLOCATION/x"}) {
    INFO(path);
    CHECK(text::contains(project.refusal({{path, "x"}}), "not a safe path"));
  }
  for (const auto* target : {"/etc/passwd", "../../x", "../.git/config", "../hosts", "link", ""}) {
    INFO(target);
    CHECK(text::contains(project.refusal({{"src/link", target, FileMode::link}}), "leaves the tree"));
  }
  CHECK(text::contains(project.refusal({{"here", ".", FileMode::link}}), "touches up"));
  CHECK(text::contains(project.refusal({{"lib", "x", FileMode::submodule}}), "submodule"));
  CHECK(text::contains(project.refusal({{"docs", "x"}}), "a file and a folder"));
  CHECK(text::contains(project.refusal({{"hosts/x", "x"}}), "a file and a folder"));
  sys::remember_secret("a-dummy-secret-value");
  CHECK(text::contains(project.refusal({{"a.txt", "key = a-dummy-secret-value"}}), "secret"));

  CHECK(project.refusal({{"src/link", "../run.sh", FileMode::link},
                         {".github/ISSUE_TEMPLATE/bug.md", "x"},
                         {"old.txt", std::nullopt},
                         {"old.txt/new", "x"},
                         {"src/agents.py", "x"}}) == "");
}
