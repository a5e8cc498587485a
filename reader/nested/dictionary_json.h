#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace pq {

/// The JSON of a chunk's first dictionary entries, where it is short, so each is formatted once.
class DictionaryJson {
 public:
  /// Copied whole, which is quicker than copying a varying length.
  struct Entry {
    std::array<char, 31> text{};
    uint8_t size = 0;  ///< 0 until it is known.
  };

  /// Null if it is not known.
  const Entry* find(uint32_t code) const {
    return code < entries_.size() && entries_[code].size != 0 ? &entries_[code] : nullptr;
  }

  void offer(uint32_t code, std::string_view json) {
    // Growing only with use spares a look-up of a few rows from clearing many entries.
    if (code >= max_entries || json.size() > sizeof Entry::text || code > offers_++) return;
    if (code >= entries_.size()) entries_.resize(code + 1);
    Entry& entry = entries_[code];
    entry.size = static_cast<uint8_t>(json.copy(entry.text.data(), json.size()));
  }

  size_t held_bytes() const { return entries_.capacity() * sizeof(Entry); }

 private:
  static constexpr uint32_t max_entries = 4096;

  std::vector<Entry> entries_;
  size_t offers_ = 0;
};

}  // namespace pq
