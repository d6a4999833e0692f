// Where libgit2 and git differ. The git program makes each repository.
#include <git2.h>
#include <git2/sys/alloc.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "core/error.hpp"
#include "core/glob.hpp"
#include "core/text.hpp"
#include "sys/git/checkout.hpp"
#include "sys/git/diff.hpp"
#include "sys/git/uncommitted.hpp"
#include "sys/git/worktree.hpp"
#include "sys/process.hpp"

using namespace cs;

namespace {

struct GitFolder {
  explicit GitFolder(const std::string& first) { sh("git init -q; " + first + "; git add -A; git commit -qm First"); }

  std::string sh(const std::string& line) const {
    auto command = sys::shell_command("set -e; " + line, folder.path());
    command.environment["HOME"] = folder.path();
    for (const auto* name : {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"}) {
      command.environment[name] = "maintainer";
    }
    const auto finished = sys::run(command);
    INFO(finished.output);
    REQUIRE(finished.ok());
    return finished.output;
  }
  std::string snapshot_changes() const {
    const auto repository = git::Repository::open(folder.path());
    return sh("git diff --no-renames --name-status HEAD " +
              git::snapshot(repository, *repository.resolve("HEAD")).str());
  }

  sys::TempDir folder;
};

}  // namespace

TEST_CASE("new files are ignored exactly as git ignores them") {
  const GitFolder work(R"(mkdir -p a/lib a/b/lib lib out/kept docs/x/y; touch out/kept/tracked; git add out
    printf '# note\nlib/\n*.log\n!keep.log\n/top\nout\ndocs/**/*.png\ntrailing  \r\n\\#hash\nb/*\n!b/in\n' > .gitignore
    printf '!/lib/\n!nested.log\n*.tmp\n' > a/.gitignore
    echo private > .git/info/exclude; echo mine > .git/mine; git config core.excludesFile "$PWD/.git/mine")");
  work.sh(R"(mkdir b; touch a/lib/x a/lib/x.log a/b/lib/x lib/x x.log keep.log nested.log a/nested.log top a/top x.tmp \
    a/x.tmp out/new out/kept/new docs/a.png docs/x/y/a.png docs/a.txt trailing '#hash' b/in b/out private a/mine)");
  const auto repository = git::Repository::open(work.folder.path());
  std::string found;
  for (const auto& edit : git::changes_in(repository, *repository.resolve("HEAD"), work.folder.path())) {
    found += edit.path + "\n";
  }
  CHECK(found == work.sh("git ls-files --others --exclude-standard"));
  CHECK(text::contains(found, "a/lib/x\n"));
}

TEST_CASE("a snapshot holds what git would commit") {
  SECTION("a file gives way to a folder, and a folder to a file") {
    const GitFolder work("mkdir b; touch a b/x");
    work.sh("git rm -qr a b; mkdir a; touch a/x b; git add -A");
    CHECK(work.snapshot_changes() == "D\ta\nA\ta/x\nA\tb\nD\tb/x\n");
  }
  SECTION("a new submodule") {
    const GitFolder work("touch a");
    work.sh("git clone -q . inner; git add inner");
    CHECK(work.snapshot_changes() == "A\tinner\n");
  }
  SECTION("a sparse checkout deletes nothing") {
    const GitFolder work("mkdir in out; touch in/a in/b out/c");
    work.sh("git sparse-checkout set in; rm in/b");
    CHECK(work.snapshot_changes() == "D\tin/b\n");
  }
  SECTION("a file that git encrypts stays as it was") {
    const GitFolder work("git config filter.crypt.clean base64; echo 'key filter=crypt' > .gitattributes; touch key a");
    work.sh("echo plain | tee key a");
    CHECK(work.snapshot_changes() == "M\ta\n");
  }
}

TEST_CASE("a worktree with the committed bytes is clean, whatever line ends .gitattributes asks for") {
  const GitFolder work(R"(printf 'a\r\n' > go.bat)");
  work.sh("echo '*.bat text' > .git/info/attributes");
  const auto repository = git::Repository::open(work.folder.path());
  const auto worktree =
      git::Worktree::add(repository, work.folder.path() / "tree", "work", *repository.resolve("HEAD"));
  work.sh("touch -d 2020-01-01 tree/go.bat");
  CHECK(worktree.uncommitted().empty());
  work.sh("echo b > tree/go.bat");
  CHECK(worktree.uncommitted() == std::vector<std::string>{"go.bat"});
}

TEST_CASE("a diff that runs out of memory is an error, not an empty diff") {
  const git::Content after(std::string(100'000, '\n'));
  REQUIRE(git::diff_text({"a\n"}, after).size() == 1);
  git_allocator scarce{[](std::size_t size, const char*, int) { return size > 100'000 ? nullptr : std::malloc(size); },
                       [](void* old, std::size_t size, const char*, int) { return std::realloc(old, size); },
                       std::free};
  git_libgit2_opts(GIT_OPT_SET_ALLOCATOR, &scarce);
  CHECK_THROWS_AS(git::diff_text({"a\n"}, after), Error);
  git_libgit2_opts(GIT_OPT_SET_ALLOCATOR, nullptr);
}

TEST_CASE("a glob of many ** comes to an end") {
  std::string pattern;
  std::string path;
  for (int i = 0; i < 40; ++i) {
    pattern += "**/";
    path += "a/";
  }
  CHECK_FALSE(glob_matches(pattern + "x", path + "y"));
  CHECK(glob_matches(pattern + "y", path + "y"));
}
