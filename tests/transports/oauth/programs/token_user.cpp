// Calls a tool with the tokens in a file: test-token-user URL FILE
#include <cstdio>

#include "parley/parley.hpp"

int main(int /*count*/, char** arguments) {
  try {
    const parley::OAuthOptions oauth{.store = parley::file_token_store(arguments[2])};
    return parley::connect(parley::dial(arguments[1], {.oauth = oauth})).tools().call("echo").is_error ? 1 : 0;
  } catch (const parley::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
