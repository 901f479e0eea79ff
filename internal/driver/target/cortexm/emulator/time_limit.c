/* Ends a run after TIME_LIMIT_MS of the emulator's clock: at the next wait or, without one, soon after. */
#include <string.h>

#include "board.h"

#define ALARM_CONTROL BOARD_REGISTER(0x50001000)
#define ALARM_VALUE BOARD_REGISTER(0x50001004)
#define ALARM_RELOAD BOARD_REGISTER(0x50001008)
#define ALARM_CLEAR BOARD_REGISTER(0x5000100c)
#define NVIC_ENABLE BOARD_REGISTER(0xe000e100)
#define VTOR BOARD_REGISTER(0xe000ed08)

enum { SYSTEM_VECTORS = 16, ALARM_INTERRUPT = 4, ALARM_RUNS_AND_INTERRUPTS = 9, GRACE_MS = 50 };

static uintptr_t vectors[SYSTEM_VECTORS + ALARM_INTERRUPT + 1] BOARD_SPARE_RAM __attribute__((aligned(1024)));

static void
end_after(uint64_t milliseconds)
{
  if (board_microseconds() < milliseconds * 1000) return;
  __asm__ volatile("cpsid i" : : : "memory");
  board_end_script();
}

void
board_check_time_limit(void)
{
  end_after(TIME_LIMIT_MS);
}

/* The profiler takes the timer over, and then calls this. */
void
board_on_alarm(void)
{
  ALARM_CLEAR = 1;
  end_after(TIME_LIMIT_MS + GRACE_MS);
}

void
board_start_time_limit(void)
{
  memcpy(vectors, (const void *)VTOR, SYSTEM_VECTORS * sizeof *vectors);
  vectors[SYSTEM_VECTORS + ALARM_INTERRUPT] = (uintptr_t)board_on_alarm;
  VTOR = (uintptr_t)vectors;

  ALARM_RELOAD = board_systicks_per_millisecond * GRACE_MS;
  ALARM_VALUE = ALARM_RELOAD;
  ALARM_CONTROL = ALARM_RUNS_AND_INTERRUPTS;
  NVIC_ENABLE = 1 << ALARM_INTERRUPT;
}
