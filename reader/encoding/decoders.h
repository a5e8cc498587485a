#pragma once

// The decoder of each encoding. Each returns null for a physical type that it does not apply to.

#include "reader/encoding/decoder.h"

namespace pq {

std::unique_ptr<Decoder> make_plain_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_rle_boolean_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_delta_integer_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_delta_length_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_delta_prefix_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_byte_stream_split_decoder(Physical physical, std::string_view bytes);
std::unique_ptr<Decoder> make_alp_decoder(Physical physical, std::string_view bytes);

}  // namespace pq
