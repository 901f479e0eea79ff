/* Decides whether native code has to leave, once the scheduler has asked for a switch of tasks. */
#include "mrbaot_private.h"

#ifdef MRB_USE_TASK_SCHEDULER

/* mruby-task's header is private, so these repeat what it has since the scheduler got its hook. */
#ifndef MRB_TIMESLICE_TICK_COUNT
#define MRB_TIMESLICE_TICK_COUNT 3
#endif
enum { READY_QUEUE = 1, TASK_IS_RUNNING = 3 };

typedef struct __attribute__((may_alias)) task {
  struct task *volatile next;
  uint8_t priority; /* the lowest runs first */
  uint8_t status, reason;
  volatile uint8_t ticks_left;
  mrb_value name;
  void *wait[2];
  mrb_value self, result;
  struct mrb_context context;
} task;

typedef struct __attribute__((may_alias)) {
  task *volatile queues[4];
  uint32_t tick, wakeup_tick;
  volatile mrb_bool switching;
  task *main_task;
  uint8_t lock, irq_nesting;
  mrb_bool runs_own_loop; /* if not, the end of a slice returns to the host's event loop */
  mrb_bool exception_as_result;
  void (*hook)(mrb_state *, void *); /* runs between any two slices, and may make a task ready */
  void *hook_data;
} scheduler;

/* True if the scheduler would choose the running task again. */
static int
is_unrivalled(const scheduler *s, const task *running)
{
  const task *next = running->next;
  return s->queues[READY_QUEUE] == running && (!next || next->priority > running->priority);
}

/* Starts the task's next time slice, if that is all that the scheduler would do. Gives 0 otherwise, and for a scheduler
   with another layout. */
static int
renew_time_slice(mrb_state *mrb)
{
  if (sizeof mrb->task != sizeof(scheduler)) return 0;
  scheduler *s = (scheduler *)(void *)&mrb->task;
  int has_own_work = !s->runs_own_loop || s->hook || mrb->gc.state != MRB_GC_STATE_ROOT;
  task *running = s->queues[READY_QUEUE];
  if (has_own_work || !running || &running->context != mrb->c) return 0;

  int has_used_slice = running->status == TASK_IS_RUNNING && running->ticks_left == 0;
  if (!has_used_slice || mrb->c->status == MRB_TASK_STOPPED || !is_unrivalled(s, running)) return 0;
  s->switching = FALSE;
  running->ticks_left = MRB_TIMESLICE_TICK_COUNT;

  /* A tick may have woken a task just before the flag was cleared. */
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (is_unrivalled(s, running)) return 1;
  s->switching = TRUE;
  return 0;
}

#else
#define renew_time_slice(mrb) 0
#endif

int
mrbaot_switch_due(aot_state *S)
{
  static const volatile mrb_bool never = 0;
  const struct mrb_context *c = S->mrb->c;
  int can_switch = S->gem->poll || c != S->mrb->root_c;
  for (const mrb_callinfo *ci = c->ci; can_switch && ci > c->cibase; ci--) can_switch = ci->cci == AOT_FROM_VM;
  if (!can_switch) S->run.poll = &never;
  return can_switch && !renew_time_slice(S->mrb);
}
