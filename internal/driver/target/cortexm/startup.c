/* Takes a Cortex-M33 from reset to main, and reports its faults. */
#include <stdlib.h>
#include <string.h>

#include "board.h"

#define VTOR BOARD_REGISTER(0xe000ed08)
#define CFSR BOARD_REGISTER(0xe000ed28)
#define MMFAR BOARD_REGISTER(0xe000ed34)
#define BFAR BOARD_REGISTER(0xe000ed38)

enum { CFSR_HAS_MMFAR = 1 << 7, CFSR_HAS_BFAR = 1 << 15, CFSR_STACK_OVERFLOW = 1 << 20, EXIT_FAULT = 70 };

extern char board_data_load[], board_data_start[], board_data_end[], board_bss_start[], board_bss_end[];
extern char board_stack_limit[], board_stack_top[];
extern char **environ;

int main(int argc, char **argv);
void board_reset(void);

__attribute__((weak)) void
board_fall_asleep(void)
{
}

__attribute__((weak)) void
board_wake_up(int is_wait_over)
{
  (void)is_wait_over;
}

void
board_wait(uint64_t microseconds)
{
  uint64_t end = board_microseconds() + microseconds;

  board_fall_asleep();
  while (board_microseconds() < end) {
  }
  board_wake_up(1);
}

/* The C library may be what failed, so a fault's report does without it. */
static void
write_text(int fd, const char *text)
{
  board_write(fd, text, strlen(text));
}

static void
write_address(int fd, uint32_t address)
{
  char text[] = "0x00000000";

  for (int i = 0; i < 8; i++) text[9 - i] = "0123456789abcdef"[address >> 4 * i & 15];
  write_text(fd, text);
}

/* mrbaot reads this file, and finds the functions that the addresses are in. */
static void
log_addresses(uint32_t pc, uint32_t caller)
{
  const char *path = environ ? getenv("MRBAOT_FAULT_FILE") : NULL;
  int fd = path ? board_append_to(path) : -1;

  if (fd < 0) return;
  write_address(fd, pc);
  write_text(fd, " ");
  write_address(fd, caller);
}

/* A stack that has overflowed had no room for the registers, so the place is not known. */
__attribute__((used)) static void
report_fault(uint32_t pc, uint32_t caller)
{
  if (CFSR & CFSR_STACK_OVERFLOW) {
    write_text(2, "fault: the C stack overflowed\n");
    board_stop(EXIT_FAULT);
  }
  write_text(2, "fault: processor exception at ");
  write_address(2, pc);
  if (CFSR & (CFSR_HAS_MMFAR | CFSR_HAS_BFAR)) {
    write_text(2, ", accessing ");
    write_address(2, CFSR & CFSR_HAS_MMFAR ? MMFAR : BFAR);
  }
  write_text(2, "\n");
  log_addresses(pc, caller);
  board_stop(EXIT_FAULT);
}

/* This takes the pc and lr that the processor has pushed. The stack may be what failed, so C gets a fresh one. */
__attribute__((naked)) static void
board_fault(void)
{
  __asm__("ldr r0, [sp, #24]; ldr r1, [sp, #20];"
          "movw r2, #:lower16:board_stack_top; movt r2, #:upper16:board_stack_top; mov sp, r2; b report_fault");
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
