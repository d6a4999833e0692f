#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "support/sandbox.hpp"

TEST_CASE("every command has help with an example, and a line in the manual") {
  const rig::Sandbox box;
  const auto manual = rig::read_file(rig::source_tree() / "docs/commands.md");
  std::istringstream overview(box.run({"--help"}).expect().out);
  int commands = 0;
  for (std::string line; std::getline(overview, line) && line != "Example:";) {
    if (!line.starts_with("  ")) continue;
    const auto name = line.substr(2, line.find("  ", 2) - 2);
    CAPTURE(name);
    rig::Args args;
    std::istringstream words(name + " --help");
    for (std::string word; words >> word;) args.push_back(word);
    const auto help = box.run(args).expect().out;
    CHECK(rig::contains(help.substr(help.find("Example:")), "countersign " + name));
    CHECK(rig::contains(manual, "`" + args.front()));
    ++commands;
  }
  CHECK(commands >= 20);
}

TEST_CASE("bad usage exits 2 and names the fix") {
  const rig::Sandbox box;
  CHECK(box.run({"reveiw"}).expect(2).says("Did you mean review?"));
  CHECK(box.run({"reconcile", "--dryrun"}).expect(2).says("Did you mean --dry-run?"));
  CHECK(box.run({"reconcile", "now"}).expect(2).says("does not take 'now'"));
  CHECK(box.run({"reconcile", "--format", "xml"}).expect(2).says("text, json"));
  CHECK(box.run({"explain"}).expect(2).says("--pr is required"));
  CHECK(box.run({"explain", "--pr", "1", "--pr", "2"}).expect(2).says("given twice"));
  CHECK(box.run({"explain", "--repo", "a/b", "--pr", "x"}).expect(2).says("whole number"));
  CHECK(box.run({"step"}).expect(2).says("GITHUB_EVENT_NAME"));
  CHECK(box.run({}).expect(2).says("Usage"));
  CHECK(box.run({"--version"}).expect().out.starts_with("countersign "));
}

TEST_CASE("printed text cannot act on a terminal or a runner, or show a secret") {
  const rig::Sandbox box;
  const auto result = box.run({"x\n::error::a\x1b[2J ##[b] planted-key-1234"},
                              {.env = {{"GITHUB_ACTIONS", "true"}, {"OPENAI_API_KEY", "planted-key-1234"}}});
  CHECK(result.says("\n> ::error::a\\x1b[2j ## [b] [redacted]"));
}
