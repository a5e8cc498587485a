#pragma once

#include "ext/functions/table_function.h"
#include "reader/dataset/table_options.h"

namespace pq::ext {

/// The rows of `parquet_history`, for the lake table that is the one path of `options`.
RowSource history_rows(const TableOptions& options, const std::shared_ptr<const Context>& context);

}  // namespace pq::ext
