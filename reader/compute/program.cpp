#include "reader/compute/program.h"

#include <algorithm>

#include "reader/base/error.h"

namespace pq {

NodeId Program::add(Op op, std::vector<NodeId> arguments, const std::vector<Value>& constants) {
  Node node = {op, std::move(arguments), {}};
  for (const Value& value : constants) node.constants.emplace_back(value);
  return add(std::move(node));
}

NodeId Program::add(Node node) {
  std::string spelling = concat(static_cast<int>(node.op));
  for (const NodeId argument : node.arguments) spelling += concat(",", argument);
  for (const OwnedValue& constant : node.constants) {
    const Value value = constant.view();
    spelling += concat(";", static_cast<int>(value.kind), ",", value.word, ",", value.bytes.size(),
                       ",", value.bytes);
  }
  const auto [entry, is_new] = ids_.emplace(std::move(spelling), static_cast<NodeId>(size()));
  if (is_new) nodes_.push_back(std::move(node));
  return entry->second;
}

std::vector<size_t> Program::inputs_of(const std::vector<NodeId>& roots) const {
  std::vector<bool> is_used(size());
  for (const NodeId root : roots) is_used[root] = true;
  std::vector<size_t> inputs;
  for (auto id = static_cast<NodeId>(size()); id-- > 0;) {
    if (!is_used[id]) continue;
    for (const NodeId argument : nodes_[id].arguments) is_used[argument] = true;
    if (nodes_[id].op == Op::input) inputs.push_back(index_of(id));
  }
  std::sort(inputs.begin(), inputs.end());
  return inputs;
}

}  // namespace pq
