#include "reader/access/lookup/disk_index.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "reader/base/byte_cursor.h"
#include "reader/base/limits.h"

namespace pq {
namespace {

constexpr size_t least_memory = 1 * mib;
// Longer runs would only be slower to sort, and to interrupt.
constexpr size_t max_run_entries = 2 * 1024 * 1024;
constexpr size_t entry_bytes = sizeof(uint64_t);

std::string_view bytes_of(const Buffer<uint64_t>& entries) {
  return {reinterpret_cast<const char*>(entries.data()), entries.size() * entry_bytes};
}

// Stable, so entries that come in order of position end up wholly sorted.
void sort_by_fingerprint(Buffer<uint64_t>& entries, Buffer<uint64_t>& spare) {
  constexpr unsigned digit_bits = 11;
  spare.resize(entries.size());
  for (unsigned shift = 32; shift < 64; shift += digit_bits) {
    const auto digit = [&](uint64_t entry) { return entry >> shift & ((1U << digit_bits) - 1); };
    std::array<uint32_t, size_t{1} << digit_bits> next{};
    for (const uint64_t entry : entries) ++next[digit(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
    for (const uint64_t entry : entries) spare[next[digit(entry)]++] = entry;
    entries.swap(spare);
  }
}

// Greater than every entry, since no key has `Fingerprints::none`.
constexpr uint64_t end_of_run = UINT64_MAX;

// Reads a run's entries front to back.
struct RunReader {
  Range unread;  // In the file.
  Buffer<char> bytes = {};
  size_t next = 0;

  uint64_t take(SpillFile& file, size_t bytes_per_read) {
    if (next == bytes.size()) {
      if (unread.size() == 0) return end_of_run;
      file.read(unread.begin, std::min<uint64_t>(unread.size(), bytes_per_read), bytes);
      unread.begin += bytes.size();
      next = 0;
    }
    return load<uint64_t>(&bytes[std::exchange(next, next + entry_bytes)]);
  }
};

}  // namespace

DiskIndex::DiskIndex(const IndexJob& job, size_t memory) : file_(job.resources.open_spill_file()) {
  memory = std::clamp(memory, least_memory, 2 * max_run_entries * entry_bytes);
  const MemoryBudget::Reservation reservation(*job.resources.budget, memory);
  const std::unique_ptr<SpillFile> runs_file = job.resources.open_spill_file();
  std::vector<Range> runs;
  {
    Buffer<uint64_t> entries;
    Buffer<uint64_t> spare;
    Buffer<uint32_t> of_row;
    const auto end_run = [&] {
      sort_by_fingerprint(entries, spare);
      runs.push_back({runs_file->size(), runs_file->size() + bytes_of(entries).size()});
      runs_file->append(bytes_of(entries));
      entries.clear();
    };
    const size_t run_entries = memory / 2 / entry_bytes;
    entries.reserve(run_entries);
    hash_keys_in_order(job, [&](const KeyHashes& keys) {
      of_row.resize(keys.hashes.size());
      fingerprints_.merge(Fingerprints::write(keys, of_row.data()));
      for (size_t row = 0; row < of_row.size(); ++row) {
        if (!keys.has_key(row)) continue;
        if (entries.size() == run_entries) end_run();
        entries.push_back(uint64_t{of_row[row]} << 32 | (keys.first_position + row));
      }
    });
    end_run();
  }
  merge(*runs_file, runs, memory, job.resources.interrupt);
}

void DiskIndex::merge(SpillFile& from, std::span<const Range> runs, size_t memory,
                      const Interrupt& interrupt) {
  constexpr size_t least_entries_per_read = 64;
  constexpr size_t entries_per_write = 32 * 1024;
  const size_t bytes_per_read = std::clamp(memory / 2 / runs.size() / entry_bytes,
                                           least_entries_per_read, entries_per_write) *
                                entry_bytes;
  // A tournament, whose leaves are the runs' next entries. Each other node is the lesser of its
  // children. Unlike a heap, it has no branch to mispredict.
  const size_t first_leaf = runs.size();
  std::vector<uint64_t> least(2 * first_leaf, end_of_run);
  std::vector<size_t> run_of(2 * first_leaf);
  std::vector<RunReader> readers;
  const auto advance = [&](size_t run) {
    size_t node = first_leaf + run;
    uint64_t entry = least[node] = readers[run].take(from, bytes_per_read);
    run_of[node] = run;
    for (; node > 1; node /= 2) {
      const size_t if_other_wins = 0 - static_cast<size_t>(least[node ^ 1] < entry);
      run_of[node / 2] = run ^= (run ^ run_of[node ^ 1]) & if_other_wins;
      least[node / 2] = entry = std::min(entry, least[node ^ 1]);
    }
  };
  for (const Range& run : runs) {
    readers.push_back({.unread = run});
    advance(readers.size() - 1);
  }
  Buffer<uint64_t> merged;
  while (least[1] != end_of_run) {
    if (merged.size() % entries_per_block == 0) first_of_block_.push_back(least[1]);
    merged.push_back(least[1]);
    advance(run_of[1]);
    if (merged.size() < entries_per_write && least[1] != end_of_run) continue;
    file_->append(bytes_of(merged));
    merged.clear();
    interrupt.check();
  }
}

uint64_t DiskIndex::find(uint32_t fingerprint, std::optional<uint32_t> previous, size_t most,
                         Buffer<int64_t>& found) {
  constexpr size_t block_bytes = entries_per_block * entry_bytes;
  const uint64_t least = (uint64_t{fingerprint} << 32) + (previous ? *previous + uint64_t{1} : 0);
  const uint64_t* first = std::upper_bound(first_of_block_.begin(), first_of_block_.end(), least);
  if (first != first_of_block_.begin()) --first;
  for (; first != first_of_block_.end() && *first >> 32 <= fingerprint; ++first) {
    const uint64_t offset = static_cast<size_t>(first - first_of_block_.begin()) * block_bytes;
    file_->read(offset, std::min<uint64_t>(block_bytes, file_->size() - offset), block_);
    for (size_t at = 0; at < block_.size(); at += entry_bytes) {
      const auto entry = load<uint64_t>(&block_[at]);
      if (entry < least) continue;
      if (entry >> 32 != fingerprint) return 0;
      found.push_back(static_cast<uint32_t>(entry));
      if (found.size() == most) return 0;
    }
  }
  return 0;
}

}  // namespace pq
