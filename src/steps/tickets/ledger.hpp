// The delivery records: one file for each ticket on a branch, in this clone or shared on origin.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/tickets/delivery.hpp"
#include "steps/tickets/job.hpp"
#include "store/branch.hpp"

namespace cs::steps::runner {

class Ledger {
 public:
  Ledger(Session& session, const Checkout& checkout, const Job& job);

  // The name of this clone, which owns the tickets that it claims.
  const std::string& owner() const { return owner_; }

  std::optional<tickets::Delivery> find();
  tickets::Delivery get();  // Error(conflict) where the ticket was never claimed

  // Each is a compare-and-swap: after a lost race the change is applied to the winner's record.
  // In a dry run nothing is stored. `note` becomes the commit's message, and so the ticket's history.
  tickets::Delivery claim(const std::string& branch);  // the record as it is, where there is one
  tickets::Delivery update(const std::string& note, const std::function<void(tickets::Delivery&)>& change);

 private:
  tickets::Delivery store(const std::string& note, const std::function<tickets::Delivery()>& next);

  std::string id_;
  std::string path_;
  bool dry_run_;
  std::string owner_;
  store::Branch branch_;
};

}  // namespace cs::steps::runner
