#include <catch2/catch_test_macros.hpp>

#include "core/glob.hpp"
#include "core/ids.hpp"
#include "core/markdown.hpp"
#include "core/text.hpp"
#include "core/time.hpp"
#include "sys/crypto.hpp"
#include "sys/secrets.hpp"

using namespace cs;

TEST_CASE("clipping never splits a character") {
  CHECK(text::clip("ééééé", 10) == "ééééé");
  CHECK(text::clip("ééééé", 8) == "éé…");
}

TEST_CASE("a value is never read as a placeholder") {
  CHECK(text::fill("{{a}} {{b}} ${{ c }}", {{"a", "{{b}}"}, {"b", "x"}}) == "{{b}} x ${{ c }}");
}

TEST_CASE("names are normalised or refused") {
  CHECK(parse_repo(" Acme/Shop ").str() == "acme/shop");
  for (const auto* bad : {"shop", "a/b/c", "a/..", "a/b?x=1", "/b"}) CHECK_THROWS(parse_repo(bad));
  CHECK_THROWS(parse_sha("abc1234"));
}

TEST_CASE("times are read with any offset") {
  const auto time = parse_time("2027-01-04T12:00:00.250+02:00");
  REQUIRE(time);
  CHECK(format_time(*time) == "2027-01-04T10:00:00Z");
  CHECK_FALSE(parse_time("2027-01-04"));
  CHECK(format_duration(Seconds(3 * 3600 + 300)) == "3 h 5 min");
}

TEST_CASE("globs match as in .gitignore") {
  CHECK(glob_matches("*.lock", "a/b/Cargo.lock"));
  CHECK(glob_matches("vendor/", "lib/vendor/x.js"));
  CHECK(glob_matches("docs/**/*.png", "docs/a.png"));
  CHECK(glob_matches("/dist", "dist/a/b.js"));
  CHECK_FALSE(glob_matches("/dist", "src/dist/b.js"));
  CHECK_FALSE(glob_matches("src/*.js", "src/a/b.js"));
  CHECK_FALSE(glob_matches("vendor/", "vendor"));
  CHECK_FALSE(glob_matches("", "a"));
}

TEST_CASE("others' text makes no markup, mention or marker") {
  CHECK(markdown::escape("# @everyone <!-- x --> _a_ #12 | b") ==
        R"(\# @&#8288;everyone &lt;!-- x --&gt; \_a\_ \#&#8288;12 \| b)");
  CHECK(markdown::escape("1. one\n- two") == R"(1\. one - two)");
  CHECK(markdown::prose("Call `a<b>` on\r\n![x](https://h/i)") == "Call `a<b>` on\n!\\[x\\](https:&#8288;//h/i)");
  CHECK(markdown::prose("a ` @b") == R"(a \` @&#8288;b)");
  CHECK(markdown::prose("```\n@open") == "```\n@open\n```");
  CHECK(markdown::prose("Fixes GH-7, not gh-pages, at www.h.example") ==
        "Fixes G&#8288;H-7, not gh-pages, at w&#8288;ww.h.example");
  CHECK(markdown::code("`a`") == "`` `a` ``");
  CHECK(markdown::fence("````\n") == "`````\n````\n`````");
}

TEST_CASE("a secret is found plain and at any offset in base64") {
  const std::string secret = "planted-secret-0123456789";
  sys::remember_secret(secret);
  CHECK(sys::redact("a " + secret + " b") == "a [redacted] b");
  for (const std::string prefix : {"", "x", "xy"}) CHECK(sys::contains_secret(sys::to_base64(prefix + secret + "z")));
  CHECK_FALSE(sys::contains_secret("planted-secret"));
}

TEST_CASE("hashes and base64 match their test vectors") {
  CHECK(sys::sha256_hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sys::from_base64("Zm9v\nYg==") == "foob");
  CHECK(sys::from_base64("Zm9v-Yg==") == std::nullopt);
  CHECK(sys::to_base64_url("\xfb\xff") == "-_8");
}
