#pragma once

#include "parley/client.hpp"

namespace parley::cli {

/// A program that serves HTTP, running for as long as this object lasts.
class HttpProgram {
 public:
  /// Starts `program`, and waits until `url` answers, for `options.connect_timeout` at most. What it writes goes to
  /// `options.on_stderr`. Throws if it ends first, or if the URL answered before it was started.
  HttpProgram(const Endpoint& program, const Endpoint& url, const ClientOptions& options);
  HttpProgram(const HttpProgram&) = delete;
  HttpProgram& operator=(const HttpProgram&) = delete;
  /// Starts to stop it. If it has failed by itself, says how.
  ~HttpProgram();

 private:
  Call<Client> running_;
};

}  // namespace parley::cli
