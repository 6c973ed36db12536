#include "parley/message_ends.hpp"

#include <algorithm>

#include "client/protocol/salvage.hpp"

namespace parley {

MessageEnds read_message_ends(std::string_view head, std::string_view tail) {
  head.remove_prefix(std::min(internal::find_message_start(head), head.size()));
  const internal::Salvaged found = internal::salvage(head, tail);
  return {found.is_reply, found.is_reply ? found.id : std::nullopt};
}

}  // namespace parley
