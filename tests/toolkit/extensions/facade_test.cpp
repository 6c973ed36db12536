#include "parley/extension.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

constexpr std::string_view notes_path = "extensions.com.example/notes";
constexpr ExtensionMethod list_notes{.name = "notes/list",
                                     .capability = notes_path,
                                     .kind = MethodKind::cacheable,
                                     .entries = "notes",
                                     .identity = "id"};
constexpr ExtensionMethod erase_note{.name = "notes/erase", .capability = "extensions.com.example/notes.erase"};
constexpr ExtensionNotification notes_changed{.name = "notifications/notes/changed",
                                              .capability = notes_path,
                                              .filter = "notesChanged",
                                              .outdates = "notes/list"};
constexpr ExtensionNotification note_added{.name = "notifications/notes/added", .capability = notes_path};

Json with_notes(const Json& settings = {}) { return {{"extensions", {{"com.example/notes", settings}}}}; }

void serve_two_pages(Rig& rig) {
  rig.server.on("notes/list", [](const FakeRequest& request) {
    const bool first = !request.params().contains("cursor");
    request.reply(Json::parse(first ? R"({"notes": [{"id": "a"}, {"id": "b"}], "nextCursor": "", "ttlMs": 60000})"
                                    : R"({"notes": [{"id": "b"}, {"id": "c"}], "ttlMs": 60000})"));
  });
}

TEST_CASE("an extension's method is gated by its capability and its revisions") {
  for (const Revision revision : both_eras) {
    Rig rig(revision, with_notes());
    const Extension notes(rig.client());
    CHECK(notes.permits(list_notes));
    CHECK(!notes.permits(erase_note));
    const auto error = thrown<CapabilityError>([&] { return notes.request(erase_note); });
    CHECK(error.capability() == erase_note.capability);
    CHECK(error.method() == "notes/erase");
    CHECK(rig.count("notes/erase") == 0);
    CHECK(notes.permits({.name = "notes/new", .capability = notes_path, .first = latest_revision}) ==
          is_modern(revision));
  }
}

TEST_CASE("an extension's list is paged, cached, and made stale by its notification") {
  for (const Revision revision : both_eras) {
    Rig rig(revision, with_notes());
    serve_two_pages(rig);
    const Extension notes(rig.client());
    int changes = 0;
    const Subscription watching = notes.watch(notes_changed, [&](const Json&) { ++changes; }).get();
    if (is_modern(revision)) CHECK(rig.last_params("subscriptions/listen")["notifications"]["notesChanged"] == true);

    CHECK(to_json(notes.list(list_notes).get()).dump() == R"([{"id":"a"},{"id":"b"},{"id":"c"}])");
    CHECK(rig.diagnosed(DiagnosticKind::duplicate_entry));
    notes.list(list_notes).get();
    CHECK(rig.count("notes/list") == 2);

    for (int burst = 0; burst < 5; ++burst) rig.server.notify(notes_changed.name);
    rig.loop.settle();
    CHECK(changes == 1);
    notes.list(list_notes).get();
    CHECK(rig.count("notes/list") == 4);

    rig.client().reconnect();
    rig.loop.settle();
    CHECK(changes == 2);
    CHECK(watching.active());
  }
}

TEST_CASE("notifications that carry data are not merged") {
  Rig rig(latest_revision, with_notes());
  std::vector<Json> added;
  const Subscription watching =
      Extension(rig.client()).watch(note_added, [&](const Json& params) { added.push_back(params["id"]); }).get();
  for (const int id : {1, 2, 3}) rig.server.notify(note_added.name, {{"id", id}});
  rig.loop.settle();
  CHECK(to_json(added).dump() == "[1,2,3]");
}

TEST_CASE("an extension's method with an effect is not sent again, and one that reads is") {
  Rig rig(latest_revision, with_notes({{"erase", true}}));
  serve_two_pages(rig);
  rig.server.inject("notes/erase", {Fault::Kind::crash}).inject("notes/list", {Fault::Kind::crash});
  const Extension notes(rig.client());
  CHECK_THROWS_AS(notes.request(erase_note).get(), ConnectionError);
  CHECK(rig.count("notes/erase") == 1);
  CHECK(notes.list(list_notes).get().size() == 3);
}

TEST_CASE("a facade's own error keeps its class, names the server and holds no secret") {
  struct NoteError : ProtocolError {
    using ProtocolError::ProtocolError;
  };
  Rig rig(latest_revision, with_notes());
  rig.options.name = "desk";
  rig.endpoint.secrets.add("a-long-password");
  serve_two_pages(rig);
  const auto refuse = [](const Json&, const ResultReader&) -> int { throw NoteError("it says a-long-password"); };
  const auto error =
      thrown<NoteError>([&] { return Extension(rig.client()).request<int>(list_notes, {}, {}, refuse).get(); });
  CHECK(error.server_name() == "desk");
  CHECK(!contains(error.what(), "a-long-password"));
}

}  // namespace
}  // namespace parley::test
