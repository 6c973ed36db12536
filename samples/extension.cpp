// A gated facade for an extension of your own, on the public API alone.
//
//   sample-extension [REVISION]
#include <future>
#include <iostream>
#include <parley/extension.hpp>
#include <parley/testing/fake_server.hpp>

namespace {

using parley::Json;

struct Ticket {
  std::string id;
  std::string title;

  void fields(auto& field) {
    field("id", id);
    field("title", title);
  }
};

/// The extension "com.example/tickets".
class Tickets {
 public:
  explicit Tickets(const parley::Client& client) : extension_(client) {}
  explicit operator bool() const { return extension_.permits(list_method); }

  [[nodiscard]] std::vector<Ticket> list() const { return extension_.list<Ticket>(list_method).get(); }
  void close(std::string_view id) const { extension_.request(close_method, {{"id", id}}).get(); }
  parley::Subscription watch(std::function<void(const Json&)> on_opened) const {
    return extension_.watch(opened, std::move(on_opened)).get();
  }

 private:
  static constexpr parley::ExtensionMethod list_method{.name = "tickets/list",
                                                       .capability = "extensions.com.example/tickets",
                                                       .kind = parley::MethodKind::cacheable,
                                                       .entries = "tickets",
                                                       .identity = "id"};
  static constexpr parley::ExtensionMethod close_method{.name = "tickets/close",
                                                        .capability = "extensions.com.example/tickets.close"};
  static constexpr parley::ExtensionNotification opened{
      .name = "notifications/tickets/opened", .capability = "extensions.com.example/tickets", .filter = "ticketOpened"};

  parley::Extension extension_;
};

}  // namespace

int main(int argc, char** argv) {
  const Json declared = {{"com.example/tickets", {}}};
  parley::testing::FakeServer server(
      {.revision = parley::parse_revision(argc > 1 ? argv[1] : "").value_or(parley::latest_revision),
       .capabilities = {{"extensions", declared}}});
  server.reply("tickets/list", {{"tickets", Json::array({{{"id", "T-1"}, {"title", "Out of milk"}}})}});

  const auto client = parley::connect(server.endpoint(), {.extensions = declared});
  const Tickets tickets(client);
  if (!tickets) return 1;
  for (const Ticket& ticket : tickets.list()) std::cout << ticket.id << ": " << ticket.title << '\n';

  std::promise<Json> opened;
  const auto subscription = tickets.watch([&](const Json& params) { opened.set_value(params["id"]); });
  server.notify("notifications/tickets/opened", {{"id", "T-2"}});
  std::cout << "Opened: " << opened.get_future().get() << '\n';

  try {
    tickets.close("T-1");
  } catch (const parley::CapabilityError& error) {
    std::cout << error.what() << '\n';  // Nothing was sent.
  }
}
