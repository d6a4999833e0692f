#include "steps/once.hpp"

#include "core/text.hpp"
#include "github/runs.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/crypto.hpp"
#include "sys/this_process.hpp"

namespace cs::steps {

std::string own_holder(const Session& session) {
  const auto run = session.run();
  return run ? fmt::format("run {} {}", run->id, run->attempt) : sys::process_name();
}

bool holder_has_ended(Session& session, const std::string& holder) {
  const auto words = text::split(holder, ' ');
  if (words.size() != 3) return sys::process_has_ended(holder);
  const RunId run{text::to_integer(words[1]).value_or(0), static_cast<int>(text::to_integer(words[2]).value_or(1))};
  return github::run_has_ended(session.github(), session.home(), run);
}

Turn begin_once(Session& session, const Wish& wish) {
  const std::string holder = own_holder(session);
  const auto has_ended = [&](const std::string& other) { return holder_has_ended(session, other); };
  Turn turn = Turn::busy;
  session.store().update("Begin " + wish.key,
                         [&](State& state) { turn = begin_wish(state.outbox, wish, holder, has_ended, sys::now()); });
  return turn;
}

void end_once(Session& session, const Wish& wish, bool acted) {
  session.store().update("Finish " + wish.key, [&](State& state) { end_wish(state.outbox, wish, acted); });
}

std::string wish_key(std::string_view kind, std::string_view identity) {
  return fmt::format("{}-{}", kind, sys::sha256_hex(identity).substr(0, 20));
}

}  // namespace cs::steps
