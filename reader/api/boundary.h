#pragma once

#include "reader/api/sqlite_parquet.h"
#include "reader/base/error.h"

namespace sqlite_parquet {

/// Runs `work`, and turns the reader's own exception into the public one.
template <class Work>
decltype(auto) with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const pq::Error& error) {
    throw Error(error.what());
  }
}

inline Blob as_blob(std::string_view bytes) { return std::as_bytes(std::span(bytes)); }

}  // namespace sqlite_parquet
