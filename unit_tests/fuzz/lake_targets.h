// Targets for what lake tables keep beside their Parquet files. None of them opens a path.
#pragma once

#include <string_view>

namespace pq::fuzz {

/// An Avro container file.
void avro(std::string_view input);
/// Two bytes of cardinality, then a deletion vector.
void deletion_vector(std::string_view input);
/// A commit, with the schema that its files' statistics are read under.
void delta_commit(std::string_view input);
/// A metadata file, a NUL, and a manifest.
void iceberg_metadata(std::string_view input);
/// `hoodie.properties`, a NUL, and a commit.
void hudi_commit(std::string_view input);

}  // namespace pq::fuzz
