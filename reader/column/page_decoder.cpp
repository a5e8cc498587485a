#include "reader/column/page_decoder.h"

#include <bit>

#include "reader/base/limits.h"

namespace pq {
namespace {

constexpr const char* levels_subject = "a page's list of levels";

unsigned width_of(unsigned max_level) { return static_cast<unsigned>(std::bit_width(max_level)); }

// Branch-free, so that it vectorises: a code that is too large sets the top bit.
bool holds_all(const Vector& dictionary, std::span<const uint32_t> codes) {
  const auto last = static_cast<uint32_t>(dictionary.size() - 2);
  uint32_t overflow = 0;
  for (const uint32_t code : codes) overflow |= code | (last - code);
  return overflow >> 31 == 0;
}

// Unlike `Vector::gather`, this borrows the entries' bytes, as a decoder does its page's.
void replace_codes(const Vector& dictionary, Vector& out) {
  const int64_t* entries = dictionary.words.data();
  int64_t* words = out.words.extend(out.codes.size());
  for (const uint32_t code : out.codes) *words++ = entries[code];
  out.codes.clear();
  out.kind = dictionary.kind;
  if (has_bytes(out.kind)) out.borrowed = dictionary.base();
}

}  // namespace

RleDecoder PageDecoder::levels_v1(ByteCursor& in, Encoding encoding, unsigned max_level,
                                  Buffer<char>& own) {
  const unsigned width = width_of(max_level);
  if (width == 0) return {};
  if (encoding == Encoding::rle)
    return {in.take(in.little_endian<uint32_t>()), width, levels_subject};
  if (encoding != Encoding::bit_packed) {
    fail(ErrorKind::unsupported, "encoding ", name_of(encoding), " is not supported for levels");
  }
  bit_packed_to_hybrid(in, size(), width, own);
  return {view(own), width, levels_subject};
}

void PageDecoder::open(const PageEntry& entry) {
  previous_page_ = held_bytes() <= 256 * kib ? page_ : nullptr;
  decoder_.reset();
  values_started_ = false;
  page_ = chunk_.load(entry);
  const PageHeader& header = page_->header;
  const Field& leaf = chunk_.leaf();
  ByteCursor in(page_->body, "a page");
  if (header.type == PageType::data_v2) {
    repetition_levels_ = {in.take(header.repetition_bytes), width_of(leaf.repetition_level),
                          levels_subject};
    definition_levels_ = {in.take(header.definition_bytes), width_of(leaf.definition_level),
                          levels_subject};
  } else {
    repetition_levels_ =
        levels_v1(in, header.repetition_encoding, leaf.repetition_level, rewritten_repetitions_);
    definition_levels_ =
        levels_v1(in, header.definition_encoding, leaf.definition_level, rewritten_definitions_);
  }
  value_bytes_ = in.rest();
}

std::optional<ByteCursor> PageDecoder::plain_values() const {
  if (page_->header.encoding != Encoding::plain) return std::nullopt;
  return ByteCursor(value_bytes_, "a page of PLAIN values");
}

void PageDecoder::start_values() {
  if (values_started_) return;
  const Encoding encoding = page_->header.encoding;
  if (uses_dictionary(encoding)) {
    if (!dictionary_) dictionary_start_ = chunk_.dictionary_start();
    if (!dictionary_ && !dictionary_start_) dictionary_ = chunk_.dictionary();
    ByteCursor in(value_bytes_, "a page of dictionary codes");
    const unsigned width = in.byte();
    codes_ = {in.rest(), width, in.subject()};
  } else {
    decoder_ = make_decoder(encoding, chunk_.leaf().type.physical, value_bytes_);
  }
  values_started_ = true;
}

void PageDecoder::finish(Vector& out) {
  if (decoder_) return chunk_.leaf().type.to_stored_form(out);
  if (!dictionary_) {
    if (holds_all(*dictionary_start_, out.codes)) return replace_codes(*dictionary_start_, out);
    dictionary_ = chunk_.dictionary();
  }
  if (!holds_all(*dictionary_, out.codes)) corrupt("a code lies outside the dictionary");
  out.kind = dictionary_->kind;
  out.dictionary = dictionary_;
}

void PageDecoder::read(size_t count, Vector& out) {
  out.reset(chunk_.leaf().type.stored_kind());
  if (count == 0) return;
  start_values();
  if (decoder_) {
    decoder_->read(count, out);
  } else {
    codes_.read(count, out.codes.extend(count));
  }
  finish(out);
}

void PageDecoder::pick(std::span<const uint32_t> indexes, size_t total, Vector& out) {
  if (indexes.size() == total) return read(total, out);
  out.reset(chunk_.leaf().type.stored_kind());
  start_values();
  if (decoder_) {
    decoder_->pick(indexes, total, out);
  } else if (is_sparse(indexes.size(), total)) {
    codes_.pick(indexes, total, out.codes.extend(indexes.size()));
  } else {
    uint32_t* codes = out.codes.extend(total);
    codes_.read(total, codes);
    for (size_t i = 0; i < indexes.size(); ++i) codes[i] = codes[indexes[i]];
    out.codes.resize(indexes.size());
  }
  finish(out);
}

void PageDecoder::skip(size_t count) {
  if (count == 0) return;
  start_values();
  if (decoder_) {
    decoder_->skip(count);
  } else {
    codes_.skip(count);
  }
}

}  // namespace pq
