#pragma once

#include <string>
#include <string_view>

namespace bench {

/// The raw text of one member of a JSON object. Empty when it is absent.
std::string_view member(std::string_view object, std::string_view name);

/// What follows `"id":X,` in the reply to a request. It lasts until the next call. Notifications that should go before
/// the reply are appended to `before`, a line each.
std::string_view reply_tail(std::string_view request, std::string& before);

}  // namespace bench
