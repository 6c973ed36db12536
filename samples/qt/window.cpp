#include "window.hpp"

#include <QFormLayout>
#include <QMessageBox>
#include <QPushButton>

Window::Window(const parley::Config& config) : hub_(config, hub_options()) {
  auto* run = new QPushButton("Run", this);
  auto* stop = new QPushButton("Stop", this);
  auto* layout = new QFormLayout(this);
  layout->addRow("Servers", servers_);
  layout->addRow("Search", query_);
  layout->addRow("Tools", tools_);
  layout->addRow("Arguments", arguments_);
  layout->addRow(stop, run);
  layout->addRow(output_);
  output_->setReadOnly(true);

  connect(servers_, &QListWidget::itemChanged, this, &Window::switch_server);
  connect(query_, &QLineEdit::textChanged, this, &Window::show_tools);
  connect(run, &QPushButton::clicked, this, &Window::run_tool);
  connect(stop, &QPushButton::clicked, this, [this] { std::exchange(stop_, {}).request_stop(); });
  show_servers();
}

parley::HubOptions Window::hub_options() {
  const auto on_ui_thread = [this](std::function<void()> job) {
    QMetaObject::invokeMethod(&jobs_, std::move(job), Qt::QueuedConnection);
  };
  return {.client = {.executor = on_ui_thread},
          .approve = [this](const parley::ToolUse& use, const parley::Reply<bool>& reply) { ask(use, reply); },
          .on_status = [this](const parley::ServerStatus& /*server*/) { show_servers(); },
          .on_change = [this] { show_tools(); }};
}

void Window::show_servers() {
  servers_->clear();
  for (const parley::ServerStatus& server : hub_.status()) {
    const std::string line = server.name + ": " + std::string(to_string(server.state)) + ' ' + server.problem;
    auto* item = new QListWidgetItem(QString::fromStdString(line).trimmed());
    item->setData(Qt::UserRole, QString::fromStdString(server.name));
    item->setCheckState(server.state == parley::ServerState::disabled ? Qt::Unchecked : Qt::Checked);
    servers_->addItem(item);
  }
}

void Window::show_tools() {
  const std::string query = query_->text().toStdString();
  tools_->clear();
  for (const parley::Tool& tool : query.empty() ? hub_.tools() : hub_.search(query))
    tools_->addItem(QString::fromStdString(tool.name));
  tools_->setCurrentRow(0);
}

void Window::switch_server(const QListWidgetItem* item) {
  const std::string name = item->data(Qt::UserRole).toString().toStdString();
  try {
    if (item->checkState() == Qt::Checked) {
      hub_.enable(name);
    } else {
      hub_.disable(name);
    }
  } catch (const parley::Error& error) {
    output_->appendPlainText(error.what());
    QMetaObject::invokeMethod(
        &jobs_, [this] { show_servers(); }, Qt::QueuedConnection);
  }
}

void Window::run_tool() {
  if (tools_->currentItem() == nullptr) return;
  const parley::Json arguments = arguments_->text().toStdString();
  auto call = hub_.call_async(tools_->currentItem()->text().toStdString(), arguments, {.stop = stop_.get_token()});
  call.then([this](parley::Outcome<parley::ToolResult> outcome) {
    try {
      output_->appendPlainText(QString::fromStdString(outcome.get().text()));
    } catch (const parley::Error& error) {
      output_->appendPlainText(error.what());
    }
  });
}

void Window::ask(const parley::ToolUse& use, const parley::Reply<bool>& reply) {
  const QString question = QString::fromStdString("Run " + use.tool.name + " with " + use.arguments.dump() + "?");
  auto* box = new QMessageBox(QMessageBox::Question, "Approval", question, QMessageBox::Yes | QMessageBox::No, this);
  box->setTextFormat(Qt::PlainText);  // Markup in an argument must stay text.
  box->setAttribute(Qt::WA_DeleteOnClose);
  connect(box, &QMessageBox::finished, this, [reply](int button) { reply(button == QMessageBox::Yes); });
  box->open();
}
