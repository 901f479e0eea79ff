/* The driver for QEMU's mps2-an505, a Cortex-M33 that reaches the host by semihosting. */
#include <string.h>

#include "board.h"

#define TIMER_CONTROL BOARD_REGISTER(0x50000000)
#define TIMER_VALUE BOARD_REGISTER(0x50000004)
#define TIMER_RELOAD BOARD_REGISTER(0x50000008)
#define CLOCK_100HZ BOARD_REGISTER(0x50302014)
#define MPU_CTRL BOARD_REGISTER(0xe000ed94)
#define MPU_RNR BOARD_REGISTER(0xe000ed98)
#define MPU_RBAR BOARD_REGISTER(0xe000ed9c)
#define MPU_RLAR BOARD_REGISTER(0xe000eda0)

enum { MPU_ENABLE = 1, MPU_READ_ONLY = 2 << 1, MPU_NOT_CODE = 1, MPU_GRANULE = 32 };
enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_SEEK = 0x0a, SYS_FLEN = 0x0c };
enum { SYS_GET_CMDLINE = 0x15, SYS_EXIT_EXTENDED = 0x20 };
enum { MODE_READ = 0, MODE_WRITE = 4, MODE_APPEND = 8, APPLICATION_EXIT = 0x20026, CONSOLE_FILES = 3 };

/* The timers run at 20 MHz, and run.rb has QEMU charge 128 ns for each instruction. */
enum { NS_PER_TICK = 50, NS_PER_INSTRUCTION = 128, TICKS_PER_100HZ = 200000 };

/* Programs see the time of a 150 MHz processor that takes one cycle for each instruction. */
enum { INSTRUCTIONS_PER_MICROSECOND = 150 };

const uint32_t board_systicks_per_millisecond = 1000u * INSTRUCTIONS_PER_MICROSECOND * NS_PER_INSTRUCTION / NS_PER_TICK;

extern char board_data_start[], board_stack_top[];

static int console[CONSOLE_FILES] BOARD_SPARE_RAM;
static struct {
  uint64_t since, total;
  uint32_t waits;
} asleep BOARD_SPARE_RAM;

static int
semihost(int operation, const uintptr_t *arguments)
{
  register int result __asm__("r0") = operation;
  register const uintptr_t *block __asm__("r1") = arguments;

  __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
  return result;
}

static int
open_on_host(const char *path, uintptr_t mode)
{
  return semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)path, mode, strlen(path)});
}

static void
allow(uint32_t region, uint32_t start, uint32_t end, uint32_t access)
{
  MPU_RNR = region;
  MPU_RBAR = start | access;
  MPU_RLAR = (end - MPU_GRANULE) | MPU_ENABLE;
}

/* This machine's "flash" is RAM, and lies at address 0 too. Stray writes have to fault, as on a board. */
static void
protect_memory(void)
{
  allow(0, 0x10000000, 0x10400000, MPU_READ_ONLY);
  allow(1, (uintptr_t)board_data_start, (uintptr_t)board_stack_top, MPU_NOT_CODE);
  allow(2, 0x50000000, 0x81000000, MPU_NOT_CODE); /* the timers and the spare RAM */
  MPU_CTRL = MPU_ENABLE;
  __asm__ volatile("dsb; isb");
}

void
board_start(void)
{
  protect_memory();
  TIMER_RELOAD = UINT32_MAX;
  TIMER_VALUE = UINT32_MAX;
  TIMER_CONTROL = 1;
  /* The mode says which of the host's three streams ":tt" is. */
  console[0] = open_on_host(":tt", MODE_READ);
  console[1] = open_on_host(":tt", MODE_WRITE);
  console[2] = open_on_host(":tt", MODE_APPEND);
  if (board_start_time_limit) board_start_time_limit();
}

void
board_stop(int status)
{
  for (;;) semihost(SYS_EXIT_EXTENDED, (uintptr_t[]){APPLICATION_EXIT, (uintptr_t)status});
}

static int
hex_digit(char digit)
{
  return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* run.rb writes each word in hexadecimal with a "." after it, and a "/" after each list. */
char **
board_settings(void)
{
  static char line[1 << 17] BOARD_SPARE_RAM, *words[sizeof line] BOARD_SPARE_RAM;
  char **next = words, *word = line, *out = line;
  uintptr_t buffer[] = {(uintptr_t)line, sizeof line};

  if (semihost(SYS_GET_CMDLINE, buffer) != 0 || !strchr(line, '/') || line[strlen(line) - 1] != '/') {
    words[1] = ""; /* QEMU was started by hand */
    return words;
  }
  for (const char *in = line; *in; in++) {
    if (*in == '/') {
      *next++ = NULL;
    }
    else if (*in == '.') {
      *out++ = '\0';
      *next++ = word;
      word = out;
    }
    else {
      *out++ = (char)(hex_digit(in[0]) << 4 | hex_digit(in[1]));
      in++;
    }
  }
  return words;
}

int
board_append_to(const char *path)
{
  int handle = open_on_host(path, MODE_APPEND);

  if (handle < 0) return -1;
  /* Some versions of QEMU write from the start of a file, even in this mode. */
  int length = semihost(SYS_FLEN, (uintptr_t[]){(uintptr_t)handle});
  if (length < 0 || semihost(SYS_SEEK, (uintptr_t[]){(uintptr_t)handle, (uintptr_t)length}) != 0) return -1;
  return CONSOLE_FILES + handle;
}

void
board_write(int fd, const char *data, size_t size)
{
  int handle = fd < CONSOLE_FILES ? console[fd] : fd - CONSOLE_FILES;

  semihost(SYS_WRITE, (uintptr_t[]){(uintptr_t)handle, (uintptr_t)data, size});
}

int
board_read(char *data, size_t size)
{
  return (int)size - semihost(SYS_READ, (uintptr_t[]){(uintptr_t)console[0], (uintptr_t)data, size});
}

/* The timer ticks 2.56 times for each instruction, so rounding is exact. It wraps every 1.68e9
   instructions, and the 100 Hz counter says how often it has. With no branch, a reading always costs the same. */
uint64_t
board_instructions(void)
{
  uint32_t fine = ~TIMER_VALUE;
  uint64_t coarse = (uint64_t)CLOCK_100HZ * TICKS_PER_100HZ;
  uint64_t ticks = coarse + (uint64_t)(int64_t)(int32_t)(fine - (uint32_t)coarse);

  return (ticks * NS_PER_TICK + NS_PER_INSTRUCTION / 2) / NS_PER_INSTRUCTION;
}

uint64_t
board_microseconds(void)
{
  return board_instructions() / INSTRUCTIONS_PER_MICROSECOND;
}

void
board_fall_asleep(void)
{
  if (board_check_time_limit) board_check_time_limit();
  asleep.since = board_instructions();
}

void
board_wake_up(int is_wait_over)
{
  asleep.total += board_instructions() - asleep.since;
  asleep.since = 0;
  asleep.waits += is_wait_over != 0;
}

uint64_t
board_instructions_asleep(void)
{
  return asleep.total + (asleep.since ? board_instructions() - asleep.since : 0);
}

uint32_t
board_waits(void)
{
  return asleep.waits;
}
