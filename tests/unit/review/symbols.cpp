#include "review/symbols.hpp"

#include <catch2/catch_test_macros.hpp>

#include "review/exclusions.hpp"

TEST_CASE("definitions are told from other lines") {
  const std::vector<std::pair<std::string_view, std::string_view>> lines = {
      {"    async def fetch_user(self, id):", "fetch_user"},
      {"class Cart(Base):", "Cart"},
      {"MAX_ITEMS = 10", "MAX_ITEMS"},
      {"export default async function loadPage(url) {", "loadPage"},
      {"export const sum = (a, b) => a + b;", "sum"},
      {"  render(props) {", "render"},
      {"func (s *Store) Find(id int) error {", "Find"},
      {"pub(crate) fn parse<T>(text: &str) -> T {", "parse"},
      {"std::vector<int> Cart::prices(int limit) const {", "prices"},
      {"static char *copy_name(const char *name);", "copy_name"},
      {"enum class Colour { red };", "Colour"},
      {"    public static int total(List<Item> items) {", "total"},
      {"  def self.build(options)", "build"},
      {"#define LIMIT 4", "LIMIT"},
      {"    return total(items)", ""},
      {"  } else if (ready) {", ""},
      {"  while (more()) {", ""},
      {"  std::string name(text);", ""},
      {"  const count = size(items);", ""},
      {"  describe('cart', () => {", ""},
      {"    # def commented(out):", ""},
      {"    type = kind_of(x)", ""},
  };
  for (const auto& [line, name] : lines) {
    INFO(line);
    CHECK(cs::review::defined_name(line) == name);
  }
}

TEST_CASE("a lock file's hosts are found however they are written") {
  using Hosts = std::set<std::string>;
  const auto hosts = [](std::string_view line) { return cs::review::download_hosts("composer.lock", line); };
  CHECK(hosts(R"("url": "HTTPS:\/\/A.example\/x.zip")") == Hosts{"a.example"});
  CHECK(hosts("source = \"git+ssh://git@a.example:team/x.git\"") == Hosts{"a.example"});
  CHECK(hosts(R"("homepage": "https://a.example", "url": "https://b.example")") == Hosts{"b.example"});
  CHECK(hosts(R"("url": "\u0068ttp\u003a//a.example")").size() == 1);
  CHECK(hosts("simple-git@3.1.0:").empty());
}
