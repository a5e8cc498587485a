#pragma once

#include "ext/view/view_table.h"

namespace pq::ext {

/// Delivers a view's rows. A statement that scans the view again and again, as a join's inner loop
/// does, gets them from memory if they fit the connection's budget.
class ViewCursor final : public sqlite3_vtab_cursor {
 public:
  explicit ViewCursor(ViewTable& view);
  ViewCursor(const ViewCursor&) = delete;
  ViewCursor& operator=(const ViewCursor&) = delete;
  ~ViewCursor();

  void filter();
  void next();
  bool eof() const { return kept_ ? row_ >= kept_->rows : !rows_; }
  Value column(size_t index) const {
    return kept_ ? kept_->columns[index].at(row_) : rows_->column(places_[index]);
  }
  int64_t rowid() const { return static_cast<int64_t>(row_) + 1; }

 private:
  struct KeptRows {
    explicit KeptRows(std::shared_ptr<MemoryBudget> owner)
        : budget(std::move(owner)), reservation(*budget) {}

    std::shared_ptr<MemoryBudget> budget;
    MemoryBudget::Reservation reservation;
    std::vector<Vector> columns;
    size_t rows = 0;
  };

  ViewTable& view() const { return *static_cast<ViewTable*>(pVtab); }
  void start();
  void advance();
  /// Reads all rows, and keeps them unless they are too many.
  void try_keeping();

  InterruptWatch::Work work_;
  size_t scans_ = 0;
  size_t row_ = 0;
  std::unique_ptr<ViewRows> rows_;  // Null at the end.
  std::vector<size_t> places_;
  std::shared_ptr<const KeptRows> kept_;
};

}  // namespace pq::ext
