#include "reader/io/hint_window.h"

#include <algorithm>

#include "reader/io/url.h"

namespace pq {
namespace {

// Enough to keep every connection to a server busy.
constexpr size_t jobs_ahead = 96;

}  // namespace

Hint HintWindow::reach(size_t index) {
  const std::lock_guard lock(mutex_);
  for (; announced_ < std::min(index + jobs_ahead, hints_.size()); ++announced_) {
    try {
      hints_[announced_] = announce_(announced_);
    } catch (const Error&) {
      continue;
    }
  }
  return std::move(hints_[index]);
}

Hint will_read(const FileEntry& entry, Range bytes) {
  if (!is_url(entry.location) || entry.size == 0) return nullptr;
  std::shared_ptr<const File> file = entry.open();
  file->will_read(Ranges(bytes));
  return file;
}

}  // namespace pq
