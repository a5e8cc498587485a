#include "reader/column/chunk.h"

#include <algorithm>

#include "reader/types/decimal.h"

namespace pq {

Chunk::Chunk(const ChunkSource& source)
    : source_(source),
      metadata_(source.file->footer().chunk(source.row_group, source.leaf->first_leaf)) {
  const LeafType& type = leaf().type;
  if (metadata_.is_encrypted) {
    fail(ErrorKind::unsupported, "the column is encrypted, which is not supported");
  }
  if (!metadata_.has_metadata) corrupt("the row group lacks this column");
  if (!metadata_.file_path.empty()) {
    fail(ErrorKind::unsupported, "the column is stored in another file, ",
         quote(metadata_.file_path), "; open that one");
  }
  if (metadata_.type != type.physical.type) corrupt("the chunk's type is not the schema's");
  if (type.meaning == Meaning::decimal && type.logical.scale > max_decimal_digits) {
    fail(ErrorKind::limit, "a decimal exceeds the limit of ", max_decimal_digits, " digits");
  }
  if (metadata_.num_values < 0 ||
      (source.is_flat() && static_cast<uint64_t>(metadata_.num_values) > source.rows())) {
    corrupt("the chunk has ", metadata_.num_values, " values for ", source.rows(), " rows");
  }
}

PageDirectory& Chunk::directory() const {
  if (!directory_) directory_.emplace(source_, metadata_);
  return *directory_;
}

bool Chunk::has_offset_index() const {
  const std::lock_guard lock(directory_mutex_);
  return directory().has_offset_index();
}

bool Chunk::counts_rows() const { return source_.is_flat() || has_offset_index(); }

std::optional<PageEntry> Chunk::page(size_t index) const {
  const std::lock_guard lock(directory_mutex_);
  return directory().page(index);
}

PageEntry Chunk::page_of_row(uint64_t row) const {
  const std::lock_guard lock(directory_mutex_);
  return directory().page_of_row(row);
}

PageHeader Chunk::header(const PageEntry& page, Buffer<char>& bytes) const {
  const std::lock_guard lock(directory_mutex_);
  return directory().header(page, bytes);
}

std::shared_ptr<const Page> Chunk::load(const PageEntry& entry) const {
  {
    const std::lock_guard lock(directory_mutex_);
    if (loaded_.size() <= entry.index) loaded_.resize(entry.index + 1);
    if (auto held = loaded_[entry.index].lock()) return held;
  }
  auto page = std::make_shared<const Page>(StoredPage(source_, entry).decompress(metadata_.codec));
  if (!page->header.is_data() ||
      (source_.is_flat() && page->header.num_values != entry.span.size())) {
    corrupt("the offset index disagrees with the page at offset ", entry.offset,
            "; statistics=off reads without it");
  }
  const std::lock_guard lock(directory_mutex_);
  loaded_[entry.index] = page;
  return page;
}

std::optional<PageEntry> Chunk::dictionary_page() const {
  const std::lock_guard lock(directory_mutex_);
  return directory().dictionary_page();
}

std::shared_ptr<const Vector> Chunk::dictionary_start() const {
  if (expected_end_ >= source_.rows() || !source_.is_flat()) return nullptr;
  const std::lock_guard lock(dictionary_mutex_);
  if (dictionary_start_) return *dictionary_start_;
  const std::optional<PageEntry> entry = dictionary_page();
  if (dictionary_ || !entry) return nullptr;
  DictionaryStart start = read_dictionary_start(source_, metadata_.codec, *entry, expected_end_);
  if (start.entries) dictionary_bytes_ += start.entries->allocated_bytes();
  if (start.is_whole) dictionary_ = start.entries;
  return dictionary_start_.emplace(std::move(start.entries));
}

std::shared_ptr<const Vector> Chunk::dictionary() const {
  const std::lock_guard lock(dictionary_mutex_);
  if (dictionary_) return dictionary_;
  const std::optional<PageEntry> entry = dictionary_page();
  if (!entry) corrupt("a page needs a dictionary that is not there");
  dictionary_ =
      decode_dictionary(StoredPage(source_, *entry).decompress(metadata_.codec), leaf().type);
  dictionary_bytes_ += dictionary_->allocated_bytes();
  return dictionary_;
}

std::shared_ptr<const Vector> Chunk::sql_dictionary(const Mapping& mapping, size_t rows) const {
  std::shared_ptr<const Vector> stored = dictionary();
  if (mapping.is_identity() && is_number(stored->kind)) return stored;
  const std::lock_guard lock(dictionary_mutex_);
  if (sql_dictionary_ || !dictionary_converts_) return sql_dictionary_;
  // Converting every entry loses when entries are hardly repeated, or few rows are selected.
  // A writer abandons its dictionary because values hardly repeat.
  const bool is_small = stored->size() <= 1024;
  const bool repeats =
      stored->size() * 2 <= source_.rows() && metadata_.only_dictionary_pages.value_or(true);
  // Long values must stay codes, or a batch would hold a copy for each row.
  const bool is_long = stored->heap.size() / stored->size() > 256;
  rows_converted_ += rows;
  if (!is_long && (rows_converted_ * 4 < stored->size() || !(is_small || repeats))) return nullptr;
  auto converted = std::make_shared<Vector>();
  try {
    mapping.convert(*stored, *converted);
  } catch (const Error&) {
    // An entry that overflows must fail only the rows that use it.
    dictionary_converts_ = false;
    return nullptr;
  }
  // A NaN that changes type becomes NULL, which readers expect only of the last entry.
  if (std::count(converted->kinds.begin(), converted->kinds.end(), Kind::null) > 1) {
    dictionary_converts_ = false;
    return nullptr;
  }
  dictionary_bytes_ += converted->allocated_bytes();
  sql_dictionary_ = std::move(converted);
  return sql_dictionary_;
}

}  // namespace pq
