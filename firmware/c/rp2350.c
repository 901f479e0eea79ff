/* The driver for an RP2350 with a 12 MHz crystal: a 150 MHz system clock, a microsecond timer,
   and a console on UART0 (GP0 sends, GP1 receives; 115200 baud, 8N1).
   Registers have the names that the data sheet gives them. */
#include <stdio.h>

#include "board.h"

/* Each register has aliases through which a write sets or clears bits. */
#define REG(address) BOARD_REGISTER(address)
#define SET(address) BOARD_REGISTER((address) + 0x2000)
#define CLEAR(address) BOARD_REGISTER((address) + 0x3000)

enum {
  CLOCKS_CLK_REF_CTRL = 0x40010030,
  CLOCKS_CLK_REF_DIV = 0x40010034,
  CLOCKS_CLK_REF_SELECTED = 0x40010038,
  CLOCKS_CLK_SYS_CTRL = 0x4001003c,
  CLOCKS_CLK_SYS_DIV = 0x40010040,
  CLOCKS_CLK_SYS_SELECTED = 0x40010044,
  CLOCKS_CLK_PERI_CTRL = 0x40010048,
  CLOCKS_CLK_PERI_DIV = 0x4001004c,
  CLOCKS_CLK_SYS_RESUS_CTRL = 0x40010084,
  RESETS_RESET = 0x40020000,
  RESETS_RESET_DONE = 0x40020008,
  IO_BANK0_GPIO0_CTRL = 0x40028004,
  IO_BANK0_GPIO1_CTRL = 0x4002800c,
  PADS_BANK0_GPIO0 = 0x40038004,
  PADS_BANK0_GPIO1 = 0x40038008,
  XOSC_CTRL = 0x40048000,
  XOSC_STATUS = 0x40048004,
  XOSC_STARTUP = 0x4004800c,
  PLL_CS = 0x40050000,
  PLL_PWR = 0x40050004,
  PLL_FBDIV_INT = 0x40050008,
  PLL_PRIM = 0x4005000c,
  UART_UARTDR = 0x40070000,
  UART_UARTFR = 0x40070018,
  UART_UARTIBRD = 0x40070024,
  UART_UARTFBRD = 0x40070028,
  UART_UARTLCR_H = 0x4007002c,
  UART_UARTCR = 0x40070030,
  TIMER_TIMEHR = 0x400b0008,
  TIMER_TIMELR = 0x400b000c,
  TICKS_TIMER0_CTRL = 0x40108018,
  TICKS_TIMER0_CYCLES = 0x4010801c,
};

enum {
  CLOCKS_CLK_REF_CTRL_SRC_XOSC = 2,
  CLOCKS_CLK_SYS_CTRL_SRC = 1,
  CLOCKS_CLK_SYS_CTRL_AUXSRC = 0xe0,
  CLOCKS_CLK_PERI_CTRL_ENABLE = 1 << 11,
  CLOCKS_UNDIVIDED = 1 << 16,
  RESETS_RESET_IO_BANK0 = 1 << 6,
  RESETS_RESET_PADS_BANK0 = 1 << 9,
  RESETS_RESET_PLL_SYS = 1 << 14,
  RESETS_RESET_TIMER0 = 1 << 23,
  RESETS_RESET_UART0 = 1 << 26,
  IO_BANK0_FUNCSEL_UART0 = 2,
  PADS_BANK0_GPIO0_PDE = 1 << 2,
  PADS_BANK0_GPIO0_PUE = 1 << 3,
  PADS_BANK0_GPIO0_IE = 1 << 6,
  PADS_BANK0_GPIO0_ISO = 1 << 8,
  XOSC_CTRL_1_15MHZ = 0xaa0,
  XOSC_CTRL_ENABLED = 0xfab << 12,
  PLL_PWR_PD = 1 << 0,
  PLL_PWR_POSTDIVPD = 1 << 3,
  PLL_PWR_VCOPD = 1 << 5,
  UART_UARTFR_BUSY = 1 << 3,
  UART_UARTFR_RXFE = 1 << 4,
  UART_UARTFR_TXFF = 1 << 5,
  UART_UARTLCR_H_FEN = 1 << 4,
  UART_UARTLCR_H_WLEN = 3 << 5,
  UART_UARTCR_UARTEN = 1 << 0,
  UART_UARTCR_TXE = 1 << 8,
  UART_UARTCR_RXE = 1 << 9,
  TICKS_TIMER0_CTRL_ENABLE = 1,
};

