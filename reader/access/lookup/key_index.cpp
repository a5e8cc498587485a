#include "reader/access/lookup/key_index.h"

#include <algorithm>

#include "reader/io/system.h"
#include "reader/scan/scan.h"

namespace pq {
namespace {

// The hashes of one batch's keys.
struct KeyHashes {
  Buffer<uint64_t> hashes;
  Buffer<uint8_t> is_null;  // Such a row matches no probe.
  bool are_integers = false;

  void compute(const Batch& batch, std::span<const KeyColumn> key) {
    hashes.clear();
    hashes.resize(batch.rows, 0);
    is_null.clear();
    is_null.resize(batch.rows, 0);
    are_integers = key.size() == 1 && !key[0].is_numeric_key;
    for (const KeyColumn& part : key) {
      const Vector& values = batch.columns[part.column];
      are_integers = are_integers && (values.kind == Kind::integer || values.kind == Kind::null);
      if (are_integers && values.kind == Kind::integer && !values.dictionary &&
          values.kinds.empty()) {
        std::memcpy(hashes.data(), values.words.data(), batch.rows * sizeof(uint64_t));
      } else {
        fold_in(values, part.is_numeric_key);
      }
    }
  }

  void fold_in(const Vector& values, bool is_numeric_key) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      Value value = values.at(row);
      if (is_numeric_key) {
        const std::optional<int64_t> number = numeric_key(value);
        value = number ? Value::integer(*number) : Value();
      }
      is_null[row] |= static_cast<uint8_t>(value.is_null());
      hashes[row] = combine_hashes(hashes[row], hash(value));
    }
  }
};

// Calls `on_batch` with the position of a batch's first row and its hashes, for all rows in order.
template <class OnBatch>
void hash_keys(const std::shared_ptr<const Table>& table, std::span<const KeyColumn> key,
               const Interrupt& interrupt, const OnBatch& on_batch) {
  ScanRequest request;
  request.rows = Ranges({0, table->rows()});
  request.counts_pruning = false;
  request.includes_deleted_rows = true;
  for (const KeyColumn& part : key) request.required_columns.push_back(part.column);
  Scan scan(table, std::move(request), interrupt);
  Batch batch;
  KeyHashes keys;
  while (scan.next(batch)) {
    interrupt.check();
    keys.compute(batch, key);
    on_batch(batch.position(0), keys);
  }
}

// In `Entry::next`: the row is in no chain.
constexpr uint32_t unlinked = ChainIndex::end - 1;

}  // namespace

ChainIndex::ChainIndex(const std::shared_ptr<const Table>& table, std::span<const KeyColumn> key,
                       const Interrupt& interrupt) {
  reserve_large(entries_, table->rows());
  bool are_integers = true;
  uint64_t any_bits = 0;
  uint64_t all_bits = UINT64_MAX;
  hash_keys(table, key, interrupt, [&](uint64_t /*first*/, const KeyHashes& keys) {
    const size_t count = keys.hashes.size();
    const uint64_t* hashes = keys.hashes.data();
    const uint8_t* is_null = keys.is_null.data();
    Entry* entries = entries_.extend(count);
    uint64_t any = any_bits;
    uint64_t all = all_bits;
    for (size_t row = 0; row < count; ++row) {
      entries[row] = {end - is_null[row], fingerprint(hashes[row])};
      any |= hashes[row];
      all &= hashes[row] | (0 - uint64_t{is_null[row]});
    }
    any_bits = any;
    all_bits = all;
    are_integers = are_integers && keys.are_integers;
  });
  if (are_integers && any_bits >> 32 == all_bits >> 32) upper_half_ = any_bits >> 32;
  link(16, interrupt);
}

// Links last to first, so that chains ascend.
void ChainIndex::link(size_t rows_per_bucket, const Interrupt& interrupt) {
  const size_t buckets = std::bit_ceil(std::max<size_t>(entries_.size() / rows_per_bucket, 2));
  Buffer<uint32_t> heads;
  reserve_large(heads, buckets);
  heads.resize(buckets, end);
  bucket_shift_ = 64 - static_cast<unsigned>(std::countr_zero(buckets));
  heads_ = std::move(heads);
  Entry* entries = entries_.data();
  uint32_t* head = heads_.data();
  const unsigned shift = bucket_shift_;
  for (auto row = static_cast<uint32_t>(entries_.size()); row-- > 0;) {
    if (row % (1U << 20) == 0) interrupt.check();
    if (entries[row].next == unlinked) continue;
    entries[row].next =
        std::exchange(head[entries[row].fingerprint * hash_multiplier >> shift], row);
  }
}

void ChainIndex::note_probe() {
  // By now, walking long chains has cost about as much as linking again. That is not
  // interrupted, because a half-linked index would lose rows.
  if (++probes_ == entries_.size() / 128) link(2, Interrupt());
}

SignatureIndex::SignatureIndex(const std::shared_ptr<const Table>& table,
                               std::span<const KeyColumn> key, size_t bytes,
                               const Interrupt& interrupt)
    : rows_(table->rows()),
      words_per_bit_(rows_ / (64 * 4096) + 1),
      rows_per_filter_(rows_ / (64 * words_per_bit_) + 1),
      bits_per_filter_(std::clamp<size_t>(bytes / 8 / words_per_bit_, 1, 32 * rows_per_filter_)),
      hash_count_(std::clamp<size_t>(bits_per_filter_ * 7 / 10 / rows_per_filter_, 1, 6)) {
  words_.resize(bits_per_filter_ * words_per_bit_, 0);
  hash_keys(table, key, interrupt, [&](uint64_t first, const KeyHashes& keys) {
    for (size_t row = 0; row < keys.hashes.size(); ++row) {
      if (keys.is_null[row] != 0) continue;
      const uint64_t filter = (first + row) / rows_per_filter_;
      for (size_t which = 0; which < hash_count_; ++which) {
        words_[word_of(keys.hashes[row], which) + filter / 64] |= uint64_t{1} << filter % 64;
      }
    }
  });
}

size_t SignatureIndex::word_of(uint64_t hash, size_t which) const {
  const uint64_t mixed = combine_hashes(combine_hashes(hash, which), 0) * 0xD6E8FEB86659FD93;
  return ((mixed >> 32) * bits_per_filter_ >> 32) * words_per_bit_;
}

std::vector<Range> SignatureIndex::find(uint64_t hash) const {
  std::vector<Range> found;
  for (size_t word = 0; word < words_per_bit_; ++word) {
    uint64_t filters = UINT64_MAX;
    for (size_t which = 0; which < hash_count_; ++which)
      filters &= words_[word_of(hash, which) + word];
    for (; filters != 0; filters &= filters - 1) {
      const uint64_t first =
          (word * 64 + static_cast<size_t>(std::countr_zero(filters))) * rows_per_filter_;
      found.push_back({first, std::min(rows_, first + rows_per_filter_)});
    }
  }
  return found;
}

}  // namespace pq
