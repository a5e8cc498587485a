#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pq {

/// The half-open interval [begin, end), of rows or of row groups.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool contains(uint64_t index) const { return index - begin < end - begin; }
  bool operator==(const Range&) const = default;
};

/// A set of rows or row groups, as ascending ranges that neither touch nor are empty.
class Ranges {
 public:
  Ranges() = default;
  explicit Ranges(Range range) { add(range); }

  /// The union of ranges given in any order.
  static Ranges merged(std::vector<Range> ranges);
  static Ranges all() { return Ranges({0, UINT64_MAX}); }

  /// `range` must not begin before one that was added earlier.
  void add(Range range);

  /// Removes the members from `end` on.
  void truncate(uint64_t end) noexcept;

  Ranges intersect(const Ranges& other) const;
  Ranges intersect(Range window) const;
  Ranges subtract(const Ranges& other) const;

  /// The set without its `count` smallest members.
  Ranges drop(uint64_t count) const;

  bool overlaps(Range window) const;
  bool contains(uint64_t index) const { return overlaps({index, index + 1}); }
  uint64_t count() const;
  bool empty() const { return ranges_.empty(); }

  size_t size() const { return ranges_.size(); }
  const Range& operator[](size_t index) const { return ranges_[index]; }
  const Range& back() const { return ranges_.back(); }
  std::vector<Range>::const_iterator begin() const { return ranges_.begin(); }
  std::vector<Range>::const_iterator end() const { return ranges_.end(); }
  bool operator==(const Ranges&) const = default;

 private:
  std::vector<Range>::const_iterator first_ending_after(uint64_t index) const;

  std::vector<Range> ranges_;
};

}  // namespace pq
