#include "client/runtime/worker_pool.hpp"

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

using internal::WorkQueue;

/// A pool of one usual thread, whose ticks come when the test says.
struct HandTickedPool {
  ~HandTickedPool() { CHECK(pool.stop(std::chrono::seconds(30))); }
  void push(const std::shared_ptr<WorkQueue>& queue, internal::Job job) {
    pool.push(queue, std::move(job));
    pool.start_queued_work();
  }
  void tick() { checks.wait(++ticks)(); }

  Events<internal::Job> checks;
  std::size_t ticks = 0;
  internal::WorkerPool pool{
      1, [this](std::uint64_t /*recent_events*/, internal::Job check) { checks.add(std::move(check)); }};
};

TEST_CASE("queues take turns on one thread") {
  Events<char> order;
  Events<int> go;
  HandTickedPool rig;
  const auto busy = std::make_shared<WorkQueue>(1);
  rig.push(busy, [&] { go.wait(); });
  for (int job = 0; job < 100; ++job) rig.push(busy, [&] { order.add('b'); });
  rig.push(std::make_shared<WorkQueue>(1), [&] { order.add('q'); });
  go.add(0);
  CHECK(order.wait(1) == 'q');
  CHECK(order.wait(101) == 'b');
}

TEST_CASE("a stalled pool gains a thread, up to the width of the queue") {
  Events<int> started;
  Events<int> go;
  HandTickedPool rig;
  const auto queue = std::make_shared<WorkQueue>(2);
  for (int job = 0; job < 3; ++job) {
    rig.push(queue, [&, job] {
      started.add(job);
      go.wait();
    });
  }
  CHECK(started.wait(1) == 0);
  // The first tick sees that a job has started, and the second that none has since.
  rig.tick();
  rig.tick();
  CHECK(started.wait(2) == 1);
  CHECK(!rig.pool.has_waiting_work());
  go.add(0);
  CHECK(started.wait(3) == 2);
}

TEST_CASE("stopping reports a job that does not return, and the pool works again afterwards") {
  Events<int> started;
  Events<int> go;
  HandTickedPool rig;
  const auto queue = std::make_shared<WorkQueue>(1);
  rig.push(queue, [&] {
    started.add(1);
    go.wait();
  });
  started.wait();
  CHECK(!rig.pool.stop(std::chrono::milliseconds(1)));
  rig.pool.resume();
  go.add(0);
  rig.push(queue, [&] { started.add(2); });
  CHECK(started.wait(2) == 2);
}

}  // namespace
}  // namespace parley::test
