#pragma once

#include <memory>

#include "ext/planning/plan.h"
#include "ext/tables/file_table.h"
#include "reader/hfile/cursor.h"

namespace pq::ext {

/// Seeks to each interval of keys that the constraints allow, and steps through it.
class HFileTableCursor final : public FileCursor {
 public:
  static constexpr int key_column = 0;

  HFileTableCursor(FileTable& table, uint64_t statement, std::shared_ptr<hfile::HFile> file)
      : FileCursor(table, statement), file_(std::move(file)), cursor_(*file_) {}
  HFileTableCursor(const HFileTableCursor&) = delete;
  HFileTableCursor& operator=(const HFileTableCursor&) = delete;
  ~HFileTableCursor();

  const std::shared_ptr<hfile::HFile>& file() const { return file_; }

  void filter(const char* stored_plan, sqlite3_value** arguments, ScanRole role);
  int next() noexcept;
  bool eof() const { return !has_row_; }
  int column(sqlite3_context* context, size_t index) const;
  int rowid(sqlite3_int64& out) const {
    out = static_cast<int64_t>(cursor_.entry_id());
    return SQLITE_OK;
  }

 private:
  void rewind();
  void rehearse();
  const Interval& interval() const;
  bool enter_interval();
  bool step();
  void settle(bool has_entry);

  std::shared_ptr<hfile::HFile> file_;
  hfile::Cursor cursor_;
  const char* stored_plan_ = nullptr;
  Plan plan_;
  bool descending_ = false;
  Predicate keys_;
  size_t intervals_done_ = 0;
  bool has_row_ = false;
};

}  // namespace pq::ext
