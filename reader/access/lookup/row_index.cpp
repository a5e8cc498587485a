#include "reader/access/lookup/row_index.h"

namespace pq {

Fingerprints Fingerprints::write(const KeyHashes& keys, uint32_t* out) {
  uint64_t any = 0;
  uint64_t all = UINT64_MAX;
  if (keys.is_null.empty()) {
    for (const uint64_t hash : keys.hashes) {
      *out++ = of(hash);
      any |= hash;
      all &= hash;
    }
  }
  for (size_t row = 0; row < keys.is_null.size(); ++row) {
    out[row] = keys.has_key(row) ? of(keys.hashes[row]) : none;
    if (!keys.has_key(row)) continue;
    any |= keys.hashes[row];
    all &= keys.hashes[row];
  }
  Fingerprints written;
  written.are_integers_ = keys.are_integers;
  written.bits_of_any_ = any;
  written.bits_of_all_ = all;
  return written;
}

void Fingerprints::merge(const Fingerprints& other) {
  are_integers_ = are_integers_ && other.are_integers_;
  bits_of_any_ |= other.bits_of_any_;
  bits_of_all_ &= other.bits_of_all_;
}

bool Fingerprints::is_exact_for(const Value& key) const {
  const auto number = static_cast<uint64_t>(key.word);
  return are_integers_ && key.kind == Kind::integer && bits_of_any_ >> 32 == number >> 32 &&
         bits_of_all_ >> 32 == number >> 32 && of(number) != none - 1;
}

}  // namespace pq
