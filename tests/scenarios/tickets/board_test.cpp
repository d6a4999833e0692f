#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "support/sandbox.hpp"

namespace {

const std::string dashboard_board = R"({
  "title": "Café",
  "tickets": [
    {
      "swag": "S",
      "status": "todo",
      "dev_model": "haiku",
      "id": "T-001",
      "name": "Add up the cart",
      "extra": {
        "z": [
          1.5,
          null
        ],
        "a": {}
      }
    }
  ],
  "epics": []
}
)";

struct BoardBox : rig::Sandbox {
  explicit BoardBox(const std::string& data = dashboard_board) { write("board/data.json", data); }
  void write(const std::string& path, const std::string& content) const { rig::write_file(cwd / path, content); }
  std::string data() const { return rig::read_file(cwd / "board/data.json"); }
  rig::Json show(const std::string& id) const {
    return run({"ticket", "show", id, "--format", "json"}).expect().json();
  }
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("an edit changes its own field and no other byte") {
  const std::string style = GENERATE("plain", "crlf", "tabs");
  const std::string before = style == "crlf"   ? replaced(dashboard_board, "\n", "\r\n")
                             : style == "tabs" ? replaced(dashboard_board, "  ", "\t")
                                               : dashboard_board;
  const BoardBox box(before);
  box.run({"ticket", "set-routing", "t-001", "--dev-model", "opus"}).expect();
  CHECK(box.data() == replaced(before, "haiku", "opus"));
  box.run({"ticket", "set-testcmd", "T-001", "--cmd", "npm test -- --grep \"a, b\""}).expect();
  CHECK(box.show("T-001")["testCmd"] == "npm test -- --grep \"a, b\"");
  box.run({"ticket", "set-testcmd", "T-001", "--clear"}).expect();
  CHECK(box.data() == replaced(before, "haiku", "opus"));
}

TEST_CASE("routing on a ticket wins over the project's until it is cleared") {
  const BoardBox box;
  box.write("config.json", R"({"crossReview": {"dev": {"runtime": "claude", "model": "sonnet"},
                                               "reviewer": {"runtime": "codex", "model": "opus"}}})");
  box.run({"ticket", "set-routing", "T-001", "--dev-runtime", "Codex", "--dev-model", "gpt-5.4", "--reviewer-runtime",
           "claude", "--reviewer-model", "haiku"})
      .expect();
  CHECK(box.show("T-001")["dev"] == rig::Json{{"runtime", "codex"}, {"model", "gpt-5.4"}});
  CHECK(box.show("T-001")["reviewer"] == rig::Json{{"runtime", "claude"}, {"model", "haiku"}});
  box.run({"ticket", "set-routing", "T-001", "--clear"}).expect();
  CHECK(box.show("T-001")["dev"] == rig::Json{{"runtime", "claude"}, {"model", "sonnet"}});
  CHECK(!rig::contains(box.data(), "dev_"));
}

TEST_CASE("a first ticket starts a board, and ids go on from the archive's") {
  rig::Sandbox box;
  CHECK(box.run({"ticket", "list"}).expect(2).says("ticket add"));
  CHECK(box.run({"ticket", "add", "--name", "First"}).expect().says("T-001 added"));
  rig::write_file(box.cwd / "board/archive.json", R"({"epics": [], "tickets": [{"id": "T-041", "status": "done"}]})");
  box.run({"ticket", "add", "--name", "Second", "--depends-on", "T-001, T-041"}).expect();
  const auto listed = box.run({"ticket", "list", "--format", "json"}).expect().json()["tickets"];
  REQUIRE(listed.size() == 2);
  CHECK(listed[1]["id"] == "T-042");
  CHECK(listed[1]["refusals"].size() == 1);
  CHECK(!box.run({"ticket", "list", "--eligible"}).expect().says("T-042"));
}

TEST_CASE("a refused write names its cause and leaves the board alone") {
  const auto [args, code, cause] = GENERATE(table<rig::Args, int, std::string>({
      {{"ticket", "add", "--name", "x", "--depends-on", "T-9"}, 2, "T-9, which does not exist"},
      {{"ticket", "add", "--name", "x", "--depends-on", "T-002"}, 2, "cycle"},
      {{"ticket", "add", "--name", "x", "--epic", "e9"}, 2, "epic e9"},
      {{"ticket", "add", "--name", "x", "--id", "t-001"}, 2, "is taken"},
      {{"ticket", "add", "--name", "x", "--id", "../x"}, 2, "cannot name a branch"},
      {{"ticket", "set-status", "T-001", "wont-do"}, 2, "archive only"},
      {{"ticket", "set-routing", "T-001", "--dev-runtime", "cladue"}, 2, "claude"},
      {{"ticket", "set-routing", "T-001", "--clear", "--dev-model", "opus"}, 2, "either"},
      {{"ticket", "set-testcmd", "T-01", "--cmd", "true"}, 2, "Did you mean T-001"},
      {{"ticket", "set-testcmd", "T-001", "--cmd", " "}, 2, "empty"},
      {{"ticket", "set-testcmd", "T-001", "--cmd", "true", "--expect-version", "sha256:0"}, 3, "has changed"},
      {{"ticket", "set-testcmd", "T-001", "--cmd", "true", "--dry-run"}, 0, "would be updated"},
  }));
  const BoardBox box;
  const auto result = box.run(args);
  INFO(result);
  CHECK(result.exit_code == code);
  CHECK(result.says(cause));
  CHECK(box.data() == dashboard_board);
  CHECK(!exists(box.cwd / "board/.board.lock"));
}

