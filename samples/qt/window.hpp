#pragma once

#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QWidget>
#include <parley/config.hpp>
#include <parley/hub.hpp>
#include <stop_token>

/// Every callback of its hub runs on the UI thread, so nothing here takes a lock, and nothing waits for a server.
class Window : public QWidget {
 public:
  explicit Window(const parley::Config& config);

 private:
  parley::HubOptions hub_options();
  void show_servers();
  void show_tools();
  void switch_server(const QListWidgetItem* item);
  void run_tool();
  void ask(const parley::ToolUse& use, const parley::Reply<bool>& reply);

  QListWidget* servers_ = new QListWidget(this);
  QLineEdit* query_ = new QLineEdit(this);
  QListWidget* tools_ = new QListWidget(this);
  QLineEdit* arguments_ = new QLineEdit(this);
  QPlainTextEdit* output_ = new QPlainTextEdit(this);
  std::stop_source stop_;
  // The hub closes first. Qt then drops the jobs that are still queued for this object, so none finds the window gone.
  QObject jobs_;
  parley::Hub hub_;
};
