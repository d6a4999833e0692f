#include "steps/tickets/ledger.hpp"

#include "board/delivery_format.hpp"
#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/process_group.hpp"
#include "sys/secrets.hpp"

namespace cs::steps::runner {
namespace {

constexpr auto ledger_branch = "countersign/delivery";

}  // namespace

Ledger::Ledger(Session& session, const Checkout& checkout, const Job& job)
    : id_(job.ticket.id),
      path_(text::lower(plain_id(id_)) + ".json"),
      dry_run_(session.dry_run()),
      owner_(fmt::format("{}-{}", sys::host_name(), sys::sha256_hex(checkout.folder.string()).substr(0, 8))),
      branch_(job.project.coordination == tickets::Coordination::git
                  ? store::Branch(ledger_branch, session.remote(session.home()))
                  : store::Branch(ledger_branch, checkout.repository)) {}

std::optional<tickets::Delivery> Ledger::find() {
  const auto content = branch_.read_file(path_);
  if (!content) return std::nullopt;
  return board::parse_delivery(*content, fmt::format("{} on the branch {}", path_, ledger_branch));
}

tickets::Delivery Ledger::get() {
  if (auto delivery = find()) return std::move(*delivery);
  fail(ErrorKind::conflict, "{} has no delivery yet. Start one with `countersign run {}`.", id_,
       tickets::typed_id(id_));
}

tickets::Delivery Ledger::claim(const std::string& branch) {
  return store("claim",
               [&] { return find().value_or(tickets::Delivery{.ticket = id_, .owner = owner_, .branch = branch}); });
}

tickets::Delivery Ledger::update(const std::string& note, const std::function<void(tickets::Delivery&)>& change) {
  return store(note, [&] {
    tickets::Delivery delivery = get();
    change(delivery);
    return delivery;
  });
}

tickets::Delivery Ledger::store(const std::string& note, const std::function<tickets::Delivery()>& next) {
  // A refusal must rest on the record as it is now.
  branch_.fetch();
  if (dry_run_) return next();
  tickets::Delivery delivery;
  std::optional<std::string> content;
  branch_.advance([&]() -> std::optional<Sha> {
    const auto stored = branch_.read_file(path_);
    if (content && content == stored) return std::nullopt;  // our push landed, and its reply was lost
    delivery = next();
    content = sys::redact(board::to_json(delivery).pretty());
    if (content == stored) return std::nullopt;
    return branch_.objects().commit(branch_.tip(), {{path_, content}}, sys::redact(fmt::format("{}: {}", id_, note)));
  });
  return delivery;
}

}  // namespace cs::steps::runner