#define XOSC_STATUS_STABLE (1u << 31)
#define PLL_CS_LOCK (1u << 31)

enum {
  CRYSTAL_HZ = 12000000,
  CRYSTAL_SETTLING_MS = 6,
  PLL_FEEDBACK = 125,
  PLL_POSTDIV1 = 5,
  PLL_POSTDIV2 = 2,
  SYSTEM_HZ = CRYSTAL_HZ * PLL_FEEDBACK / (PLL_POSTDIV1 * PLL_POSTDIV2),
  BAUD = 115200,
};

const uint32_t board_systicks_per_millisecond = SYSTEM_HZ / 1000;

/* The boot ROM runs an image only if its first 4 KB hold this IMAGE_DEF block. */
__attribute__((section(".boot_block"), used)) static const uint32_t boot_block[] = {
    0xffffded3, /* start of a block */
    0x10210142, /* the image's type: an executable, Secure, for Arm, for an RP2350 */
    0x000001ff, /* the last item: one word of items came before it */
    0,          /* the offset of the next block: this is the only one */
    0xab123579, /* end of a block */
};

static void
wait_for_bits(uint32_t address, uint32_t bits)
{
  while ((REG(address) & bits) != bits) {
  }
}

static void
reset(uint32_t blocks)
{
  SET(RESETS_RESET) = blocks;
  CLEAR(RESETS_RESET) = blocks;
  wait_for_bits(RESETS_RESET_DONE, blocks);
}

static void
start_crystal(void)
{
  REG(XOSC_CTRL) = XOSC_CTRL_1_15MHZ;
  REG(XOSC_STARTUP) = (CRYSTAL_HZ / 1000 + 128) / 256 * CRYSTAL_SETTLING_MS;
  SET(XOSC_CTRL) = XOSC_CTRL_ENABLED;
  wait_for_bits(XOSC_STATUS, XOSC_STATUS_STABLE);
}

static void
start_pll(void)
{
  reset(RESETS_RESET_PLL_SYS);
  REG(PLL_CS) = 1; /* the reference is undivided */
  REG(PLL_FBDIV_INT) = PLL_FEEDBACK;
  CLEAR(PLL_PWR) = PLL_PWR_PD | PLL_PWR_VCOPD;
  wait_for_bits(PLL_CS, PLL_CS_LOCK);
  REG(PLL_PRIM) = PLL_POSTDIV1 << 16 | PLL_POSTDIV2 << 12;
  CLEAR(PLL_PWR) = PLL_PWR_POSTDIVPD;
}

/* A SELECTED register has one bit for each source, which is set once the clock has moved to it. */
static void
start_clocks(void)
{
  REG(CLOCKS_CLK_SYS_RESUS_CTRL) = 0;
  start_crystal();

  /* The system clock follows the reference clock while its other source, the PLL, changes. */
  CLEAR(CLOCKS_CLK_SYS_CTRL) = CLOCKS_CLK_SYS_CTRL_SRC;
  wait_for_bits(CLOCKS_CLK_SYS_SELECTED, 1 << 0);
  REG(CLOCKS_CLK_REF_CTRL) = CLOCKS_CLK_REF_CTRL_SRC_XOSC;
  wait_for_bits(CLOCKS_CLK_REF_SELECTED, 1 << CLOCKS_CLK_REF_CTRL_SRC_XOSC);
  REG(CLOCKS_CLK_REF_DIV) = CLOCKS_UNDIVIDED;

  start_pll();
  CLEAR(CLOCKS_CLK_SYS_CTRL) = CLOCKS_CLK_SYS_CTRL_AUXSRC;
  SET(CLOCKS_CLK_SYS_CTRL) = CLOCKS_CLK_SYS_CTRL_SRC;
  wait_for_bits(CLOCKS_CLK_SYS_SELECTED, 1 << CLOCKS_CLK_SYS_CTRL_SRC);
  REG(CLOCKS_CLK_SYS_DIV) = CLOCKS_UNDIVIDED;

  REG(CLOCKS_CLK_PERI_CTRL) = 0; /* its source may change only while it is off */
  REG(CLOCKS_CLK_PERI_DIV) = CLOCKS_UNDIVIDED;
  SET(CLOCKS_CLK_PERI_CTRL) = CLOCKS_CLK_PERI_CTRL_ENABLE;
}

