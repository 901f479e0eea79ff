/* PicoRuby.wasm takes its clock ticks from the browser's event loop, which a command line lacks.
   Here time passes while every task sleeps, and no task is preempted. */
#include <mruby.h>

#ifdef PICORB_VM_MRUBY
#include <unistd.h>

#include <task_hal.h>

void
__wrap_mrb_hal_task_idle_cpu(mrb_state *mrb)
{
  usleep(MRB_TICK_UNIT * 1000);
  mrb_tick(mrb);
}
#endif