TEST_CASE("a board that cannot be understood is never overwritten") {
  const std::string data =
      GENERATE(R"({"tickets": [{"id": "T-1", "status": "todo"})", R"({"tickets": {}})", R"([])", R"({"epics": []})",
               R"({"tickets": [{"id": "T-1"}]})", R"({"tickets": [{"id": "T-1", "status": "doing"}]})",
               R"({"tickets": [{"id": "T-1", "status": "todo", "status": "done"}]})",
               R"({"tickets": [{"id": "T-1", "status": "todo"}, {"id": "t-1", "status": "todo"}]})");
  const BoardBox box(data);
  CHECK(box.run({"ticket", "add", "--name", "x"}).expect(2).says("data.json"));
  CHECK(box.data() == data);
}

TEST_CASE("a syntax error is given with its line") {
  const BoardBox box("{\"tickets\": [\n  {\"id\": \"T-1\", \"status\": \"todo\"},\n]}");
  CHECK(box.run({"ticket", "list"}).expect(2).says("line 3"));
}

TEST_CASE("a board typed by hand reads like a clean one, and an old fault does not stop an edit") {
  const BoardBox box(
      "\xEF\xBB\xBF"
      R"({"Tickets": [{"ID": " T-1 ", "Status": "In Progress", "humanGate": "legal", "dependsOn": "T-7"}]})");
  box.run({"ticket", "set-status", "T-1", "todo"}).expect();
  CHECK(rig::contains(box.data(), R"("Status": "todo")"));
  CHECK(box.show("T-1")["refusals"].size() == 2);
}

TEST_CASE("20 concurrent edits all survive, even past a stale lock") {
  const BoardBox box;
  box.write("board/.board.lock", R"({"pid": 1, "at": "2026-01-01T00:00:00Z", "op": "write"})");
  last_write_time(box.cwd / "board/.board.lock",
                  std::filesystem::file_time_type::clock::now() - std::chrono::seconds(31));
  std::vector<std::unique_ptr<rig::Process>> writers;
  writers.reserve(20);
  for (int i = 0; i < 20; ++i) writers.push_back(box.start({"ticket", "add", "--name", "Edit " + std::to_string(i)}));
  for (const auto& writer : writers) writer->wait().expect();
  std::set<std::string> ids, names;
  const auto board = rig::Json::parse(box.data());
  for (const auto& ticket : board["tickets"]) {
    ids.insert(ticket["id"].get<std::string>());
    names.insert(ticket["name"].get<std::string>());
  }
  CHECK(ids.size() == 21);
  CHECK(names.size() == 21);
  CHECK(std::distance(std::filesystem::directory_iterator(box.cwd / "board"), {}) == 1);
}

TEST_CASE("a write waits for the dashboard's lock and keeps what the dashboard wrote") {
  const BoardBox box;
  const std::string version = box.show("T-001")["version"];
  box.write("board/.board.lock", rig::Json{{"pid", getpid()}, {"op", "write"}}.dump());
  const auto patient = box.start({"ticket", "set-testcmd", "T-001", "--cmd", "true"});
  const auto outdated = box.start({"ticket", "set-status", "T-001", "blocked", "--expect-version", version});
  box.show("T-001");  // readers do not wait
  CHECK(box.data() == dashboard_board);
  box.write("board/data.json", replaced(dashboard_board, "Add up", "Total"));
  remove(box.cwd / "board/.board.lock");
  patient->wait().expect();
  outdated->wait().expect(3);
  const auto ticket = box.show("T-001");
  CHECK(ticket["name"] == "Total the cart");
  CHECK(ticket["testCmd"] == "true");
  CHECK(ticket["status"] == "todo");
}

TEST_CASE("the lock of a countersign that was killed is freed at once") {
  const BoardBox box;
  const auto ended = box.start({"--version"});
  ended->wait();
  box.write("board/.board.lock", rig::Json{{"pid", ended->pid()}, {"op", "countersign run"}}.dump());
  CHECK(box.run({"ticket", "add", "--name", "x"}).expect().says("T-002"));
}
