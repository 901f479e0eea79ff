/* Takes a Cortex-M33 from reset to main, and reports its faults. */
#include <stdlib.h>
#include <string.h>

#include "board.h"

#define VTOR BOARD_REGISTER(0xe000ed08)
#define CFSR BOARD_REGISTER(0xe000ed28)

enum { CFSR_STACK_OVERFLOW = 1 << 20, EXIT_FAULT = 70 };

extern char board_data_load[], board_data_start[], board_data_end[], board_bss_start[], board_bss_end[];
extern char board_stack_limit[], board_stack_top[];
extern char **environ;

int main(int argc, char **argv);
void board_reset(void);

__attribute__((used)) static void
report_fault(void)
{
  const char *text = CFSR & CFSR_STACK_OVERFLOW ? "fault: the C stack overflowed\n" : "fault: processor exception\n";

  board_write(2, text, strlen(text));
  board_stop(EXIT_FAULT);
}

/* The stack may be what failed, so this starts a fresh one before it calls C. */
__attribute__((naked)) static void
board_fault(void)
{
  __asm__("movw r0, #:lower16:board_stack_top; movt r0, #:upper16:board_stack_top; mov sp, r0; b report_fault");
}

void board_tick(void) __attribute__((weak, alias("board_fault")));

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*reset)(void), (*faults[13])(void), (*systick)(void);
} board_vectors = {board_stack_top, board_reset, {[0 ... 12] = board_fault}, board_tick};

static int
count_words(char **words)
{
  int count = 0;

  while (words[count]) count++;
  return count;
}

void
board_reset(void)
{
  char **arguments;

  VTOR = (uintptr_t)&board_vectors;
  __asm__ volatile("msr msplim, %0" : : "r"(board_stack_limit));
  memcpy(board_data_start, board_data_load, (size_t)(board_data_end - board_data_start));
  memset(board_bss_start, 0, (size_t)(board_bss_end - board_bss_start));
  board_start();
  environ = board_settings();
  arguments = environ + count_words(environ) + 1;
  exit(main(count_words(arguments), arguments));
}