static void
start_timer(void)
{
  REG(TICKS_TIMER0_CTRL) = 0;
  REG(TICKS_TIMER0_CYCLES) = CRYSTAL_HZ / 1000000;
  REG(TICKS_TIMER0_CTRL) = TICKS_TIMER0_CTRL_ENABLE;
  reset(RESETS_RESET_TIMER0);
}

/* The line idles high, so the pad is pulled up. It stays isolated until the UART drives it. */
static void
connect_to_uart(uint32_t control, uint32_t pad)
{
  CLEAR(pad) = PADS_BANK0_GPIO0_PDE;
  SET(pad) = PADS_BANK0_GPIO0_IE | PADS_BANK0_GPIO0_PUE;
  REG(control) = IO_BANK0_FUNCSEL_UART0;
  CLEAR(pad) = PADS_BANK0_GPIO0_ISO;
}

static void
start_uart(void)
{
  const uint32_t sixty_fourths = (8u * SYSTEM_HZ / BAUD + 1) / 2; /* of the clock over 16 times the rate */

  reset(RESETS_RESET_UART0 | RESETS_RESET_IO_BANK0 | RESETS_RESET_PADS_BANK0);
  REG(UART_UARTIBRD) = sixty_fourths / 64;
  REG(UART_UARTFBRD) = sixty_fourths % 64;
  REG(UART_UARTLCR_H) = UART_UARTLCR_H_WLEN | UART_UARTLCR_H_FEN; /* this write also latches the divisor */
  REG(UART_UARTCR) = UART_UARTCR_UARTEN | UART_UARTCR_TXE | UART_UARTCR_RXE;
  connect_to_uart(IO_BANK0_GPIO0_CTRL, PADS_BANK0_GPIO0);
  connect_to_uart(IO_BANK0_GPIO1_CTRL, PADS_BANK0_GPIO1);
}

void
board_start(void)
{
  start_clocks();
  start_timer();
  start_uart();
}

static void
send(char byte)
{
  while (REG(UART_UARTFR) & UART_UARTFR_TXFF) {
  }
  REG(UART_UARTDR) = (uint8_t)byte;
}

void
board_write(int fd, const char *data, size_t size)
{
  (void)fd;
  for (size_t i = 0; i < size; i++) {
    if (data[i] == '\n') send('\r');
    send(data[i]);
  }
}

int
board_read(char *data, size_t size)
{
  if (size == 0) return 0;
  while (REG(UART_UARTFR) & UART_UARTFR_RXFE) {
  }
  *data = (char)REG(UART_UARTDR);
  if (*data == '\r') *data = '\n';
  return 1;
}

uint64_t
board_microseconds(void)
{
  uint32_t low = REG(TIMER_TIMELR); /* this read latches the high word */

  return (uint64_t)REG(TIMER_TIMEHR) << 32 | low;
}

void
board_stop(int status)
{
  char text[64];
  int size;

  __asm__ volatile("cpsid i");
  size = snprintf(text, sizeof text, "[exit status %d after %lu ms]\n", status,
                  (unsigned long)(board_microseconds() / 1000));
  board_write(2, text, (size_t)size);
  while (REG(UART_UARTFR) & UART_UARTFR_BUSY) {
  }
  for (;;) __asm__ volatile("wfi");
}

char **
board_settings(void)
{
  static char *words[] = {NULL, "firmware", NULL};

  return words;
}

int
board_append_to(const char *path)
{
  (void)path;
  return -1;
}
