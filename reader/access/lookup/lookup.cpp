#include "reader/access/lookup/lookup.h"

#include <algorithm>

#include "reader/access/lookup/probe.h"

namespace pq {
namespace {

// Past these, a scan's threads and bounded memory win over cached blocks.
constexpr uint64_t max_probed_rows = 256 * 1024;
constexpr uint64_t max_probed_groups = 32;
constexpr uint64_t max_key_combinations = 1024;
constexpr size_t max_histories = 256;
// Separate statements are a pattern only after this many; a join is one at its second probe.
constexpr uint64_t statements_in_a_pattern = 4;

size_t key_count(const Predicate& predicate) {
  if (!predicate.numeric_keys.empty()) return predicate.numeric_keys.size();
  return predicate.values.is_points() ? predicate.values.intervals().size() : 0;
}

// The hashes of every combination of the values that the first `columns` filters allow.
void hash_keys(const Filters& filters, size_t columns, std::vector<uint64_t>& hashes) {
  hashes.assign(1, 0);
  for (size_t i = 0; i < columns; ++i) {
    const Predicate& predicate = filters[i].predicate;
    const size_t earlier = hashes.size();
    const size_t count = key_count(predicate);
    hashes.resize(earlier * count);
    for (size_t key = count; key-- > 0;) {
      const uint64_t next = predicate.numeric_keys.empty()
                                ? hash(predicate.values.intervals()[key].low.view())
                                : static_cast<uint64_t>(predicate.numeric_keys[key]);
      for (size_t j = 0; j < earlier; ++j)
        hashes[key * earlier + j] = combine_hashes(hashes[j], next);
    }
  }
}

}  // namespace

// Moves the key's filters to the front, by column.
Lookup::History& Lookup::history_of(Filters& filters) {
  const auto place = [&](const ColumnFilter& filter) {
    const size_t count = key_count(filter.predicate);
    return std::pair(count == 0 || count > max_key_combinations, filter.column);
  };
  if (filters.size() > 1) {
    std::sort(filters.begin(), filters.end(),
              [&](const ColumnFilter& a, const ColumnFilter& b) { return place(a) < place(b); });
  }
  key_.clear();
  uint64_t combinations = 1;
  for (const ColumnFilter& filter : filters) {
    combinations *= key_count(filter.predicate);
    if (combinations == 0 || combinations > max_key_combinations) break;
    key_.push_back({filter.column, !filter.predicate.numeric_keys.empty()});
  }
  if (histories_.size() >= max_histories &&
      std::none_of(histories_.begin(), histories_.end(),
                   [&](const History& h) { return h.key == key_; })) {
    key_.clear();
  }
  for (History& history : histories_) {
    if (history.key == key_) return history;
  }
  History& added = histories_.emplace_back();
  added.key = key_;
  return added;
}

void Lookup::build_index_if_due(History& history, bool is_in_loop, const Interrupt& interrupt) {
  if (history.tried_index || history.key.empty() || history.queries == 0) return;
  const uint64_t rows = table_->rows();
  const uint64_t spent = history.effort->value();
  // This query would probably cost what the others did, and a loop go on for several times as long.
  const uint64_t expected = is_in_loop ? 4 * spent : spent + spent / history.queries;
  if (expected / effort::index_row / history.key.size() < rows) return;
  // A quarter stays with the cache, which holds the values that probes go on to fetch.
  const size_t room = budget_.available() / 4 * 3;
  const bool chains_fit = rows < ChainIndex::end - 1 && rows * ChainIndex::bytes_per_row <= room;
  const size_t bytes =
      chains_fit ? rows * ChainIndex::bytes_per_row : std::min<uint64_t>(room / 3 * 2, rows * 4);
  history.tried_index = true;
  // With under two bits a row, signatures would rule out almost nothing.
  if (bytes < rows / 4) return;
  try {
    history.reservation.emplace(budget_, bytes);
    cache_.trim();
    if (chains_fit) {
      history.chains = std::make_unique<ChainIndex>(table_, history.key, interrupt);
    } else {
      history.signatures = std::make_unique<SignatureIndex>(table_, history.key, bytes, interrupt);
    }
  } catch (const std::bad_alloc&) {
    history.reservation.reset();
  } catch (const Error& error) {
    // A damaged page fails only the probes that need it, as it would without an index.
    history.reservation.reset();
    if (error.kind() != ErrorKind::interrupted) return;
    history.tried_index = false;
    throw;
  }
}

// Null if the keys match so many rows that a scan is better.
std::unique_ptr<BatchSource> Lookup::probe_index(History& history, Query& query,
                                                 const Interrupt& interrupt) {
  hash_keys(query.filters, history.key.size(), hashes_);
  ChainIndex* chains = history.chains.get();
  if (chains != nullptr) chains->note_probe();
  if (chains != nullptr && hashes_.size() == 1 && query.is_repeated) {
    const uint32_t first = chains->first(hashes_[0]);
    count_probe(*table_, first != ChainIndex::end);
    const Predicate& predicate = query.filters[0].predicate;
    if (predicate.is_plain() && chains->is_exact_for(predicate.values.intervals()[0].low.view())) {
      query.filters.erase(query.filters.begin());
    }
    return std::make_unique<ChainProbe>(*chains, first, std::move(query.rows),
                                        std::move(query.filters), cache_, interrupt);
  }
  std::vector<Range> candidates;
  for (const uint64_t key : hashes_) {
    if (chains == nullptr) {
      const std::vector<Range> found = history.signatures->find(key);
      candidates.insert(candidates.end(), found.begin(), found.end());
      continue;
    }
    for (uint32_t row = chains->first(key); row != ChainIndex::end; row = chains->next(row)) {
      if (candidates.size() > table_->rows() / 256 + 1024) return nullptr;
      candidates.push_back({row, row + uint64_t{1}});
    }
  }
  query.rows = query.rows.intersect(Ranges::merged(std::move(candidates)));
  if (query.rows.count() > max_probed_rows) return nullptr;
  if (query.is_counted) count_scan(*table_, query.rows);
  return std::make_unique<BlockProbe>(std::move(query.rows), std::move(query.filters), cache_,
                                      *history.effort, interrupt);
}

// Empty if too many rows remain.
std::optional<Ranges> Lookup::narrow_to_pages(const Query& query, uint64_t& effort) {
  const uint64_t row_count = query.rows.count();
  if (query.filters.empty() || !table_->settings().use_statistics) {
    return row_count <= max_probed_rows ? std::optional(query.rows) : std::nullopt;
  }
  const Ranges groups = table_->groups_touching(query.rows);
  if (groups.count() > max_probed_groups && row_count > max_probed_rows) return std::nullopt;
  Ranges kept;
  uint64_t kept_rows = 0;
  for (const Range& range : groups) {
    for (size_t index = range.begin; index < range.end; ++index) {
      const RowGroup& group = table_->groups()[index];
      Ranges rows({0, group.rows.size()});
      for (const ColumnFilter& filter : query.filters) {
        if (table_->source(group, filter.column).origin != ColumnSource::Origin::leaf) continue;
        uint64_t tested = 0;
        rows = rows.intersect(
            cache_.page_zones(filter.column, index).matching_rows(filter.predicate.values, tested));
        effort += tested * effort::test_zone;
      }
      for (const Range& part : rows)
        kept.add({group.rows.begin + part.begin, group.rows.begin + part.end});
      kept_rows += rows.count();
      if (kept_rows > max_probed_rows && row_count > max_probed_rows) return std::nullopt;
    }
  }
  return kept.intersect(query.rows);
}

bool Lookup::is_lookup(const History& history, const Query& query) {
  return !history.key.empty() || (query.filters.empty() && query.rows.count() <= 16);
}

Lookup::Outcome Lookup::open(Query& query, const Interrupt& interrupt) {
  History& history = history_of(query.filters);
  const bool has_precedent = history.queries >= statements_in_a_pattern;
  if (query.is_repeated || has_precedent) build_index_if_due(history, query.is_repeated, interrupt);
  ++history.queries;
  if (history.chains || history.signatures) {
    if (auto source = probe_index(history, query, interrupt)) return {std::move(source), nullptr};
  }
  uint64_t effort = 0;
  query.rows = prune_row_groups(*table_, query.filters, query.rows, effort);
  if (query.is_counted) count_scan(*table_, query.rows);
  // Outside a loop, only what looks like a look-up is worth the cache's memory.
  std::optional<Ranges> rows;
  if (query.rows.empty()) {
    rows.emplace();
  } else if (query.is_repeated || (has_precedent && is_lookup(history, query))) {
    rows = narrow_to_pages(query, effort);
  }
  history.effort->add(effort);
  if (!rows) return {nullptr, history.effort};
  return {std::make_unique<BlockProbe>(*std::move(rows), std::move(query.filters), cache_,
                                       *history.effort, interrupt),
          nullptr};
}

}  // namespace pq
