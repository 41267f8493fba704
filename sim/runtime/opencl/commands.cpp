#include "sim/runtime/opencl/commands.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <ranges>
#include <span>

#include "sim/runtime/session.h"

namespace lanewise::runtime::opencl {
namespace {

struct Command {
  Ref<Event> event;
  std::vector<Ref<Event>> needs;    // It fails if one of these does.
  std::vector<Ref<Event>> follows;  // Earlier commands of its queue.
  std::function<void()> work;
};

std::list<Command> held_commands;  // In the order that they came, so none waits for a later one.

cl_ulong now() { return std::llround(session::device().now_seconds() * 1e9); }

std::vector<Ref<Event>> needs_of(const Queue& queue, const Ordering& ordering) {
  check_list(ordering.wait_count, static_cast<const void*>(ordering.wait_list), "the wait list",
             CL_INVALID_EVENT_WAIT_LIST);
  std::vector<Ref<Event>> needs;
  for (cl_event event : std::span(ordering.wait_list, ordering.wait_count)) {
    needs.push_back(in_context_of(queue, Event::of(event, CL_INVALID_EVENT_WAIT_LIST)).ref());
  }
  return needs;
}

std::vector<Ref<Event>> predecessors(const Queue& queue, bool follows_all) {
  const bool in_order = (queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  std::vector<Ref<Event>> events;
  for (const Command& earlier : std::views::reverse(held_commands)) {
    if (earlier.event->queue.get() != &queue) continue;
    if (in_order) return {earlier.event};
    if (follows_all || earlier.event->type == CL_COMMAND_BARRIER) events.push_back(earlier.event);
  }
  return events;
}

// An error ends the program, but its context hears of it first.
void run_work(const Command& command) {
  try {
    if (command.work) command.work();
  } catch (const Error& error) {
    const Context& context = *command.event->context;
    session::before_report([error] { throw error; });  // The callback may call exit.
    if (context.callback != nullptr) context.callback(error.what(), nullptr, 0, context.user_data);
    throw;
  }
}

bool run_if_ready(const Command& command) {
  if (!std::ranges::all_of(command.needs, &Event::has_ended)) return false;
  if (!std::ranges::all_of(command.follows, &Event::has_ended)) return false;
  Event& event = *command.event;
  if (std::ranges::any_of(command.needs, [](const Ref<Event>& need) { return need->status < 0; })) {
    event.set_status(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return true;
  }
  Times& times = event.times;
  times.submitted = now();
  run_work(command);
  times.ended = now();
  const bool is_kernel = event.type == CL_COMMAND_NDRANGE_KERNEL || event.type == CL_COMMAND_TASK;
  times.started = std::min(times.submitted + (is_kernel ? session::config().machine.host.launch_ns : 0), times.ended);
  event.set_status(CL_COMPLETE);
  return true;
}

}  // namespace

void enqueue(Queue& queue, cl_command_type type, const Ordering& ordering, std::function<void()> work) {
  const bool follows_all = (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && ordering.wait_count == 0;
  Command command{.event = std::make_shared<Event>(),
                  .needs = needs_of(queue, ordering),
                  .follows = predecessors(queue, follows_all),
                  .work = std::move(work)};
  const Ref<Event> event = command.event;
  event->context = queue.context;
  event->queue = queue.ref();
  event->type = type;
  event->times.queued = now();
  if (!run_if_ready(command)) held_commands.push_back(std::move(command));
  if (ordering.event != nullptr) *ordering.event = event->retain();
  if (ordering.blocking != CL_FALSE) event->await();
}

void run_ready_commands() {
  for (auto command = held_commands.begin(); command != held_commands.end();) {
    command = run_if_ready(*command) ? held_commands.erase(command) : std::next(command);
  }
}

std::vector<Ref<Event>> events_of(cl_uint count, const cl_event* events) {
  if (count == 0 || events == nullptr) refuse(CL_INVALID_VALUE, "the list of events is empty");
  std::vector<Ref<Event>> list;
  for (cl_event event : std::span(events, count)) {
    list.push_back(Event::of(event).ref());
    if (list.back()->context != list.front()->context) refuse(CL_INVALID_CONTEXT, "the events' contexts differ");
  }
  return list;
}

}  // namespace lanewise::runtime::opencl
