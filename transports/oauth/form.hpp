#pragma once

#include <map>
#include <string>
#include <string_view>

namespace parley::internal {

/// The fields of a query or of an `application/x-www-form-urlencoded` body.
using Form = std::map<std::string, std::string, std::less<>>;

/// Leaves out empty fields, which OAuth counts as absent.
std::string encode_form(const Form& form);
/// The fields of a URL's query. Of two with one name, the first counts.
Form query_fields(std::string_view url);

}  // namespace parley::internal
