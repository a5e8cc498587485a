#include "ext/view/view_rows.h"

namespace pq::ext {

ViewRows::ViewRows(Connection& connection, ResultsTables& tables, const std::string& sql)
    : connection_(connection), original_(prepare(connection.db(), sql)) {
  column_names_ = ext::column_names(original_.get());
  try {
    vectorised_.emplace(connection, tables, sql);
    prepare_finish();
  } catch (const Declined& declined) {
    vectorised_.reset();
    method_ = concat("by SQLite: ", declined.what());
  }
}

Statement ViewRows::prepare_finish() try {
  Statement finish = prepare(connection_.db(), vectorised_->finishing_sql(1));
  vectorised_->source().bind_to(finish.get(), 1);
  return finish;
} catch (const StatementError& error) {
  decline_after(error, "SQLite cannot finish the reader's work");
}

bool ViewRows::next() {
  if (statement_) return step(statement_.get());
  if (!vectorised_) return start_by_sqlite();
  try {
    return start_vectorised();
  } catch (const Declined&) {
    statement_.reset();
    vectorised_.reset();
    return start_by_sqlite();
  }
}

bool ViewRows::start_vectorised() {
  vectorised_->run();
  statement_ = prepare_finish();
  try {
    return step(statement_.get());
  } catch (const StatementError&) {
    if (vectorised_->source().has_declined) decline("the reader declined");
    throw;
  }
}

bool ViewRows::start_by_sqlite() {
  statement_ = std::move(original_);
  return step(statement_.get());
}

}  // namespace pq::ext
