#pragma once

#include <functional>
#include <span>

#include "reader/access/lookup/key.h"
#include "reader/access/resources.h"
#include "reader/scan/batch.h"

namespace pq {

/// What an index is built from.
struct IndexJob {
  const std::shared_ptr<const Table>& table;
  std::span<const KeyColumn> key;
  const Resources& resources;
};

/// The hashes of the keys of consecutive rows, deleted ones included.
struct KeyHashes {
  uint64_t first_position = 0;
  std::span<const uint64_t> hashes;
  std::span<const uint8_t> is_null;  ///< Such a row matches no probe. Empty if there is none.
  bool are_integers = false;         ///< Whether each hash is its key.

  bool has_key(size_t row) const { return is_null.empty() || is_null[row] == 0; }
};

using OnKeyHashes = std::function<void(const KeyHashes&)>;

/// Calls `on_hashes` for all rows, in order and on this thread.
void hash_keys_in_order(const IndexJob& job, const OnKeyHashes& on_hashes);
/// Calls `on_hashes` for all rows, on several threads at once.
void hash_keys_in_parallel(const IndexJob& job, const OnKeyHashes& on_hashes);

}  // namespace pq
