#pragma once

#include <string_view>

#include "sys/files.hpp"

namespace cs::board {

// An exclusive lock on a file or folder that exists. The kernel frees it when its holder dies.
class KernelLock {
 public:
  explicit KernelLock(const sys::Path& path);
  KernelLock(const KernelLock&) = delete;
  KernelLock& operator=(const KernelLock&) = delete;
  ~KernelLock();
  bool try_lock() const;

 private:
  int descriptor_;
};

// Holds .board.lock, which ai-maestro's commands and dashboard honour too. Two waiters that both
// break a stale lock file can both think that they hold it, so ours first queue on a kernel lock.
class BoardLock {
 public:
  BoardLock(const sys::Path& folder, std::string_view operation);  // Error(conflict) after 10 s
  BoardLock(const BoardLock&) = delete;
  BoardLock& operator=(const BoardLock&) = delete;
  ~BoardLock();

 private:
  bool create() const;
  bool abandoned() const;

  KernelLock queue_;
  sys::Path path_;
  std::string content_;
};

}  // namespace cs::board
