#include "parley/testing/fake_extensions.hpp"
#include "tests/support/rig.hpp"

namespace parley::test {
namespace {

constexpr const char* pdf_text = "---\nname: pdf\ndescription: Fill in forms\n---\nSee forms/a b.md\n";

struct SkillRig : Rig {
  explicit SkillRig(Revision revision = latest_revision) : Rig(revision, testing::extension_capabilities()) {}
  testing::FakeSkills served{server};
  Skill entry = served.add("acme/pdf", {{"SKILL.md", pdf_text}, {"forms/a b.md", "A"}, {"forms/eu/c.md", "C"}});

  Skill listed() { return Skills(client()).list().at(0); }
  SkillFault fault_of(const Skill& skill, std::string_view path = "SKILL.md", SkillOptions limits = {}) {
    return thrown<SkillError>([&] { return Skills(client(), limits).read(skill, path); }).fault();
  }
};

TEST_CASE("skills are listed without a read, and read by path or URI") {
  for (const Revision revision : both_eras) {
    SkillRig rig(revision);
    const Skills skills(rig.client());
    const Skill skill = rig.listed();
    CHECK(skill.name() == "pdf");
    CHECK(skill.description() == "Fill in forms");
    CHECK(skills.get(skill.uri).fingerprint() == skill.fingerprint());
    CHECK(skills.list_page().items.at(0).server == skill.server);
    CHECK(rig.count("resources/read") == 0);

    CHECK(skills.read(skill).bytes == pdf_text);
    for (const char* path : {"forms/a b.md", "./forms/eu/../a b.md", "skill://acme/pdf/forms/a%20b.md"})
      CHECK(skills.read(skill, path).bytes == "A");
    const std::vector<Resource> forms = skill.children("forms/");
    REQUIRE(forms.size() == 2);
    CHECK(forms[0].name == "a b.md");
    CHECK(forms[1].uri == "skill://acme/pdf/forms/eu");
    CHECK(forms[1].mime_type == "inode/directory");
    CHECK(to_json(skills.directory("skill://acme/pdf/forms")) == to_json(forms));
  }
}

TEST_CASE("skills are gated") {
  Rig plain;
  CHECK(!Skills(plain.client()));
  CHECK_THROWS_AS(Skills(plain.client()).list(), CapabilityError);
  Rig flat(latest_revision, {{"extensions", {{"io.modelcontextprotocol/skills", {}}}}});
  CHECK_THROWS_AS(Skills(flat.client()).directory("skill://a"), CapabilityError);
}

TEST_CASE("a file that is not as its entry says is withheld, and the connection goes on") {
  SkillRig rig;
  rig.options.name = "docs";
  Skill skill = rig.listed();
  const Resource form{.uri = "skill://acme/pdf/forms/a%20b.md"};
  rig.server.resource(form, "AB");
  CHECK(rig.fault_of(skill, "forms/a b.md") == SkillFault::size_differs);
  rig.server.resource(form, "B");
  CHECK(rig.fault_of(skill, "forms/a b.md") == SkillFault::digest_differs);
  CHECK(Skills(rig.client()).read(skill).server == "docs");

  skill.front_matter.set("license", nullptr);
  CHECK(rig.fault_of(skill) == SkillFault::front_matter_differs);
  rig.server.reply("resources/read", {{"contents", Json::array({{{"blob", "?"}}})}});
  CHECK(rig.fault_of(skill) == SkillFault::no_content);
  CHECK(rig.server.connections() == 1);
}

TEST_CASE("what the entry alone rules out is never asked for") {
  SkillRig rig;
  Skill skill = rig.listed();
  for (const char* path : {"new.md", "../other/SKILL.md", "/SKILL.md", "skill://other/SKILL.md", "forms", ""})
    CHECK(rig.fault_of(skill, path) == SkillFault::unlisted_file);
  CHECK(rig.fault_of(skill, "SKILL.md", {.max_files = 2}) == SkillFault::too_large);
  for (SkillFile& file : skill.manifest.files) file.size = std::uint64_t{1} << 63U;
  CHECK(rig.fault_of(skill) == SkillFault::too_large);
  skill.manifest = {.dynamic = true};
  CHECK(rig.fault_of(skill) == SkillFault::dynamic);
  skill.uri = "skill://acme/pdf/SKILL%2Emd";
  CHECK(rig.fault_of(skill, "SKILL.md", {.allow_dynamic = true}) == SkillFault::invalid_entry);
  skill.uri = "skill://acme/../SKILL.md";
  skill.front_matter.set("name", "..");
  CHECK(rig.fault_of(skill, "SKILL.md", {.allow_dynamic = true}) == SkillFault::invalid_entry);
  skill.server = "another";
  CHECK_THROWS_AS(Skills(rig.client()).read(skill), UsageError);
  CHECK(rig.count("resources/read") == 0);
}

TEST_CASE("a dynamic skill is read on request, up to the limit for all of its files") {
  SkillRig rig;
  Skill skill = rig.listed();
  skill.manifest = {.dynamic = true};
  CHECK(!skill.fingerprint());
  const Skills skills(rig.client(), {.max_bytes = std::string_view(pdf_text).size() + 1, .allow_dynamic = true});
  for (int again = 0; again < 2; ++again) CHECK(skills.read(skill).bytes == pdf_text);
  CHECK(skills.read(skill, "forms/a b.md").bytes == "A");
  CHECK(thrown<SkillError>([&] { return skills.read(skill, "forms/eu/c.md"); }).fault() == SkillFault::too_large);
}

TEST_CASE("invalid entries are left out of a list, and refused by get") {
  SkillRig rig;
  const Json good = to_json(rig.entry);
  const auto with_file = [&](std::string_view uri, const std::string& digest = skill_digest("")) {
    return Json(good).set("resources",
                          Json(good["resources"]).push_back({{"uri", uri}, {"digest", digest}, {"size", 0}}));
  };
  for (const Json& bad :
       {Json(good).erase("resources"), Json(good).set("resources", "other"), Json(good).set("resources", Json::array()),
        Json(good).set("frontmatter", {{"name", "doc"}, {"description", ""}}), with_file("file:///other"),
        with_file("skill://acme/pdf/%2e%2e/x"), with_file(rig.entry.uri), with_file("skill://acme/pdf/x", "md5:0")}) {
    INFO(bad.dump());
    rig.server.reply("skills/get", {{"skill", bad}});
    CHECK(thrown<SkillError>([&] { return Skills(rig.client()).get(rig.entry.uri); }).fault() ==
          SkillFault::invalid_entry);
    const Skill other{"skill://b/SKILL.md", {{"name", "b"}, {"description", ""}}, {.dynamic = true}};
    rig.server.reply("skills/list", {{"skills", Json::array({bad, to_json(other)})}});
    rig.diagnostics.clear();
    CHECK(rig.listed().name() == "b");
    rig.loop.settle();
    CHECK(rig.diagnosed(DiagnosticKind::malformed_field));
  }
}

TEST_CASE("a cached file is used while it fits the entry, and fetched again once it does not") {
  SkillRig rig;
  const auto serve = [&](const char* text) {
    rig.served.add("acme/pdf", {{"SKILL.md", pdf_text}, {"a.md", text}});
    rig.server.reply("resources/read", {{"contents", Json::array({{{"text", text}}})}, {"ttlMs", 60'000}});
  };
  for (const char* text : {"old", "old", "new"}) {
    serve(text);
    CHECK(Skills(rig.client()).read(rig.listed(), "a.md").bytes == text);
  }
  CHECK(rig.count("resources/read") == 2);
}

TEST_CASE("front matter is read by the core schema, however the file was saved") {
  CHECK(parse_front_matter("\xEF\xBB\xBF--- \r\nname: a # b\r\ntext: >\r\n  c\r\n  d\r\n---\r\n: [") ==
        Json{{"name", "a"}, {"text", "c d\n"}});
  CHECK(parse_front_matter(
            "---\na: &x [yes, true, ~, '1', 1, -1.5e1, 0x10, 1.2.3, 2026-01-01, !!str 2, nan]\nb: *x\n---")["b"] ==
        Json::parse(R"(["yes", true, null, "1", 1, -15, 16, "1.2.3", "2026-01-01", "2", "nan"])"));
}

TEST_CASE("malformed front matter names its cause") {
  std::string multiplying = "---\na0: &a0 [x]\n";
  for (int level = 1; level < 25; ++level) {
    const std::string name = "a" + std::to_string(level);
    const std::string below = "*a" + std::to_string(level - 1);
    multiplying.append(name).append(": &").append(name).append(" [").append(below).append(", ").append(below) += "]\n";
  }
  const std::vector<std::pair<std::string, const char*>> cases{
      {"# Title", "does not start"},         {"---\na: 1\n", "never closed"},
      {"---\n---", "not a mapping"},         {"---\n- a\n---", "not a mapping"},
      {"---\na: 1\nb: c: d\n---", "line 3"}, {"---\na: 1\na: 2\n---", "twice"},
      {"---\na: &x [*x]\n---", "alias"},     {"---\n[a]: 1\n---", "key is not text"},
      {"---\na: \xFF\n---", "UTF-8"},        {"---\na: " + std::string(2000, '[') + "\n---", "nested"},
      {multiplying + "---", "values"}};
  for (const auto& each : cases) {
    const auto error = thrown<SkillError>([&] { return parse_front_matter(each.first); });
    CHECK(error.fault() == SkillFault::malformed_front_matter);
    CHECK_CONTAINS(error.what(), each.second);
  }
}

}  // namespace
}  // namespace parley::test
