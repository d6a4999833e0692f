#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace {

struct SecureWorld : rig::World {
  SecureWorld() : World({{"README.md", "# Shop\n"}}, {.transport = standin::Transport::tls}) { use(secure_models); }
  standin::ModelServer secure_models{standin::Transport::tls};
};

}  // namespace

TEST_CASE("a review reaches GitHub, git and the models over TLS") {
  SecureWorld world;
  world.step(world.repo.open_pull()).expect();
  CHECK(world.repo.status(world.repo.pull(1).head).value().state == "success");
  CHECK(world.secure_models.calls().size() == 2);
}

TEST_CASE("a server that cannot be verified is sent nothing") {
  SecureWorld world;
  SECTION("no trusted certificate is its") {
    world.env.erase("SSL_CERT_FILE");
    world.env["SSL_CERT_DIR"] = world.cwd;
  }
  SECTION("the file of certificates holds none") {
    rig::write_file(world.dir / "empty.pem", "\n");
    world.env["SSL_CERT_FILE"] = world.dir / "empty.pem";
  }
  CHECK(world.run({"scores"}).expect(3).says("SSL_CERT_FILE"));
  CHECK(world.github.server.count() == 0);
}
