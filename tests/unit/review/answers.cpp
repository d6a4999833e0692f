#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <random>

#include "codec/review.hpp"
#include "codec/review_answers.hpp"
#include "core/text.hpp"
#include "review/exclusions.hpp"
#include "review/locate.hpp"
#include "review/symbols.hpp"
#include "sys/git/diff.hpp"

using namespace cs;

namespace {

int fuzz_rounds() {
  const char* rounds = std::getenv("COUNTERSIGN_FUZZ");
  return rounds != nullptr ? std::atoi(rounds) : 5000;
}

std::string mutated_answer(std::string text, std::mt19937& random) {
  static const std::vector<std::string> parts = {"null",
                                                 "[]",
                                                 "{}",
                                                 "-1",
                                                 "1e99",
                                                 "99999999999",
                                                 "\"\"",
                                                 "true",
                                                 "\\u0000",
                                                 "\\n",
                                                 "\xff",
                                                 "\"",
                                                 ",",
                                                 "(",
                                                 ")",
                                                 "|",
                                                 "+",
                                                 " ",
                                                 "func ",
                                                 "https:",
                                                 "git@",
                                                 "\": \"",
                                                 std::string(300, '[')};
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const std::size_t colon = text.find(':', at);
    if (random() % 2 == 0 && colon != std::string::npos) {
      text.replace(colon + 1, text.find_first_of(",}", colon) - colon - 1, parts[random() % parts.size()]);
    } else {
      text.replace(at, random() % 4, parts[random() % parts.size()]);
    }
  }
  return text;
}

}  // namespace

TEST_CASE("a mutated answer is refused, or gives findings at real lines") {
  const std::string answer =
      R"({"findings":[{"path":"a.py","line":2,"quote":"+b = 20\n c = 3","title":"t","body":"b","severity":"blocker",)"
      R"("severe":false,"suggestion":"x","reverses":null}],"earlier":[{"id":"abc","reason":"r","fixed":true}],)"
      R"("rulings":[{"number":1,"argument":"a","ruling":"reject"}],)"
      R"("replies":[{"number":2,"argument":"a","decision":"keep"}]})";
  const std::string head = "a = 1\nb = 20\nc = 3";
  const auto file = review::prepare_file({{"a.py"}, {"a.py"}}, git::diff_text({"a = 1\nb = 2\nc = 3\n"}, head), head);
  std::mt19937 random(1);
  int accepted = 0;
  int refused = 0;
  for (int i = 0; i < fuzz_rounds(); ++i) {
    const std::string text = mutated_answer(answer, random);
    INFO(text);
    try {
      const json::Document document(text, "the answer");
      for (auto& [finding, quote] : reading_from_json(document.root()).findings) {
        review::locate(finding, quote, head, &*file);
        REQUIRE((finding.line >= 0 && finding.line <= finding.end_line && finding.end_line <= 3));
        REQUIRE_FALSE(finding.title.empty());
        REQUIRE(finding.status == FindingStatus::standing);
        const std::string written = to_json(finding).dump();
        REQUIRE(to_json(finding_from_json(json::Document(written, "a finding").root())).dump() == written);
      }
      for (const Statement& ruling : rulings_from_json(document.root(), 2)) {
        REQUIRE((ruling.number >= 1 && ruling.number <= 2 && ruling.stance <= Stance::reject));
      }
      for (const Statement& reply : replies_from_json(document.root(), 2)) {
        REQUIRE((reply.number >= 1 && reply.number <= 2 && reply.stance >= Stance::keep));
      }
      ++accepted;
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(accepted > fuzz_rounds() / 20);
  CHECK(refused > fuzz_rounds() / 20);
}

TEST_CASE("an examiner cannot withdraw a blocker, and an answer has a size limit") {
  const json::Document ruling(R"({"rulings":[{"number":1,"ruling":"withdraw"}]})", "the answer");
  CHECK_THROWS_AS(rulings_from_json(ruling.root(), 1), Error);

  json::Value findings = json::array();
  for (std::size_t i = 0; i <= most_findings_per_answer; ++i) {
    findings.push(json::object({{"path", "a"}, {"title", "t"}, {"severity", "nit"}}));
  }
  const json::Document flood(json::object({{"findings", findings}}).dump(), "the answer");
  CHECK_THROWS_AS(reading_from_json(flood.root()), Error);
}

TEST_CASE("mutated source gives names from its own text, and hunks that rebuild it") {
  const std::string source =
      "func (s *Store) Find(id int) {\n  x := load(id)\n}\n\npub(crate) fn run() {\n  \"url\": "
      "\"https://a.example/b\"\n}\n";
  std::mt19937 random(2);
  for (int i = 0; i < fuzz_rounds(); ++i) {
    const std::string head = mutated_answer(source, random);
    INFO(head);
    for (const std::string_view line : text::lines(head)) REQUIRE(text::contains(line, review::defined_name(line)));
    for (const std::string& host : review::download_hosts("package-lock.json", head)) REQUIRE_FALSE(host.empty());

    const std::vector files = {review::prepare_file({{"a.go"}, {"a.go"}}, git::diff_text(source, head), head).value()};
    const auto lines = text::lines(head);
    review::Chunk all;
    for (const review::Chunk& chunk : review::pack_chunks(files, 10 + random() % 100)) {
      all.insert(all.end(), chunk.begin(), chunk.end());
    }
    REQUIRE(review::covered_files(all).size() == 1);
    for (const review::Piece& piece : all) {
      int number = piece.after.first;
      for (const std::string_view line : text::lines(piece.text)) {
        if (line.starts_with('+') || line.starts_with(' ')) REQUIRE(line.substr(1) == lines.at(number++ - 1));
      }
      REQUIRE(number == piece.after.end());
    }
    all.pop_back();
    REQUIRE(review::covered_files(all).empty());
  }
}
