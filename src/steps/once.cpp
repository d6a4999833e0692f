#include "steps/once.hpp"

#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/crypto.hpp"
#include "sys/this_process.hpp"

namespace cs::steps {

Turn begin_once(Session& session, const Wish& wish) {
  const auto run = session.run();
  const std::string holder = run ? fmt::format("run {}", run->id) : sys::process_name();
  Turn turn = Turn::busy;
  session.store().update("Begin " + wish.key, [&](State& state) {
    turn = begin_wish(state.outbox, wish, holder, sys::process_has_ended, sys::now());
  });
  return turn;
}

void end_once(Session& session, const Wish& wish, bool acted) {
  session.store().update("Finish " + wish.key, [&](State& state) { end_wish(state.outbox, wish, acted); });
}

std::string wish_key(std::string_view kind, std::string_view identity) {
  return fmt::format("{}-{}", kind, sys::sha256_hex(identity).substr(0, 20));
}

}  // namespace cs::steps
