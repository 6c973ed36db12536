// Uses the Qt sample's window as a person would, off screen.
#include <QApplication>
#include <QMessageBox>
#include <QPushButton>

#include "samples/qt/window.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

void run_ui_until(auto holds) {
  while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

TEST_CASE("the Qt sample searches, asks, runs and disables") {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  int no_arguments = 0;
  const QApplication application(no_arguments, nullptr);
  Window window(parse_config(Json{{"mcpServers", {{"s", {{"command", program_path("sample-server")}}}}}}.dump()));
  window.show();
  const auto lists = window.findChildren<QListWidget*>();
  const auto fields = window.findChildren<QLineEdit*>();
  const auto* output = window.findChild<QPlainTextEdit*>();
  QListWidget* servers = lists.at(0);
  const QListWidget* tools = lists.at(1);
  QPushButton* run = window.findChildren<QPushButton*>().at(0);
  run_ui_until([&] { return tools->count() == 3 && servers->item(0)->text() == "s: ready"; });

  fields.at(0)->setText("two numbers");
  CHECK(tools->currentItem()->text().toStdString() == "s__add");
  fields.at(1)->setText(R"({"a": 20, "b": 22})");
  for (const auto& [button, expected] : {std::pair(QMessageBox::No, "not approved"), {QMessageBox::Yes, "42"}}) {
    const QString before = output->toPlainText();
    run->click();
    run_ui_until([&] { return QApplication::activeModalWidget() != nullptr; });
    qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(button)->click();
    run_ui_until([&] { return output->toPlainText() != before; });
    CHECK_CONTAINS(output->toPlainText().toStdString(), expected);
  }

  servers->item(0)->setCheckState(Qt::Unchecked);
  run_ui_until([&] { return tools->count() == 0 && servers->item(0)->text() == "s: disabled"; });
  // The window closes with a server starting, and with jobs queued.
  servers->item(0)->setCheckState(Qt::Checked);
}

}  // namespace
}  // namespace parley::test
