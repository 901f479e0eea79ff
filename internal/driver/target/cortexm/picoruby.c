/* The part of PicoRuby's hardware layer that scripts cannot do without: tasks, the console and time. */
#include <mruby.h>

#ifdef PICORB_VM_MRUBY
#include <stdio.h>
#include <stdlib.h>

#include <task.h>
#include <task_hal.h>

#include "board.h"

#define SYSTICK_CONTROL BOARD_REGISTER(0xe000e010)
#define SYSTICK_RELOAD BOARD_REGISTER(0xe000e014)
#define SYSTICK_VALUE BOARD_REGISTER(0xe000e018)

enum { SYSTICK_INTERRUPTS_FROM_PROCESSOR_CLOCK = 7, CONSOLE_ENDED = -2 };

volatile int sigint_status;

static mrb_state *ticking;
static unsigned critical_depth;

/* The link points every other function of the hardware layer at one of these two. The result fills both registers. */
uint64_t
board_null_port(void)
{
  return 0;
}

void
board_lacks_driver(void)
{
  mrb_state *mrb = ticking;

  mrb_raise(mrb, E_NOTIMP_ERROR, "this image has no driver for that hardware");
}

void
board_tick(void)
{
  mrb_tick(ticking);
}

void
mrb_hal_task_init(mrb_state *mrb)
{
  ticking = mrb;
  SYSTICK_RELOAD = board_systicks_per_millisecond * MRB_TICK_UNIT - 1;
  SYSTICK_VALUE = 0;
  SYSTICK_CONTROL = SYSTICK_INTERRUPTS_FROM_PROCESSOR_CLOCK;
}

void
mrb_hal_task_final(mrb_state *mrb)
{
  (void)mrb;
  SYSTICK_CONTROL = 0;
}

void
mrb_task_disable_irq(void)
{
  __asm__ volatile("cpsid i" : : : "memory");
  critical_depth++;
}

void
mrb_task_enable_irq(void)
{
  if (critical_depth == 0 || --critical_depth == 0) __asm__ volatile("cpsie i" : : : "memory");
}

/* When QEMU skips idle time, it wakes the processor a whole tick late, and that tick is lost. */
static void
make_up_for_late_wake(mrb_state *mrb, uint64_t slept)
{
  enum { TICK_MICROSECONDS = 1000 * MRB_TICK_UNIT, SLACK_MICROSECONDS = 50 };

  if (slept < TICK_MICROSECONDS + SLACK_MICROSECONDS) return;
  mrb_task_disable_irq();
  mrb_tick(mrb);
  mrb_task_enable_irq();
}

void
mrb_hal_task_idle_cpu(mrb_state *mrb)
{
  board_fall_asleep();
  uint64_t start = board_microseconds();
  __asm__ volatile("wfi" : : : "memory");
  make_up_for_late_wake(mrb, board_microseconds() - start);
  board_wake_up(mrb->task.queues[MRB_TASK_QUEUE_READY] != NULL);
}

int
mrb_hal_write(int fd, const void *data, int size)
{
  return (int)fwrite(data, 1, (size_t)size, fd == 2 ? stderr : stdout);
}

int
picorb_hal_getchar(void)
{
  int byte = getchar();

  return byte == EOF ? CONSOLE_ENDED : byte;
}

int
mrb_hal_flush(int fd)
{
  return fflush(fd == 2 ? stderr : stdout);
}
void
mrb_hal_task_sleep_us(mrb_state *mrb, mrb_int microseconds)
{
  (void)mrb;
  board_wait((uint64_t)microseconds);
}
void
Machine_delay_ms(uint32_t milliseconds)
{
  board_wait(milliseconds * 1000ull);
}
void
Machine_busy_wait_ms(uint32_t milliseconds)
{
  board_wait(milliseconds * 1000ull);
}
void
Machine_busy_wait_us(uint32_t microseconds)
{
  board_wait(microseconds);
}
uint64_t
Machine_uptime_us(void)
{
  return board_microseconds();
}
void
Machine_exit(int status)
{
  exit(status);
}
void
Machine_tud_task(void)
{
}
void
Platform_name(char *name, size_t size)
{
  snprintf(name, size, "RP2350");
}
long
ENV_get_timezone_offset(void)
{
  return 0;
}
int
ENV_setenv(const char *name, const char *value, int replace)
{
  return setenv(name, value, replace);
}
int
ENV_unsetenv(const char *name)
{
  return unsetenv(name);
}

/* ENV starts empty. */
void
ENV_get_key_value(char **key, size_t *key_size, char **value, size_t *value_size)
{
  *key = *value = NULL;
  *key_size = *value_size = 0;
}
#endif
