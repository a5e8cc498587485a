#include "reader/api/boundary.h"
#include "reader/base/limits.h"
#include "reader/dataset/path_resolver.h"
#include "reader/hfile/cursor.h"

namespace sqlite_parquet {

struct HFileCursor::State {
  explicit State(const std::string& path)
      : file(pq::PathResolver(path, pq::usual_bases()).resolve_file(pq::Context()), 16 * pq::mib,
             stats),
        cursor(file) {}

  const pq::hfile::Cursor& on_entry() const {
    if (!cursor.has_entry()) throw Error("the cursor is not on an entry");
    return cursor;
  }

  pq::ScanStats stats;
  pq::hfile::HFile file;
  pq::hfile::Cursor cursor;
};

HFileCursor::HFileCursor(const std::string& path)
    : state_(with_public_errors([&] { return std::make_unique<State>(path); })) {}
HFileCursor::HFileCursor(HFileCursor&& other) noexcept = default;
HFileCursor& HFileCursor::operator=(HFileCursor&& other) noexcept = default;
HFileCursor::~HFileCursor() = default;

uint64_t HFileCursor::entry_count() const { return state_->file.trailer().entry_count; }

std::optional<std::string> HFileCursor::file_info(std::string_view name) const {
  const std::optional<std::string_view> value = state_->file.file_info(name);
  return value ? std::optional(std::string(*value)) : std::nullopt;
}

std::optional<std::string> HFileCursor::meta_block(std::string_view name) {
  for (const pq::hfile::Block::Entry& entry : state_->file.meta_index().entries) {
    if (entry.key == name)
      return with_public_errors([&] { return state_->file.meta_block(entry); });
  }
  return std::nullopt;
}

bool HFileCursor::is_positioned() const { return state_->cursor.is_positioned(); }
bool HFileCursor::has_entry() const { return state_->cursor.has_entry(); }

bool HFileCursor::rewind() {
  return with_public_errors([&] { return state_->cursor.first(); });
}

bool HFileCursor::next() {
  return is_positioned() ? with_public_errors([&] { return state_->cursor.next(); }) : rewind();
}

SeekResult HFileCursor::seek(std::string_view key) {
  switch (with_public_errors([&] { return state_->cursor.seek(key); })) {
    case pq::hfile::SeekResult::before_first:
      return SeekResult::before_first;
    case pq::hfile::SeekResult::found:
      return SeekResult::found;
    case pq::hfile::SeekResult::in_range:
      return SeekResult::in_range;
    case pq::hfile::SeekResult::past_last:
      break;
  }
  return SeekResult::past_last;
}

std::string_view HFileCursor::key() const { return state_->on_entry().key(); }
Blob HFileCursor::value() const { return as_blob(state_->on_entry().value()); }

}  // namespace sqlite_parquet
